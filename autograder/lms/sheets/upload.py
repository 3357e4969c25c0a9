"""Decides which marks go in upload.csv, and says what to know before uploading it.

Only rows with a mark are written: a blank would erase what the LMS has, and a 0 would pass for a mark.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder import gradebook
from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import Row, key
from autograder.gradebook import Gradebook, Standing, number
from autograder.lms import rule
from autograder.lms.ledger import Sent
from autograder.lms.sheets import columns, writing
from autograder.lms.sheets.formats import Column, Sheet, read
from autograder.lms.sheets.writing import Entry

_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")
_CAN_BE_CHANGED = ("Grade can be changed", "Bewertung kann geändert werden", "La note peut être modifiée")
_DRAFT = re.compile(r"(?i)draft|entwurf|brouillon|borrador")
_NAMED = 8  # students in one line


def fill(
    book: Gradebook,
    name: str,
    standings: Sequence[Standing],
    sheet: Sheet | None = None,
    column: str | None = None,
    autograded_only: bool = False,
) -> list[str]:
    """Write upload.csv from this sheet, or else from the last one given. Returns the lines to print.

    The feedback pages must be up to date, and a sheet that is given must be the assignment's roster.
    """
    query = "SELECT path, asked_column, column_id FROM sheets WHERE assignment = ?"
    last_path, last_column, last_id = book.row(query, name) or ("", None, "")
    if sheet is None and not last_path:
        return []
    folder = book.out / name
    writing.remove(folder)  # older marks must not pass for this run's if it stops here
    if sheet is None:
        again = "To write upload.csv, run `autograder export --roster FILE`."
        if not Path(last_path).is_file():
            return [f"{last_path} is gone. {again}"]
        sheet = read(Path(last_path))
        try:
            gradebook.check_roster(book, name, sheet.roster)
        except gradebook.AnotherClass as other:
            return [f"{last_path} is no longer this class's sheet for {name}: {other.sign}. {again}"]
    path = str(sheet.table.path.resolve())
    if column is None and last_id in sheet.roster.columns:  # whatever its title is now
        column = last_id
    elif column is None and path == last_path:
        column = last_column
    target = columns.choose(sheet, book.assignment(name), column)
    lines = _write(sheet, target, standings, folder, autograded_only)
    asked = None if column == last_id else column
    column_ids = " ".join(sorted(sheet.roster.columns))
    book.write(
        "REPLACE INTO sheets VALUES (?, ?, ?, ?, ?, ?)",
        name,
        path,
        asked,
        target.id,
        target.title,
        column_ids,
    )
    return lines


def _write(
    sheet: Sheet, column: Column, standings: Sequence[Standing], folder: Path, autograded_only: bool
) -> list[str]:
    maximum = columns.maximum(sheet, column)
    entries, left_out = _entries(sheet, column, maximum, standings, autograded_only)
    alone = [entry for entry in entries if not entry.person.group and entry.standing.page]
    try:
        path = writing.upload(folder, sheet, column, entries)
        system = f" for {sheet.system.title()}" if sheet.system else ""
        scale = f"out of {number(maximum)}" if maximum else "not scaled"
        lines = [
            f'{path}: {len(entries)} of {len(sheet.people)} marks{system}, in "{column.header}", {scale}.'
        ]
        if sheet.system == "moodle" and alone:
            lines.append(f"{writing.feedback_zip(folder, alone)}: {len(alone)} feedback pages for Moodle.")
    except OSError as error:
        raise UserError(
            f"Cannot write in {folder}: {error.strerror}. Put that right and run this again."
        ) from None
    lines += [f"Left out, {reason}: {_some(students)}" for reason, students in left_out.items()]
    remarks = defaultdict(list)
    for entry in entries:
        for remark in _remarks(sheet, column, entry):
            remarks[remark].append(entry.person.id)
    return lines + [f"{remark}: {_some(students)}" for remark, students in remarks.items()]


def _entries(
    sheet: Sheet, column: Column, maximum: float, standings: Sequence[Standing], autograded_only: bool
) -> tuple[list[Entry], dict[str, list[str]]]:
    """The marks to send, and by reason the students whose marks stay behind."""
    claims = defaultdict(list)
    for each in standings:
        claims[each.roster_id].append(each)
    entries, left_out = [], defaultdict(list)
    for person, row in zip(sheet.people, sheet.rows, strict=True):
        standing = claims[person.id][0] if claims[person.id] else None
        offer = rule.offer(standing, _terms(sheet, maximum, standing), autograded_only)
        if reason := _lms_objection(sheet, row, column):
            left_out[reason].append(person.id)
        elif len(claims[person.id]) > 1:
            left_out["several submissions match one student (see `autograder join`)"].append(person.id)
        elif isinstance(offer, rule.Held):
            left_out[offer.reason].append(person.id)
        elif standing:
            entries.append(Entry(person, row, standing, offer.mark))
    strangers = [
        each.student for each in standings if each.attempt and each.roster_id not in sheet.roster.by_id
    ]
    if strangers:
        left_out["matching no one student in the sheet"] = strangers
    return entries, left_out


def _terms(sheet: Sheet, maximum: float, standing: Standing | None) -> rule.Terms:
    """A sheet does not say whether the LMS has a late policy, which applies to work handed in through it."""
    may_deduct = sheet.system in ("canvas", "moodle") and standing is not None and standing.lms.system
    return rule.Terms(maximum, capped=sheet.system == "moodle", deducts="unknown" if may_deduct else "no")


def _lms_objection(sheet: Sheet, row: Row, column: Column) -> str:
    if key(row[column.position]) in _EXCUSED:
        return "excused or not assigned"
    if sheet.system != "moodle":
        return ""
    if key(row[sheet.table.column(*_CAN_BE_CHANGED)]) in ("no", "nein", "non"):
        return "locked in Moodle"
    if _DRAFT.match(row[sheet.table.column("Status", "Statut", "Estado")]):
        return "still a draft in Moodle"
    return ""


def _remarks(sheet: Sheet, column: Column, entry: Entry) -> Iterator[str]:
    """What to know about this row before uploading."""
    person, standing = entry.person, entry.standing
    if _replaces_a_mark(entry, column):
        yield "Replaces a different mark in the sheet"
    if standing.waiting:
        yield "Written answers still unmarked count as 0"
    if sheet.system == "moodle" and person.group:
        yield "Not in the zip, as Moodle may misplace a group's feedback"
    if sheet.system == "moodle" and (standing.score or 0) > standing.max_score:
        yield "Cut to the maximum, since Moodle skips a higher mark"
    name = standing.lms.name if standing.lms.system == sheet.system else ""
    if name and sheet.system == "canvas" and not standing.team and not person.is_named_in(name):
        yield "Handed in under another name. If it is a group's, list its other members in teams.csv"
    if name and sheet.system == "brightspace" and {standing.student, *name.split()}.isdisjoint(person.ids):
        yield "Matched by a name that only they have, for want of a User ID column"


def _replaces_a_mark(entry: Entry, column: Column) -> bool:
    """Nobody tells us whether a file was uploaded, so any other mark in the sheet may be a person's."""
    try:
        shown = tables.number(entry.row[column.position])
    except ValueError:
        return False
    return rule.is_edit(shown, entry.mark, Sent(), rule.Terms(tolerance=0.005))


def _some(students: Sequence[str]) -> str:
    more = ", ..." if len(students) > _NAMED else ""
    return f"{len(students)} ({', '.join(students[:_NAMED])}{more})."
