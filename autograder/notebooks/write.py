"""Turns a Notebook into the bytes of an .ipynb file."""

import json

from autograder.model import Cell, Notebook

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def dumps(notebook: Notebook) -> bytes:
    """The file as Jupyter would save it, without outputs."""
    cells = [_cell(cell) for cell in notebook.cells]
    document = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False).encode() + b"\n"


def _cell(cell: Cell) -> dict[str, object]:
    saved: dict[str, object] = {
        "cell_type": cell.kind,
        "id": cell.id,
        "metadata": cell.metadata,
        "source": cell.source.splitlines(keepends=True),
    }
    if cell.kind == "code":
        saved |= {"execution_count": None, "outputs": []}
    return saved
