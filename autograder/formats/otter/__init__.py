"""An otter autograder.zip, read and written by otter's own code in a process apart."""

from pathlib import Path

from autograder.course import Material
from autograder.errors import UserError
from autograder.formats import tools
from autograder.model import Assignment


def load(archive: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    """Read the one assignment that the zip holds. `name` is what to call it."""
    if not archive.is_file():
        raise UserError(f"There is no file {archive}. --otter names an autograder.zip.")
    return [tools.call("otter", _read, archive.resolve(), name, python)]


def export(material: Material) -> dict[str, bytes]:
    """Write the assignment as `otter assign` would: student/, and autograder/ with its zip."""
    return tools.call("otter", _write, material)


def _read(archive: Path, name: str | None, python: str) -> Assignment:
    from autograder.formats.otter import source

    return source.read(archive, name, python)


def _write(material: Material) -> dict[str, bytes]:
    from autograder.formats.otter import exporter

    return exporter.files(material)
