"""The bundled course, as students and instructors meet it."""

import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import course
from autograder.course import handout
from autograder.formats import native
from autograder.formats.native.plan import plan
from autograder.grading.audit import handouts
from autograder.model import Notebook
from tests.support import ROOT, cli, grades, hand_in

NAMES = [folder.name for folder in course.folders(ROOT)]
FOUR = {
    "encode": """import itertools
import numpy as np, pandas as pd
def encode(p):
    out = p[["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]].copy()
    for name, column in [("isAdelie", "species"), ("isGentoo", "species"),
                         ("fromTorgersen", "island"), ("fromBiscoe", "island")]:
        out[name] = p[column].map(name.endswith).astype(int)
    return out.assign(isFemale=(p.sex == "female") * 1)""",
    "kfold_indices": """def kfold_indices(n, k):
    for fold in range(k):
        yield [i for i in range(n) if i % k != fold], list(range(fold, n, k))""",
    "cv_mse": """from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
def cv_mse(X, y, features, folds):
    model, table = (LinearRegression(), X[list(features)]) if len(features) else (DummyRegressor(), X)
    return -cross_val_score(model, table, y, cv=folds, scoring="neg_mean_squared_error", n_jobs=-1).mean()""",
    "best_subset": """def best_subset(X, y, folds):
    subsets = [s for k in range(X.shape[1] + 1) for s in itertools.combinations(X.columns, k)]
    mse, best = min((cv_mse(X, y, list(s), folds), s) for s in subsets)
    return [set(best), mse]""",
}


def run_in_jupyter(path, **options):
    """Run and save a notebook. The section that downloads IXI has its own tests."""
    notebook = nbformat.read(path, 4)
    source = (ROOT / "solutions" / path.stem / "notebook.py").read_text()
    offline = [block for block in source.split("\n# %%") if '"ixi"' in block.partition("\n")[0]]
    notebook.cells = [c for c in notebook.cells if not any(c.source in block for block in offline)]
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}, **options).execute()
    nbformat.write(notebook, path)
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


@pytest.mark.parametrize("name", NAMES)
def test_handouts_are_current_valid_and_free_of_solutions(name):
    material = course.read(ROOT / "solutions" / name)
    assert [*handouts.stale(material), *handouts.leaks(material)] == []
    nbformat.validate(nbformat.read(material.handout_folder / f"{name}.ipynb", 4))


@pytest.mark.parametrize("name", NAMES)
def test_no_demonstration_runs_when_a_student_adds_an_import_to_the_first_cell(name):
    material = course.read(ROOT / "solutions" / name)
    solved = list(material.notebook({}).cells)
    first = next(i for i, cell in enumerate(solved) if cell.kind == "code")
    solved[first] = replace(solved[first], source=f"import math\n{solved[first].source}")
    ran = plan(Notebook(name, tuple(solved)), native.assignment(material)).cells
    assert first in ran and "demo" not in {handout.role(solved[i]) for i in ran}


def test_every_check_passes_on_the_reference():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "solutions"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_the_four_fixed_functions_need_nothing_of_the_handout(tmp_path):
    hand_in(tmp_path / "in", {"scratch": FOUR.values()})
    (tmp_path / "in/blank.ipynb").write_bytes((ROOT / "assignments/penguins/penguins.ipynb").read_bytes())
    cli("grade", "in", cwd=tmp_path)
    rows = grades(tmp_path / "results", "penguins")
    points = {question.id: question.points for question in native.load(ROOT, "penguins")[0].questions}
    assert {name: float(rows["scratch"][name]) for name in FOUR} == {name: points[name] for name in FOUR}
    assert (rows["scratch"]["status"], rows["blank"]["status"], rows["blank"]["score"]) == (
        "graded",
        "review",
        "0",
    )


@pytest.mark.parametrize(
    "name", [n if n == "penguins" else pytest.param(n, marks=pytest.mark.slow) for n in NAMES]
)
def test_the_solution_runs_in_jupyter_and_gets_full_marks(tmp_path, name, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    cli("build", name, "--solved", "submissions", cwd=tmp_path)
    outputs = run_in_jupyter(tmp_path / "submissions" / name / f"{name}.ipynb")
    assert "Ready to hand in" in outputs[-1].text and "✗" not in outputs[-1].text
    assert any("image/png" in output.get("data", ()) for output in outputs)
    (tmp_path / "submissions" / name).rename(tmp_path / "submissions/s1")
    cli("grade", "submissions", cwd=tmp_path)
    row = grades(tmp_path / "results", name)["s1"]
    coding = [question for question in native.load(ROOT, name)[0].questions if not question.written]
    assert (row["status"], float(row["score"])) == ("pending", sum(question.points for question in coding))


def test_the_blank_handout_says_what_is_missing(tmp_path):
    path = tmp_path / "penguins.ipynb"
    path.write_bytes((ROOT / "assignments/penguins/penguins.ipynb").read_bytes())
    outputs = run_in_jupyter(path, allow_errors=True)
    assert "penguins.csv is missing" in outputs[0].text
    assert "Not ready yet: clean" in outputs[-1].text and "no written answer yet" in outputs[-1].text
