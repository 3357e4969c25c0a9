"""Reads a source notebook's cells, with the place that errors should name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.notebooks import percent

SUFFIXES = (".py", ".md", ".qmd", ".Rmd", ".ipynb")


@dataclass(frozen=True)
class SourceCell:
    kind: str
    source: str
    metadata: dict[str, Any]
    place: str  # the file, and in an .ipynb the cell
    line: int

    @property
    def where(self) -> str:
        return f"{self.place}, line {self.line}"


def read(folder: Path) -> list[SourceCell]:
    path = _source_file(folder)
    text = text_of(path)
    if path.suffix == ".py" and percent.has_markers(text):
        cells = _from_percent(text, path)
    else:
        cells = _by_jupytext(text, path)
    return [cell for cell in cells if cell.source.strip()]


def _source_file(folder: Path) -> Path:
    found = [path for path in folder.glob("notebook.*") if path.suffix in SUFFIXES]
    if not found:
        raise UserError(f"{folder} has no source notebook. Add notebook.py, notebook.md or notebook.ipynb.")
    return min(found, key=lambda path: (path.suffix == ".ipynb", path))  # of a jupytext pair, the text one


def _from_percent(text: str, path: Path) -> list[SourceCell]:
    return [
        SourceCell(block.kind, block.source.rstrip(), block.metadata, str(path), block.line)
        for block in percent.blocks(text)
    ]


def _by_jupytext(text: str, path: Path) -> list[SourceCell]:
    import jupytext

    try:
        notebook = jupytext.reads(text, fmt=path.suffix)
    except Exception as error:  # jupytext has no error class of its own for bad input
        raise UserError(f"{path} cannot be read as a notebook: {str(error)[:200]}") from None
    cells = []
    lines, position = text.splitlines(), 0
    for number, cell in enumerate(notebook.cells, 1):
        own = cell.source.splitlines() or [""]
        # jupytext keeps no line numbers, so look for the cell's first line.
        position = next((i for i in range(position, len(lines)) if lines[i].endswith(own[0])), position)
        if path.suffix == ".ipynb":
            place, line = f"{path}, cell {number}", 1
        else:
            place, line = str(path), position + 1
        cells.append(SourceCell(cell.cell_type, cell.source.rstrip(), dict(cell.metadata), place, line))
        position += len(own)
    return cells
