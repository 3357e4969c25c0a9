"""An nbgrader course, read by nbgrader's own code in a process apart."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import UserError
from autograder.formats import tools
from autograder.model import Assignment

if TYPE_CHECKING:
    from autograder.gradebook import Standing


def load(course: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    if not course.is_dir():
        raise UserError(f"There is no folder {course}. --nbgrader names the one that holds source/.")
    python = python and str(Path(python).absolute())
    return tools.call("nbgrader", f"{__name__}.source:read", course.resolve(), name, python)


def write_back(course: Path, assignment: Assignment, standings: "Sequence[Standing]") -> str:
    return tools.call("nbgrader", "autograder.lms.nbgrader:store", course.resolve(), assignment, standings)
