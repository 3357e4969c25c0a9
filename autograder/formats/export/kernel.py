"""Runs our checks in the student's kernel, where a peer runs its tests. A copy travels in each export."""

import contextlib
import io
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from autograder.checks.answers import Reference, Student
from autograder.formats import packing
from autograder.formats.native import wording
from autograder.formats.native.plan import Plan
from autograder.formats.native.suite import Check, Suite
from autograder.model import Assignment, CheckResult
from autograder.sandbox.remote import Raised, local

T = TypeVar("T")
TIMEOUTS = {"KeyboardInterrupt", "TookTooLong"}  # nbgrader's limit, and our own

_folder: TemporaryDirectory[str]  # removed when the kernel ends
_assignment: Assignment
_reference: Reference | None = None
_results: dict[str, list[CheckResult]] = {}


def load(folder: TemporaryDirectory[str]) -> None:
    """Read the assignment from the folder into which the bundle was unzipped."""
    global _folder, _assignment
    _folder = folder
    _assignment = packing.unpack(Path(folder.name))


def with_suite(suite: Suite, use: Callable[[], T]) -> T:
    """Call `use` while the checks are loaded, and give its result.

    Nothing may be printed meanwhile: it could be a hidden input, and stderr fails an nbgrader test.
    """
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    found: list[T] = []

    def use_unless_broken() -> None:
        if not suite.faults:
            found.append(use())

    with (
        contextlib.chdir(os.getcwd()),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        suite.open(use_unless_broken)
    if not found:
        cause = "".join(suite.faults).strip().rpartition("\n")[2]
        raise RuntimeError(f"The checks cannot run here, which is no fault of this notebook. {cause}")
    return found[0]


def _mark(question: str, namespace: dict[str, Any]) -> list[CheckResult]:
    global _reference
    suite = Suite(_assignment, _reference)
    student = Student(local(namespace))
    results = with_suite(suite, lambda: _run(suite, suite.checks[question], student))
    _reference = suite.bench.reference
    return results


def _run(suite: Suite, checks: list[Check], student: Student) -> list[CheckResult]:
    results = []
    timed_out = False
    for check in checks:
        if timed_out:
            results.append(CheckResult(check.title, 0, check.points, "Not run, after a timeout."))
            continue
        error = suite.run(check, student, suite.bench.seed)
        if error is None:
            results.append(CheckResult(check.title, check.points, check.points))
        elif _is_timeout(error):
            timed_out = True
            results.append(CheckResult(check.title, 0, check.points, "Your code took too long."))
        else:
            told = wording.for_student(error, Plan([], [], []))
            results.append(CheckResult(check.title, 0, check.points, told))
    return results


def _is_timeout(error: BaseException) -> bool:
    if isinstance(error, Raised):
        return not TIMEOUTS.isdisjoint(error.failure.types)
    return type(error).__name__ in TIMEOUTS


def score(question: str, namespace: dict[str, Any]) -> float:
    """Mark a question for nbgrader, which takes a cell's value as its credit."""
    results = _mark(question, namespace)
    for check in results:
        print(f"✗ {check.title}: {check.message}" if check.message else f"✓ {check.title}")
    points = next(each.points for each in _assignment.questions if each.id == question)
    return float(min(round(sum(check.score for check in results), 6), points))


def failure(question: str, index: int, namespace: dict[str, Any]) -> str:
    """Say why a check failed, if it did. otter has a case for each check, and runs them in order."""
    if index == 0:
        _results.pop(question, None)
        _results[question] = _mark(question, namespace)
    return _results[question][index].message
