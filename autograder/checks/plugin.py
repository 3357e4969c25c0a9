"""The pytest plugin: the fixtures of a check, under the grader and under plain `pytest` alike.

Every run of pytest in this environment loads it, so it imports the rest of the grader only when a check runs.
"""

import contextlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pytest

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.checks.answers import Reference, Student
    from autograder.sandbox.session import Session


@dataclass
class Bench:
    """What the checks of one assignment are being run on."""

    reference: "Reference"
    seed: int
    student: "Student | None" = None  # set by the grader, for each question
    session: "Session | None" = None  # of --submission


BENCHES = pytest.StashKey[dict[Path, Bench]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="run the checks on this notebook, in the sandbox")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name, points): the question that this check marks")
    config.stash[BENCHES] = {}


def _bench(request: pytest.FixtureRequest) -> Bench:
    """The bench of the check's folder. The grader puts one there beforehand, and plain pytest does not."""
    benches, folder = request.config.stash[BENCHES], request.path.parent
    if folder not in benches:
        benches[folder] = _set_up(folder, request.config)
    return benches[folder]


def _set_up(folder: Path, config: pytest.Config) -> Bench:
    # An import from a later folder: here pytest is the program, and this plugin is its only way in.
    from autograder.grading import plain_pytest

    notebook = config.getoption("submission")
    if notebook:
        notebook = config.invocation_params.dir / notebook
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    try:
        return plain_pytest.set_up(folder, notebook, stack)
    except UserError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> "Reference":
    """The solved notebook's functions and variables."""
    return _bench(request).reference


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Random numbers that are the same for every student, and different for every check."""
    return np.random.default_rng([_bench(request).seed, zlib.crc32(request.node.name.encode())])


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator["Student"]:
    """The functions and variables of the notebook that is being marked."""
    bench = _bench(request)
    if bench.student:
        yield bench.student
        return
    from autograder.checks.answers import Student, as_student, at_home

    if bench.session:
        with bench.session.question() as remote:
            bench.session.clock.start(in_check=True)
            yield Student(remote)
    else:
        with at_home(bench.reference):
            yield as_student(bench.reference)
