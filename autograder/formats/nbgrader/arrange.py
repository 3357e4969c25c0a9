"""Puts the course's own tests and locked cells back into a student's notebook, however damaged."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.formats.native.plan import tidy
from autograder.formats.nbgrader.checks import Master
from autograder.model import Cell, Notebook
from autograder.notebooks.names import LONGEST, names

RESTORED = ("test", "locked", "task")


@dataclass(frozen=True)
class Slot:
    """A cell of the notebook as it will be run."""

    cell: Cell | None  # None if the notebook no longer has it
    position: int | None  # in the student's notebook
    master: int | None  # which of the source's cells it is, if any


def identify(notebook: Notebook, masters: Sequence[Master]) -> list[Slot]:
    """Know each cell by its grade_id, else by its cell id, else by its text."""
    by_grade_id = {m.grade_id: i for i, m in enumerate(masters) if m.grade_id}
    slots = [Slot(cell, n, by_grade_id.get(_grade_id(cell))) for n, cell in enumerate(notebook.cells)]
    taken = {slot.master for slot in slots}
    by_text: dict[tuple[str, str], list[int]] = {}
    by_id = {}
    for i, master in enumerate(masters):
        if i not in taken:
            by_id[master.id, master.kind] = i
            by_text.setdefault((master.kind, tidy(master.given)), []).append(i)
    last = -1
    for n, cell in enumerate(notebook.cells):
        found = slots[n].master
        if found is None:
            text = tidy(cell.source)
            alike = by_text.get((cell.kind, text), []) if text else []
            found = by_id.get((cell.id, cell.kind)) if cell.id else None
            # Tools that number cells afresh give the same id to another cell.
            if found is None or (alike or masters[found].role in RESTORED) and found not in alike:
                found = next((i for i in alike if i > last), alike[0] if len(alike) == 1 else None)
            slots[n] = Slot(cell, n, found)
        last = last if found is None else found
    return _without_copies(slots, masters)


def _grade_id(cell: Cell) -> str:
    about = cell.metadata.get("nbgrader")
    return str(about.get("grade_id")) if isinstance(about, dict) and about.get("grade_id") else ""


def is_untouched(slot: Slot, masters: Sequence[Master]) -> bool:
    text = tidy(slot.cell.source) if slot.cell else ""
    return not text or slot.master is not None and text == tidy(masters[slot.master].given)


def _without_copies(slots: list[Slot], masters: Sequence[Master]) -> list[Slot]:
    """The last copy of a test counts, as in nbgrader. A spare empty answer must not undo the real one."""
    last = {slot.master: slot for slot in slots}
    first = {slot.master: slot for slot in reversed(slots)}
    changed = {slot.master for slot in slots if not is_untouched(slot, masters)}
    kept = []
    for slot in slots:
        role = "plain" if slot.master is None else masters[slot.master].role
        if (
            role in RESTORED
            and last[slot.master] is not slot
            or role == "plain"
            and first[slot.master] is not slot
        ):
            kept.append(replace(slot, master=None))
        elif (
            role not in ("answer", "written") or slot.master not in changed or not is_untouched(slot, masters)
        ):
            kept.append(slot)
    return kept


def in_source_order(slots: Sequence[Slot]) -> list[Slot]:
    """Each cell that the student added stays with the known cell above it."""
    keys = itertools.accumulate(
        (slot.master for slot in slots), lambda a, b: a if b is None else b, initial=-1
    )
    ranks = list(keys)[1:]
    return [slots[i] for i in sorted(range(len(slots)), key=lambda i: ranks[i] or 0)]


def restore(slots: Sequence[Slot], masters: Sequence[Master]) -> list[Slot]:
    """A lost cell goes straight after the one above it or, if an answer lies between, before the next one."""
    where = {slot.master: n for n, slot in enumerate(slots) if slot.master is not None}
    lost: dict[int, list[Slot]] = {}
    early: int | None = 0
    for i, master in enumerate(masters):
        if i in where:
            early = where[i] + 1
            continue
        if master.role in ("answer", "written", "test"):
            early = None
        if master.role in RESTORED:
            above = max((n + 1 for known, n in where.items() if known < i), default=0)
            late = min((n for known, n in where.items() if known > i and n >= above), default=len(slots))
            lost.setdefault(late if early is None else early, []).append(Slot(None, None, i))
    return [slot for n in range(len(slots) + 1) for slot in (*lost.get(n, ()), *slots[n : n + 1])]


def additions(source: str, master: Master) -> str:
    """The imports and helpers that a student added to a locked cell, each still on its own line."""
    if source == master.given or len(source) > LONGEST:
        return ""
    try:
        body = ast.parse(re.sub(r"(?m)^[%!].*", "", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    lines = source.split("\n")
    kept: set[int] = set()
    mentioned = set(re.findall(r"\w+", master.source))
    for node in body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        bound = names("\n".join(lines[first : node.end_lineno])).binds.keys()
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if bound - mentioned if is_import else bound and not bound & mentioned:
            kept.update(range(first, node.end_lineno or 0))
    return "\n".join(line if n in kept else "" for n, line in enumerate(lines)).rstrip()


def answer_cells(slots: Sequence[Slot], masters: Sequence[Master], index: int) -> Iterator[Cell]:
    """The student's text in that cell. Failing that, the cells that they added where it belongs."""
    master = masters[index]
    own = [slot for slot in slots if not is_untouched(slot, masters)]
    found = [slot for slot in own if slot.master == index and master.role == "written"]
    if not found:
        known = {slot.master: slot.position or 0 for slot in slots if slot.master is not None}
        above = max((i for i in known if i <= index), default=None)
        start = -1 if above is None else known[above]
        end = min((n for n in known.values() if n > start), default=float("inf"))
        between = [slot for slot in own if slot.master is None and start < (slot.position or 0) < end]
        found = [s for s in between if s.cell and (master.role == "task" or s.cell.kind == master.kind)]
    return (slot.cell for slot in found if slot.cell)
