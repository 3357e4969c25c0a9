"""Grading with an autograder.zip: the marks of `otter run`, except where those are unfair."""

import zipfile

import pytest

from tests.formats.courses import cell, marks_of, ok_test, otter_run, otter_zip, save, tool
from tests.support import cli, grades

FUNCTIONS = """
from otter.test_files import test_case
from units import SCALE

OK_FORMAT = False
name = "scaled"
points = 4

@test_case(points=1, failure_message="Multiply by the scale.")
def test_one(scaled):
    assert scaled(1) == SCALE

@test_case(hidden=True, failure_message="SECRET advice")
def test_other(scaled):
    assert scaled(7919) == 79190, "SECRET text"

@test_case(hidden=True)
def test_whole_notebook(env, never_defined):
    assert never_defined is None and env["total"] == 6
"""
TESTS = {
    "q1": ok_test(
        "q1",
        {"code": ">>> double(2)\n4", "hidden": False},
        ">>> double(104729)\n209458",
        ">>> double(None)\nTraceback (most recent call last):\nTypeError: no value",
        points=[1, 2, 0.5],
    ),
    "q2": ok_test("q2", ">>> total == sum([1, 2, 3])\nTrue", ">>> isinstance(total, int)\nTrue"),
    "q3": ok_test("q3", ">>> stage\n'early'", {"code": ">>> len(stage)\n5", "points": 2}, points=5),
    "q4": ok_test("q4", ">>> double(0)\n0", ">>> double(3)\n6", points=3, all_or_nothing=True),
    "q5": ok_test("q5", ">>> draws\n(51, 81)"),
    "q6": ok_test("q6", ">>> tagged\n1", {"code": ">>> True\nTrue", "points": 0}),
    "q10": FUNCTIONS,
}
FILES = {"units.py": "SCALE = 10\n", "data/numbers.txt": "1 2 3"}
RIGHT = {
    "start": "import otter\nimport random\nimport numpy as np\ngrader = otter.Notebook()",
    "double": "def double(x):\n    if x is None:\n        raise TypeError('no value')\n    return 2 * x",
    "check": 'grader.check("q1")',
    "total": "total = 0\nfor word in open('data/numbers.txt').read().split():\n    total += int(word)",
    "stage": "stage = 'early'\nfor name in ['q3']:\n    grader.check(name)\nstage = 'later on'",
    "draws": "draws = int(np.random.randint(100)), random.randrange(100)",
    "tagged": cell("tagged = 1", otter={"tests": ["q6"]}),
    "ignored": cell("total = 0", tags=["otter_ignore"]),
    "scaled": "from units import SCALE\ntagged = 2\ndef scaled(x):\n    return SCALE * x",
    "end": "grader.check_all()\ngrader.export()",
}
FULL = {"q1": 3.5, "q2": 1, "q3": 5, "q4": 3, "q5": 1, "q6": 1, "scaled": 4}
# Each student's changes to the right notebook, and the marks that then differ from full.
AGREED = {
    "right": ({}, {}),
    "partly": (
        {"double": "def double(x):\n    return x * x", "total": "total = 6.0", "stage": "stage = 'later'"},
        {"q1": 1, "q2": 0.5, "q3": 2, "q4": 0},
    ),
    "errors": (
        {"total": "1 / 0\ntotal = 6", "draws": "draws = (", "scaled": "def scaled(x):\n    return 10"},
        {"q2": 0, "q5": 0, "scaled": 1},
    ),
    "rechecked": ({"end": "grader.check('q3')"}, {"q3": 0}),
    "printing": (
        {
            "double": RIGHT["double"].replace(
                "    return", "    x == 3 and print(x)\n    display(x)\n    return"
            )
        },
        {"q4": 0},
    ),
}
FAIRER = {
    "numpy2": ({"double": RIGHT["double"].replace("2 * x", "np.int64(2) * x")}, {}),
    "shadowing": ({"total": "sum = total = 6"}, {}),
    "reordered": ({"double": RIGHT["check"], "check": RIGHT["double"]}, {}),
    "colab": ({"start": "from google.colab import drive\ndrive.mount('/content')\n" + RIGHT["start"]}, {}),
    "crash": ({"ignored": "import os\nos._exit(1)"}, {}),
    "endless": ({"scaled": "def scaled(x):\n    while x > 1: pass\n    return 10"}, {"scaled": 2.5}),
}
OTHERS = {
    "telling": (
        {
            "double": "seen = []\ndef double(x):\n    seen.append(x)\n    raise ValueError(seen)",
            "scaled": "def scaled(x):\n    raise ValueError(x)",
            "end": "print(seen)\nraise ValueError(seen)",
        },
        {"q1": 0, "q4": 0, "scaled": 1.5},
    ),
    "markdown": ({"double": cell(RIGHT["double"], "markdown")}, {"q1": 0, "q4": 0}),
}
CLASS = AGREED | FAIRER | OTHERS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    archive = otter_zip(folder / "hw-autograder_2026_01_01T00_00_00_000000.zip", TESTS, FILES, seed=42)
    (folder / "autograder.toml").write_text("[limits.hw]\nseconds = 1\n")
    for student, (changes, _) in CLASS.items():
        save(folder / "class" / f"{student}.ipynb", (RIGHT | changes).values())
    save(folder / "class" / "blank.ipynb", [RIGHT["start"], "def double(x):\n    ...", "total = ..."])
    with zipfile.ZipFile(folder / "class" / "zipped.zip", "w") as exported:
        exported.write(folder / "class" / "right.ipynb", "hw.ipynb")
    before = archive.read_bytes()
    cli("grade", folder / "class", "--otter", archive, "--out", folder / "out")
    assert archive.read_bytes() == before
    return folder


@pytest.mark.parametrize("student", CLASS)
def test_marks(folder, student):
    row = grades(folder / "out", "hw")[student]
    assert marks_of(row) == FULL | CLASS[student][1]
    assert row["status"] == ("review" if student == "markdown" else "graded")


def test_an_exported_zip_is_marked_and_a_blank_notebook_is_flagged(folder):
    rows = grades(folder / "out", "hw")
    assert marks_of(rows["zipped"]) == FULL
    assert (rows["blank"]["status"], rows["blank"]["score"]) == ("review", "0")


def test_feedback_shows_public_cases_and_nothing_of_hidden_ones(folder):
    page = (folder / "out/hw/feedback/telling.html").read_text()
    assert "double(2)" in page and "Multiply by the scale." in page and "ValueError" in page
    assert [secret for secret in ("SECRET", "104729", "209458", "7919") if secret in page] == []


@pytest.mark.parametrize(
    "student",
    ["partly", *(pytest.param(name, marks=pytest.mark.slow) for name in AGREED if name != "partly")],
)
def test_otter_gives_the_same_marks(folder, student, tmp_path):
    _, marks = otter_run(next(folder.glob("*.zip")), folder / "class" / f"{student}.ipynb", tmp_path / "run")
    assert marks == marks_of(grades(folder / "out", "hw")[student])


@pytest.mark.slow
@pytest.mark.parametrize("student", ["numpy2", "shadowing", "reordered", "colab"])
def test_otter_gives_less_where_the_docs_say_so(folder, student, tmp_path):
    total, _ = otter_run(next(folder.glob("*.zip")), folder / "class" / f"{student}.ipynb", tmp_path / "run")
    assert total < sum(FULL.values())


SETTINGS = [
    ({"points_possible": 10}, [10, 7.5, 2.5]),
    ({"score_threshold": 0.75}, [4, 4, 0]),
    ({"score_threshold": 0.75, "points_possible": 1, "seed": 3, "seed_variable": "rng_seed"}, [1, 1, 0]),
]


@pytest.mark.slow
@pytest.mark.parametrize(("config", "totals"), SETTINGS)
def test_settings_that_change_the_total(tmp_path, config, totals):
    tests = {"a": ok_test("a", ">>> a\n3", points=3), "b": ok_test("b", ">>> b\n1")}
    archive = otter_zip(tmp_path / "autograder.zip", tests, assignment_name=None, **config)
    seeded = ["rng_seed = 0", "a = rng_seed"] if "seed" in config else ["a = 3"]
    for student, cells in {"s1": [*seeded, "b = 1"], "s2": seeded, "s3": ["b = 1"]}.items():
        save(tmp_path / "class" / f"{student}.ipynb", cells)
    cli("grade", tmp_path / "class", "--otter", archive, "--assignment", "hw", "--out", tmp_path / "out")
    rows = grades(tmp_path / "out", "hw")
    assert [float(row["score"]) for row in rows.values()] == totals
    assert float(rows["s1"]["max_score"]) == totals[0]
    total, marks = otter_run(archive, tmp_path / "class/s2.ipynb", tmp_path / "run")
    assert (total, marks) == (totals[1], marks_of(rows["s2"]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tests", "config", "told"),
    [
        ({}, {}, "has no tests/*.py"),
        ({"q1": "test = ("}, {}, "tests/q1.py"),
        ({"q1": TESTS["q1"]}, {"lang": "r"}, "only Python"),
        ({"q1": TESTS["q1"]}, {"grade_from_log": True}, "grade_from_log"),
    ],
)
def test_a_zip_that_cannot_be_used_gets_one_line(folder, tmp_path, tests, config, told):
    archive = otter_zip(tmp_path / "autograder.zip", tests, **config)
    done = cli("grade", folder / "class", "--otter", archive, "--out", tmp_path / "out", status=2)
    assert told in done.stderr and len(done.stderr.splitlines()) == 1


def master(ok_format):
    """A notebook for `otter assign`, which takes a doctest's expected value from the saved output."""

    def case(expression, hidden):
        header = "# HIDDEN\n" * hidden
        if not ok_format:
            return cell(f"{header}def test_{hidden}(half):\n    assert {expression}\n\ntest_{hidden}(half)")
        true = {"output_type": "execute_result", "execution_count": 1, "metadata": {}}
        return cell(header + expression) | {"outputs": [true | {"data": {"text/plain": "True"}}]}

    settings = f"name: halves\ngenerate: true\ntests:\n  ok_format: {ok_format}\nexport_cell:\n  pdf: false"
    return [
        cell(f"# ASSIGNMENT CONFIG\n{settings}", "raw"),
        cell("# BEGIN QUESTION\nname: q1\npoints: 3", "raw"),
        cell("# BEGIN SOLUTION", "raw"),
        cell("def half(x):\n    return x / 2 # SOLUTION"),
        cell("# END SOLUTION", "raw"),
        cell("# BEGIN TESTS", "raw"),
        case("half(4) == 2", False),
        case("half(3) == 1.5", True),
        cell("# END TESTS", "raw"),
        cell("# END QUESTION", "raw"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("ok_format", [True, False])
def test_what_otter_assign_writes(tmp_path, ok_format):
    source = save(tmp_path / "work/halves.ipynb", master(ok_format))
    tool("otter", "assign", "--no-pdfs", "--no-run-tests", source.name, "dist", cwd=source.parent)
    (archive,), given = (
        source.parent.glob("dist/autograder/*.zip"),
        source.parent / "dist/student/halves.ipynb",
    )
    for student, answer in {"blank": "...", "floor": "return x // 2", "right": "return x / 2"}.items():
        (tmp_path / "class" / student).mkdir(parents=True)
        (tmp_path / "class" / student / given.name).write_text(given.read_text().replace("...", answer))
    cli("grade", tmp_path / "class", "--otter", archive, "--out", tmp_path / "out")
    rows = grades(tmp_path / "out", "halves")
    assert [(row["status"], row["q1"]) for row in rows.values()] == [
        ("review", "0"),
        ("graded", "1.5"),
        ("graded", "3"),
    ]
    assert otter_run(archive, tmp_path / "class/floor" / given.name, tmp_path / "run") == (1.5, {"q1": 1.5})
