"""Our assignments, exported and put through the real tools."""

import os
import subprocess
import venv
from dataclasses import replace

import pytest

from autograder import course
from autograder.course import sample
from autograder.formats import native
from autograder.formats.native.plan import plan
from autograder.grading.engine import Engine
from autograder.model import Submission
from autograder.notebooks.write import dumps
from tests.formats.courses import cell, cells_of, marks_of, nbgrader_marks, otter_run, save, snapshot, tool
from tests.support import RIGHT, cli, grades, tiny_course

NAMES = [folder.name for folder in course.folders(course.bundled())]
# The real tools take up to a minute a notebook, so the whole sample class is left to PEERS_CLASS=20.
SIZE = int(os.environ.get("PEERS_CLASS", 3))


def filled_in(given, notebook):
    """The exported handout, with the cells that one of our sample students has."""
    own = {each.id: each.source for each in notebook.cells}
    cells = [cell(own["sample"])] if "sample" in own else []
    for each in cells_of(given):
        id, role = each.pop("id"), each["metadata"].get("autograder", {}).get("role")
        if own and role in ("question", "exercise", "written"):
            each["source"] = own[id]
        if id in own or not own or role != "demo":
            cells.append(each)
    run = [each for each in cells if each["cell_type"] == "code" and "tags" not in each["metadata"]]
    assert not any("urllib" in each["source"] for each in run), "the tools must not run a download"
    return cells


def without_demos(material, notebook):
    """Drawing the plots for every student would take the real tools twice as long."""
    needed = plan(notebook, native.assignment(material)).cells
    cells = enumerate(notebook.cells)
    return replace(notebook, cells=tuple(c for n, c in cells if c.kind != "code" or n in needed))


def our_marks(material, notebooks):
    """By student and question. A mark that follow-through raised is None: the peers have no such thing."""
    assignment = native.assignment(material)
    submissions = [(who, Submission(who, assignment.name, (each,))) for who, each in notebooks.items()]
    with Engine(assignment, 1) as engine:
        results = dict(engine.grade(submissions))
    coding = {question.id for question in assignment.questions if not question.written}
    return {
        who: {q.id: None if q.follow_through else q.score for q in result.questions if q.id in coding}
        for who, result in results.items()
    }


def through_nbgrader(root, name, notebooks, folder):
    cli("convert", name, folder, "--to", "nbgrader", "--course", root)
    tool("nbgrader", "generate_assignment", name, cwd=folder)
    given = folder / "release" / name / f"{name}.ipynb"
    for who, notebook in notebooks.items():
        cells = filled_in(given, replace(notebook, cells=()) if who == "sample-02" else notebook)
        save(folder / "submitted" / who / name / given.name, cells)
    tool("nbgrader", "autograde", name, cwd=folder)
    return nbgrader_marks(folder, name), given.parent


def through_otter(root, name, notebooks, folder):
    cli("convert", name, folder, "--to", "otter", "--course", root)
    given, marks = folder / name / "student" / f"{name}.ipynb", {}
    for who, notebook in notebooks.items():
        path = save(folder / "submitted" / who / given.name, filled_in(given, notebook))
        _, marks[who] = otter_run(folder / name / f"autograder/{name}-autograder.zip", path, folder / "run")
    return marks, given.parent


def assert_no_secrets(material, folder):
    files = {path.name: data for path, data in snapshot(folder).items()}
    assert files.keys() - {"requirements.txt"} == material.files().keys()
    text = "\n".join(each["source"] for each in cells_of(folder / f"{material.folder.name}.ipynb"))
    ours = "\n".join(each.source for each in material.notebook().cells)
    private = "\n".join(path.read_text() for path in material.folder.glob("*.py"))
    secrets = {line.strip("# ") for line in private.splitlines() if len(line.strip()) > 30}
    assert [line for line in secrets if line in text and line not in ours] == []
    assert "HIDDEN" not in text and "Rubric" not in text and "checks.ipynb" not in text


@pytest.mark.slow
@pytest.mark.parametrize("through", [through_nbgrader, through_otter])
@pytest.mark.parametrize("name", NAMES)
def test_the_real_tools_give_our_marks(name, through, tmp_path):
    material = course.read(course.bundled() / "solutions" / name)
    notebooks = dict(sample.notebooks(material, SIZE))
    ours = our_marks(material, notebooks)
    notebooks |= {who: without_demos(material, each) for who, each in list(notebooks.items())[2:]}
    theirs, released = through(course.bundled(), name, notebooks, tmp_path / "export")
    assert_no_secrets(material, released)
    points = {q.id: q.points for q in native.assignment(material).questions if not q.written}
    assert {id: theirs["sample-01"][id] for id in points} == pytest.approx(points, abs=1e-4)
    assert set(theirs["sample-02"].values()) == {0}
    for who, marks in ours.items():
        comparable = {id: score for id, score in marks.items() if score is not None}
        assert {id: theirs[who][id] for id in comparable} == pytest.approx(comparable, abs=1e-4), who


@pytest.mark.slow
@pytest.mark.parametrize("to", ["nbgrader", "otter"])
def test_an_export_can_be_graded_here_again(tmp_path, to):
    root, out = tiny_course(tmp_path / "course", written=True), tmp_path / "export"
    cli("convert", "tiny", out, "--to", to, "--course", root)
    material = course.read(root / "solutions/tiny")
    half = "def mean(values):\n    return np.sum(values) / 5"
    (tmp_path / "class").mkdir()
    for who, answers in {"right": {}, "half": {"mean": half}}.items():
        (tmp_path / "class" / f"{who}.ipynb").write_bytes(dumps(material.notebook(answers)))
    source = out if to == "nbgrader" else out / "tiny/autograder/tiny-autograder.zip"
    cli("grade", tmp_path / "class", f"--{to}", source, "--out", tmp_path / "out")
    marks = {who: marks_of(row) for who, row in grades(tmp_path / "out").items()}
    written = {"why": None} if to == "nbgrader" else {}
    assert marks["right"] == {"mean": 2, "centre": 2, "largest": 1} | written
    assert marks["half"] == {"mean": 1, "centre": 0, "largest": 1} | written


@pytest.mark.slow
def test_an_export_runs_with_only_its_requirements(tmp_path):
    root = tiny_course(tmp_path / "course")
    checks = root / "solutions/tiny/test_tiny.py"
    checks.write_text(f"import scipy.linalg\n{checks.read_text()}")
    cli("convert", "tiny", tmp_path, "--to", "nbgrader", "--course", root)
    folder, python = tmp_path / "source/tiny", tmp_path / "python/bin/python"
    venv.create(tmp_path / "python", symlinks=True, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--no-compile", "-r", "requirements.txt"], cwd=folder)
    test = cells_of(folder / "tiny.ipynb")[-1]["source"]
    script = "\n".join([*RIGHT, test, "assert _score() == 1"])
    subprocess.run([python, "-I", "-c", script], cwd=folder, check=True)


@pytest.mark.slow
def test_nbgraders_feedback_holds_no_solution_or_check(tmp_path):
    root, out = tiny_course(tmp_path / "course", written=True), tmp_path / "export"
    wrong = course.read(root / "solutions/tiny").notebook({"mean": "mean = np.sum"})
    through_nbgrader(root, "tiny", {"sample-03": wrong}, out)
    tool("nbgrader", "generate_feedback", "tiny", cwd=out)
    (page,) = snapshot(out / "feedback").keys() & {out / "feedback/sample-03/tiny/tiny.html"}
    assert not list(out.glob("feedback/**/checks.ipynb")) and not list(out.glob("autograded/**/checks.ipynb"))
    assert "✗ Gives the mean" in page.read_text() and "own words" not in page.read_text()


@pytest.mark.slow
def test_nothing_is_written_over_or_among_the_handouts(tmp_path):
    root = tiny_course(tmp_path / "course")
    (tmp_path / "tiny").mkdir()
    for folder, told in ((tmp_path, "already exists"), (root / "assignments", "handouts")):
        assert told in cli("convert", "tiny", folder, "--to", "otter", "--course", root, status=2).stderr
    assert not any((tmp_path / "tiny").iterdir()) and not (root / "assignments").exists()
