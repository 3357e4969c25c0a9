"""Reads rosters, extension lists and LMS sheets as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.errors import UserError
from autograder.files.text import decode
from autograder.files.values import moment, number

MAX_MB = 50
SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What is left of UTF-16 with no byte-order mark, or of bytes that Windows-1252 does not define.
_NOT_TEXT = re.compile(r"\A.?\0|[\x81\x8d\x8f\x90\x9d]")
csv.field_size_limit(MAX_MB << 20)  # Moodle puts a student's whole online text in one cell
_HEADER_WITHIN = 30  # rows from the top


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # as saved

    def __getitem__(self, column: int | None) -> str:
        """The cell with its spaces tidied, or "" if the row has no such column."""
        if column is None or column >= len(self.cells):
            return ""
        return " ".join(self.cells[column].split())


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str

    def column(self, *names: str) -> int | None:
        """The position of the first of these headings that the table has."""
        for name in names:
            if key(name) in self._positions:
                return self._positions[key(name)]
        return None

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for position, heading in enumerate(self.header):
            positions.setdefault(key(heading), position)
        return positions

    def error(self, row: Row, problem: str) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {problem}")

    def moment(self, row: Row, column: int | None, *, end_of_day: bool = False) -> datetime:
        try:
            return moment(row[column], end_of_day=end_of_day)
        except ValueError as problem:
            raise self.error(row, str(problem)) from None

    def number(self, row: Row, column: int | None) -> float:
        try:
            return number(row[column])
        except ValueError as problem:
            raise self.error(row, str(problem)) from None


class _Reading(NamedTuple):
    """The text as one separator splits it."""

    separator: str
    rows: list[Row]  # those that hold something
    stopped_at: int = 0  # the line that could not be split


def read(path: Path, headings: Collection[str], *, header_optional: bool = False) -> Table:
    """Read the table under the row that holds one of `headings`, skipping titles and empty rows."""
    text = _text(path)
    readings = [_split(text, separator) for separator in SEPARATORS]
    reading, header = _find_header(readings, headings)
    if reading.stopped_at:
        raise UserError(f"{path}, line {reading.stopped_at}: a quote is out of place or never closed.")
    if not reading.rows:
        raise UserError(f"{path} has no rows. Save it again as CSV.")
    if header:
        return _table_under(header, reading, path)
    if header_optional:
        return Table(path, (), tuple(reading.rows), reading.separator)
    some = ", ".join(f'"{heading}"' for heading in list(headings)[:4])
    raise UserError(f"{path} has no header row. Add one that names its columns, such as {some}.")


def _find_header(readings: Sequence[_Reading], headings: Collection[str]) -> tuple[_Reading, Row | None]:
    """Pick the reading and its header row. With no header, pick the reading that splits most rows."""
    wanted = {key(heading) for heading in headings}

    def headings_in(row: Row) -> int:
        return sum(key(cell) in wanted for cell in row.cells)

    def merit(candidate: tuple[_Reading, Row]) -> tuple[int, int, int]:
        """A title can be a heading too ("Student"), so the row with the most headings wins."""
        _, row = candidate
        return headings_in(row), -row.line, len(row.cells)

    top_rows = [(reading, row) for reading in readings for row in reading.rows[:_HEADER_WITHIN]]
    if candidates := [(reading, row) for reading, row in top_rows if headings_in(row)]:
        return max(candidates, key=merit)
    return max(readings, key=lambda reading: sum(len(row.cells) > 1 for row in reading.rows)), None


def _table_under(header: Row, reading: _Reading, path: Path) -> Table:
    # Lists that were pasted together repeat the header.
    rows = tuple(row for row in reading.rows if row.line > header.line and row.cells != header.cells)
    table = Table(path, tuple(cell.strip() for cell in header.cells), rows, reading.separator)
    for row in rows:
        beyond = row.cells[len(header.cells) :]
        if any(cell.strip() for cell in beyond):
            problem = f"more cells than headings. Quote any text with {table.separator!r} in it."
            raise table.error(row, problem)
    return table


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_MB << 20:
            raise UserError(f"{path} is over {MAX_MB} MB, too large for a list of students.")
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(_WORKBOOKS):
        raise UserError(f"{path} is a workbook or a zip. Save the sheet as CSV and give that file.")
    text = decode(data)
    if _NOT_TEXT.search(text):
        raise UserError(f'{path} is not text in a known encoding. Save it as "CSV UTF-8".')
    return re.sub(r"\Asep=.(?=[\r\n])", "", text)  # a hint that Excel reads and some exports write


def _split(text: str, separator: str) -> _Reading:
    # Strict, because a stray quote would otherwise swallow the students below it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows, line = [], 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append(Row(line, tuple(cells)))
            line = reader.line_num + 1
    except csv.Error:
        return _Reading(separator, rows, line)
    return _Reading(separator, rows)


@lru_cache(maxsize=1024)
def key(heading: str) -> str:
    """What is left of a heading once case, spaces and punctuation are set aside."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def inert(text: str) -> str:
    """The text as a cell that no spreadsheet takes for a formula."""
    is_negative_number = re.fullmatch(r"-[\d.,]*", text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not is_negative_number
    if is_formula or text.startswith(("\t", "\r")):
        return "'" + text
    return text
