"""Reads nbgrader's gradebook.db. nbgrader's own class would write to the file on opening it."""

import contextlib
import sqlite3
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory

CELLS = """
SELECT c.name, c.source FROM source_cell c JOIN notebook n ON n.id = c.notebook_id
JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ? AND n.name = ?
"""


def cells(course: CourseDirectory, assignment: str, notebook: str) -> dict[str, str]:
    """Give the text of each cell when the assignment was last generated, by grade_id."""
    return dict(_rows(course, CELLS, assignment, notebook))


def due(course: CourseDirectory, assignment: str) -> datetime | None:
    rows = _rows(course, "SELECT duedate FROM assignment WHERE name = ? AND duedate IS NOT NULL", assignment)
    return datetime.fromisoformat(rows[0][0]).replace(tzinfo=UTC) if rows else None


def _rows(course: CourseDirectory, query: str, *values: str) -> list[Any]:
    file = Path(course.db_url.removeprefix("sqlite:///")).absolute()
    try:
        with contextlib.closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
            return db.execute(query, values).fetchall()
    except sqlite3.Error:  # the course need not have one
        return []
