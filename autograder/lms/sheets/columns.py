"""Finds the column that an assignment's marks go in, or asks."""

import re

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import key
from autograder.lms.sheets.formats import Column, Sheet
from autograder.model import Outline


def choose(sheet: Sheet, assignment: Outline, asked: str | None) -> Column:
    """The column that was asked for with --column, or else the assignment's."""
    if not sheet.system:  # a class list gets a new one
        return Column(len(sheet.table.header) + 2, assignment.name, asked or assignment.name)
    path = sheet.table.path
    if not sheet.columns:
        raise UserError(
            f"{path} has no column for an assignment's points, or its heading has lost its id. "
            f"Create the assignment in {sheet.system.title()}, export the sheet again, and keep its headings."
        )
    fits = _as_asked(sheet, asked) if asked else _named_like(sheet, assignment)
    if len(fits) != 1:
        problem = (
            f"has several columns that could be {assignment.name}" if fits else f'has no column "{asked}"'
        )
        choices = ", ".join(f'"{column.header}"' for column in fits or sheet.columns)
        raise UserError(f"{path} {problem}. Say which with --column: {choices}.")
    [column] = fits
    if column.problem:
        raise UserError(f'Marks cannot go in "{column.header}" of {path}. {column.problem}')
    return column


def _as_asked(sheet: Sheet, asked: str) -> list[Column]:
    """By its whole heading, else by the LMS's id, else by its title."""
    saved = sheet.table.header
    by_heading = [
        each for each in sheet.columns if key(asked) in (key(each.header), key(saved[each.position]))
    ]
    by_title = [each for each in sheet.columns if key(asked) == key(each.title)]
    return by_heading or [each for each in sheet.columns if asked == each.id] or by_title


def _named_like(sheet: Sheet, assignment: Outline) -> list[Column]:
    """Those with the assignment's name or title, else with its name in them, else all."""
    words = r"[\W_]*".join(re.findall(r"[^\W_]+", assignment.name))
    has_name = re.compile(rf"(?i)\b{words}\b").search
    # A heading without its id may be the one meant, and the marks must not land in its neighbour.
    named = {position: heading for position, heading in enumerate(sheet.table.header) if has_name(heading)}
    if named and sheet.system != "moodle" and not any(each.position in named for each in sheet.columns):
        heading = named[min(named)]
        raise UserError(
            f'"{heading}" in {sheet.table.path} has lost its id, or is not in points. Export the sheet again.'
        )
    exact = [
        each for each in sheet.columns if key(each.title) in (key(assignment.name), key(assignment.title))
    ]
    return exact or [each for each in sheet.columns if has_name(each.title)] or list(sheet.columns)


def maximum(sheet: Sheet, column: Column) -> float:
    """0 where the sheet gives none."""
    try:
        return tables.number(column.maximum or "0")
    except ValueError as problem:
        raise UserError(f'{sheet.table.path}, the maximum of "{column.header}": {problem}.') from None
