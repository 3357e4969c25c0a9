"""Reads the files of the class folder into one assignment's Rules."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import Row, Table
from autograder.gradebook import deadline_file
from autograder.gradebook.rules import FILES, Ids, Rules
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
MOST_DAYS = 3650
_DAYS_UNIT = re.compile(r"(?i)\s*(d|days?)$")


def read(paths: dict[str, Path], names: Sequence[str], graded: Sequence[str]) -> Rules:
    """The rules from a folder's files, which are given by lower-case name.

    `names` are what the assignment is and was called, and `graded` are the names of all assignments.
    """
    deadlines = {}
    if "deadlines.toml" in paths:
        deadlines = {_plain(name): each for name, each in deadline_file.read(paths["deadlines.toml"]).items()}
    own, known = [_plain(name) for name in names], {_plain(name) for name in graded}
    deadline = next((deadlines[name] for name in own if name in deadlines), None)
    reader = _Reader(paths, own, known | deadlines.keys(), several_deadlines=len(deadlines) > 1)
    reader.warnings += _misnamed(paths)
    if deadline is None and (others := sorted(deadlines.keys() - known)):
        listed = ", ".join(f"[{other}]" for other in others)
        reader.warnings.append(f"deadlines.toml has no [{names[0]}], only {listed}.")
    extended_to, extended_by = reader.extensions()
    if (extended_to or extended_by) and not deadlines:
        reader.warnings.append("extensions.csv has no effect until deadlines.toml gives a deadline.")
    timestamps, teams = reader.timestamps(), reader.teams()
    return Rules(deadline, tuple(extended_to), tuple(extended_by), timestamps, teams, tuple(reader.warnings))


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


def _misnamed(paths: dict[str, Path]) -> list[str]:
    """Warnings for files such as team.csv or deadlines.txt, which were surely meant to be read."""
    beginnings = tuple(file.split("s.")[0] for file in FILES)
    return [
        f"{path} is not read. The class's files are called {', '.join(FILES)}."
        for file, path in paths.items()
        if file not in FILES and file.startswith(beginnings)
    ]


@dataclass
class _Reader:
    """Reads the rows of the folder's tables that concern one assignment."""

    paths: dict[str, Path]
    own_names: list[str]
    known_names: set[str]
    several_deadlines: bool
    warnings: list[str] = field(default_factory=list)

    def extensions(self) -> tuple[list[tuple[Ids, datetime]], list[tuple[Ids, float]]]:
        """Those to a new time, and those by a number of days."""
        extended_to, extended_by = [], []
        for table, row, student in self._rows("extensions.csv", UNTIL + DAYS + EITHER):
            until, days = self._extension(table, row)
            if until:
                extended_to.append((student, until))
            if days:
                extended_by.append((student, days))
        return extended_to, extended_by

    def timestamps(self) -> tuple[tuple[Ids, datetime], ...]:
        found = []
        for table, row, student in self._rows("timestamps.csv", SUBMITTED):
            if time := self._time(table, row, SUBMITTED):
                found.append((student, time))
        return tuple(found)

    def teams(self) -> tuple[tuple[Ids, str], ...]:
        teams: dict[Ids, str] = {}
        spellings: dict[str, str] = {}
        for table, row, student in self._rows("teams.csv", TEAM):
            typed = row[table.column(*TEAM)]
            team = spellings.setdefault(_plain(typed), typed)
            if team and teams.setdefault(student, team) != team:
                raise table.error(row, f"{student[0]} is in both {teams[student]} and {team}. Keep one.")
        return tuple(teams.items())

    def _rows(self, file: str, wanted: tuple[str, ...]) -> Iterator[tuple[Table, Row, Ids]]:
        """The rows that concern this assignment, each with its student."""
        path = self.paths.get(file)
        if path is None or not path.stat().st_size:
            return
        table = tables.read(path, STUDENT + wanted)
        for headings in STUDENT, wanted:
            if table.column(*headings) is None:
                raise UserError(f"{path} needs a column with one of these headings: {', '.join(headings)}.")
        id_columns = [table.column(heading) for heading in STUDENT]
        for row in table.rows:
            named = row[table.column(*ASSIGNMENT)]
            if named and _plain(named) not in self.known_names:
                self.warnings.append(f"{path.name} names {named}, which is no assignment known here.")
            elif not named or _plain(named) in self.own_names:
                ids = tuple(row[column] for column in id_columns if row[column])
                if not ids:
                    raise table.error(row, "there is no student in this row. Fill it in, or delete the row.")
                yield table, row, ids

    def _time(self, table: Table, row: Row, headings: tuple[str, ...]) -> datetime | None:
        column, clock = table.column(*headings), table.column("time")
        if not row[column]:
            return None
        if self.several_deadlines and not row[table.column(*ASSIGNMENT)]:
            raise table.error(
                row, "several assignments have deadlines. Say which this is in a column `assignment`."
            )
        text = row[column] if clock == column else f"{row[column]} {row[clock]}"
        try:
            return deadline_file.typed_time(text, end_of_day=headings != SUBMITTED)
        except ValueError as error:
            raise table.error(row, str(error)) from None

    def _extension(self, table: Table, row: Row) -> tuple[datetime | None, float]:
        """A new due time, and a number of extra days."""
        if table.column(*UNTIL, *DAYS) is not None:
            return self._time(table, row, UNTIL), _days(table, row, DAYS)
        amount = _DAYS_UNIT.sub("", row[table.column(*EITHER)])
        if re.fullmatch(r"\+?[\d.,]{1,5}", amount):
            return None, _days(table, row, EITHER)
        return self._time(table, row, EITHER), 0


def _days(table: Table, row: Row, headings: tuple[str, ...]) -> float:
    try:
        days = tables.number(_DAYS_UNIT.sub("", row[table.column(*headings)]) or "0")
    except ValueError as error:
        raise table.error(row, str(error)) from None
    if not 0 <= days <= MOST_DAYS:
        raise table.error(row, f"an extension must be from 0 to {MOST_DAYS} days.")
    return days
