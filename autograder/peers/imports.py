"""What to preload, and what to insist on, where a format has no solution to read that from."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from autograder.fingerprint import imports_of
from autograder.model import Assignment, Submission

SAMPLE = 40  # submissions
NEARLY_ALL = 0.8
# The warm parent is not confined, so students must not be able to make it import just anything.
LIBRARIES = """
altair bs4 cvxpy datascience geopandas matplotlib networkx nltk numpy pandas PIL plotly scipy seaborn skimage
sklearn statsmodels sympy tqdm
"""
FIND = "import sys, importlib.util as u; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"


def needed(cells: Iterable[str], files: Iterable[str]) -> tuple[str, ...]:
    """The cells' imports, less those that grading does without."""
    found = imports_of(cells, list(files))
    return tuple(n for n in found if n.split(".")[0] != "otter" and n != "google" and ".colab" not in n)


def from_class(assignment: Assignment, submissions: Iterable[Submission]) -> Assignment:
    """Preload the libraries that the class uses. One that nearly all import has to be installed."""
    modules: set[str] = set()
    users: Counter[str] = Counter()
    size = 0
    for submission in submissions:
        cells = (cell.source for cell in submission.notebooks[0].cells if cell.kind == "code")
        found = needed(cells, submission.files | assignment.files)
        modules.update(found)
        users.update({name.split(".")[0] for name in found})
        size += 1
    common = [name for name, count in users.items() if count >= max(2, NEARLY_ALL * size)]
    missing = _missing([name for name in common if name not in sys.stdlib_module_names], assignment.python)
    return replace(
        assignment,
        imports=(*assignment.imports, *missing),
        preloads=tuple(sorted(filter(is_library, modules))),
    )


def is_library(module: str) -> bool:
    package, *parts = module.split(".")
    programs = [part for part in parts if part.startswith(("_", "test", "conftest", "setup", "app", "bench"))]
    return package in LIBRARIES.split() and len(parts) <= 2 and not programs


def _missing(packages: list[str], python: str) -> list[str]:
    ask = [python or sys.executable, "-E", "-c", FIND, *packages]
    return subprocess.run(ask, capture_output=True, text=True, cwd="/").stdout.split() if packages else []
