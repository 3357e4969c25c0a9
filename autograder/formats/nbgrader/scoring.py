"""Turns the run of one test cell into its question's result."""

import re
from dataclasses import dataclass

from autograder.formats.native import wording
from autograder.formats.native.plan import Plan
from autograder.formats.nbgrader.checks import Master
from autograder.model import CheckResult, Note, QuestionResult
from autograder.sandbox.remote import Failure, Raised
from autograder.sandbox.session import Ran

NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d+\(([0-9.e+-]+)\)")


@dataclass(frozen=True)
class TestRun:
    master: Master
    step: int
    ran: Ran
    may_quote: bool  # no hidden test has run yet, so nothing that the student's code says can repeat one


def warm_up() -> None:
    """Import nbgrader's scoring now, so that every fork has it."""
    _determine_grade(Master("test", "code", "", ""), Ran(), "")


def result(test: TestRun, plan: Plan, harmless: str) -> tuple[QuestionResult, list[Note]]:
    """Score the test as nbgrader does. `harmless` is a pattern for text on stderr that fails no test."""
    master, failure = test.master, test.ran.failure
    notes = []
    score = _determine_grade(master, test.ran, harmless)
    if score is None or _is_unread_part_credit(test.ran, score):
        text = "ended in a number that nbgrader cannot read as part credit, so it got full marks"
        notes.append(Note(f"The test `{master.question}` {text}.", review=True))
        score = master.points
    message, detail = _explain(test, score, plan)
    checks = (CheckResult(f"Passes the tests in `{master.grade_id}`", score, master.points, message, detail),)
    if failure and failure.kind == "NotImplementedError":
        return QuestionResult(master.question, "blank", score, checks), notes
    return QuestionResult(master.question, "wrong" if message else "right", score, checks), notes


def _determine_grade(master: Master, ran: Ran, harmless: str) -> float | None:
    """Give nbgrader's own score for the cell, or None where its result is above the cell's points."""
    from nbformat import from_dict
    from nbgrader.utils import determine_grade

    outputs: list[dict[str, object]] = []
    if ran.failure or ran.stopped:
        outputs.append({"output_type": "error"})
    for text in _stderr(ran):
        is_harmless = bool(harmless) and re.search(harmless, text) is not None
        if not is_harmless:
            outputs.append({"output_type": "stream", "name": "stderr"})
    if ran.value:
        outputs.append({"output_type": "execute_result", "data": {"text/plain": ran.value}})
    about = {"nbgrader": {"grade": True, "points": master.points}}
    try:
        return determine_grade(from_dict({"cell_type": "code", "metadata": about, "outputs": outputs}))[0]
    except ValueError:
        return None


def _stderr(ran: Ran) -> list[str]:
    return [output.data for output in ran.outputs if output.kind == "stderr"]


def _is_unread_part_credit(ran: Ran, score: float) -> bool:
    """Did the test end in something like `np.float64(0.5)`, which nbgrader takes for no number?"""
    found = NUMPY_NUMBER.fullmatch(ran.value or "")
    if not found:
        return False
    try:
        return 0 <= float(found[1]) < score
    except ValueError:
        return False


def _explain(test: TestRun, score: float, plan: Plan) -> tuple[str, str]:
    """Say why points were lost: to the student, and to the instructor."""
    if test.ran.stopped:
        told = f"This test {test.ran.stopped}."
        return told, told
    if test.ran.failure:
        return _explain_failure(test, test.ran.failure, plan)
    if score >= test.master.points:
        return "", ""
    stderr = "".join(_stderr(test.ran))
    if not stderr:
        told = "The test gave part of the credit."
        return told, told
    quoted = stderr if test.may_quote else ""
    return f"The test reported a problem. {quoted}".strip(), stderr


def _explain_failure(test: TestRun, failure: Failure, plan: Plan) -> tuple[str, str]:
    """The student sees a line of the test only if the handout has it."""
    lines = test.master.source.split("\n")
    number = next((line for file, line, _ in failure.frames if file == f"<cell {test.step}>"), 0)
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    if line and line in map(str.strip, test.master.given.split("\n")):
        what = f"This line of the test failed: `{line[:300]}`"
    else:
        what = "A hidden test failed."
    if test.may_quote:
        why = str(failure).removesuffix(": ")
    elif failure.kind == "AssertionError":
        why = ""
    else:
        why = wording.for_student(Raised(failure), plan)
    return f"{what} {why}".strip(), f"{failure} (line {number}: {line})"
