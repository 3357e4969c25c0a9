"""Each folder of the package imports only those above it in docs/architecture.md."""

import ast
import re

from tests.support import ROOT

EXCEPTIONS = {
    ("checks/plugin.py", "grading"),  # only when a person runs pytest on an assignment
    ("model/assignment.py", "sandbox"),  # only for the type checker
}


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module == "autograder":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("autograder."):
            yield node.module.split(".")[1]


def test_imports_run_up_the_table():
    package = ROOT / "autograder"
    order = ["errors", *re.findall(r"(?m)^\| `(\w+)/`", (ROOT / "docs/architecture.md").read_text())]
    assert {path.stem for path in package.glob("[!_]*")} == set(order)
    against = {
        (path.relative_to(package).as_posix(), imported)
        for position, folder in enumerate(order)
        for path in (package / folder).rglob("*.py")
        if "template" not in path.parts  # a new assignment's files, which are no part of the program
        for imported in imported_folders(path)
        if order.index(imported) > position
    }
    assert against == EXCEPTIONS
