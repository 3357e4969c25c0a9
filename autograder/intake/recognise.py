"""Tells from a notebook's content which assignment it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.intake.files import stem
from autograder.model import Assignment, Notebook

_DEFINITION = re.compile(r"\n(?:(?:def|class) +(\w+)|(\w+) *=)")
_SHORTEST_LINE = 8  # shorter ones, such as ")" or "else:", are in every notebook
_ENOUGH = 0.35  # the share of a handout's lines that makes a notebook a copy of it


@dataclass(frozen=True, eq=False)
class Part:
    """One notebook that an assignment expects."""

    assignment: Assignment
    name: str  # the handout's file name, or "" where the format has no handout
    lines: frozenset[str]
    telling: frozenset[str]  # those lines that say most about which handout this is
    asked: frozenset[str]  # the names that an answer defines


def parts(assignments: Sequence[Assignment]) -> list[Part]:
    handouts = [(a, handout) for a in assignments for handout in a.handouts or [Notebook("", ())]]
    every = [lines(handout) for _, handout in handouts]
    found = []
    for (assignment, handout), own in zip(handouts, every, strict=True):
        long = frozenset(line for line in own if len(line) >= _SHORTEST_LINE)
        telling = long.difference(*(other for other in every if other is not own)) or long
        functions, variables = _defined(handout)
        ids = {question.id for question in assignment.questions if not question.written}
        # Some formats name their questions "q1", and then the handout's functions are what is asked for.
        asked = ids & (functions | variables) or functions or ids
        found.append(Part(assignment, handout.name, own, telling, frozenset(asked)))
    return found


def lines(notebook: Notebook) -> frozenset[str]:
    text = "\n".join([cell.source for cell in notebook.cells])
    return frozenset(map(str.strip, text.split("\n"))) - {""}


def recognise(notebook: Notebook, own: frozenset[str], candidates: Sequence[Part]) -> Part | None:
    """The handout that it was made from or, written from scratch, whose questions it answers."""
    functions, variables = _defined(notebook)
    best, most = None, 0.0
    for part in candidates:
        shared = len(own & part.telling) / max(len(part.telling), 1)
        written = len(part.asked & functions)
        answered = written + len(part.asked & variables - functions)
        enough = answered > len(part.asked) / 3 or written and written >= len(functions) / 3
        score = shared + answered / max(len(part.asked), 1) + 0.01 * same_name(notebook.name, part)
        if (shared >= _ENOUGH or enough) and score > most:
            best, most = part, score
    return best


def same_name(name: str, part: Part) -> bool:
    return stem(name).casefold() == stem(part.name).casefold()


def _defined(notebook: Notebook) -> tuple[set[str], set[str]]:
    """The functions and the variables that the code defines at its top level."""
    code = "\n".join(["", *(cell.source for cell in notebook.cells if cell.kind == "code")])
    found = _DEFINITION.findall(code)
    return {function for function, _ in found if function}, {variable for _, variable in found if variable}
