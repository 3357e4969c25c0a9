"""Our reader of percent scripts, beside jupytext's."""

import subprocess
import sys

import jupytext
import pytest

from autograder.notebooks import percent, script
from tests.support import ROOT

AS_EDITORS_WRITE = {
    "header": (
        "#!/usr/bin/env python\n# -*- coding: utf-8 -*-\n# ---\n# jupyter:\n#   a: 1\n# ---\n\n# %%\nx = 1\n"
    ),
    "spyder": (
        '# -*- coding: utf-8 -*-\n"""\nCreated today\n"""\n'
        "\n#%% Load\nx = 1\n#%%% Deeper\ny = 2\n# <codecell>\nz = 3"
    ),
    "quoted text": '# %% [markdown]\n"""\nIt\'s $x$\n# %% no marker\n"""\n\n# %% [md]\nr"""\\alpha"""\n',
    "marker in a string": (
        "# %%\ntext = '''\n# %%\n# %time\n'''  # it's \"\"\"\n\n\n# %%\nx = '\"\"\"'\n# %%\ny = 1\n"
    ),
    "magics": (
        "# %%\n# %matplotlib inline\nif 1:\n    # !ls\n"
        "    pass\n# a = !ls\n# # %time\n# % of all\n# %%\n# %%time\nx = 1\n"
    ),
    "continued magic": "# %%\n# !pip install \\\n# numpy\n# a remark\n",
    "other language": '# %% language="bash" magic_args="-x"\n# ls -l\n\n# %% [raw]\n# as it is\n',
    "inactive": '# %% active="py"\nx = 1\n\n# %% tags=["active-py"]\ny = 1\n',
    "gaps": "# %%\n\nx = 1\n\n\n\n# %%\ny = 1\n  \n# %%   \nz = 1\n\n\n# %%\n# %%\n",
    "mermaid": "# %% [markdown]\n# ```mermaid\n# %% a remark\n# ```\n\n# %%\nx = 1\n",
    "unclosed fence": "# %% [markdown]\n# ```\n\n# %%\nx = 1\n",
    "unclosed fence and no gap": "# %% [markdown]\n# ```\n# %%\nx = 1\n",
}
BUNDLED = {path.parent.name: path.read_text() for path in ROOT.glob("solutions/*/notebook.py")}
SCRIPTS = AS_EDITORS_WRITE | BUNDLED


@pytest.mark.parametrize("name", sorted(SCRIPTS))
def test_the_cells_are_those_that_jupytext_reads(name):
    theirs = jupytext.reads(SCRIPTS[name], "py:percent").cells
    ours = percent.blocks(SCRIPTS[name])
    assert [(block.kind, block.source) for block in ours if block.source] == [
        (cell.cell_type, cell.source) for cell in theirs if cell.source
    ]


@pytest.mark.parametrize(
    "options",
    [
        'tags=["demo", "slow"] check="mean"',
        "check = 'mean' tags=['demo', 'slow']",
        '{"tags": ["demo", "slow"], "check": "mean"}',
    ],
)
def test_metadata_is_read_in_each_spelling(options):
    *_, block = percent.blocks(f"\n# %% A title [markdown] {options}\n# Text\n")
    assert (block.kind, block.line) == ("markdown", 3)
    assert block.metadata == {"tags": ["demo", "slow"], "check": "mean"}


def test_a_remark_that_looks_like_a_shell_command_stays_a_remark():
    code = "# copy the table first\n# why?\nx = 1"
    assert [cell["source"] for cell in script.cells(f"#%%\n{code}\n")] == [code]


def test_pycharms_text_cells_are_text():
    assert [cell["cell_type"] for cell in script.cells("#%% md\n# Why?\n#%%\nx = 1")] == ["markdown", "code"]


def test_reading_a_course_does_not_import_jupytext():
    program = """
import sys
from autograder import course
for folder in course.folders(course.bundled()):
    course.read(folder)
assert "jupytext" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
