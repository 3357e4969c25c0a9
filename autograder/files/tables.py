"""Reads rosters, extension lists and LMS sheets as spreadsheets save them, and values as people type them."""

import contextlib
import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.errors import UserError
from autograder.files.text import decode

MAX_MB = 50
SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TEXT = re.compile("[\0\x81\x8d\x8f\x90\x9d]")  # what is left of a file in some other encoding
csv.field_size_limit(MAX_MB << 20)  # Moodle puts a student's whole online text in one cell
_DATE_FORM = "write it like 2026-03-02 17:00"


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # as saved

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else " ".join(self.cells[column].split())


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str

    def column(self, *names: str) -> int | None:
        """The position of the first of these headings that the table has."""
        return next((self._positions[key(name)] for name in names if key(name) in self._positions), None)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {key(heading): position for position, heading in reversed(list(enumerate(self.header)))}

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


def read(path: Path, headings: Collection[str], *, header_optional: bool = False) -> Table:
    """The table under the row that holds one of `headings`. Titles above it and empty rows are skipped."""
    text = _text(path)
    wanted = {key(heading) for heading in headings}
    readings = [_split(text, separator) for separator in SEPARATORS]

    def merit(row: Row) -> tuple[int, int, int]:
        """A title can be a heading too ("Student"), so the row with the most headings wins."""
        return sum(key(cell) in wanted for cell in row.cells), -row.line, len(row.cells)

    candidates = [(row, reading) for reading in readings for row in reading.rows[:30] if merit(row)[0]]
    header, reading = max(candidates, key=lambda candidate: merit(candidate[0]), default=(None, None))
    reading = reading or max(readings, key=lambda r: sum(len(row.cells) > 1 for row in r.rows))
    if reading.stopped_at:
        raise UserError(f"{path}, line {reading.stopped_at}: a quote is out of place or never closed.")
    if not reading.rows:
        raise UserError(f"{path} has no rows. Save it again as CSV.")
    if not header:
        if header_optional:
            return Table(path, (), tuple(reading.rows), reading.separator)
        some = ", ".join(f'"{heading}"' for heading in list(headings)[:4])
        raise UserError(f"{path} has no header row. Add one that names its columns, such as {some}.")
    # Lists that were pasted together repeat the header.
    rows = tuple(row for row in reading.rows if row.line > header.line and row.cells != header.cells)
    table = Table(path, tuple(cell.strip() for cell in header.cells), rows, reading.separator)
    for row in rows:
        if any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise table.error(
                row, f"more cells than headings. Quote any text with {table.separator!r} in it."
            )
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


class _Reading(NamedTuple):
    separator: str
    rows: list[Row]  # those that hold something
    stopped_at: int = 0  # the line that could not be split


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
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.,]*", text)
    return "'" + text if is_formula or text.startswith(("\t", "\r")) else text


def number(text: str) -> float:
    """A number with a decimal point or comma."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f'"{text}" could be {whole} or {decimal}; write one of those')
    if grouped := re.fullmatch(r"[+-]?\d{1,3}([.,' \xa0])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+", text):
        text = text.replace(grouped[1], "")
    if not re.fullmatch(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?", text):
        raise ValueError(f'"{text}" is not a number; write it like 8.5')
    return float(text.replace(",", "."))


def moment(text: str, *, end_of_day: bool = False) -> datetime:
    """A date and time, with a zone only if one is typed. A date alone is the start or end of that day."""
    from dateutil import parser

    typed = " ".join(text.split())
    before, _, place = typed.rpartition(" ")
    if re.fullmatch(r"[A-Za-z]+/[\w/+-]+", place):  # Europe/Paris, as in nbgrader's timestamps
        with contextlib.suppress(LookupError, OSError):
            zone = ZoneInfo(place)
            return moment(before, end_of_day=end_of_day).replace(tzinfo=zone).astimezone(UTC)
    # People mean "ahead of UTC" by UTC+2, where dateutil follows POSIX and reads it as behind.
    text = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-]\d)", "", typed)
    text = re.sub(r"(?i)(?<= )(\d\d?)[.h](\d\d)(?=$| ?[ap]m| [+-])", r"\1:\2", text)  # 17.30, 17h30
    text = re.sub(r"(?i)\bnoon\b", "12:00", text)
    year_first = bool(re.match(r"\D*\d{4}", text))
    if not re.search(r"(?<![\d:+])(19|20)\d\d|\d[./-]\w+[./-]\d\d", text):
        raise ValueError(f'"{typed}" is not a date with its year; {_DATE_FORM}')
    try:
        # Whatever the text leaves out comes from the default, and so differs between the two readings.
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first and not year_first, tzinfos=_zone)
            for default, day_first in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3, 1), True))
        )
        one.utcoffset()  # raises for an offset of a day or more
    except LookupError as name:
        raise ValueError(f'"{typed}" names the zone {name}; write its offset, such as -05:00') from None
    except (ValueError, ArithmeticError):
        raise ValueError(f'"{typed}" is not a date; {_DATE_FORM}') from None
    if one.date() != other.date():
        if (one.year, one.month, one.day) == (other.year, other.day, other.month):
            raise ValueError(f'"{typed}" could be {one:%d %B} or {other:%d %B}; {_DATE_FORM}')
        raise ValueError(f'"{typed}" is not a whole date; {_DATE_FORM}')
    return one.replace(hour=23, minute=59, second=59) if end_of_day and one.hour != other.hour else one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """Abbreviations are refused: CST, IST and BST each stand for several zones."""
    if offset is None and name:
        raise LookupError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
