"""Finds the column that an assignment's marks go in, or asks."""

import re

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.tables import key
from autograder.lms.sheets.formats import Column, Sheet
from autograder.model import Assignment


def choose(sheet: Sheet, assignment: Assignment, asked: str | None) -> Column:
    if not sheet.system:
        return Column(len(sheet.table.header) + 2, assignment.name, asked or assignment.name)
    columns, path = sheet.columns, sheet.table.path
    if not columns:
        raise UserError(
            f"{path} has no column for an assignment's points, or its heading has lost its id. "
            f"Create the assignment in {sheet.system.title()}, export the sheet again, and keep its headings."
        )
    if asked:
        saved = sheet.table.header
        fits = [c for c in columns if key(asked) in (key(c.header), key(saved[c.position]))]
        fits = fits or [c for c in columns if key(asked) == key(c.title)]
        fits = fits or [c for c in columns if re.search(rf"[(|]{re.escape(asked)}\)?$", c.header)]
    else:
        fits = [c for c in columns if key(c.title) in (key(assignment.name), key(assignment.title))]
        words = r"[\W_]*".join(re.findall(r"[^\W_]+", assignment.name))
        fits = fits or [c for c in columns if re.search(rf"(?i)\b{words}\b", c.title)] or list(columns)
        # A heading without its id may be the one meant, and the marks must not land in its neighbour.
        named = [i for i, heading in enumerate(sheet.table.header) if re.search(rf"(?i)\b{words}\b", heading)]
        if named and not set(named) & {c.position for c in columns} and sheet.system != "moodle":
            heading = sheet.table.header[named[0]]
            raise UserError(
                f'"{heading}" in {path} has lost its id, or is not in points. Export the sheet again.'
            )
    if len(fits) != 1:
        problem = (
            f'has no column "{asked}"'
            if asked and not fits
            else f"has several columns that could be {assignment.name}"
        )
        choices = ", ".join(f'"{c.header}"' for c in fits or columns)
        raise UserError(f"{path} {problem}. Say which with --column: {choices}.")
    if fits[0].problem:
        raise UserError(f'Marks cannot go in "{fits[0].header}" of {path}. {fits[0].problem}')
    return fits[0]


def maximum(sheet: Sheet, column: Column) -> float:
    """0 where the sheet gives none."""
    try:
        return tables.number(column.maximum or "0")
    except ValueError as problem:
        raise UserError(f'{sheet.table.path}, the maximum of "{column.header}": {problem}.') from None
