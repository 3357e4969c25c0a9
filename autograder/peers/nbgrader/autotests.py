"""Turns `### AUTOTEST` lines into tests."""

import contextlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import InstantiateTests

STORED = """
SELECT c.name, c.source FROM source_cell c JOIN notebook n ON n.id = c.notebook_id
JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ? AND n.name = ?
"""


def expand(
    notebook: NotebookNode, course: CourseDirectory, name: str, path: Path, python: str
) -> NotebookNode:
    """As they were generated for the students, if nbgrader's gradebook has that. Otherwise afresh."""
    generator = InstantiateTests(config=course.config)
    word = generator.autotest_delimiter
    cells = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and any(_is_directive(line, word) for line in cell.source.splitlines())
    ]
    if not cells or not generator.enabled:
        return notebook
    stored = _stored(course.db_url, name, path.stem)
    tests = [stored.get(cell.metadata.get("nbgrader", {}).get("grade_id"), "") for cell in cells]
    if not all(_came_from(test, cell.source, word) for test, cell in zip(tests, cells, strict=True)):
        return _generate(generator, notebook, path.parent, python)
    for cell, test in zip(cells, tests, strict=True):
        cell.source = test
    return notebook


def _is_directive(line: str, word: str) -> bool:
    return word in line and line.lstrip().startswith("#")


def _stored(url: str, assignment: str, notebook: str) -> dict[str, str]:
    """nbgrader's own class would write to the file on opening it."""
    file = Path(url.removeprefix("sqlite:///")).absolute()
    try:
        with contextlib.closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
            return dict(db.execute(STORED, (assignment, notebook)))
    except sqlite3.Error:
        return {}


def _came_from(test: str, source: str, word: str) -> bool:
    """Has it every line and every snippet of the source? If not, the source was edited since."""
    return all(
        piece.strip() in test
        for line in source.splitlines()
        for piece in (line.split(word, 1)[1].split(";") if _is_directive(line, word) else [line])
    )


def _generate(generator: InstantiateTests, notebook: NotebookNode, folder: Path, python: str) -> NotebookNode:
    """This runs the solution in a kernel, so it is done on a copy of the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        kernel = Path(scratch, "kernels", "python3")
        kernel.mkdir(parents=True)
        command = [python or sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Python"}))
        os.environ["JUPYTER_PATH"] = scratch
        notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "Python"}
        copied = shutil.copytree(folder, Path(scratch, "source"))
        return generator(notebook, {"metadata": {"path": str(copied)}})[0]
