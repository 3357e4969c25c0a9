"""The three formats of assignment: ours, nbgrader's and otter-grader's.

Each is a folder that loads and exports as `Format` says. What it loads grades itself, through the
`Checks` of its `Assignment`.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from autograder.course import Material, find
from autograder.errors import UserError
from autograder.formats import native, nbgrader, otter
from autograder.model import Assignment, Submission


class Format(Protocol):
    def load(self, source: Path, name: str | None, python: str, /) -> list[Assignment]:
        """Read the named assignment, or all of them, from a course's folder or zip."""

    def export(self, material: Material, /) -> dict[str, bytes]:
        """Write one of our assignments in this format, as files by relative path."""


FORMATS: dict[str, Format] = {"native": native, "nbgrader": nbgrader, "otter": otter}


def load(
    course: Path | None,
    name: str | None,
    nbgrader: Path | None = None,
    otter: Path | None = None,
    python: str = "",
) -> list[Assignment]:
    """Read the named assignment, or all of them, from whichever kind of course was given."""
    given = [path for path in (course, nbgrader, otter) if path is not None]
    if len(given) > 1:
        raise UserError("Give only one of --course, --nbgrader and --otter.")
    if python:
        python = str(Path(shutil.which(python) or python).absolute())
    if nbgrader:
        return FORMATS["nbgrader"].load(nbgrader, name, python)
    if otter:
        return FORMATS["otter"].load(otter, name, python)
    return FORMATS["native"].load(find(course), name, python)


def for_class(assignment: Assignment, sample: Iterable[Submission]) -> Assignment:
    """Make the assignment ready for a class that handed in work like this."""
    return assignment.checks.for_class(assignment, sample)
