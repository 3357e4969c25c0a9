"""Grading an nbgrader course: the marks of `nbgrader autograde`, except where those are unfair."""

import copy
import importlib.util
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.formats.courses import cell, cells_of, marks_of, nbgrader_marks, save, snapshot, tool, tracked
from tests.support import cli, grades

SHIPPED = Path(importlib.util.find_spec("nbgrader").origin).parent
CONFIG = """
c = get_config()
c.Execute.timeout = 2
c.ClearSolutions.text_stub = "WRITE HERE"
c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "harmless"
"""
PATIENT = "--Execute.timeout=15"  # nbgrader counts time on the clock, which a busy machine uses up
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(7919) == 15838, 'SECRET'\n### END HIDDEN TESTS"
SCHEME = "Tidy up.\n=== BEGIN MARK SCHEME ===\nSECRET scheme\n=== END MARK SCHEME ==="
REGION = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
EMPTY = "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
DOUBLE = "def double(x):\n    return 2 * x"


def graded(grade_id, source, points):
    return tracked(grade_id, source, "grade", "locked", points=points)


ONE = {
    "title": cell("# Doubling numbers, the first part", "markdown"),
    "setup": tracked("setup", "import os, sys\nfrom units import SCALE\nimport mine", "locked"),
    "double": tracked("double", REGION, "solution"),
    "t1": graded("t1", f"assert double(2) == 4\n{HIDDEN}", 2),
    "ask": cell("Now add up the numbers in the file.", "markdown"),
    "total": tracked("total", "total = 6\nopen('saved.txt', 'w').write('6')", "solution"),
    "part": graded("part", "sum([total > 0, total == 6]) * 1.5", 3),
    "stderr": graded(
        "stderr",
        "print('harmless', file=sys.stderr) if double(1) == 2 else print('not two', file=sys.stderr)",
        1,
    ),
    "place": graded(
        "place", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde' and SCALE * mine.ONE == 10", 1
    ),
    "prompt": cell("Why is doubling of any use?", "markdown"),
    "why": tracked("why", "It is quick.", "grade", "solution", kind="markdown", points=2),
    "plot": tracked("plot", "print('a plot')", "grade", "solution", points=1),
    "task": tracked("task", SCHEME, "task", "locked", kind="markdown", points=1),
}
TWO = {
    "title": cell("# Reading back, the second part", "markdown"),
    "back": tracked("back", "def back():\n    return int(open('saved.txt').read())", "solution"),
    "t1": graded("t1", "%%capture\nassert back() == 6", 1),
}
FULL = {"one.t1": 2, "part": 3, "stderr": 1, "place": 1, "why": None, "plot": None, "task": None, "two.t1": 1}
NOTHING = dict.fromkeys(FULL, 0) | {"place": 1, "task": None}


def solved(source, **changes):
    """A student's notebook. A text replaces a cell's source, and None deletes the cell."""
    cells = []
    for name, each in copy.deepcopy(source).items():
        each["source"] = each["source"].replace(f"\n{HIDDEN}", "").replace(SCHEME, "Tidy up.")
        change = changes.get(name, each)
        cells += [each | {"source": change}] if isinstance(change, str) else [change] if change else []
    return cells


def stripped(cells):
    return [each | {"metadata": {}} for each in cells]


BLANK = solved(ONE, double=EMPTY, total=STUB, why="WRITE HERE", plot=STUB)
RIGHT = solved(ONE)
# Each student's first notebook, and the marks that differ from full.
AGREED = {
    "right": (RIGHT, {}),
    "partly": (
        solved(ONE, double="def double(x):\n    return x * x", total="total = 5", why="WRITE HERE"),
        {"one.t1": 0, "part": 1.5, "stderr": 0, "why": 0, "two.t1": 0},
    ),
    "edited": (
        solved(ONE, double="1 / 0\n" + DOUBLE, t1="pass", setup="SCALE = 1", part="3"),
        {"one.t1": 0, "stderr": 0},
    ),
    "endless": (solved(ONE, double="def double(x):\n    while x > 9: pass\n    return 2 * x"), {"one.t1": 0}),
    "redefined": ([*RIGHT, cell("double = None")], {}),
    "converted": (solved(ONE, double=tracked("double", DOUBLE, "solution", kind="markdown")), {}),
    "blank": (BLANK, NOTHING),
    "halved": (RIGHT, {"two.t1": 0}),
    "own-module": (RIGHT, {"place": 0}),
}
NOISY = "def double(x):\n    import warnings\n    warnings.warn(str(x))\n    print(x, file=sys.stderr)\n"
FAIRER = {
    "noisy": (solved(ONE, double=NOISY + "    return 2 * x"), {}),
    "shadowing": (solved(ONE, total=ONE["total"]["source"] + "\nsum = 6"), {}),
    "deleted": (solved(ONE, t1=None, setup=None), {}),
    "stripped": (stripped(RIGHT), {}),
    "reordered": ([*RIGHT[:2], RIGHT[3], RIGHT[2], *RIGHT[4:]], {}),
    "copied": ([*RIGHT[:3], BLANK[2], RIGHT[3], *RIGHT[3:]], {}),
    "helpers": (
        solved(
            ONE,
            setup=ONE["setup"]["source"] + "\nimport operator\nTWO = 2",
            double="def double(x):\n    return operator.mul(TWO, x)",
        ),
        {},
    ),
    "crash": ([cell("import os\nos._exit(1)"), *RIGHT], {}),
}
TELLING = "seen = []\ndef double(x):\n    seen.append(x)\n    print(seen)\n    return 4 if x == 2 else {}[x]"
OTHERS = {
    "telling": (
        solved(ONE, double=TELLING, plot="print(seen)\nraise ValueError(seen)"),
        {"one.t1": 0, "stderr": 0},
    ),
    "inert": (stripped(solved(ONE, double=cell(DOUBLE, "markdown"))), {"one.t1": 0, "stderr": 0}),
}
CLASS = AGREED | FAIRER | OTHERS
REVIEWED = {"blank", "halved", "converted", "inert"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("nbgrader") / "course"
    save(course / "source/hw/one.ipynb", ONE.values())
    save(course / "source/hw/two.ipynb", TWO.values())
    (course / "nbgrader_config.py").write_text(CONFIG)
    (course / "source/hw/units.py").write_text("SCALE = 10\n")
    (course / "source/hw/mine.py").write_text("ONE = 1\n")
    for student, (cells, _) in CLASS.items():
        folder = save(course / "submitted" / student / "hw/one.ipynb", cells).parent
        if student != "halved":
            save(folder / "two.ipynb", solved(TWO, **{"back": STUB} if student == "blank" else {}))
        (folder / "units.py").write_text("SCALE = 0\n")
        (folder / "mine.py").write_text(f"ONE = {2 if student == 'own-module' else 1}\n")
        (folder / "timestamp.txt").write_text("2026-03-02 09:30:00.000000 America/Los_Angeles")
    before = snapshot(course)
    cli("grade", course / "submitted", "--nbgrader", course, "--out", course.parent / "out")
    assert snapshot(course) == before
    return course


@pytest.mark.parametrize("student", CLASS)
def test_marks(course, student):
    row = grades(course.parent / "out", "hw")[student]
    assert marks_of(row) == FULL | CLASS[student][1]
    assert row["status"] == ("review" if student in REVIEWED else "pending")


def test_feedback_shows_nothing_of_hidden_tests(course):
    pages = course.parent / "out/hw/feedback"
    page = (pages / "telling.html").read_text()
    assert "A hidden test failed" in page and "KeyError" in page
    assert [secret for secret in ("SECRET", "7919", "15838") if secret in page] == []
    assert "assert double(2) == 4</code>" in (pages / "edited.html").read_text()


def released(course, folder, students):
    """A copy of the course with only these students, after `nbgrader generate_assignment`."""
    copied = shutil.copytree(course, folder / "course")
    for student in CLASS.keys() - set(students):
        shutil.rmtree(copied / "submitted" / student)
    tool("nbgrader", "generate_assignment", "hw", cwd=copied)
    for path in copied.glob("submitted/*/hw/*.ipynb"):  # as if made from the release, which has checksums
        given = [each["metadata"].get("nbgrader") for each in cells_of(copied / "release/hw" / path.name)]
        about = {each["grade_id"]: each for each in given if each}
        cells = cells_of(path)
        for each in cells:
            if "nbgrader" in each["metadata"]:
                each["metadata"]["nbgrader"] = about[each["metadata"]["nbgrader"]["grade_id"]]
        save(path, cells, ids=True)
    return copied


@pytest.mark.parametrize(
    "students", [["partly"], pytest.param(AGREED.keys() - {"partly"}, marks=pytest.mark.slow)]
)
def test_nbgrader_gives_the_same_marks(course, tmp_path, students):
    copied = released(course, tmp_path, students)
    tool("nbgrader", "autograde", "hw", PATIENT, cwd=copied)
    ours = grades(course.parent / "out", "hw")
    assert nbgrader_marks(copied, "hw") == {student: marks_of(ours[student]) for student in students}


@pytest.mark.slow
def test_nbgrader_gives_less_where_the_docs_say_so(course, tmp_path):
    students = FAIRER.keys() - {"crash", "copied"}  # for which it gives no mark at all
    copied = released(course, tmp_path, students)
    tool("nbgrader", "autograde", "hw", PATIENT, cwd=copied)
    totals = {who: sum(filter(None, marks.values())) for who, marks in nbgrader_marks(copied, "hw").items()}
    assert totals.keys() == students and max(totals.values()) < sum(filter(None, FULL.values()))


@pytest.mark.slow
def test_marks_are_written_back_on_request(course, tmp_path):
    copied, out = released(course, tmp_path, ["right", "partly"]), tmp_path / "out"
    grade = ("grade", copied / "submitted", "--nbgrader", copied, "--out", out)
    before = snapshot(copied)
    cli(*grade)
    assert snapshot(copied) == before
    cli("mark", "right", "why", "1.5", "--comment", "Nearly.", "--out", out)
    assert "marks of 2 of 2" in cli(*grade, "--write-back").stdout
    assert nbgrader_marks(copied, "hw") == {"right": FULL, "partly": FULL | CLASS["partly"][1]}
    assert nbgrader_marks(copied, "hw", "manual_score")["right"] == dict.fromkeys(FULL) | {"why": 1.5}
    with closing(sqlite3.connect(copied / "gradebook.db")) as db:
        assert ("Nearly.",) in db.execute("SELECT manual_comment FROM comment").fetchall()
    tool("nbgrader", "export", cwd=copied)
    assert "2026-03-02 17:30:00,right,,,,9.5,0.0,9.5,12.0" in (copied / "grades.csv").read_text()


@pytest.mark.slow
def test_writing_back_needs_nbgraders_gradebook(course):
    grade = ("grade", course / "submitted", "--nbgrader", course, "--out", course.parent / "out")
    assert "nbgrader generate_assignment hw" in cli(*grade, "--write-back", status=2).stderr
    assert not (course / "gradebook.db").exists()


@pytest.mark.parametrize(
    ("cells", "name", "told"),
    [
        ([], "hw", "is not an nbgrader course"),
        (list(TWO.values()), "hx", "It has hw"),
        ([TWO["t1"], TWO["t1"]], "hw", "one.ipynb cannot be used"),
        ([TWO["t1"], "import no_such_package"], "hw", "needs no_such_package"),
    ],
)
@pytest.mark.slow
def test_a_course_that_cannot_be_used_gets_one_line(course, tmp_path, cells, name, told):
    if cells:
        save(tmp_path / "source/hw/one.ipynb", cells)
    options = ("--nbgrader", tmp_path, "--assignment", name, "--out", tmp_path / "out")
    assert told in cli("grade", course / "submitted/right", *options, status=2).stderr.splitlines()[-1]


def compare(course, assignment, out):
    tool("nbgrader", "autograde", assignment, cwd=course)
    cli("grade", course / "submitted", "--nbgrader", course, "--assignment", assignment, "--out", out)
    ours = {student: marks_of(row) for student, row in grades(out, assignment).items()}
    assert ours == nbgrader_marks(course, assignment)
    return ours


@pytest.mark.slow
def test_the_course_of_nbgraders_user_guide(tmp_path):
    ignored = shutil.ignore_patterns("autograded", "feedback", "release", "images")
    course = shutil.copytree(SHIPPED / "docs/source/user_guide", tmp_path / "course", ignore=ignored)
    tool("nbgrader", "generate_assignment", "ps1", cwd=course)
    assert compare(course, "ps1", tmp_path / "out").keys() == {"bitdiddle", "hacker"}


EXAMPLES = {  # nbgrader's own test files: a source notebook, and the submissions made from it
    "test": "submitted-changed submitted-unchanged submitted-cheat-attempt submitted-locked-cell-changed",
    "autotest-simple": "autotest-simple-changed autotest-simple-unchanged",
    "autotest-hashed": "autotest-hashed-changed autotest-hashed-unchanged",
    "autotest-hidden": "autotest-hidden-changed-right autotest-hidden-changed-wrong",
    "autotest-multi": "autotest-multi-changed autotest-multi-unchanged",
}


@pytest.mark.slow
@pytest.mark.parametrize("source", EXAMPLES)
def test_nbgraders_own_examples(tmp_path, source):
    files, course = SHIPPED / "tests/apps/files", tmp_path / "course"
    places = {f"submitted/{name}/ps": name for name in EXAMPLES[source].split()}
    for place, name in (
        places | {"source/ps": source.replace("test", "submitted-unchanged", source == "test")}
    ).items():
        (course / place).mkdir(parents=True)
        shutil.copy(files / f"{name}.ipynb", course / place / "p1.ipynb")
    shutil.copy(files / "autotests.yml", course)
    before = snapshot(course)
    cli("grade", course / "submitted", "--nbgrader", course, "--out", tmp_path / "afresh")
    assert snapshot(course) == before
    tool("nbgrader", "generate_assignment", "ps", cwd=course)
    marks = compare(course, "ps", tmp_path / "out")
    assert marks == {student: marks_of(row) for student, row in grades(tmp_path / "afresh", "ps").items()}
    assert len({str(each) for each in marks.values()}) > 1


@pytest.mark.slow
def test_what_nbgrader_leaves_in_doubt_goes_to_review(tmp_path):
    course, test = tmp_path / "course", graded("credit", "credit", 2)
    why = tracked("why", "WRITE HERE", "grade", "solution", kind="markdown", points=1)
    save(course / "source/hw/hw.ipynb", [tracked("a", "credit = 2", "solution"), test, why])
    save(course / "source/footer.ipynb", [cell("Remember to hand this in.", "markdown")])
    (course / "nbgrader_config.py").write_text(CONFIG + "c.LateSubmissionPlugin.penalty_method = 'zero'")
    tool("nbgrader", "db", "assignment", "add", "hw", "--duedate", "2026-03-01 12:00:00 UTC", cwd=course)
    tool(
        "nbgrader",
        "generate_assignment",
        "hw",
        "--IncludeHeaderFooter.footer=source/footer.ipynb",
        cwd=course,
    )
    answer, *rest = cells_of(course / "release/hw/hw.ipynb")
    values = {
        "above": "5",
        "late": "1",
        "numpy": "__import__('numpy').float64(1)",
        "plain": "1",
        "extra": "1",
    }
    for student, value in values.items():
        extra = [cell("It is quick.", "markdown")] * (student == "extra")
        cells = [answer | {"source": f"credit = {value}"}, *rest[:2], *extra, *rest[2:]]
        folder = save(course / "submitted" / student / "hw/hw.ipynb", cells).parent
        (folder / "timestamp.txt").write_text(f"2026-03-01 {13 if student == 'late' else 11}:00:00 UTC")
    cli("grade", course / "submitted", "--nbgrader", course, "--out", tmp_path / "out")
    rows = grades(tmp_path / "out", "hw")
    assert {student: (row["status"], row["credit"], row["why"]) for student, row in rows.items()} == {
        "above": ("review", "2", "0"),
        "extra": ("pending", "1", ""),
        "late": ("review", "1", "0"),
        "numpy": ("review", "2", "0"),
        "plain": ("graded", "1", "0"),
    }
