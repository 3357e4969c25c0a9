"""Puts failures into words. What the student reads must not be able to carry a hidden input."""

import re
import traceback
from collections.abc import Sequence
from pathlib import Path

from autograder.checks.answers import Missing
from autograder.checks.expect import Wrong
from autograder.formats.native.plan import Plan
from autograder.model import Note
from autograder.sandbox.remote import Failure, Raised
from autograder.sandbox.session import Ran
from autograder.sandbox.watch import Clock, Stopped

MOST_CORRECTIONS_NAMED = 3


def cell_error(ran: Ran) -> str:
    """Why a cell failed, or "". It ran before any hidden input, so the student may read the exception."""
    if ran.stopped:
        return f"This cell {ran.stopped}."
    if not ran.failure:
        return ""
    text = str(ran.failure)
    if ran.failure.frames:
        text += f" (line {ran.failure.frames[0][1]})"
    text = text.replace(":  (", " (")  # of an exception without a message
    if ran.failure.kind == "EOFError":
        text += " Nobody can type an answer while a notebook is being graded."
    return text


def out_of_time(clock: Clock) -> list[Note]:
    if not clock.used_up:
        return []
    return [Note("The notebook used up its time, so some of it was not run.", review=True)]


def corrected(corrections: Sequence[str]) -> Note:
    text = "This notebook was made from an earlier handout, and was marked with the corrections made since"
    if corrections:
        text += ": " + ", ".join(corrections[:MOST_CORRECTIONS_NAMED])
    if len(corrections) > MOST_CORRECTIONS_NAMED:
        text += " and more"
    return Note(f"{text}.")


def for_student(error: BaseException, plan: Plan) -> str:
    match error:
        case Wrong():
            return error.message
        case Raised():
            return f"Your code raised {error.failure.kind}{_own_line(error.failure, plan)}"
        case Stopped():
            return f"Your code {error}."
        case Missing():
            return "The notebook does not define a name that this check needs."
        case AssertionError():
            return "The result is not what this check expects."
    return "The result is not in a form that this check can use. Compare it with what the question asks for."


def for_instructor(error: BaseException) -> str:
    if isinstance(error, Wrong):
        return error.detail or error.message
    kind = "" if isinstance(error, Raised | Stopped) else f"{type(error).__name__}: "
    text = f"{kind}{error}"[:3000]
    in_checks = [frame for frame in traceback.extract_tb(error.__traceback__) if "/test_" in frame.filename]
    if in_checks:
        frame = in_checks[-1]
        text += f" ({Path(frame.filename).name}, line {frame.lineno}: {frame.line})"
    return text


def undefined(name: str, plan: Plan, ran: list[Ran]) -> str:
    """Why a name is missing although a cell sets out to define it, or "" if none does."""
    for step in reversed(plan.defining(name)):
        start = f"`{name}` was never defined, because {_cell(step, plan)}"
        if ran[step].stopped:
            return f"{start} {ran[step].stopped}."
        if failure := ran[step].failure:
            return f"{start} raised {failure.kind}."
    return ""


def _cell(step: int, plan: Plan) -> str:
    position = plan.cells[step]
    return "a cell of the handout" if position is None else f"cell {position + 1}"


def _own_line(failure: Failure, plan: Plan) -> str:
    """Quote the line that failed, from our copy of the notebook: the sandbox only points."""
    for file, line, _ in reversed(failure.frames):
        found = re.fullmatch(r"<cell ([0-9]{1,6})>", file)
        if not found or int(found[1]) >= len(plan.steps):
            continue
        step = int(found[1])
        lines = plan.steps[step].source.splitlines()
        if 0 < line <= len(lines):
            return f" in {_cell(step, plan)}, line {line}: {lines[line - 1].strip()[:200]}"
    return "."
