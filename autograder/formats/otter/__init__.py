"""An otter autograder.zip, read by otter's own code in a process apart."""

from pathlib import Path

from autograder.errors import UserError
from autograder.formats import tools
from autograder.model import Assignment


def load(archive: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    """The zip holds one assignment. `name` is what to call it."""
    if not archive.is_file():
        raise UserError(f"There is no file {archive}. --otter names an autograder.zip.")
    python = python and str(Path(python).absolute())
    return [tools.call("otter", f"{__name__}.source:read", archive.resolve(), name, python)]
