"""Writes upload.csv in the sheet's own format and, for Moodle, feedback.zip.

Only rows with a mark are written: a blank would erase what the LMS has, and a 0 would pass for a mark.
"""

import csv
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.folders import replace_file
from autograder.files.tables import Row, inert, key
from autograder.gradebook import Standing, number
from autograder.lms.sheets import columns
from autograder.lms.sheets.formats import Column, Sheet, points_possible
from autograder.model import Assignment, Person

_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")
_LOCKED = ("Grade can be changed", "Bewertung kann geändert werden", "La note peut être modifiée")
_COMMENTS = ("Feedback comments", "Feedback als Kommentar", "Feedback par commentaires")
_DRAFT = re.compile(r"(?i)draft|entwurf|brouillon|borrador")


@dataclass(frozen=True)
class _Entry:
    person: Person
    row: Row
    standing: Standing
    mark: float


def write(
    sheet: Sheet,
    assignment: Assignment,
    standings: Sequence[Standing],
    folder: Path,
    *,
    column: str | None = None,
    autograded_only: bool = False,
) -> list[str]:
    """Writes the files into `folder`, whose feedback pages must be up to date. Returns lines to print."""
    path, feedback = folder / "upload.csv", folder / "feedback.zip"
    try:
        for stale in (path, feedback):  # older marks must not pass for this run's if it stops here
            stale.unlink(missing_ok=True)
        target = columns.choose(sheet, assignment, column)
        maximum = columns.maximum(sheet, target)
        entries, left_out = _entries(sheet, target, maximum, standings, autograded_only)
        text = io.StringIO()
        csv.writer(text).writerows(_table(sheet, target, entries))
        replace_file(path, text.getvalue().encode("utf-8-sig" if sheet.system in ("moodle", "") else "utf-8"))
        system = f" for {sheet.system.title()}" if sheet.system else ""
        scale = f"out of {number(maximum)}" if maximum else "not scaled"
        lines = [
            f'{path}: {len(entries)} of {len(sheet.people)} marks{system}, in "{target.header}", {scale}.'
        ]
        if sheet.system == "moodle":
            lines += _feedback_zip(entries, feedback)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {error.strerror}. Put that right and run this again."
        ) from None
    lines += [f"Left out, {reason}: {_some(students)}" for reason, students in left_out.items()]
    return lines + [
        f"{text}: {_some(students)}" for text, students in _remarks(sheet, target, entries) if students
    ]


def _entries(
    sheet: Sheet, column: Column, maximum: float, standings: Sequence[Standing], autograded_only: bool
) -> tuple[list[_Entry], dict[str, list[str]]]:
    """The marks to send, and by reason the students whose marks stay behind."""
    entries, left_out = [], defaultdict(list)
    claims = Counter(standing.roster_id for standing in standings)
    by_person = {standing.roster_id: standing for standing in standings}
    for person, row in zip(sheet.people, sheet.rows, strict=True):
        standing = by_person.get(person.id)
        if reason := _lms_objection(sheet, row, column):
            left_out[reason].append(person.id)
        elif claims[person.id] > 1:
            left_out["several submissions match one student"].append(person.id)
        elif not standing or standing.score is None:
            left_out[f"no score ({standing.status if standing else 'missing'})"].append(person.id)
        elif reason := _our_objection(sheet, standing, autograded_only):
            left_out[reason].append(person.id)
        else:
            mark = (
                standing.score * maximum / standing.max_score
                if maximum and standing.max_score
                else standing.score
            )
            if sheet.system == "moodle":  # which skips a mark outside its range, and says nothing
                mark = min(max(mark, 0), maximum)
            entries.append(_Entry(person, row, standing, round(mark, 2)))
    if strangers := [standing.student for standing in standings if standing.roster_id is None]:
        left_out["matching no one student in the sheet"] = strangers
    return entries, left_out


def _lms_objection(sheet: Sheet, row: Row, column: Column) -> str:
    if key(row[column.position]) in _EXCUSED:
        return "excused or not assigned"
    if sheet.system == "moodle" and key(row[sheet.table.column(*_LOCKED)]) in ("no", "nein", "non"):
        return "locked in Moodle"
    if sheet.system == "moodle" and _DRAFT.match(row[sheet.table.column("Status", "Statut", "Estado")]):
        return "still a draft in Moodle"
    return ""


def _our_objection(sheet: Sheet, standing: Standing, autograded_only: bool) -> str:
    if standing.waiting and not autograded_only:
        return "written answers unmarked (--autograded-only sends the rest)"
    if standing.status == "review":
        return "waiting for review (see `autograder accept`)"
    if standing.penalty and sheet.system in ("canvas", "moodle") and standing.lms.system:
        return (
            f"late, and {sheet.system.title()} may deduct a second time (send by API, or override the total)"
        )
    return ""


def _table(sheet: Sheet, column: Column, entries: Sequence[_Entry]) -> Iterator[list[str]]:
    """Marks always have a decimal point, which every LMS reads in every language."""
    if sheet.system == "moodle":
        header = sheet.table.header
        comments = sheet.table.column(*_COMMENTS)
        yield list(header)
        for entry in entries:
            saved = (entry.row.cells + ("",) * len(header))[: len(header)]
            cells = [_inert_html(cell) if at == comments else inert(cell) for at, cell in enumerate(saved)]
            cells[column.position] = number(entry.mark)
            yield cells
        return
    name = {"canvas": ["Student"], "": ["id", "name"]}.get(sheet.system, [])
    end = sheet.system == "brightspace"
    yield [*name, *sheet.keys, inert(column.header), *["End-of-Line Indicator"] * end]
    if sheet.system == "canvas" and points_possible(sheet.table) and column.maximum:
        yield ["    Points Possible", *[""] * len(sheet.keys), number(columns.maximum(sheet, column))]
    for entry in entries:
        who = [entry.person.id, entry.person.name][2 - len(name) :]
        who += [entry.row[position] for position in sheet.keys.values()]
        yield [*map(inert, who), number(entry.mark), *["#"] * end]


def _inert_html(text: str) -> str:
    """Moodle stores this cell as HTML, where an entity hides a formula without changing the comment."""
    return text if inert(text) == text else f"&#{ord(text[0])};{text[1:]}"


def _feedback_zip(entries: Sequence[_Entry], path: Path) -> list[str]:
    """Moodle goes by the number in a folder's name, and may read it as a group's or a student's."""
    alone = [entry for entry in entries if not entry.person.group and entry.standing.page]
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entry in alone:
            name = entry.standing.lms.name or entry.person.name
            name = re.sub(r'[_/\\:*?"<>|\x00-\x1f]', " ", name).lstrip(".~ ") or "Participant"
            page = path.parent / "feedback" / entry.standing.page
            archive.writestr(
                f"{name}_{entry.person.id}_assignsubmission_file/feedback.html", page.read_bytes()
            )
    lines = []
    if alone:
        replace_file(path, data.getvalue())
        lines.append(f"{path}: {len(alone)} feedback pages for Moodle.")
    if grouped := [entry.person.id for entry in entries if entry.person.group]:
        lines.append(f"Not in the zip, as Moodle may misplace a group's feedback: {_some(grouped)}")
    return lines


def _remarks(sheet: Sheet, column: Column, entries: Sequence[_Entry]) -> Iterator[tuple[str, list[str]]]:
    """What to know before uploading, and about whom."""
    yield "Replaces a different mark in the sheet", [e.person.id for e in entries if _differs(e, column)]
    yield "Written answers still unmarked count as 0", [e.person.id for e in entries if e.standing.waiting]
    if sheet.system == "moodle":
        over = [e.person.id for e in entries if (e.standing.score or 0) > e.standing.max_score]
        yield "Cut to the maximum, since Moodle skips a higher mark", over
    own = [e for e in entries if e.standing.lms.system == sheet.system and e.standing.lms.name]
    if sheet.system == "canvas":
        groups = [
            e.person.id for e in own if not (e.standing.team or e.person.is_named_in(e.standing.lms.name))
        ]
        yield "Handed in under another name. If it is a group's, list its other members in teams.csv", groups
    if sheet.system == "brightspace":
        unsure = [
            e
            for e in own
            if not {e.standing.student, *e.standing.lms.name.split()} & {e.person.id, *e.person.aliases}
        ]
        yield (
            "Matched by a name that only they have, for want of a User ID column",
            [e.person.id for e in unsure],
        )


def _differs(entry: _Entry, column: Column) -> bool:
    with suppress(ValueError):
        return abs(tables.number(entry.row[column.position]) - entry.mark) > 0.005
    return False


def _some(students: Sequence[str]) -> str:
    return f"{len(students)} ({', '.join(students[:8])}{', ...' if students[8:] else ''})."
