"""Writes upload.csv as each LMS's import wants it and, for Moodle, feedback.zip.

Marks always have a decimal point, which every LMS reads in every language.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.files.folders import replace_file
from autograder.files.tables import Row, inert
from autograder.gradebook import Standing, number
from autograder.lms.sheets import columns
from autograder.lms.sheets.formats import Column, Sheet, points_possible
from autograder.model import Person
from autograder.reports.publish import FOR_THE_LMS

_COMMENTS = ("Feedback comments", "Feedback als Kommentar", "Feedback par commentaires")
Lines = Iterator[list[str]]


@dataclass(frozen=True)
class Entry:
    """A row of the sheet that gets a mark."""

    person: Person
    row: Row
    standing: Standing
    mark: float


def remove(folder: Path) -> None:
    for name in FOR_THE_LMS:
        (folder / name).unlink(missing_ok=True)


def upload(folder: Path, sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Path:
    lines, encoding = _WRITERS[sheet.system]
    text = io.StringIO()
    csv.writer(text).writerows(lines(sheet, column, entries))
    replace_file(folder / "upload.csv", text.getvalue().encode(encoding))
    return folder / "upload.csv"


def feedback_zip(folder: Path, entries: Sequence[Entry]) -> Path:
    """Moodle goes by the number in a folder's name."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entry in entries:
            name = entry.standing.lms.name or entry.person.name
            name = re.sub(r'[_/\\:*?"<>|\x00-\x1f]', " ", name).lstrip(".~ ") or "Participant"
            page = (folder / "feedback" / entry.standing.page).read_bytes()
            archive.writestr(f"{name}_{entry.person.id}_assignsubmission_file/feedback.html", page)
    replace_file(folder / "feedback.zip", data.getvalue())
    return folder / "feedback.zip"


def _class_list(sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Lines:
    yield ["id", "name", inert(column.header)]
    for entry in entries:
        yield [inert(entry.person.id), inert(entry.person.name), number(entry.mark)]


def _canvas(sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Lines:
    yield ["Student", *sheet.keys, inert(column.header)]
    if points_possible(sheet.table) and column.maximum:
        yield ["    Points Possible", *("" for _ in sheet.keys), number(columns.maximum(sheet, column))]
    for entry in entries:
        yield [inert(entry.person.name), *_keys(sheet, entry), number(entry.mark)]


def _blackboard(sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Lines:
    yield [*sheet.keys, inert(column.header)]
    for entry in entries:
        yield [*_keys(sheet, entry), number(entry.mark)]


def _brightspace(sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Lines:
    yield [*sheet.keys, inert(column.header), "End-of-Line Indicator"]
    for entry in entries:
        yield [*_keys(sheet, entry), number(entry.mark), "#"]


def _moodle(sheet: Sheet, column: Column, entries: Sequence[Entry]) -> Lines:
    """The worksheet's own rows, with only the grade changed."""
    header, comments = sheet.table.header, sheet.table.column(*_COMMENTS)
    yield list(header)
    for entry in entries:
        saved = (entry.row.cells + ("",) * len(header))[: len(header)]
        cells = [_inert_html(cell) if at == comments else inert(cell) for at, cell in enumerate(saved)]
        cells[column.position] = number(entry.mark)
        yield cells


def _keys(sheet: Sheet, entry: Entry) -> list[str]:
    return [inert(entry.row[position]) for position in sheet.keys.values()]


def _inert_html(text: str) -> str:
    """Moodle stores this cell as HTML, where an entity hides a formula without changing the comment."""
    return text if inert(text) == text else f"&#{ord(text[0])};{text[1:]}"


# By Sheet.system: what writes its lines, and their encoding.
_WRITERS: dict[str, tuple[Callable[[Sheet, Column, Sequence[Entry]], Lines], str]] = {
    "": (_class_list, "utf-8-sig"),
    "canvas": (_canvas, "utf-8"),
    "moodle": (_moodle, "utf-8-sig"),
    "blackboard": (_blackboard, "utf-8"),
    "brightspace": (_brightspace, "utf-8"),
}
