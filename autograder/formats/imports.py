"""What to preload for a peer's assignment, and which packages to insist on."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.course.fingerprint import imports_of
from autograder.model import Assignment, Submission

NEARLY_ALL = 0.8
# The warm parent is not confined, so students must not be able to make it import just anything.
LIBRARIES = """
altair bs4 cvxpy datascience geopandas matplotlib networkx nltk numpy pandas PIL plotly scipy seaborn skimage
sklearn statsmodels sympy tqdm
"""
FIND = "import sys, importlib.util as u; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"


def needed(cells: Sequence[str], files: Iterable[str]) -> tuple[str, ...]:
    """The cells' imports, less their own modules and those that grading does without."""
    found = imports_of(cells, _own(cells, files) | {"otter"})
    return tuple(name for name in found if name != "google" and not name.startswith("google.colab"))


def _own(cells: Sequence[str], files: Iterable[str]) -> set[str]:
    """Whatever is in the folder: a notebook may write a module, or add a subfolder to the path."""
    written = [name for cell in cells for name in re.findall(r"\A\s*%%\w*file +(?:-a +)?(\S+)", cell)]
    return {part.removesuffix(".py") for path in (*files, *written) for part in path.split("/")}


def from_class(assignment: Assignment, submissions: Iterable[Submission]) -> Assignment:
    """Preload the class's libraries. What nearly all import, or a test does, has to be installed."""
    modules: set[str] = set()
    handed_in: set[str] = set()
    users: Counter[str] = Counter()
    size = 0
    for submission in submissions:
        cells = [cell.source for each in submission.notebooks for cell in each.cells if cell.kind == "code"]
        found = needed(cells, submission.files | assignment.files)
        modules.update(found)
        handed_in |= _own(cells, submission.files)
        users.update({name.split(".")[0] for name in found})
        size += 1
    packages = {name for name, count in users.items() if count >= max(2, NEARLY_ALL * size)}
    packages |= {name.split(".")[0] for name in assignment.preloads} - handed_in
    packages -= {*sys.stdlib_module_names, *(name.split(".")[0] for name in assignment.imports)}
    return replace(
        assignment,
        imports=(*assignment.imports, *_missing(sorted(packages), assignment.python)),
        preloads=(*assignment.preloads, *sorted(filter(_is_library, modules))),
    )


def _is_library(module: str) -> bool:
    package, *parts = module.split(".")
    programs = [part for part in parts if part.startswith(("_", "test", "conftest", "setup", "app", "bench"))]
    return package in LIBRARIES.split() and len(parts) <= 2 and not programs


def _missing(packages: list[str], python: str) -> list[str]:
    ask = [python or sys.executable, "-E", "-c", FIND, *packages]
    return subprocess.run(ask, capture_output=True, text=True, cwd="/").stdout.split() if packages else []
