"""Sets up an assignment's checks when an author runs `pytest` on them, outside the grader."""

import contextlib
import os
from pathlib import Path

from autograder import course, intake
from autograder.checks.answers import Reference
from autograder.checks.plugin import Bench
from autograder.errors import UserError
from autograder.formats import native
from autograder.formats.native.plan import plan
from autograder.model import Assignment
from autograder.sandbox import parent
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import Session
from autograder.sandbox.setup import Setup


def set_up(folder: Path, notebook: Path | None, stack: contextlib.ExitStack) -> Bench:
    """Run the reference, and start a sandbox for `notebook` if there is one. `stack` ends the sandbox."""
    os.environ.setdefault("MPLBACKEND", "agg")
    assignment = native.assignment(course.read(folder))
    bench = Bench(Reference(assignment), native.checks_of(assignment).seed)
    if notebook:
        bench.session = _session(notebook, assignment, stack)
    return bench


def _session(path: Path, assignment: Assignment, stack: contextlib.ExitStack) -> Session:
    parent.require_confinement()
    submission, *others = intake.collect(path, [assignment])
    if others or submission.unreadable:
        raise UserError(f"{path}: {submission.unreadable or 'give one notebook.'}")
    setup = Setup.of(assignment)
    (station,) = stack.enter_context(parent.warm_parent(setup, 1))
    launcher = stack.enter_context(contextlib.closing(Launcher(station, setup)))
    steps = plan(submission.notebooks[0], assignment).steps
    return stack.enter_context(Session(launcher, steps, submission.files | assignment.files))
