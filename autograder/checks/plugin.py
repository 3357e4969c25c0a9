"""The pytest plugin: the fixtures of a check, under the grader and under plain `pytest` alike."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.errors import UserError
from autograder.formats import native


@dataclass
class Bench:
    """What the checks of one assignment are being run on."""

    reference: Any
    seed: int
    student: Any = None  # set by the grader, for each question
    session: Any = None  # of --submission
    stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)


BENCHES = pytest.StashKey[dict[Path, Bench]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="run the checks on this notebook, in the sandbox")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name, points): the question that this check marks")
    config.stash[BENCHES] = {}


def _bench(request: pytest.FixtureRequest) -> Bench:
    benches, folder = request.config.stash[BENCHES], request.path.parent
    if folder not in benches:
        try:
            benches[folder] = _set_up(folder, request.config)
        except UserError as error:
            pytest.exit(str(error), 4)
    return benches[folder]


def _set_up(folder: Path, config: pytest.Config) -> Bench:
    from autograder import course, intake
    from autograder.checks.answers import Reference
    from autograder.formats.native.plan import plan
    from autograder.sandbox import launcher, parent, session
    from autograder.sandbox.setup import Setup

    os.environ.setdefault("MPLBACKEND", "agg")
    assignment = native.assignment(course.read(folder))
    bench = Bench(Reference(assignment), native.checks_of(assignment).seed)
    config.add_cleanup(bench.stack.close)
    if path := config.getoption("submission"):
        parent.require_confinement()
        submission, *others = intake.collect(config.invocation_params.dir / path, [assignment])
        if others or submission.unreadable:
            raise UserError(f"{path}: {submission.unreadable or 'give one notebook.'}")
        setup = Setup.of(assignment)
        (station,) = bench.stack.enter_context(parent.warm_parent(setup, 1))
        starter = bench.stack.enter_context(contextlib.closing(launcher.Launcher(station, setup)))
        steps = plan(submission.notebooks[0], assignment).steps
        bench.session = bench.stack.enter_context(
            session.Session(starter, steps, submission.files | assignment.files)
        )
    return bench


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The solved notebook's functions and variables."""
    return _bench(request).reference


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Random numbers that are the same for every student, and different for every check."""
    return np.random.default_rng([_bench(request).seed, zlib.crc32(request.node.name.encode())])


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator[Any]:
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
