"""The private half of an export: the checks, the reference, and our code that runs them, in one file."""

import base64
from dataclasses import replace

from autograder.course import Material, handout
from autograder.course.fingerprint import own_code
from autograder.formats import native, packing
from autograder.model import Cell, Notebook
from autograder.notebooks.write import dumps

# nbgrader copies every file of a source folder to the students, except notebooks in its subfolders.
FILE = "hidden/checks.ipynb"
ABOUT = """# Keep this file from students

It holds the hidden checks and the reference solution, as a zip in the last cell. The tests load it."""
UNPACK = """\
import base64, io, sys, tempfile, zipfile

if "autograder.formats.export.kernel" not in sys.modules:
    folder = tempfile.TemporaryDirectory()
    zipfile.ZipFile(io.BytesIO(base64.b64decode("".join(cells[-1]["source"])))).extractall(folder.name)
    sys.path.insert(0, folder.name)
    from autograder.formats.export import kernel

    kernel.load(folder)
from autograder.formats.export import kernel"""
# Given `path`, these lines leave `kernel` in the dictionary `loaded`.
LOAD = """\
loaded = {"cells": __import__("json").loads(path.read_text("utf-8"))["cells"]}
exec("".join(loaded["cells"][1]["source"]), loaded)"""
SKIPPED = ["skip-execution", "otter_ignore"]  # the tags by which each tool leaves a cell out


def contents(material: Material) -> bytes:
    """Write FILE: a notebook whose last cell is a zip of the packed assignment and this package."""
    code = {f"autograder/{name}": data for name, data in own_code().items()}
    text = base64.b64encode(packing.zipped(native.export(material) | code)).decode()
    cells = (Cell("markdown", ABOUT, "about"), Cell("code", UNPACK, "unpack"), Cell("raw", text, "zip"))
    return dumps(Notebook(FILE, cells))


def tagged(notebook: Notebook) -> Notebook:
    """Tag the self-checks, and the demonstrations below the last answer, so that neither tool runs them.

    No answer needs them, and they may take minutes.
    """
    roles = [handout.role(cell) for cell in notebook.cells]
    last_answer = max((i for i, role in enumerate(roles) if role == "question"), default=-1)
    cells = list(notebook.cells)
    for i, role in enumerate(roles):
        is_late_demo = role == "demo" and i > last_answer
        if role == "check" or is_late_demo:
            cells[i] = replace(cells[i], metadata=cells[i].metadata | {"tags": SKIPPED})
    return replace(notebook, cells=tuple(cells))
