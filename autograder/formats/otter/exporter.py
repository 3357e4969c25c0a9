"""An assignment laid out as `otter assign` does it: student/, and autograder/ with its zip."""

import contextlib
import sys
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

from otter import generate

from autograder.course import Material, handout, scaffold
from autograder.errors import UserError
from autograder.files.folders import files_in
from autograder.formats import native
from autograder.formats.export import bundle, kernel, requirements
from autograder.formats.native.suite import Check, Suite
from autograder.model import Assignment, Cell, Notebook
from autograder.notebooks.write import dumps

HEAD = """\
from pathlib import Path

from otter.test_files import test_case

OK_FORMAT = False
name = {question!r}


def failure(index, env):
    path = Path({file!r})
{load}
    return loaded["kernel"].failure(name, index, env)
"""
CASE = """

@test_case(name={title!r}, points={points!r}, hidden=True)
def test_{index}(env):
    assert not (told := failure({index}, env)), told
"""


def files(material: Material) -> dict[str, bytes]:
    """Write student/ and autograder/."""
    blank = _notebook(material.notebook())
    public = material.data | {blank.name: dumps(blank)}
    exported = {f"autograder/{name}": data for name, data in _private_files(material).items()}
    return exported | {f"student/{name}": data for name, data in public.items()}


def _private_files(material: Material) -> dict[str, bytes]:
    """Write the tests and what they need, and let otter make its zip of them."""
    assignment = native.assignment(material)
    tests = {f"tests/{name}.py": _test_file(name, checks) for name, checks in _collect(assignment).items()}
    solved = _notebook(material.notebook({}))
    support = material.data | {bundle.FILE: bundle.contents(material)}
    # No `assignment_name`: otter would refuse a notebook whose metadata an editor has dropped.
    settings = {"requirements.txt": requirements.text(assignment), "otter_config.json": b"{}"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        scaffold.write(Path(), support | settings | tests | {solved.name: dumps(solved)})
        generate.main(files=list(support), python_version=f"{sys.version_info[0]}.{sys.version_info[1]}")
        Path("autograder.zip").rename(f"{assignment.name}-autograder.zip")
        return files_in(Path())


def _collect(assignment: Assignment) -> dict[str, list[Check]]:
    suite = Suite(assignment)
    try:
        return kernel.with_suite(suite, lambda: suite.checks)
    except RuntimeError:
        raise UserError(f"The checks do not run. `autograder audit {assignment.name}` says why.") from None


def _notebook(notebook: Notebook) -> Notebook:
    return replace(notebook, cells=tuple(map(_delimited, bundle.tagged(notebook).cells)))


def _delimited(cell: Cell) -> Cell:
    """Put a written question between the comments that bring it into otter's PDF for marking by hand."""
    if handout.role(cell) == "prompt":
        return replace(cell, source=f"<!-- BEGIN QUESTION -->\n\n{cell.source}")
    if handout.role(cell) == "written":
        return replace(cell, source=f"{cell.source}\n\n<!-- END QUESTION -->")
    return cell


def _test_file(question: str, checks: list[Check]) -> bytes:
    head = HEAD.format(question=question, file=bundle.FILE, load=textwrap.indent(bundle.LOAD, "    "))
    cases = (CASE.format(title=c.title, points=c.points, index=i) for i, c in enumerate(checks))
    return "".join([head, *cases]).encode()
