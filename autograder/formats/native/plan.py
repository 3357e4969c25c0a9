"""Decides which cells of a student's notebook to run. Answers are found by name, wherever they are."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.course.handout import question_of, role
from autograder.model import Assignment, Note, Notebook
from autograder.notebooks.names import names
from autograder.sandbox.session import Step

DYNAMIC = {"globals", "vars", "locals", "eval", "exec"}  # with these, a cell can use a name without naming it


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    cells: list[int | None]  # each step's position in the notebook; None for one taken from the handout
    notes: list[Note]

    def defining(self, name: str) -> list[int]:
        return [i for i, step in enumerate(self.steps) if name in names(step.source).binds]

    def used_by(self, *wanted: str) -> set[str]:
        """Every name that these may depend on, however indirectly."""
        uses: dict[str, set[frozenset[str]]] = {}
        for step in self.steps:
            for bound, used in names(step.source).binds.items():
                uses.setdefault(bound, set()).add(used)
        found, pending, followed = set[str](), list(wanted), set[frozenset[str]]()
        while pending:
            for used in uses.get(pending.pop(), set()) - followed:
                followed.add(used)
                pending += used - found
                found |= used
        return found

    def only_calls(self, name: str, others: Collection[str]) -> bool:
        """Is nothing that `name` uses worked out from `others` while the cells run?"""
        used = self.used_by(name) - {*others} | {name}
        cells = [names(step.source) for step in self.steps]
        computed = {bound for cell in cells for bound in cell.binds.keys() - cell.functions} & used
        return self.used_by(*computed).isdisjoint(others)


def tidy(source: str) -> str:
    """A cell's text, without the white space that editors change."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


def plan(notebook: Notebook, assignment: Assignment) -> Plan:
    handout = {tidy(cell.source): cell for cell in assignment.handouts[0].cells if cell.kind == "code"}
    code = {
        i: cell.source for i, cell in enumerate(notebook.cells) if cell.kind == "code" and cell.source.strip()
    }
    untouched = {i: handout[tidy(source)] for i, source in code.items() if tidy(source) in handout}
    optional = {i for i, cell in untouched.items() if role(cell) in ("demo", "check")}
    own = {name for i in code.keys() - untouched.keys() for name in names(code[i]).binds}
    # A spare copy of an empty answer cell must not undo the answer.
    spare = {i for i, cell in untouched.items() if role(cell) == "question" and question_of(cell) in own}
    chosen = code.keys() - optional - spare

    wanted: set[str] = set()  # bound by an optional cell, which others of them may go on to change
    while True:
        needs = {name for i in chosen for name in names(code[i]).needs}
        wanted |= {name for i in optional for name in names(code[i]).binds if name in needs}
        demos = {i for i in optional if role(untouched[i]) == "demo"}
        more = {i for i in optional if wanted & names(code[i]).binds.keys()}
        more |= {i for i in demos if wanted & names(code[i]).needs or needs & DYNAMIC}
        if more <= chosen:
            break
        chosen |= more

    bound = {name for i in chosen for name in names(code[i]).binds}
    restored: list[str] = []
    for source, cell in reversed(handout.items()):
        if role(cell) == "provided" and (needs - bound) & names(source).binds.keys():
            restored.insert(0, source)
            needs |= names(source).needs
    note = Note(
        "The notebook uses names from cells of the handout that it no longer has. Those cells were run first."
    )
    order = sorted(chosen)
    steps = [
        *map(Step, restored),
        *(Step(code[i], show=i not in untouched and not notebook.cells[i].outputs) for i in order),
    ]
    return Plan(steps, [*(None for _ in restored), *order], [note] if restored else [])
