"""The private half of an export: the checks, the reference, and our code that runs them, in one file."""

import base64
import io
import zipfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from autograder.course import Material, handout
from autograder.files.folders import files_in
from autograder.formats import native
from autograder.model import Cell, Notebook
from autograder.notebooks.write import dumps

# nbgrader copies every file of a source folder to the students, except notebooks in its subfolders.
FILE = "hidden/checks.ipynb"
PACKAGE = Path(__file__).resolve().parents[2]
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
    files = native.export(material)
    for name, data in files_in(PACKAGE).items():
        if name.endswith(".py") and not name.startswith("bundled/"):
            files[f"autograder/{name}"] = data
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    text = base64.b64encode(packed.getvalue()).decode()
    cells = (Cell("markdown", ABOUT, "about"), Cell("code", UNPACK, "unpack"), Cell("raw", text, "zip"))
    return dumps(Notebook(FILE, cells))


def requirements(material: Material) -> bytes:
    """What the grading machine needs, at the versions that the checks were audited with here."""
    modules = {name.split(".")[0] for name in native.assignment(material).imports}
    providers = metadata.packages_distributions()
    packages = {package for module in modules for package in providers.get(module, ())}
    packages |= {"matplotlib", "msgspec", "numpy", "psutil", "pytest"}
    return "".join(f"{name}>={metadata.version(name)}\n" for name in sorted(packages)).encode()


def tagged(notebook: Notebook) -> Notebook:
    """No answer needs the self-checks, or the demonstrations below the last one, which may take minutes."""
    roles = [handout.role(cell) for cell in notebook.cells]
    last = max((i for i, role in enumerate(roles) if role == "question"), default=-1)
    cells = (
        replace(cell, metadata=cell.metadata | {"tags": SKIPPED})
        if role == "check" or role == "demo" and i > last
        else cell
        for i, (cell, role) in enumerate(zip(notebook.cells, roles, strict=True))
    )
    return replace(notebook, cells=tuple(cells))
