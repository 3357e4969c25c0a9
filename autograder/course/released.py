"""Keeps each handout that was built, because students may hold it after the source has changed."""

import hashlib
from dataclasses import replace
from pathlib import Path

from autograder.course import handout
from autograder.errors import UserError
from autograder.files.folders import replace_file
from autograder.model import Notebook
from autograder.notebooks import read
from autograder.notebooks.write import dumps

FOLDER = "released"  # in solutions/<name>/


def earlier(solution: Path, given_out: Path, current: Notebook) -> tuple[Notebook, ...]:
    """The handouts in the archive, and the one at `given_out` if the source has changed since its build."""
    found = [_archived(path) for path in sorted((solution / FOLDER).glob("*.ipynb"))]
    outdated = _outdated(given_out, current)
    if outdated:
        found.append(outdated)
    others = [notebook for notebook in found if notebook.cells and dumps(notebook) != dumps(current)]
    return tuple(replace(notebook, name=current.name) for notebook in others)


def archive(solution: Path, given_out: Path, current: Notebook) -> None:
    """Keep `current`, and the handout that it replaces, if it is about to change what is at `given_out`."""
    if given_out.is_file() and given_out.read_bytes() == dumps(current):
        return
    for notebook in filter(None, (_outdated(given_out, current), current)):
        data = dumps(notebook)
        (solution / FOLDER).mkdir(exist_ok=True)
        replace_file(solution / FOLDER / f"{hashlib.sha256(data).hexdigest()[:12]}.ipynb", data)


def _outdated(path: Path, current: Notebook) -> Notebook | None:
    if not path.is_file():
        return None
    data = path.read_bytes()
    if data == dumps(current):
        return None
    try:
        notebook = _handout(path, data)
    except read.Unreadable:
        return None  # no student can have worked in it
    if not notebook.cells or dumps(notebook) == dumps(current):
        return None
    return notebook


def _archived(path: Path) -> Notebook:
    try:
        return _handout(path, path.read_bytes())
    except read.Unreadable as problem:
        raise UserError(f"{path.parent}: {problem} Restore that earlier handout, or delete it.") from None


def _handout(path: Path, data: bytes) -> Notebook:
    """The cells that a build wrote, without what Jupyter adds when someone opens the file."""
    cells = [
        replace(cell, metadata={"autograder": cell.metadata["autograder"]}, outputs=())
        for cell in read.read(path.name, data).cells
        if handout.role(cell)
    ]
    return Notebook(path.name, tuple(cells))
