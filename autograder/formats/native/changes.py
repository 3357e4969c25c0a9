"""Finds what changed in the provided code between an earlier handout and the current one."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, zip_longest

from autograder.formats.native.releases import GivenLine, Release, Releases, given_lines
from autograder.notebooks.lines import with_names


@dataclass(frozen=True)
class Change:
    """Lines of one cell that were replaced, removed or added."""

    old: tuple[GivenLine, ...]
    new: tuple[GivenLine, ...]
    before: tuple[GivenLine, ...]  # the lines of the earlier handout that lead up to it
    starts_cell: bool  # whether `new` is at the top of its cell

    @property
    def lines(self) -> tuple[GivenLine, ...]:
        return self.old + self.new

    @property
    def touches(self) -> set[str]:
        """The names whose values it may change."""
        return {name for given in self.lines for name in given.statement.touches}

    @property
    def is_demo(self) -> bool:
        return self.lines[0].role == "demo"

    @property
    def is_import(self) -> bool:
        return all(given.statement.is_import for given in self.lines)

    def __str__(self) -> str:
        start = (self.new or self.old)[0].line.text.splitlines()[0][:80]
        return f"`{start}`" if self.new else f"the removal of `{start}`"


@cache
def since(held: Release, releases: Releases) -> tuple[Change, ...]:
    """The changes, in the names that `held` has for the questions.

    The cell of a question that only one of the two asks is no correction, and is left out.
    """
    their_ids = {releases.id_today(question): question for question in sorted(held.questions)}
    shared = {"", *(their_ids.keys() & releases.current.questions)}
    old = [given for given in held.lines if releases.id_today(given.question) in shared]
    new = [given for given in _translated(releases.current, held, their_ids) if given.question in shared]
    provided = _compare(_provided(old), _provided(new))
    # A demonstration is run only if the student uses it, so whole ones that came or went do not matter.
    demos = [change for change in _compare(_demos(old), _demos(new)) if _is_within_a_cell(change)]
    return (*provided, *demos)


def _translated(current: Release, held: Release, their_ids: dict[str, str]) -> Iterator[GivenLine]:
    """The current handout's lines, with renamed questions under their former names."""
    unchanged = set(held.keys)
    for position, cell in enumerate(current.cells):
        translated = replace(cell, source=with_names(cell.source, their_ids))
        for given, renamed in zip(
            given_lines(cell, position), given_lines(translated, position), strict=True
        ):
            yield given if given.line.key in unchanged else renamed


def _provided(lines: Sequence[GivenLine]) -> list[GivenLine]:
    return [given for given in lines if given.role != "demo"]


def _demos(lines: Sequence[GivenLine]) -> list[GivenLine]:
    return [given for given in lines if given.role == "demo"]


def _is_within_a_cell(change: Change) -> bool:
    if change.old:
        return bool(change.new)
    return not change.starts_cell


def _compare(old: Sequence[GivenLine], new: Sequence[GivenLine]) -> Iterator[Change]:
    for gone, come in _differences(old, new):
        for removed, added in zip_longest(_by_cell(gone, old), _by_cell(come, new), fillvalue=()):
            start = removed[0] if removed else gone.stop
            continues_cell = added and added[0] > 0 and new[added[0] - 1].cell == new[added[0]].cell
            yield Change(
                old=tuple(old[i] for i in removed),
                new=tuple(new[i] for i in added),
                before=tuple(old[:start]),
                starts_cell=not continues_cell,
            )


def _differences(old: Sequence[GivenLine], new: Sequence[GivenLine]) -> Iterator[tuple[range, range]]:
    """The runs of lines that differ, split line by line where each has a counterpart.

    Small changes are better, since a student's edit to one line then holds up the correction of no other.
    """
    for same, gone, come in _align([_exact(given) for given in old], [_exact(given) for given in new]):
        if same:
            continue
        for alike, ours, theirs in _align([_rough(old[i]) for i in gone], [_rough(new[i]) for i in come]):
            removed, added = gone[ours.start : ours.stop], come[theirs.start : theirs.stop]
            if alike:
                yield from ((range(i, i + 1), range(j, j + 1)) for i, j in zip(removed, added, strict=True))
            else:
                yield removed, added


def _align(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, range, range]]:
    for action, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield action == "equal", range(ends[0], ends[1]), range(ends[2], ends[3])


def _exact(given: GivenLine) -> Hashable:
    return given.line.depth, given.line.key


def _rough(given: GivenLine) -> Hashable:
    """What a corrected line has in common with the one that it replaces."""
    first_word = re.split(r"\W", given.line.text)[0]
    return given.line.depth, given.line.scope, first_word


def _by_cell(indices: range, lines: Sequence[GivenLine]) -> list[tuple[int, ...]]:
    return [tuple(group) for _, group in groupby(indices, key=lambda i: lines[i].cell)]
