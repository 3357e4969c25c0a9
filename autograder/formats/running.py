"""What both peers' markers share, since both formats run their tests beside the student's code."""

from collections.abc import Sequence
from typing import Any

from autograder.formats.native import wording
from autograder.formats.native.plan import Plan
from autograder.model import Cell, CellRun
from autograder.sandbox.channel import Garbled
from autograder.sandbox.process import GARBLED
from autograder.sandbox.remote import Raised, convert
from autograder.sandbox.session import Ran, Session, Step
from autograder.sandbox.watch import Stopped

SKIP = "skip-execution"  # both tools run a notebook with nbclient, which leaves out cells with this tag


def step(cell: Cell, *, show: bool) -> Step:
    """Make a step that stops at its first error, as in Jupyter, unless the cell was written for Colab."""
    return Step(cell.source, show=show and not cell.outputs, lenient="google.colab" in cell.source)


def has_tag(cell: Cell, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags


def cell_runs(notebook: int, plan: Plan, ran: Sequence[Ran], exposed: int) -> list[CellRun]:
    """Say how each of the student's cells went.

    From step `exposed` on, whatever the student's code says could repeat a hidden test, and is left out.
    """
    runs = []
    for i, (position, outcome) in enumerate(zip(plan.cells, ran, strict=True)):
        if position is None:
            continue
        if i < exposed:
            run = CellRun(notebook, position, wording.cell_error(outcome), outcome.outputs)
        elif outcome.failure and not outcome.stopped:
            run = CellRun(notebook, position, wording.for_student(Raised(outcome.failure), plan))
        else:
            run = CellRun(notebook, position, wording.cell_error(outcome))
        if run.error or run.outputs:
            runs.append(run)
    return runs


def own_steps(steps: Sequence[Step], cells: Sequence[int | None]) -> Plan:
    """Make a plan with only the student's own text in it, so that no message can quote a test."""
    own = [Step("") if position is None else each for each, position in zip(steps, cells, strict=True)]
    return Plan(own, list(cells), [])


def ask(session: Session, kind: object, module: str, function: str, *args: object) -> Any:
    """Call a function of sandbox/inside/ on the notebook as it now stands, with a time limit of its own.

    The answer is converted to the type `kind`.
    """
    try:
        remote = session.remote()
        session.clock.start(in_check=True)
        return convert(remote.request("inside", module, function, args), kind)
    except (Garbled, Raised):
        raise Stopped(GARBLED) from None
