"""What to preload for an assignment, and which packages to insist on."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.model import Assignment, Submission
from autograder.notebooks.names import imports

NEARLY_ALL = 0.8
# The warm parent is not confined, so students must not be able to make it import just anything.
LIBRARIES = """
altair bs4 cvxpy datascience geopandas matplotlib networkx nltk numpy pandas PIL plotly scipy seaborn skimage
sklearn statsmodels sympy tqdm
"""
PROGRAMS = ("_", "test", "conftest", "setup", "app", "bench")  # how a library's runnable modules begin
FIND_MISSING = "import sys, importlib.util as u; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"
WRITES_FILE = re.compile(r"\A\s*%%\w*file +(?:-a +)?(\S+)")


def package_of(module: str) -> str:
    return module.partition(".")[0]


def needed(cells: Sequence[str], files: Iterable[str]) -> tuple[str, ...]:
    """Give the modules that the cells import, less their own and those that grading does without."""
    own = _own(cells, files)
    modules = dict.fromkeys(module for cell in cells for module in imports(cell))
    return tuple(name for name in modules if package_of(name) not in own and not _has_stand_in(name))


def _own(cells: Sequence[str], files: Iterable[str]) -> set[str]:
    """Name whatever is in the folder: a notebook may write a module, or add a subfolder to the path."""
    written = [name for cell in cells for name in WRITES_FILE.findall(cell)]
    return {part.removesuffix(".py") for path in (*files, *written) for part in path.split("/")}


def _has_stand_in(module: str) -> bool:
    return package_of(module) == "otter" or module == "google" or module.startswith("google.colab")


def from_class(assignment: Assignment, submissions: Iterable[Submission]) -> Assignment:
    """Preload the class's libraries. What nearly all import, or a test does, has to be installed."""
    imported: list[tuple[str, ...]] = []  # by each student
    handed_in: set[str] = set()
    for submission in submissions:
        cells = [cell.source for each in submission.notebooks for cell in each.cells if cell.kind == "code"]
        imported.append(needed(cells, submission.files | assignment.files))
        handed_in |= _own(cells, submission.files)
    of_tests = set(map(package_of, assignment.preloads)) - handed_in
    settled = {*sys.stdlib_module_names, *map(package_of, assignment.imports)}
    required = (_of_nearly_all(imported) | of_tests) - settled
    libraries = {module for modules in imported for module in modules if _is_library(module)}
    return replace(
        assignment,
        imports=(*assignment.imports, *_missing(sorted(required), assignment.python)),
        preloads=(*assignment.preloads, *sorted(libraries)),
    )


def _of_nearly_all(imported: Sequence[tuple[str, ...]]) -> set[str]:
    users = Counter(package for modules in imported for package in set(map(package_of, modules)))
    enough = max(2, NEARLY_ALL * len(imported))
    return {package for package, count in users.items() if count >= enough}


def _is_library(module: str) -> bool:
    package, *parts = module.split(".")
    if package not in LIBRARIES.split() or len(parts) > 2:
        return False
    return not any(part.startswith(PROGRAMS) for part in parts)


def _missing(packages: list[str], python: str) -> list[str]:
    if not packages:
        return []
    command = [python or sys.executable, "-E", "-c", FIND_MISSING, *packages]
    return subprocess.run(command, capture_output=True, text=True, cwd="/").stdout.split()
