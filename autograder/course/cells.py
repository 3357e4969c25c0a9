"""Reads a source notebook's cells, with the place that errors should name."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.settings import text_of
from autograder.errors import UserError

SETTING = r' (\w+)=("\w*"|\[(?:"[\w-]*",? ?)*\])'
HEADER = re.compile(rf"# %%( \[markdown\])?((?:{SETTING})*)")


@dataclass(frozen=True)
class SourceCell:
    kind: str
    source: str
    metadata: dict[str, Any]
    place: str
    line: int


def read(folder: Path) -> list[SourceCell]:
    found = [p for p in folder.glob("notebook.*") if p.suffix in (".py", ".md", ".qmd", ".Rmd", ".ipynb")]
    if not found:
        raise UserError(f"{folder} has no source notebook. Add notebook.py, notebook.md or notebook.ipynb.")
    path = min(found, key=lambda p: (p.suffix == ".ipynb", p))  # of a jupytext pair, the text one
    text = text_of(path)
    cells = path.suffix == ".py" and plain_percent(text, path) or by_jupytext(text, path)
    return [cell for cell in cells if cell.source.strip()]


def plain_percent(text: str, path: Path) -> list[SourceCell] | None:
    """The simplest percent scripts, which jupytext would take a second to start on. None for any other."""
    cells, line = [], 1
    for block in re.split(r"(?m)^(?=[ \t]*# ?%%)", text)[bool(text.startswith("# %%")) :]:
        first, _, body = block.partition("\n")
        header = HEADER.fullmatch(first)
        if not header or re.search(r"(?m)^[^#\n]" if header[1] else r"(?m)^\s*# (# )*[%!?]", body):
            return None
        source = re.sub(r"(?m)^# ?", "", body) if header[1] else body
        metadata = {name: json.loads(value) for name, value in re.findall(SETTING, header[2])}
        cells.append(
            SourceCell("markdown" if header[1] else "code", source.rstrip(), metadata, str(path), line + 1)
        )
        line += block.count("\n")
    return cells


def by_jupytext(text: str, path: Path) -> list[SourceCell]:
    import jupytext

    percent = path.suffix == ".py" and re.search(r"(?m)^# ?%%", text)
    try:
        notebook = jupytext.reads(text, fmt="py:percent" if percent else path.suffix)
    except Exception as error:
        raise UserError(f"{path} cannot be read as a notebook: {str(error)[:200]}") from None
    cells, lines, at = [], text.splitlines(), 0
    for number, cell in enumerate(notebook.cells, 1):
        own = cell.source.splitlines() or [""]
        starts = (i for i in range(at, len(lines)) if lines[i].endswith(own[0]) and lines[i][:4] != "# %%")
        at = next(starts, at)
        place = (f"{path}, cell {number}", 1) if path.suffix == ".ipynb" else (str(path), at + 1)
        metadata = {k: v for k, v in cell.metadata.items() if k != "lines_to_next_cell"}
        cells.append(SourceCell(cell.cell_type, cell.source.rstrip(), metadata, *place))
        at += len(own)
    return cells
