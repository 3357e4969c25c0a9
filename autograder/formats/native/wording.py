"""Puts failures into words. What the student reads must not be able to carry a hidden input."""

import re
import traceback

from autograder.checks.answers import Missing
from autograder.checks.expect import Wrong
from autograder.formats.native.plan import Plan
from autograder.model import Note
from autograder.sandbox.remote import Failure, Raised
from autograder.sandbox.session import Ran
from autograder.sandbox.watch import Clock, Stopped


def cell_error(ran: Ran) -> str:
    """This was before any hidden input, so the student may read the exception's text."""
    if ran.stopped:
        return f"This cell {ran.stopped}."
    if not ran.failure:
        return ""
    line = f" (line {ran.failure.frames[0][1]})" if ran.failure.frames else ""
    why = " Nobody can type an answer while a notebook is being graded." * (ran.failure.kind == "EOFError")
    return f"{ran.failure}{line}".replace(":  (", " (") + why


def out_of_time(clock: Clock) -> list[Note]:
    return [Note("The notebook used up its time, so some of it was not run.", review=True)] * clock.used_up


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
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/test_" in frame.filename]
    place = (
        f" ({frames[-1].filename.rsplit('/')[-1]}, line {frames[-1].lineno}: {frames[-1].line})"
        if frames
        else ""
    )
    kind = "" if isinstance(error, Raised | Stopped) else f"{type(error).__name__}: "
    return f"{kind}{error}"[:3000] + place


def undefined(name: str, plan: Plan, ran: list[Ran]) -> str:
    """Why a name is missing although a cell sets out to define it, or "" if none does."""
    for step in reversed(plan.defining(name)):
        failure = ran[step].failure
        if ran[step].stopped or failure:
            what = f"raised {failure.kind}" if failure and not ran[step].stopped else ran[step].stopped
            return f"`{name}` was never defined, because {_cell(step, plan)} {what}."
    return ""


def _cell(step: int, plan: Plan) -> str:
    position = plan.cells[step]
    return "a cell of the handout" if position is None else f"cell {position + 1}"


def _own_line(failure: Failure, plan: Plan) -> str:
    """The text comes from our copy of the notebook: the sandbox only points."""
    for file, line, _ in reversed(failure.frames):
        found = re.fullmatch(r"<cell ([0-9]{1,6})>", file)
        if found and int(found[1]) < len(plan.steps):
            lines = plan.steps[int(found[1])].source.splitlines()
            if 0 < line <= len(lines):
                return f" in {_cell(int(found[1]), plan)}, line {line}: {lines[line - 1].strip()[:200]}"
    return "."
