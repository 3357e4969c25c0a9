"""Students who hold a handout that was corrected after its release, through the real command."""

import html
import json
import re
import shutil
from dataclasses import replace

import pytest

from autograder import course
from autograder.formats import native
from autograder.grading.engine import Engine
from autograder.model import Submission
from tests.support import cli, grades, hand_in

FIRST = """\
# %% [markdown]
# # Sums

# %%
import math

values = [1, 2, 30]
names = ["a", "b"]


def half(x):
    step = 3
    return x / step


# %%
names.append("c")

# %% tags=["demo"]
top = max(values) + 100

# %% tags=["demo"]
values.clear_them_all

# %%
### BEGIN SOLUTION
total = sum(values)
### END SOLUTION

# %% check="total"
assert total == 33


# %%
def scale(x):
    factor = 70
    ### BEGIN SOLUTION
    return half(x) * factor
    ### END SOLUTION


# %%
### BEGIN SOLUTION
count = len(names)
### END SOLUTION

# %%
word = "up"

# %%
### BEGIN SOLUTION
loud = word.upper()
### END SOLUTION
"""
CORRECTIONS = {
    "[1, 2, 30]": "[1, 2, 3]",
    "step = 3": "step = 2",
    "import math\n": "",
    '# %%\nnames.append("c")\n': "",
    "+ 100": "+ 3",
    "clear_them_all": "count(1)",
    "== 33": "== 6",
    "factor = 70": "factor = 7",
    "# %%\n### BEGIN SOLUTION\ncount": "# %%\nnames = names * 2\n\n# %%\n### BEGIN SOLUTION\ncount",
}
CHECK = """
@pytest.mark.question("{0}", points=1)
def test_{0}(student, reference):
    expect(student.{0}{1}).close_to(reference.{0}{1})
"""
QUESTIONS = ("total", "scale", "count", "loud")
ANSWERS = {
    "total = ...": "total = sum(values)",
    "raise NotImplementedError": "return half(x) * factor",
    "count = ...": "count = len(names)",
    "loud = ...": "loud = word.upper()",
}
# student -> what they did to the first handout once it was answered, and their status and marks
CASES = {
    "right": ({}, "graded 1 1 1 1"),
    "typed-in-the-cell": ({"import math": "import os  # mine\nimport math\nshown = 1"}, "graded 1 1 1 1"),
    "typed-in-a-helper": ({"    step = 3": "    print(x)\n    step = 3  # why?"}, "graded 1 1 1 1"),
    "reformatted": ({"[1, 2, 30]": "[\n  1,2,\n  30,\n]", '"c"': "'c'", "\n    ": "\n\t"}, "graded 1 1 1 1"),
    "on-one-line": ({"30]\nnames": "30]; names"}, "graded 1 1 1 1"),
    "copied-the-line": ({"total = sum": "values = [1, 2, 30]\ntotal = sum"}, "graded 1 1 1 1"),
    "corrected-some": ({"[1, 2, 30]": "[1, 2, 3]", "step = 3": "step = 2"}, "graded 1 1 1 1"),
    "uses-a-dropped-import": ({"sum(values)": "math.fsum(values)"}, "graded 1 1 1 1"),
    "uses-a-demo": ({"sum(values)": "top"}, "graded 1 1 1 1"),
    "right-only-as-handed-in": ({"sum(values)": "sum(values) - 27"}, "graded 1 1 1 1"),
    "plain-mistake": ({"sum(values)": "sum(values) + 1"}, "graded 0 1 1 1"),
    "unrelated-typed-value": ({"word.upper()": "'DOWN'"}, "graded 1 1 1 0"),
    "plain-mistake-beside-it": ({"* factor": "* factor + 1"}, "graded 1 0 1 1"),
    "blank": ({"sum(values)": "..."}, "graded 0 1 1 1"),
    "typed-the-old-result": ({"sum(values)": "33\nprint(values)"}, "review 0 1 1 1"),
    "typed-the-old-constant": ({"* factor": "* 70"}, "review 1 0 1 1"),
    "did-without-a-local": ({"half(x) * factor": "x * 35 * 2 / 3"}, "review 1 0 1 1"),
    "rewrote-the-line": ({"[1, 2, 30]": "(1, 2, 30)"}, "review 0 1 1 1"),
    "rewrote-the-line-rightly": ({"[1, 2, 30]": "(1, 2, 3)"}, "graded 1 1 1 1"),
}


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


def release(root, source, questions=QUESTIONS, build=True):
    """Write the assignment, and give the cells of the handout that is then in assignments/."""
    folder = root / "solutions/tiny"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "assignment.toml").write_text('title = "Sums"\n')
    (folder / "notebook.py").write_text(source)
    checks = [CHECK.format(name, "(4)" if f"def {name}" in source else "") for name in questions]
    (folder / "test_tiny.py").write_text(
        "import pytest\nfrom autograder.checks import expect\n" + "".join(checks)
    )
    if build:
        cli("build", cwd=root)
    return json.loads((root / "assignments/tiny/tiny.ipynb").read_text())["cells"]


def worked(handout, *edits):
    """A student's copy, without ids or metadata."""
    text = "\0".join("".join(cell["source"]) for cell in handout)
    text = text.replace("raise NotImplementedError\n", "raise  NotImplementedError\n")  # in the set-up cell
    for each in edits:
        text = edited(text, each)
    sources = text.replace("raise  Not", "raise Not").split("\0")
    return [
        {"cell_type": cell["cell_type"], "source": source}
        for cell, source in zip(handout, sources, strict=True)
    ]


def graded(root, students):
    cli("grade", hand_in(root / "in", students), "--assignment", "tiny", cwd=root)
    return grades(root / "results")


def told(root, student):
    page = (root / "results/tiny/feedback" / f"{student}.html").read_text()
    return html.unescape(re.sub(r"<[^>]*>", "", page)).replace("`", "")


def marks(row, questions=QUESTIONS):
    return " ".join(row[key] for key in ("status", *questions))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("corrected")
    first = release(root, FIRST)
    second = release(root, edited(FIRST, CORRECTIONS))
    students = {name: worked(first, ANSWERS, edits) for name, (edits, _) in CASES.items()}
    students["current"] = worked(second, ANSWERS, {"sum(values)": "33"})
    students["one-cell"] = ["\n".join(c["source"] for c in students["right"][3:-1] if _is_work(c))]
    graded(root, students)
    return root


def _is_work(cell):
    return cell["cell_type"] == "code" and "clear_them" not in cell["source"] and "@" not in cell["source"]


@pytest.mark.parametrize("student", CASES)
def test_a_student_is_marked_as_though_they_held_the_corrected_handout(root, student):
    assert marks(grades(root / "results")[student]) == CASES[student][1]


def test_corrections_are_made_in_cells_that_were_merged(root):
    assert marks(grades(root / "results")["one-cell"]) == "graded 1 1 1 1"


def test_only_those_with_the_earlier_handout_are_told_of_corrections(root):
    assert re.search(r"earlier handout.*values = \[1, 2, 3\]", told(root, "right"))
    assert "total may have lost points" in told(root, "typed-the-old-result")
    assert marks(grades(root / "results")["current"]) == "graded 0 1 1 1"
    assert "earlier handout" not in told(root, "current")


def test_an_earlier_demonstration_is_skipped(root):
    assert "AttributeError" not in told(root, "right")


def test_the_audit_takes_no_notice_of_earlier_handouts(root):
    assert "tiny: passed" in cli("audit", "--no-mutants", "--seeds", 1, cwd=root).stdout


def test_a_build_keeps_each_handout_once(tmp_path):
    for source in (FIRST, FIRST):
        release(tmp_path, source)
    assert len(list(tmp_path.glob("solutions/tiny/released/*"))) == 1
    for number in ("3]", "30]", "3]"):
        release(tmp_path, FIRST.replace("30]", number))
    assert len(list(tmp_path.glob("solutions/tiny/released/*"))) == 2


def test_a_handout_is_known_although_its_folder_was_deleted_before_the_next_build(tmp_path):
    release(tmp_path, FIRST)
    shutil.rmtree(tmp_path / "assignments")
    release(tmp_path, FIRST.replace("30]", "3]"))
    assert graded(tmp_path, {"s1": ["values = [1, 2, 30]", "total = sum(values)"]})["s1"]["total"] == "1"


@pytest.mark.parametrize("build", [True, False])
def test_a_correction_counts_whether_or_not_it_was_built(tmp_path, build):
    release(tmp_path, FIRST)
    release(tmp_path, FIRST.replace("30]", "3]"), build=build)
    assert graded(tmp_path, {"s1": ["values = [1, 2, 30]", "total = sum(values)"]})["s1"]["total"] == "1"


@pytest.mark.parametrize("kept", [True, False])
def test_a_question_that_was_added_later_is_not_a_silent_zero(tmp_path, kept):
    first = release(tmp_path, FIRST)
    if not kept:
        (tmp_path / "assignments/tiny/tiny.ipynb").unlink()
    more = "\n# %%\n### BEGIN SOLUTION\nleast = min(values)\n### END SOLUTION\n"
    second = release(tmp_path, FIRST + more, (*QUESTIONS, "least"))
    rows = graded(tmp_path, {"first": worked(first, ANSWERS), "second": worked(second, ANSWERS)})
    assert (rows["first"]["status"], rows["second"]["status"]) == ("review", "graded")
    assert "least is not in the handout" in told(tmp_path, "first")


def test_a_corrected_import_sends_no_plain_mistake_to_review(tmp_path):
    source = edited(FIRST, {"import math": "from math import fsum", "sum(values)": "fsum(values)"})
    first = release(tmp_path, source)
    release(tmp_path, source.replace("import fsum", "import fsum, pi"))
    students = {
        "extended": worked(
            first, ANSWERS, {"import fsum": "import fsum, e", "sum(values)": "fsum(values) + 5"}
        ),
        "unused": worked(first, ANSWERS, {"sum(values)": "values[2]"}),
    }
    assert [marks(row) for row in graded(tmp_path, students).values()] == ["graded 0 1 1 1"] * 2


def test_an_answer_to_a_function_whose_parameters_changed_goes_to_review(tmp_path):
    first = release(tmp_path, FIRST)
    release(tmp_path, edited(FIRST, {"scale(x)": "scale(x, more=1)", "* factor": "* factor + more"}))
    assert marks(graded(tmp_path, {"s1": worked(first, ANSWERS)})["s1"]) == "review 1 0 1 1"


@pytest.mark.parametrize("kept", [True, False])
def test_a_rename_that_was_not_recorded_goes_to_review_with_both_names(tmp_path, kept):
    first = release(tmp_path, FIRST)
    if not kept:
        (tmp_path / "assignments/tiny/tiny.ipynb").unlink()
    release(tmp_path, FIRST.replace("loud", "shout"), (*QUESTIONS[:-1], "shout"))
    row = graded(tmp_path, {"s1": worked(first, ANSWERS)})["s1"]
    assert row["status"] == "review" and re.search(r"shout is not in.*It has loud", told(tmp_path, "s1"))


@pytest.mark.parametrize("kept", [True, False])
def test_an_answer_under_its_former_name_is_marked_as_the_renamed_question(tmp_path, kept):
    source = FIRST.replace('word = "up"', 'word = "up" * int(scale(3) / 35)')
    release(tmp_path, source)
    first = course.read(tmp_path / "solutions/tiny").notebook
    notebooks = {
        "right": first({}),
        "wrong": first({"scale": "def scale(x):\n    return 0"}),
        "both": first({"scale": "scale = abs\ngrow = lambda x: half(x) * 70"}),
    }
    if not kept:
        (tmp_path / "assignments/tiny/tiny.ipynb").unlink()
    release(tmp_path, source.replace("scale", "grow"), ("total", "grow", "count", "loud"))
    assignment = replace(native.load(tmp_path)[0], renamed={"scale": "grow"})
    with Engine(assignment, 1) as engine:
        results = dict(
            engine.grade((name, Submission(name, "tiny", (nb,))) for name, nb in notebooks.items())
        )
    scores = {name: [question.score for question in result.questions] for name, result in results.items()}
    assert scores == {"right": [1, 1, 1, 1], "wrong": [1, 0, 1, 1], "both": [1, 1, 1, 1]}
    assert [note for result in results.values() for note in result.notes] == []
