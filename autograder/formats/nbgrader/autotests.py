"""Turns `### AUTOTEST` lines into tests."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import InstantiateTests

from autograder.formats.nbgrader import stored


def expand(
    notebook: NotebookNode, course: CourseDirectory, name: str, path: Path, python: str
) -> NotebookNode:
    """Put in the tests that were generated for the students, if the gradebook has them, or else new ones."""
    generator = InstantiateTests(config=course.config)
    word = generator.autotest_delimiter
    cells = [cell for cell in notebook.cells if _has_directive(cell, word)]
    if not cells or not generator.enabled:
        return notebook
    generated = stored.cells(course, name, path.stem)
    tests = [generated.get(cell.metadata.get("nbgrader", {}).get("grade_id"), "") for cell in cells]
    if not all(_came_from(test, cell.source, word) for test, cell in zip(tests, cells, strict=True)):
        return _generate(generator, notebook, path.parent, python)
    for cell, test in zip(cells, tests, strict=True):
        cell.source = test
    return notebook


def _has_directive(cell: NotebookNode, word: str) -> bool:
    return cell.cell_type == "code" and any(_is_directive(line, word) for line in cell.source.splitlines())


def _is_directive(line: str, word: str) -> bool:
    return word in line and line.lstrip().startswith("#")


def _came_from(test: str, source: str, word: str) -> bool:
    """Has the test every line and every snippet of the source? If not, the source was edited since."""
    pieces = []
    for line in source.splitlines():
        if _is_directive(line, word):
            pieces += line.partition(word)[2].split(";")
        else:
            pieces.append(line)
    return all(piece.strip() in test for piece in pieces)


def _generate(generator: InstantiateTests, notebook: NotebookNode, folder: Path, python: str) -> NotebookNode:
    """Let nbgrader generate the tests. It runs the solution in a kernel, so it gets a copy of the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        kernel = Path(scratch, "kernels", "python3")
        kernel.mkdir(parents=True)
        command = [python or sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "Python"}))
        os.environ["JUPYTER_PATH"] = scratch
        notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "Python"}
        copied = shutil.copytree(folder, Path(scratch, "source"))
        return generator(notebook, {"metadata": {"path": str(copied)}})[0]
