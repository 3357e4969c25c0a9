"""What answers earn and what students are told, through the real command."""

import html
import re
import subprocess
import sys

import pytest

from autograder import course
from autograder.notebooks.write import dumps
from tests.support import CENTRE, LARGEST, MEAN, RIGHT, SET_UP, cli, grades, hand_in, markdown, tiny_course

SUM = "def mean(values):\n    total = 0\n    for value in values:\n        total += value\n    return total"
STUB = "def mean(values):\n    # YOUR CODE HERE\n    raise NotImplementedError"
LABEL = "**Your answer to `why`:**"
LEAK = """def mean(values):
    print(secret := 'SEEN' + 'IT', values)
    raise type(secret, (ValueError,), {})(secret)"""
# student -> cells, and their status and marks for mean, centre, largest and why
CASES = {
    "right": (RIGHT, "graded 2 2 1 0"),
    "known-mistake": ((SET_UP, SUM, CENTRE, LARGEST), "graded 0 2 1 0"),
    "unknown-mistake": ((SET_UP, "mean = np.median", CENTRE, LARGEST), "graded 0 2 1 0"),
    "not-attempted": ((SET_UP, STUB, CENTRE, "largest = ..."), "graded 0 2 0 0"),
    "missing-helper": ((SET_UP, CENTRE, LARGEST), "graded 0 2 1 0"),
    "slips-that-cancel": (
        (SET_UP, "mean = lambda v: -np.mean(v)", CENTRE.replace("-", "+"), LARGEST),
        "graded 0 2 1 0",
    ),
    "helper-under-an-alias": (
        (SET_UP, SUM, "m = mean", "def centre(v):\n    return v - m(v)", LARGEST),
        "graded 0 2 1 0",
    ),
    "helper-as-a-default": (
        (SET_UP, SUM, "def centre(v, m=mean):\n    return v - m(v)", LARGEST),
        "graded 0 2 1 0",
    ),
    "value-from-a-helper": ((SET_UP, SUM, CENTRE, "largest = centre(numbers).max() + 2.5"), "graded 0 2 1 0"),
    "both-wrong": ((SET_UP, SUM, CENTRE.replace("-", "+"), LARGEST), "graded 0 0 1 0"),
    "each-calls-the-other": (
        (SET_UP, "def mean(v):\n    return v[0] - centre(v)[0]", CENTRE),
        "graded 0 2 0 0",
    ),
    "syntax-error": ((SET_UP, "def mean(values)\n    return 1", CENTRE, LARGEST), "graded 0 2 1 0"),
    "leaks": ((SET_UP, LEAK, CENTRE, LARGEST), "graded 0 2 1 0"),
    "reordered": (RIGHT[::-1], "graded 2 2 1 0"),
    "provided-cell-deleted": (RIGHT[1:], "graded 2 2 1 0"),
    "spare-stub": ((*RIGHT, STUB), "graded 2 2 1 0"),
    "uses-a-demo": ((SET_UP, "top = numbers.max()", MEAN, CENTRE, "largest = top"), "graded 2 2 1 0"),
    "skips-a-demo": ((*RIGHT, "largest.nothing_of_the_kind"), "graded 2 2 1 0"),
    "turned-to-markdown": ((SET_UP, markdown(MEAN), CENTRE, LARGEST), "review 0 2 1 0"),
    "written": ((*RIGHT, markdown(f"{LABEL}\n\nTo compare.")), "pending 2 2 1 "),
    "written-below": (
        (*RIGHT, markdown(f"{LABEL}\n\nYOUR ANSWER HERE"), markdown("To compare.")),
        "pending 2 2 1 ",
    ),
    "written-unlabelled": (
        (markdown("**Question 4: `why`** (2 points)\n\nWhy centre the values?"), markdown("So."), *RIGHT),
        "pending 2 2 1 ",
    ),
    "written-in-the-prompt": ((*RIGHT, markdown("Why centre the values?\n\nTo compare.")), "pending 2 2 1 "),
    "written-blank": ((*RIGHT, markdown(f"{LABEL}\n\nYOUR ANSWER HERE")), "graded 2 2 1 0"),
}
DEMOS = '\n# %% tags=["demo"]\ntop = numbers.max()\n\n# %% tags=["demo"]\nlargest.nothing_of_the_kind\n'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("marking")
    folder = tiny_course(root, written=True) / "solutions/tiny"
    with open(folder / "notebook.py", "a") as source:
        source.write(DEMOS)
    hand_in(root / "in", {name: cells for name, (cells, _) in CASES.items()})
    (root / "in/untouched.ipynb").write_bytes(dumps(course.read(folder).notebook()))
    cli("grade", "in", cwd=root)
    return root / "results"


def told(out, student):
    page = (out / "tiny/feedback" / f"{student}.html").read_text()
    return html.unescape(re.sub(r"<[^>]*>", "", page))


@pytest.mark.parametrize("student", CASES)
def test_marks(out, student):
    row = grades(out)[student]
    assert " ".join(row[key] for key in ("status", "mean", "centre", "largest", "why")) == CASES[student][1]


def test_the_untouched_handout_scores_nothing_and_is_flagged(out):
    assert (grades(out)["untouched"]["status"], grades(out)["untouched"]["score"]) == ("review", "0")
    assert "untouched handout" in told(out, "untouched")


def test_a_mistake_is_named_only_when_the_answer_behaves_like_it(out):
    assert "You gave the sum." in told(out, "known-mistake") and "Divide by" in told(out, "known-mistake")
    assert "You gave the sum." not in told(out, "unknown-mistake")


def test_not_attempted_is_told_from_wrong(out):
    assert "not attempted" in told(out, "not-attempted").lower()
    assert "never defined, because cell 2 raised SyntaxError" in told(out, "syntax-error")


def test_nothing_made_from_a_hidden_input_reaches_the_student(out):
    assert "SEENIT" not in told(out, "leaks")
    assert "raised ValueError in cell 2, line 3" in told(out, "leaks")


def test_a_demo_that_no_answer_needs_is_not_run(out):
    assert "AttributeError" not in told(out, "skips-a-demo")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("reference.centre(values)", "reference.center(values)"),
        ("def test_centre(student,", "def test_centre(no_such_fixture, student,"),
        ("    values = rng.normal(size=6)", "    pytest.skip()"),
        ("import pytest", "import pytest, no_such_package"),
    ],
)
def test_a_broken_check_withholds_the_mark(tmp_path, old, new):
    checks = tiny_course(tmp_path) / "solutions/tiny/test_tiny.py"
    checks.write_text(checks.read_text().replace(old, new))
    assert (
        "test_tiny.py" in cli("grade", hand_in(tmp_path / "in", {"s1": RIGHT}), cwd=tmp_path, status=1).stdout
    )
    row = grades(tmp_path / "results")["s1"]
    assert (row["status"], row["score"]) == ("error", "")


def test_plain_pytest_checks_the_reference_or_one_notebook(tmp_path):
    hand_in(tiny_course(tmp_path), {"s1": (SET_UP, MEAN, CENTRE, "largest = 3")})
    for more, summary in (((), "4 passed"), (("--submission", "s1.ipynb"), "1 failed, 3 passed")):
        command = [sys.executable, "-m", "pytest", "solutions/tiny", *more]
        assert summary in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
