"""Puts the course's own tests and locked cells back into a student's notebook, however damaged."""

import ast
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from autograder.formats.nbgrader.checks import Master
from autograder.model import Cell, Notebook
from autograder.notebooks.lines import tidy
from autograder.notebooks.names import names, try_parse

RESTORED = ("test", "locked", "task")  # roles whose text comes from the source
ANSWERS = ("answer", "written")


@dataclass(frozen=True)
class Slot:
    """A cell of the notebook as it will be run."""

    cell: Cell | None  # None if the notebook no longer has it
    position: int | None  # in the student's notebook
    master: int | None  # which of the source's cells it is, if any


def identify(notebook: Notebook, masters: Sequence[Master]) -> list[Slot]:
    """Know each cell by its grade_id, else by its cell id, else by its text."""
    by_grade_id = {master.grade_id: i for i, master in enumerate(masters) if master.grade_id}
    claimed = [by_grade_id.get(_grade_id(cell)) for cell in notebook.cells]
    unclaimed = _Unclaimed(masters, set(claimed))
    slots = []
    last_found = -1
    for position, (cell, found) in enumerate(zip(notebook.cells, claimed, strict=True)):
        if found is None:
            found = unclaimed.find(cell, after=last_found)
        if found is not None:
            last_found = found
        slots.append(Slot(cell, position, found))
    return _without_copies(slots, masters)


def _grade_id(cell: Cell) -> str:
    about = cell.metadata.get("nbgrader")
    if isinstance(about, dict) and about.get("grade_id"):
        return str(about["grade_id"])
    return ""


class _Unclaimed:
    """The source's cells that no cell of the notebook names by its grade_id."""

    def __init__(self, masters: Sequence[Master], claimed: Collection[int | None]) -> None:
        self._masters = masters
        self._by_id: dict[tuple[str, str], int] = {}
        self._by_text: dict[tuple[str, str], list[int]] = {}
        for i, master in enumerate(masters):
            if i in claimed:
                continue
            if master.id:
                self._by_id[master.kind, master.id] = i
            if text := tidy(master.given):
                self._by_text.setdefault((master.kind, text), []).append(i)

    def find(self, cell: Cell, after: int) -> int | None:
        """Say which of them the cell is. Of several with its text, it is the first beyond `after`."""
        same_text = self._by_text.get((cell.kind, tidy(cell.source)), [])
        same_id = self._by_id.get((cell.kind, cell.id))
        if same_id in same_text:
            return same_id
        # Tools that number cells afresh give the same id to another cell, so it is trusted no further.
        if same_id is not None and not same_text and self._masters[same_id].role not in RESTORED:
            return same_id
        if len(same_text) == 1:
            return same_text[0]
        return next((i for i in same_text if i > after), None)


def is_untouched(slot: Slot, masters: Sequence[Master]) -> bool:
    """Is the cell empty, or as the handout has it?"""
    text = tidy(slot.cell.source) if slot.cell else ""
    if not text:
        return True
    return slot.master is not None and text == tidy(masters[slot.master].given)


def _without_copies(slots: list[Slot], masters: Sequence[Master]) -> list[Slot]:
    """Let one copy of each cell stand for it, and treat the others as cells that the student added.

    The last copy of a test counts, as in nbgrader. A spare empty answer goes, or it would undo the real one.
    """
    last = {slot.master: slot for slot in slots}
    first = {slot.master: slot for slot in reversed(slots)}
    answered = {slot.master for slot in slots if not is_untouched(slot, masters)}
    kept = []
    for slot in slots:
        role = "plain" if slot.master is None else masters[slot.master].role
        if role in ANSWERS:
            is_spare = slot.master in answered and is_untouched(slot, masters)
            if not is_spare:
                kept.append(slot)
            continue
        counted = last if role in RESTORED else first
        kept.append(slot if counted[slot.master] is slot else replace(slot, master=None))
    return kept


def in_source_order(slots: Sequence[Slot]) -> list[Slot]:
    """Sort the cells as the source has them. One that the student added stays with the known one above it."""
    ranked = []
    rank = -1
    for slot in slots:
        if slot.master is not None:
            rank = slot.master
        ranked.append((rank, slot))
    return [slot for _, slot in sorted(ranked, key=lambda pair: pair[0])]


def restore(slots: Sequence[Slot], masters: Sequence[Master]) -> list[Slot]:
    """Put back the course's cells that the notebook has lost.

    One goes straight after the cell above it. If an answer was lost in between, the student may have
    written that in a cell of their own, so it goes as late as it can. So does a test.
    """
    places = {slot.master: n for n, slot in enumerate(slots) if slot.master is not None}
    lost: dict[int, list[Slot]] = {}  # by the place that they go before
    after_previous = 0
    goes_late = False
    for i, master in enumerate(masters):
        if i in places:
            after_previous = places[i] + 1
            goes_late = False
            continue
        if master.role in (*ANSWERS, "test"):
            goes_late = True
        if master.role in RESTORED:
            place = _latest_place(i, places, len(slots)) if goes_late else after_previous
            lost.setdefault(place, []).append(Slot(None, None, i))
    restored = []
    for n, slot in enumerate(slots):
        restored += [*lost.get(n, ()), slot]
    return restored + lost.get(len(slots), [])


def _latest_place(index: int, places: dict[int, int], end: int) -> int:
    """Find the first cell that follows this one in the source, and is below all that come before it."""
    earliest = max((place + 1 for known, place in places.items() if known < index), default=0)
    return min((place for known, place in places.items() if known > index and place >= earliest), default=end)


def additions(source: str, master: Master) -> str:
    """Keep the imports and helpers that a student added to a locked cell, each still on its own line."""
    if source == master.given:
        return ""
    tree = try_parse(source)
    if tree is None:
        return ""
    lines = source.split("\n")
    mentioned = set(re.findall(r"\w+", master.source))
    kept: set[int] = set()
    for statement in tree.body:
        first = min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ()))) - 1
        end = statement.end_lineno or 0
        bound = set(names("\n".join(lines[first:end])).binds)
        if _is_addition(statement, bound, mentioned):
            kept.update(range(first, end))
    return "\n".join(line if n in kept else "" for n, line in enumerate(lines)).rstrip()


def _is_addition(statement: ast.stmt, bound: set[str], mentioned: set[str]) -> bool:
    """An import counts if it brings any new name. Anything else must leave the course's names alone."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return not bound <= mentioned
    return bool(bound) and bound.isdisjoint(mentioned)


def answer_cells(slots: Sequence[Slot], masters: Sequence[Master], index: int) -> list[Cell]:
    """Give the student's text in that cell. Failing that, give the cells that they added where it belongs."""
    master = masters[index]
    own = [slot for slot in slots if not is_untouched(slot, masters)]
    in_place = [slot.cell for slot in own if slot.cell and slot.master == index]
    if in_place and master.role == "written":
        return in_place
    start, end = _gap(slots, index)
    between = [slot for slot in own if start < (slot.position or 0) < end]
    added = [slot.cell for slot in between if slot.cell and slot.master is None]
    if master.role == "task":
        return added
    return [cell for cell in added if cell.kind == master.kind]


def _gap(slots: Sequence[Slot], index: int) -> tuple[float, float]:
    """Give the positions of the known cells between which an answer to the source's cell would be."""
    positions = {slot.master: slot.position or 0 for slot in slots if slot.master is not None}
    above = [known for known in positions if known <= index]
    start = positions[max(above)] if above else -1
    return start, min((n for n in positions.values() if n > start), default=math.inf)
