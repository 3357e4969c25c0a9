"""Recognises the sheets of Canvas, Moodle, Blackboard and Brightspace, and a plain class list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import Row, Table
from autograder.model import Person, Roster

_IDS = (  # in order of preference
    *("ID", "Student ID", "Username", "Student number", "Student no", "SID", "User ID", "NetID", "Login"),
    *("Login ID", "SIS User ID", "SIS Login ID", "Integration ID", "ID number", "OrgDefinedId", "Identifier"),
    *("Matrikelnummer", "Identifiant", "Identificador"),
)
_EMAILS = ("Email", "Email address", "Mail", "E-Mail-Adresse", "Adresse de courriel", "Dirección de correo")
_NAMES = ("Full name", "Name", "Student name", "Vollständiger Name", "Nom complet", "Nombre completo")
_FIRST, _LAST = ("First name", "Given name", "Vorname"), ("Last name", "Surname", "Family name", "Nachname")
_MOODLE_GRADE = ("Grade", "Bewertung", "Note", "Calificación")
_MOODLE_GROUP = ("Group", "Gruppe", "Groupe", "Grupo")
_CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")
_BLACKBOARD_GRADE = re.compile(
    r"(?P<title>.*?) *\[[^:\]]*: *(?P<max>[\d.,]+)(?P<kind>[^\]]*)\] *\|(?P<id>\d+)"
)
_BRIGHTSPACE_GRADE = re.compile(r"(?i)(?P<title>.+?) Points Grade(?: *<.*?MaxPoints:(?P<max>[\d.,]+).*)?")


@dataclass(frozen=True)
class Column:
    """A column that marks can go in."""

    position: int
    title: str
    header: str  # as the LMS's import wants it
    maximum: str = ""  # as the sheet gives it
    problem: str = ""  # why points cannot go in it after all
    id: str = ""  # the LMS's own, where the heading has one


@dataclass(frozen=True)
class Sheet:
    system: str  # "" for a plain class list
    table: Table
    people: tuple[Person, ...]
    rows: tuple[Row, ...]  # one for each of `people`
    columns: tuple[Column, ...]
    keys: dict[str, int]  # heading -> position of the columns by which the import finds a student

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.people, {column.id: column.title for column in self.columns if column.id})


def read(path: Path) -> Sheet:
    headings = (*_IDS, "Student", *_EMAILS, *_NAMES, *_FIRST, *_LAST, *_MOODLE_GRADE, "Section", "Status")
    table = tables.read(path, headings, header_optional=True)
    sheet = _canvas(table) or _moodle(table) or _brightspace(table) or _blackboard(table) or _plain(table)
    listed: dict[str, tuple[Person, Row]] = {}
    for person, row in zip(sheet.people, sheet.rows, strict=True):
        if not person.id:
            raise table.error(row, "this student has no id. Fill it in, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id, re.IGNORECASE):
            raise table.error(row, f"a spreadsheet rounded this id to {person.id}. Export the list again.")
        first, first_row = listed.setdefault(person.id, (replace(person, system=sheet.system), row))
        if (first.name, first.aliases) != (person.name, person.aliases):
            raise table.error(
                row, f"the id {person.id} is also on line {first_row.line}. Correct one of them."
            )
    if not listed:
        raise UserError(f"{path} lists no students. Export it again with the whole class in it.")
    people, rows = zip(*listed.values(), strict=True)
    return replace(sheet, people=people, rows=rows)


def points_possible(table: Table) -> Row | None:
    """Canvas's row of maximums."""
    return next((row for row in table.rows[:3] if "pointspossible" in map(tables.key, row.cells)), None)


def _canvas(table: Table) -> Sheet | None:
    id, section, maximums = table.column("ID"), table.column("Section"), points_possible(table)
    if id is None or section is None or table.column("Student", "LastName") is None:
        return None
    columns = tuple(_canvas_columns(table, maximums))
    if not (columns or maximums or table.column("SIS Login ID")):
        return None
    rows = tuple(row for row in table.rows if row is not maximums and _is_canvas_student(table, row))
    people = tuple(_person(table, row, row[id], _name(table, row, "Student")) for row in rows)
    keys = _positions(table, *_CANVAS_IDS)
    return Sheet("canvas", table, people, rows, columns, keys)


def _canvas_columns(table: Table, maximums: Row | None) -> Iterator[Column]:
    ignored = (
        'Canvas ignores columns with "Current" or "Final" before "Score", "Points" or "Grade". Rename it.'
    )
    for position, header in enumerate(table.header):
        if match := re.fullmatch(r"(?P<title>.*?) *\((?P<id>\d+)\)", header):
            problem = ignored if re.search(r"(Current|Final) (Score|Points|Grade)", match["title"]) else ""
            maximum = maximums[position] if maximums else ""
            yield Column(position, match["title"], header, maximum, problem, match["id"])


def _is_canvas_student(table: Table, row: Row) -> bool:
    name = _name(table, row, "Student")
    return bool(name or row[table.column("ID")]) and name != "Student, Test"


def _moodle(table: Table) -> Sheet | None:
    """Headings are in the teacher's language, so the worksheet is known by its "Participant 4501" cells."""
    id = table.column("Identifier") or 0
    numbers = [re.fullmatch(r"\D{4,}?(\d+)", row[id]) for row in table.rows]
    if not _is_worksheet(table, id, all_numbered=bool(numbers) and all(numbers)):
        return None
    if not all(numbers):
        raise table.error(table.rows[numbers.index(None)], "this is no participant's row. Delete it.")
    group = table.column(*_MOODLE_GROUP)
    people = tuple(
        replace(_person(table, row, number[1], _name(table, row), row[id]), group=row[group])
        for row, number in zip(table.rows, filter(None, numbers), strict=True)
    )
    grade = table.column(*_MOODLE_GRADE)
    columns = []
    for position in range(1, len(table.header) - 1) if grade is None else [grade]:
        maximum = table.rows[0][table.column("Maximum grade") or position + 1]
        scale = (
            "" if re.fullmatch(r"[\d.,]+", maximum) else "It has no maximum beside it: grade it in points."
        )
        heading = table.header[position]
        columns.append(Column(position, heading, heading, maximum, scale))
    return Sheet("moodle", table, people, table.rows, tuple(columns), {})


def _is_worksheet(table: Table, id: int, all_numbered: bool) -> bool:
    in_english = table.column("Identifier") is not None and table.column("Grade") is not None
    if in_english and any(row[id].startswith("Participant") for row in table.rows):
        return True
    dates = [
        heading for heading in table.header if re.fullmatch(r".+\(.+\)", heading)
    ]  # Last modified (grade)
    return all_numbered and len(dates) > 1 and len(table.header) > 5


def _brightspace(table: Table) -> Sheet | None:
    if table.column("OrgDefinedId", "End-of-Line Indicator") is None:
        return None
    keys = _positions(table, "OrgDefinedId", "Username")
    if not keys:
        raise UserError(f"{table.path} has neither OrgDefinedId nor Username. Export it with both.")
    people = []
    for row in table.rows:
        ids = [row[table.column(name)].removeprefix("#") for name in ("Username", "OrgDefinedId")]
        people.append(_person(table, row, ids[0] or ids[1], _name(table, row), *ids))
    columns = tuple(
        Column(position, match["title"], f"{match['title']} Points Grade", match["max"] or "")
        for position, header in enumerate(table.header)
        if (match := _BRIGHTSPACE_GRADE.fullmatch(header))
    )
    return Sheet("brightspace", table, tuple(people), table.rows, columns, keys)


def _blackboard(table: Table) -> Sheet | None:
    username = table.column("Username")
    has_marks = any("[Total Pts" in each or _BLACKBOARD_GRADE.fullmatch(each) for each in table.header)
    if username is None or not (has_marks or table.column("Last Access", "Availability")):
        return None
    columns = []
    for position, header in enumerate(table.header):
        match = _BLACKBOARD_GRADE.fullmatch(header)
        if not match or match["title"] in ("Total", "Weighted Total"):
            continue
        in_points = match["kind"].strip() not in ("Percentage", "Letter", "Text", "Complete/Incomplete")
        problem = "" if in_points else "Set its primary display to Score, and download the sheet again."
        columns.append(Column(position, match["title"], header, match["max"], problem, match["id"]))
    rows = tuple(row for row in table.rows if not row[username].endswith("_previewuser"))
    people = tuple(_person(table, row, row[username], _name(table, row)) for row in rows)
    keys = _positions(table, "Last Name", "First Name", "Username", "Student ID")
    return Sheet("blackboard", table, people, rows, tuple(columns), keys)


def _plain(table: Table) -> Sheet:
    if not table.header:
        if spaced := next((row for row in table.rows if " " in row[0]), None):
            raise table.error(
                spaced, f'"{spaced[0][:60]}" is no id. Add a header row, with "id" over the ids.'
            )
        people = tuple(Person(row[0], row[1]) for row in table.rows)
        return Sheet("", table, people, table.rows, (), {})
    id = table.column(*_IDS, "Student", *_EMAILS)
    if id is None:
        raise UserError(f'{table.path} has no column of ids. Write "id" over the one that names the files.')
    also = () if id == table.column("Student") else ("Student",)
    people = tuple(
        replace(_person(table, row, row[id], _name(table, row, *also)), team=row[table.column("Team")])
        for row in table.rows
    )
    return Sheet("", table, people, table.rows, (), {})


def _positions(table: Table, *headings: str) -> dict[str, int]:
    return {heading: at for heading in headings if (at := table.column(heading)) is not None}


def _name(table: Table, row: Row, *headings: str) -> str:
    parts = row[table.column(*_FIRST)], row[table.column(*_LAST)]
    return row[table.column(*_NAMES, *headings)] or " ".join(parts).strip()


def _person(table: Table, row: Row, id: str, name: str, *aliases: str) -> Person:
    email = row[table.column(*_EMAILS)]
    others = (row[table.column(heading)].removeprefix("#") for heading in _IDS)
    every = dict.fromkeys([*aliases, *others, email, email.partition("@")[0]])
    return Person(id, name, tuple(alias for alias in every if alias not in ("", id)))
