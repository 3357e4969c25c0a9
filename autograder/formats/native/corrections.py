"""Makes the handout's corrections in a student's code, line by line, and leaves their own lines alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from autograder.formats.native import changes
from autograder.formats.native.changes import Change
from autograder.formats.native.plan import CodeCell
from autograder.formats.native.releases import GivenLine, Release, Releases, statement_at
from autograder.notebooks.flow import ingredients, statements
from autograder.notebooks.lines import Key, Line, joined, logical_lines
from autograder.notebooks.names import try_parse


@dataclass(frozen=True)
class Corrected:
    cells: list[CodeCell]
    made: list[Change]
    uncertain: list[Change]  # could not be made, or may not be enough


@dataclass(frozen=True)
class _Place:
    cell: int  # among the student's code cells
    line: Line


def correct(cells: Sequence[CodeCell], held: Release, releases: Releases) -> Corrected:
    editor = _Editor(cells, held, releases.current)
    for change in changes.since(held, releases):
        editor.make(change)
    return editor.result()


class _Editor:
    """Collects edits to the student's lines, which it knows by their positions in `places`."""

    def __init__(self, cells: Sequence[CodeCell], held: Release, current: Release) -> None:
        self.cells, self.held = cells, held
        self.places = [_Place(i, line) for i, cell in enumerate(cells) for line in logical_lines(cell.source)]
        self.by_key: dict[Key, list[int]] = defaultdict(list)
        for position, place in enumerate(self.places):
            self.by_key[place.line.key].append(position)
        self.times_given = Counter(given.line.key for given in held.lines)
        self.copies = self._copies()
        self.touched = {name for cell in cells for each in statements(cell.source) for name in each.touches}
        self.still_needed = self._needed_by_own_code() - _bound_by(current)

        self.replaced: dict[int, list[Line]] = {}
        self.added_after: dict[int, list[Line]] = defaultdict(list)
        self.new_cells_after: dict[int, list[CodeCell]] = defaultdict(list)  # by cell; -1 is the top
        self.made: list[tuple[Change, set[int]]] = []  # each with the cells that it edits
        self.uncertain: list[Change] = []

    def make(self, change: Change) -> None:
        if any(given.is_stub for given in change.lines):
            self.uncertain.append(change)  # the task itself changed, and only the student can redo it
        elif not change.old:
            self._add(change)
        elif any(given.statement.binds & self.still_needed for given in change.old):
            self._add_and_keep_old(change)  # the student uses a name that the handout has dropped
        elif change.is_import and not all(self.copies[given] for given in change.old):
            self._add_and_keep_old(change)  # students often extend an import, and one more does no harm
        else:
            self._replace(change)

    def result(self) -> Corrected:
        edited = {self.places[position].cell for position in (*self.replaced, *self.added_after)}
        sources = {i: joined(self._edited_lines(i)) for i in edited}
        # A cell that had a syntax error keeps it, and no other may get one.
        invalid = {i for i in edited if not try_parse(self.cells[i].source)}
        spoilt = {i for i in edited - invalid if not try_parse(sources[i])}
        cells = list(self.new_cells_after[-1])
        for i, cell in enumerate(self.cells):
            if i in edited - invalid - spoilt:
                cell = replace(cell, source=sources[i])
            cells += [cell, *self.new_cells_after[i]]
        made = [change for change, where in self.made if not where & spoilt]
        failed = [change for change, where in self.made if where & spoilt]
        return Corrected(cells, made, self.uncertain + failed)

    def _copies(self) -> dict[GivenLine, list[int]]:
        """Where the student has each line of their handout. One that it has twice is told by its order."""
        given = [each for each in self.held.lines if not each.is_stub]
        known = [i for i, place in enumerate(self.places) if place.line.key in self.times_given]
        ours, theirs = [each.line.key for each in given], [self.places[i].line.key for i in known]
        found: dict[GivenLine, list[int]] = {each: [] for each in given}
        for block in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
            for step in range(block.size):
                found[given[block.a + step]] = [known[block.b + step]]
        for each in given:
            if self.times_given[each.line.key] == 1:
                found[each] = self.by_key[each.line.key]
        return found

    def _needed_by_own_code(self) -> set[str]:
        own = [place for place in self.places if place.line.key not in self.times_given]
        used = {statement_at(self.cells[place.cell].source, place.line) for place in own}
        reads = {name for statement in used if statement for name in statement.reads}
        return ingredients(reads, {given.statement for given in self.held.lines})

    def _replace(self, change: Change) -> None:
        copies = [self.copies[given] for given in change.old]
        if not all(copies):
            self._give_up(change)
            return
        if len(change.old) != 1 or len(change.new) != 1:
            removed = {position for positions in copies for position in positions}
            if not all(removed.issuperset(self._block_under(position)) for position in removed):
                self.uncertain.append(change)  # lines that stay would lose their header
                return
        for positions in copies[1:]:
            self.replaced |= {position: [] for position in positions}
        for position in copies[0]:
            self.replaced[position] = self._fitted(change.new, change.old[0], position)
        self.made.append((change, {self.places[position].cell for each in copies for position in each}))

    def _give_up(self, change: Change) -> None:
        """Record a change to lines that the student rewrote. If they deleted them, nothing is amiss."""
        has_correction = change.new and self._has(change.new)
        has_old_lines = any(self.copies[given] for given in change.old)
        if has_old_lines or (change.touches & self.touched and not has_correction):
            self.uncertain.append(change)

    def _add_and_keep_old(self, change: Change) -> None:
        if not change.new:
            return
        self._add(replace(change, old=(), before=change.before + change.old))
        if not change.is_import:
            self.uncertain.append(change)

    def _add(self, change: Change) -> None:
        if self._has(change.new):
            return
        if change.new[-1].line.text.startswith("@"):
            self.uncertain.append(change)  # it belongs to the line below, and we place lines by those above
            return
        if change.new[0].line.depth == 0:
            self._add_statements(change)
            return
        previous = change.before[-1]
        position = self._position_of(previous)
        if position is None:
            self._give_up(change)
            return
        lines = self._fitted(change.new, previous, position)
        if previous.is_stub:  # whose answer may end at any depth
            lines = [replace(given.line, number=0) for given in change.new]
        self._insert(change, lines, self._end_of_block(position, lines[0].depth))

    def _add_statements(self, change: Change) -> None:
        """Put top-level code after the nearest earlier line of the handout that the student still has."""
        lines = [replace(given.line, number=0) for given in change.new]
        cell = -1
        positions = (self._position_of(given) for given in reversed(change.before))
        position = next((each for each in positions if each is not None), None)
        if position is not None:
            position = self._end_of_block(position, depth=0)
            cell = self.places[position].cell
            ends_cell = all(place.cell != cell for place in self.places[position + 1 : position + 2])
            if not (change.starts_cell and ends_cell):
                self._insert(change, lines, position)
                return
        source = joined(lines)
        if not try_parse(source):  # a new header over lines that were there before
            self.uncertain.append(change)
            return
        self.new_cells_after[cell].append(CodeCell(source, position=None))
        self.made.append((change, set()))

    def _insert(self, change: Change, lines: list[Line], after: int) -> None:
        self.added_after[after] += lines
        self.made.append((change, {self.places[after].cell}))

    def _has(self, new: Sequence[GivenLine]) -> bool:
        """Has the student copied these lines in already?"""
        return all(len(self.by_key[given.line.key]) > self.times_given[given.line.key] for given in new)

    def _position_of(self, given: GivenLine) -> int | None:
        """Where the student has this line, or for a stub the last line of what they wrote in its place."""
        if given.is_stub:
            found = [position for position, place in enumerate(self.places) if self._answers(place, given)]
        else:
            found = self.copies[given]
        return max(found, default=None)

    def _answers(self, place: _Place, stub: GivenLine) -> bool:
        if place.line.scope != stub.line.scope or place.line.key in self.held.keys:
            return False
        statement = statement_at(self.cells[place.cell].source, place.line)
        return bool(statement and statement.touches & stub.statement.binds)

    def _block_under(self, position: int) -> range:
        return range(position + 1, self._end_of_block(position, self.places[position].line.depth) + 1)

    def _end_of_block(self, position: int, depth: int) -> int:
        """The last position, from this one on, before the code is back at `depth`."""
        while position + 1 < len(self.places):
            following = self.places[position + 1].line
            is_clause = following.depth == depth and following.is_clause
            if following.depth <= depth and not is_clause:
                break
            position += 1
        return position

    def _fitted(self, new: Sequence[GivenLine], given: GivenLine, position: int) -> list[Line]:
        """The new lines, indented as the student has indented their copy of `given`."""
        copy = self.places[position].line
        shift = copy.depth - given.line.depth
        return [replace(each.line, number=copy.number, depth=each.line.depth + shift) for each in new]

    def _edited_lines(self, cell: int) -> Iterator[Line]:
        for position, place in enumerate(self.places):
            if place.cell == cell:
                yield from self.replaced.get(position, [place.line])
                yield from self.added_after.get(position, [])


def _bound_by(release: Release) -> set[str]:
    provided = [given for given in release.lines if given.role != "demo"]
    return {name for given in provided for name in given.statement.binds}
