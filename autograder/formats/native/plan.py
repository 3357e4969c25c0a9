"""Decides which cells of a student's notebook to run. Answers are found by name, wherever they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from autograder.course.handout import question_of, role
from autograder.formats.native.releases import Release
from autograder.model import Assignment, Note, Notebook
from autograder.notebooks.lines import tidy
from autograder.notebooks.names import names
from autograder.sandbox.session import Step

DYNAMIC = {"globals", "vars", "locals", "eval", "exec"}  # with these, a cell can use a name without naming it
RESTORED = Note(
    "The notebook uses names from cells of the handout that it no longer has. Those cells were run first."
)


@dataclass(frozen=True)
class CodeCell:
    source: str
    position: int | None  # in the notebook; None for one taken from the handout
    role: str = ""  # in the handout, if the student left the cell untouched
    question: str = ""  # likewise
    show: bool = False  # the feedback has no saved output to show for it


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    cells: list[int | None]  # each step's position in the notebook; None for one taken from the handout
    notes: list[Note]

    def defining(self, name: str) -> list[int]:
        """The steps that bind this name."""
        return [i for i, step in enumerate(self.steps) if name in names(step.source).binds]

    def used_by(self, *wanted: str) -> set[str]:
        """Every name that these may depend on, however indirectly."""
        uses: dict[str, set[frozenset[str]]] = {}
        for step in self.steps:
            for bound, used in names(step.source).binds.items():
                uses.setdefault(bound, set()).add(used)
        found: set[str] = set()
        followed: set[frozenset[str]] = set()
        pending = list(wanted)
        while pending:
            for used in uses.get(pending.pop(), set()) - followed:
                followed.add(used)
                pending += used - found
                found |= used
        return found

    def only_calls(self, name: str, others: Collection[str]) -> bool:
        """Is nothing that `name` uses worked out from `others` while the cells run?"""
        used = self.used_by(name).difference(others) | {name}
        cells = [names(step.source) for step in self.steps]
        computed = {bound for cell in cells for bound in cell.binds.keys() - cell.functions}
        return self.used_by(*(computed & used)).isdisjoint(others)


def plan(notebook: Notebook, assignment: Assignment) -> Plan:
    """The plan for a notebook as it was handed in, taken as a copy of the current handout."""
    current = [Release(assignment.handouts[0])]
    return plan_cells(code_cells(notebook, current), current)


def code_cells(notebook: Notebook, releases: Sequence[Release]) -> list[CodeCell]:
    """The notebook's code. An untouched cell gets its role from the first of `releases` that has it."""
    cells = []
    for position, cell in enumerate(notebook.cells):
        if cell.kind != "code" or not cell.source.strip():
            continue
        text = tidy(cell.source)
        given = next((release.code[text] for release in releases if text in release.code), None)
        if given:
            cells.append(CodeCell(cell.source, position, role(given), question_of(given)))
        else:
            cells.append(CodeCell(cell.source, position, show=not cell.outputs))
    return cells


def plan_cells(cells: Sequence[CodeCell], releases: Sequence[Release]) -> Plan:
    """Leave out what no answer needs, and put back from `releases` what one needs and the student deleted."""
    own = bound_by(cell for cell in cells if not cell.role)
    # A spare copy of an empty answer cell must not undo the answer.
    kept = {i: cell for i, cell in enumerate(cells) if not (cell.role == "question" and cell.question in own)}
    chosen = [cells[i] for i in sorted(_needed(kept))]
    restored = _deleted(chosen, releases)
    every = [*restored, *chosen]
    steps = [Step(cell.source, show=cell.show) for cell in every]
    return Plan(steps, [cell.position for cell in every], [RESTORED] if restored else [])


def bound_by(cells: Iterable[CodeCell]) -> set[str]:
    return {name for cell in cells for name in names(cell.source).binds}


def _needed_by(cells: Iterable[CodeCell]) -> set[str]:
    return {name for cell in cells for name in names(cell.source).needs}


def _needed(cells: Mapping[int, CodeCell]) -> set[int]:
    """All cells but those untouched demonstrations and self-checks that no other cell uses."""
    optional = {i: names(cell.source) for i, cell in cells.items() if cell.role in ("demo", "check")}
    demos = [i for i in optional if cells[i].role == "demo"]
    offered = {name for cell in optional.values() for name in cell.binds}
    chosen = cells.keys() - optional.keys()
    while True:
        needs = _needed_by(cells[i] for i in chosen)
        wanted = offered & needs
        more = {i for i, cell in optional.items() if not wanted.isdisjoint(cell.binds)}
        # A demonstration that reads a wanted name may go on to change it.
        more |= {i for i in demos if wanted & optional[i].needs or needs & DYNAMIC}
        if more <= chosen:
            return chosen
        chosen |= more


def _deleted(chosen: Sequence[CodeCell], releases: Sequence[Release]) -> list[CodeCell]:
    """The provided cells that bind names which the chosen cells need and lack."""
    needs, bound = _needed_by(chosen), bound_by(chosen)
    restored: list[CodeCell] = []
    for release in releases:
        found: list[CodeCell] = []
        for source, cell in reversed(release.code.items()):
            if role(cell) == "provided" and not (needs - bound).isdisjoint(names(source).binds):
                found.insert(0, CodeCell(source, position=None))
                needs |= names(source).needs
        bound |= bound_by(found)
        restored += found
    return restored
