"""Tells from a notebook's content which assignment it answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.intake.files import stem
from autograder.model import Assignment, Notebook
from autograder.notebooks.names import Definitions, definitions

_SHORTEST_LINE = 8  # shorter ones, such as ")" or "else:", are in every notebook
_ENOUGH = 0.35  # the share of a handout's lines that makes a notebook a copy of it
_TIE_BREAK = 0.01  # what having the handout's file name adds to a likeness


@dataclass(frozen=True, eq=False)
class Part:
    """One notebook that an assignment expects."""

    assignment: Assignment
    name: str  # the handout's file name, or "" where the format has no handout
    lines: frozenset[str]  # of the handout, and of its earlier releases
    telling: frozenset[str]  # those lines that say most about which handout this is
    asked: frozenset[str]  # the names that an answer defines

    def is_named(self, name: str) -> bool:
        return stem(name).casefold() == stem(self.name).casefold()


def parts(assignments: Sequence[Assignment]) -> list[Part]:
    handouts = [(each, handout) for each in assignments for handout in each.handouts or [Notebook("", ())]]
    lines_of_each = [lines(handout) for _, handout in handouts]
    found = []
    for (assignment, handout), own in zip(handouts, lines_of_each, strict=True):
        long = frozenset(line for line in own if len(line) >= _SHORTEST_LINE)
        unique = long.difference(*(other for other in lines_of_each if other is not own))
        released = own.union(*map(lines, assignment.earlier_handouts))
        found.append(Part(assignment, handout.name, released, unique or long, _asked(assignment, handout)))
    return found


def lines(notebook: Notebook) -> frozenset[str]:
    text = "\n".join([cell.source for cell in notebook.cells])
    return frozenset(map(str.strip, text.split("\n"))) - {""}


def code_of(notebook: Notebook) -> str:
    return "\n".join([cell.source for cell in notebook.cells if cell.kind == "code"])


def recognise(notebook: Notebook, own_lines: frozenset[str], candidates: Sequence[Part]) -> Part | None:
    """Find the handout that it was made from or, if written from scratch, whose questions it answers."""
    if len(candidates) == 1 and _share_of_lines(own_lines, candidates[0]) >= _ENOUGH:
        return candidates[0]  # the usual case, which needs no look at the code
    defined = definitions(code_of(notebook))
    best, most = None, 0.0
    for part in candidates:
        shared = _share_of_lines(own_lines, part)
        if shared < _ENOUGH and not _answers(defined, part):
            continue
        likeness = shared + len(part.asked & defined.names) / max(len(part.asked), 1)
        if part.is_named(notebook.name):
            likeness += _TIE_BREAK
        if likeness > most:
            best, most = part, likeness
    return best


def _asked(assignment: Assignment, handout: Notebook) -> frozenset[str]:
    defined = definitions(code_of(handout))
    ids = frozenset(question.id for question in assignment.questions if not question.written)
    if in_handout := ids & defined.names:
        return in_handout
    # Some formats name their questions "q1", and then the handout's functions are what is asked for.
    return defined.functions or ids


def _share_of_lines(own_lines: frozenset[str], part: Part) -> float:
    return len(own_lines & part.telling) / max(len(part.telling), 1)


def _answers(defined: Definitions, part: Part) -> bool:
    """Whether the code defines over a third of what is asked, or a third of its functions are answers."""
    if len(part.asked & defined.names) > len(part.asked) / 3:
        return True
    written = len(part.asked & defined.functions)
    return written > 0 and written >= len(defined.functions) / 3
