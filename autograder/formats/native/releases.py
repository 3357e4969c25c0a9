"""Tells which release of the handout a notebook was made from, and what it calls each question."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from autograder.course.handout import HEADING, LABEL, LAST_CELL, question_of, role
from autograder.model import Assignment, Cell, Notebook
from autograder.notebooks.flow import Statement, statements
from autograder.notebooks.lines import Key, Line, logical_lines, tidy
from autograder.notebooks.names import names

STUB = re.compile(r"raise NotImplementedError|\w+ = \.\.\.")


@dataclass(frozen=True)
class GivenLine:
    """A logical line of a handout's code."""

    line: Line
    cell: int  # its position in the handout
    role: str
    question: str
    statement: Statement  # the top-level one that it is part of

    @property
    def is_stub(self) -> bool:
        """Is it there for the student to replace?"""
        return self.role in ("question", "exercise") and STUB.fullmatch(self.line.text) is not None


class Release:
    """One handout, with what is worked out from it once for the class."""

    def __init__(self, handout: Notebook) -> None:
        self.cells = handout.cells
        self.texts = frozenset(tidy(cell.source) for cell in self.cells)
        self.code = {tidy(cell.source): cell for cell in self.cells if cell.kind == "code"}
        self.prompts = [cell for cell in self.cells if role(cell) == "prompt"]
        self.questions = frozenset(map(question_of, self.cells)) - {""}

    @cached_property
    def lines(self) -> tuple[GivenLine, ...]:
        return tuple(line for position, cell in enumerate(self.cells) for line in given_lines(cell, position))

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        """Of the lines that a student's copy would keep."""
        return tuple(given.line.key for given in self.lines if not given.is_stub)

    @cached_property
    def wording(self) -> frozenset[str]:
        """Its lines of text, and its self-checks."""
        checks = [cell for cell in self.cells if role(cell) == "check"]
        texts = [cell for cell in self.cells if cell.kind != "code"]
        return _wording([*checks, *texts])


class Releases:
    """The current handout and each different earlier one."""

    def __init__(self, assignment: Assignment) -> None:
        self.current = Release(assignment.handouts[0])
        by_content = {_content(handout): handout for handout in assignment.earlier_handouts}
        by_content.pop(_content(assignment.handouts[0]), None)
        # Sorted, so that the order in which they were found cannot change a mark.
        self.earlier = [Release(by_content[content]) for content in sorted(by_content)]
        self.all = [self.current, *self.earlier]
        self.texts = frozenset(text for release in self.all for text in release.texts)
        self._renamed = assignment.renamed

    def former_ids(self, question: str) -> list[str]:
        """What the question used to be called, but for ids that another question has taken over."""
        former = [old for old, new in self._renamed.items() if new == question]
        return [old for old in former if old not in self.current.questions]

    def id_today(self, question: str) -> str:
        if question in self.current.questions:
            return question
        return self._renamed.get(question, question)

    def held_by(self, notebook: Notebook) -> Release:
        """The release that the notebook has most in common with.

        In doubt it is an earlier one, since that is also marked as it was handed in, and so loses nothing.
        """
        if not self.earlier:
            return self.current
        copy = _Copy(notebook, self)
        to_beat = copy.likeness(self.current)
        candidates = [
            release
            for release in self.earlier
            if copy.may_come_from(release) and (copy.likeness(release) >= to_beat or copy.is_behind(release))
        ]
        return max(candidates, key=copy.likeness, default=self.current)

    @cached_property
    def keys(self) -> frozenset[Key]:
        return frozenset(key for release in self.all for key in release.keys)


class _Copy:
    """A student's notebook, as evidence of the handout that it was made from."""

    def __init__(self, notebook: Notebook, releases: Releases) -> None:
        self.current = releases.current
        self.code = [cell.source for cell in notebook.cells if cell.kind == "code"]
        self.wording = _wording(notebook.cells)
        self.kept_wording = any(not self.wording.isdisjoint(release.wording) for release in releases.all)
        keys = [line.key for source in self.code for line in logical_lines(source)]
        given = [key for key in keys if key in releases.keys]
        self.keys = frozenset(given)
        self.traits = _code_traits(given) | self.wording

    def likeness(self, release: Release) -> int:
        traits = self._traits_of(release)
        return len(traits & self.traits) - len(traits - self.traits)

    def may_come_from(self, release: Release) -> bool:
        """Is there any sign of it? Work from scratch is otherwise most like the shortest handout."""
        traits = self._traits_of(release)
        shared = traits & self.traits
        if shared - self._traits_of(self.current) or 2 * len(shared) >= len(traits):
            return True
        bound = {name for source in self.code for name in names(source).binds}
        return any(bound & given.statement.binds for given in self._withdrawn(release))

    def is_behind(self, release: Release) -> bool:
        """Does it have a line that was corrected since, and lack the correction?

        A student who copied some of the corrections by hand may have missed this one.
        """
        kept = [given for given in self._withdrawn(release) if given.line.key in self.keys]
        touched = {name for given in kept for name in given.statement.touches}
        lacked = set(self.current.keys) - set(release.keys) - self.keys
        return any(touched & g.statement.touches for g in self.current.lines if g.line.key in lacked)

    def _withdrawn(self, release: Release) -> list[GivenLine]:
        gone = set(release.keys) - set(self.current.keys)
        return [given for given in release.lines if given.role == "provided" and given.line.key in gone]

    def _traits_of(self, release: Release) -> set[object]:
        traits = _code_traits(release.keys)
        if self.kept_wording:
            traits |= release.wording
        return traits


def given_lines(cell: Cell, position: int) -> list[GivenLine]:
    """The lines of a handout's cell. Self-checks have none, since no mark depends on them."""
    if cell.kind != "code" or role(cell) == "check":
        return []
    return [
        GivenLine(line, position, role(cell), question_of(cell), statement)
        for line in logical_lines(cell.source)
        if (statement := statement_at(cell.source, line))
    ]


def statement_at(source: str, line: Line) -> Statement | None:
    """The cell's top-level statement that this line is part of."""
    every = statements(source)
    position = bisect_right(every, line.number, key=lambda statement: statement.lines.stop)
    return every[position] if position < len(every) else None


def questions_shown(notebook: Notebook) -> set[str]:
    """The ids in the notebook's headings and answer labels."""
    texts = [cell.source for cell in notebook.cells if cell.kind != "code"]
    return {name for text in texts for name in HEADING.findall(text) + LABEL.findall(text)}


def questions_listed(notebook: Notebook) -> set[str]:
    """The ids in the handout's last cell, which lists them all. Empty if the student removed it."""
    lists = [found for cell in notebook.cells for found in LAST_CELL.findall(cell.source)]
    return set(re.findall(r"\w+", " ".join(lists)))


def _content(handout: Notebook) -> tuple[tuple[str, str], ...]:
    return tuple((role(cell), tidy(cell.source)) for cell in handout.cells)


def _wording(cells: Iterable[Cell]) -> frozenset[str]:
    found = set()
    for cell in cells:
        if cell.kind == "code":
            found.add(tidy(cell.source))
        else:
            found.update(map(str.strip, cell.source.splitlines()))
    return frozenset(found - {""})


def _code_traits(keys: Sequence[Key]) -> set[object]:
    """The lines, and which follows which, because a correction may only move or repeat one."""
    return {*keys, *pairwise(keys)}
