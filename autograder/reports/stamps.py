"""A page ends with a digest of all that went into it, so it can be told current without being drawn."""

import os
from functools import cache
from pathlib import Path

from autograder.files.folders import files_in, replace_file
from autograder.gradebook.encoding import digest

_OPENING = "\n<!-- "


def of(inputs: object) -> str:
    return f"{_OPENING}{digest((_look(), inputs))} -->\n"


def write(path: Path, html: str, stamp: str) -> None:
    replace_file(path, (html + stamp).encode(errors="replace"))


def without(page: bytes) -> bytes:
    return page.rpartition(_OPENING.encode())[0]


def is_current(path: Path, stamp: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(-len(stamp), os.SEEK_END)
            return file.read() == stamp.encode()
    except OSError:  # absent, or cut short
        return False


@cache
def _look() -> str:
    """A digest of the code and templates that draw the pages."""
    return digest(files_in(Path(__file__).parent))
