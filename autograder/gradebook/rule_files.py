"""Reads the files of the class folder."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import Row, Table
from autograder.gradebook.rules import FILES, Deadline, Ids, Rules
from autograder.gradebook.scores import number

# Headings, in order of preference
STUDENT = (
    *("student id", "id", "student number", "user id", "sis user id", "sid", "username", "netid", "login"),
    *("identifier", "student", "email", "email address", "member", "file", "file name"),
)
ASSIGNMENT = ("assignment", "assignment name", "homework")
UNTIL = ("due", "due date", "new due date", "extended due date", "deadline", "new deadline", "until")
DAYS = ("days", "extra days", "extension days", "extension (days)")
EITHER = ("extension", "date")  # a time or a number of days, read only where no heading says which
SUBMITTED = ("submitted", "submitted at", "submission time", "timestamp", "handed in", "date", "time")
TEAM = ("team", "team name", "group", "group name")
MOST = {"grace_minutes": 10**6, "percent_per_day": 100, "points_per_day": 10**6, "max_percent": 100}
MOST_DAYS = 3650


def read(paths: dict[str, Path], name: str, graded: list[str]) -> Rules:
    """The rules for assignment `name`, from a folder's files by lower-case name. `graded` names them all."""
    deadlines = _deadlines(paths["deadlines.toml"]) if "deadlines.toml" in paths else {}
    known = {_plain(other) for other in graded}
    warnings = [
        f"{path} is not read. The class's files are called {', '.join(FILES)}."
        for file, path in paths.items()
        if file not in FILES and any(file.startswith(wanted.split("s.")[0]) for wanted in FILES)
    ]
    deadline = deadlines.get(_plain(name))
    if deadline is None and (others := deadlines.keys() - known):
        warnings.append(
            f"deadlines.toml has no [{name}], only {', '.join(f'[{o}]' for o in sorted(others))}."
        )
    several = len(deadlines) > 1

    def rows(file: str, *needed: tuple[str, ...]) -> Iterator[tuple[Table, Row, Ids]]:
        if file in paths and paths[file].stat().st_size:
            yield from _rows(paths[file], name, known | deadlines.keys(), warnings, *needed)

    extended_to, extended_by = [], []
    for table, row, student in rows("extensions.csv", UNTIL + DAYS + EITHER):
        until, days = _extension(table, row, several)
        extended_to += [(student, until)] if until else []
        extended_by += [(student, days)] if days else []
    warnings += [
        f"The extension for {student[0]} until {until:%Y-%m-%d %H:%M} ends before the deadline: ignored."
        for student, until in extended_to
        if deadline and deadline.local(until) < deadline.local(deadline.due)
    ]
    if (extended_to or extended_by) and not deadlines:
        warnings.append("extensions.csv has no effect until deadlines.toml gives a deadline.")
    timestamps = [
        (student, time)
        for table, row, student in rows("timestamps.csv", SUBMITTED)
        if (time := _moment(table, row, SUBMITTED, several))
    ]
    teams: dict[Ids, str] = {}
    spellings: dict[str, str] = {}
    for table, row, student in rows("teams.csv", TEAM):
        typed = row[table.column(*TEAM)]
        team = spellings.setdefault(_plain(typed), typed)
        if team and teams.setdefault(student, team) != team:
            raise table.error(row, f"{student[0]} is in both {teams[student]} and {team}. Keep one.")
    return Rules(
        deadline,
        tuple(extended_to),
        tuple(extended_by),
        tuple(timestamps),
        tuple(teams.items()),
        tuple(warnings),
    )


def changes(before: Rules, after: Rules) -> Iterator[str]:
    """Lines for the history."""
    if after.deadline != before.deadline:
        settings = vars(after.deadline) if after.deadline else {"due": "never"}
        yield "deadline: " + ", ".join(f"{key} {value}" for key, value in settings.items() if value)
    old, new = _extensions(before), _extensions(after)
    yield from (f"extension added: {line}" for line in sorted(new - old))
    yield from (f"extension removed: {line}" for line in sorted(old - new))
    if after.timestamps != before.timestamps:
        yield "timestamps.csv changed"
    if after.teams != before.teams:
        yield "teams.csv changed"


def _extensions(rules: Rules) -> set[str]:
    return {f"{student[0]} until {time}" for student, time in rules.extended_to} | {
        f"{student[0]} by {number(days)} days" for student, days in rules.extended_by
    }


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", name).strip().casefold())


def _deadlines(path: Path) -> dict[str, Deadline]:
    """One table for each assignment. Settings above the first table hold for all."""
    text = tables.decode(path.read_bytes())
    if path.stat().st_size > 3 and not text:  # a byte-order mark alone is an empty file
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f'{path}: {error}. Write each setting like this: due = "2026-03-02 23:59"') from None
    common = {key: value for key, value in document.items() if not isinstance(value, dict)}
    if "due" in common:
        raise UserError(f"{path}: put `due` below its assignment's name in brackets, such as [penguins].")
    deadlines = {}
    for name, own in document.items():
        if isinstance(own, dict):
            try:
                deadlines[_plain(name)] = _deadline(common, own)
            except ValueError as error:
                raise UserError(f"{path}, [{name}]: {error}") from None
    return deadlines


def _deadline(common: dict[str, Any], own: dict[str, Any]) -> Deadline:
    rates = {"percent_per_day", "points_per_day"}
    settings = {
        key: value for key, value in common.items() if not (key in rates and rates & own.keys())
    } | own
    allowed = [field.name for field in fields(Deadline)]
    if unknown := settings.keys() - allowed:
        raise ValueError(f"there is no setting called {min(unknown)}. The settings are {', '.join(allowed)}.")
    if "due" not in settings:
        raise ValueError('say when it is due, like this: due = "2026-03-02 23:59"')
    if rates <= settings.keys():
        raise ValueError("give percent_per_day or points_per_day, not both.")
    for key in MOST.keys() & settings.keys():
        if type(settings[key]) not in (int, float) or not 0 <= settings[key] <= MOST[key]:
            raise ValueError(f"{key} must be a number from 0 to {MOST[key]}, without quotes.")
    if "timezone" in settings:
        try:
            ZoneInfo(settings["timezone"])
        except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
            raise ValueError(
                f'{settings["timezone"]} is no time zone. Use a name like "Europe/Paris".'
            ) from None
    settings["due"] = _time(str(settings["due"]), end_of_day=True)
    return Deadline(**settings)


def _rows(
    path: Path, name: str, known: set[str], warnings: list[str], wanted: tuple[str, ...]
) -> Iterator[tuple[Table, Row, Ids]]:
    """The rows that concern this assignment, each with its student."""
    table = tables.read(path, STUDENT + wanted)
    for headings in STUDENT, wanted:
        if table.column(*headings) is None:
            raise UserError(f"{path} needs a column with one of these headings: {', '.join(headings)}.")
    students, assignments = [table.column(heading) for heading in STUDENT], table.column(*ASSIGNMENT)
    for row in table.rows:
        assignment = _plain(row[assignments])
        if assignment and assignment not in known:
            warnings.append(f"{path.name} names {row[assignments]}, which is no assignment known here.")
        elif assignment in ("", _plain(name)):
            ids = tuple(row[column] for column in students if row[column])
            if not ids:
                raise table.error(row, "there is no student in this row. Fill it in, or delete the row.")
            yield table, row, ids


def _moment(table: Table, row: Row, headings: tuple[str, ...], several: bool) -> datetime | None:
    column = table.column(*headings)
    if column is None or not row[column]:
        return None
    if several and not row[table.column(*ASSIGNMENT)]:
        raise table.error(
            row, "several assignments have deadlines. Say which this is in a column `assignment`."
        )
    clock = table.column("time")
    text = row[column] if clock == column else f"{row[column]} {row[clock]}"
    try:
        return _time(text, end_of_day=headings != SUBMITTED)
    except ValueError as error:
        raise table.error(row, str(error)) from None


def _time(text: str, end_of_day: bool) -> datetime:
    time = tables.moment(text, end_of_day=end_of_day)
    if not 2000 <= time.year < 3000:
        raise ValueError(f'"{text.strip()}" is in the year {time.year}. Check it.')
    return time


def _extension(table: Table, row: Row, several: bool) -> tuple[datetime | None, float]:
    """A new due time, and a number of extra days."""
    until, column = _moment(table, row, UNTIL, several), table.column(*DAYS)
    if table.column(*UNTIL, *DAYS) is None:
        column = table.column(*EITHER)
        if not re.fullmatch(r"(?i)\+?[\d.,]{1,5}\s*(d|days?)?", row[column]):
            return _moment(table, row, EITHER, several), 0
    try:
        days = tables.number(re.sub(r"(?i)\s*(d|days?)$", "", row[column]) or "0")
    except ValueError as error:
        raise table.error(row, str(error)) from None
    if not 0 <= days <= MOST_DAYS:
        raise table.error(row, f"an extension must be from 0 to {MOST_DAYS} days.")
    return until, days
