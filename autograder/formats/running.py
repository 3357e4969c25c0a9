"""What both markers share, since both formats run their tests beside the student's code."""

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


def step(cell: Cell, show: bool) -> Step:
    """A cell stops at its first error, as in Jupyter, unless it was written for Colab."""
    return Step(cell.source, show=show and not cell.outputs, lenient="google.colab" in cell.source)


def has_tag(cell: Cell, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags


def cell_runs(notebook: int, plan: Plan, ran: Sequence[Ran], exposed: int) -> list[CellRun]:
    """From step `exposed` on, whatever the student's code says could repeat a hidden test."""
    runs = []
    for i, (position, outcome) in enumerate(zip(plan.cells, ran, strict=True)):
        error, outputs = wording.cell_error(outcome), outcome.outputs if i < exposed else ()
        if i >= exposed and outcome.failure and not outcome.stopped:
            error = wording.for_student(Raised(outcome.failure), plan)
        if position is not None and (error or outputs):
            runs.append(CellRun(notebook, position, error, outputs))
    return runs


def own_steps(steps: Sequence[Step], cells: Sequence[int | None]) -> Plan:
    """A plan with only the student's own text in it, so that no message can quote a test."""
    own = [Step("") if position is None else each for each, position in zip(steps, cells, strict=True)]
    return Plan(own, list(cells), [])


def ask(session: Session, kind: Any, module: str, function: str, *args: Any) -> Any:
    """Call a function of sandbox/inside/ on the notebook as it now stands, with a time limit of its own."""
    try:
        remote = session.remote()
        session.clock.start(in_check=True)
        return convert(remote.request("inside", module, function, args), kind)
    except (Garbled, Raised):
        raise Stopped(GARBLED) from None
