"""sandbox/inside/ runs under a course's own Python, which may be 3.9 and have no packages at all."""

import contextlib
import shutil
import subprocess

import pytest

from autograder.model import Limits
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.parent import warm_parent
from autograder.sandbox.session import Session, Step
from autograder.sandbox.setup import Setup

CELLS = [
    "import sys\nprint(*sys.version_info[:2])",
    "%time 1\ntotal = twice(2)",
    "def twice(x):\n    return 2 * x",
    "def spin():\n    while True:\n        pass\nspin()",
    "def apply(function):\n    return function(total)",
]


@pytest.fixture
def oldest_python():
    if shutil.which("python3.9"):
        command = ["python3.9", "-c", "import sys; print(sys.executable)"]
        if path := subprocess.run(command, capture_output=True, text=True).stdout.strip():
            return path
    pytest.skip("Python 3.9 is not on PATH")


def test_cells_and_questions_run_under_python_3_9(oldest_python):
    imports = ("_sandbox.nbgrader", "_sandbox.otter")
    setup = Setup(name="old", limits=Limits(seconds=0.5), python=oldest_python, imports=imports)
    with (
        warm_parent(setup, 1) as (station,),
        contextlib.closing(Launcher(station, setup)) as launcher,
        Session(launcher, [Step(cell) for cell in CELLS], {}) as session,
    ):
        ran = session.run()
        with session.question() as remote:
            (apply,) = remote.request("get", "apply")
            assert apply(lambda x: x + 1) == 5
    assert ran[0].outputs[0].data == "3 9\n"
    assert [step.failure for step in ran] == [None] * len(CELLS)
    assert ran[3].stopped == "ran past the time limit of 0.5 s"
