"""An assignment laid out as `otter assign` does it: student/, and autograder/ with its zip."""

import contextlib
import json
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
from autograder.formats.export import bundle, kernel
from autograder.formats.native.suite import Check, Suite
from autograder.model import Notebook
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
    suite = Suite(native.assignment(material))
    try:
        checks = kernel.with_suite(suite, lambda: suite.checks)
    except RuntimeError:
        raise UserError(
            f"The checks do not run. `autograder audit {material.folder.name}` says why."
        ) from None
    blank, solved = _notebook(material.notebook()), _notebook(material.notebook({}))
    support = material.data | {bundle.FILE: bundle.contents(material)}
    # No `assignment_name`: otter would refuse a notebook whose metadata an editor has dropped.
    settings = {
        "requirements.txt": bundle.requirements(material),
        "otter_config.json": json.dumps({}).encode(),
    }
    tests = {f"tests/{question}.py": _test_file(question, cases) for question, cases in checks.items()}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        scaffold.write(Path(), support | settings | tests | {solved.name: dumps(solved)})
        generate.main(files=list(support), python_version=f"{sys.version_info[0]}.{sys.version_info[1]}")
        Path("autograder.zip").rename(f"{material.folder.name}-autograder.zip")
        private = files_in(Path())
    public = material.data | {blank.name: dumps(blank)}
    return {
        f"{side}/{name}": data
        for side, contents in (("autograder", private), ("student", public))
        for name, data in contents.items()
    }


def _notebook(notebook: Notebook) -> Notebook:
    """otter's PDF for marking by hand holds what is between these comments."""
    around = {"prompt": "<!-- BEGIN QUESTION -->\n\n{}", "written": "{}\n\n<!-- END QUESTION -->"}
    cells = (
        replace(cell, source=around.get(handout.role(cell), "{}").format(cell.source))
        for cell in bundle.tagged(notebook).cells
    )
    return replace(notebook, cells=tuple(cells))


def _test_file(question: str, checks: list[Check]) -> bytes:
    head = HEAD.format(question=question, file=bundle.FILE, load=textwrap.indent(bundle.LOAD, "    "))
    cases = (CASE.format(title=c.title, points=c.points, index=i) for i, c in enumerate(checks))
    return "".join([head, *cases]).encode()
