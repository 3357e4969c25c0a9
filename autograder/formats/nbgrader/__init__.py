"""An nbgrader course, read and written by nbgrader's own code in a process apart."""

from pathlib import Path

from autograder.course import Material
from autograder.errors import UserError
from autograder.formats import tools
from autograder.model import Assignment


def load(course: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    if not course.is_dir():
        raise UserError(f"There is no folder {course}. --nbgrader names the one that holds source/.")
    return tools.call("nbgrader", _read, course.resolve(), name, python)


def export(material: Material) -> dict[str, bytes]:
    """Write the assignment as the files of source/NAME/."""
    return tools.call("nbgrader", _write, material)


def _read(course: Path, name: str | None, python: str) -> list[Assignment]:
    from autograder.formats.nbgrader import source

    return source.read(course, name, python)


def _write(material: Material) -> dict[str, bytes]:
    from autograder.formats.nbgrader import exporter

    return exporter.files(material)
