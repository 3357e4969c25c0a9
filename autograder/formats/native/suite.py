"""Collects an assignment's checks with pytest once, then runs them any number of times."""

import inspect
import os
import signal
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from autograder.checks import plugin
from autograder.checks.answers import Reference, Student, at_home
from autograder.formats.native.checks import checks_of
from autograder.model import Assignment

# The grader has no use for these, and each costs time for every check.
UNUSED = """
cacheprovider capture doctest faulthandler junitxml logging pastebin stepwise threadexception
unraisableexception warnings
"""


@dataclass(frozen=True)
class Check:
    title: str
    points: float
    item: pytest.Function


class TookTooLong(BaseException):
    """The check's own code ran too long, perhaps on a huge answer."""


class Suite:
    def __init__(self, assignment: Assignment, reference: Reference | None = None) -> None:
        self.assignment = assignment
        self._reference = reference
        self.checks: dict[str, list[Check]] = {}
        self.faults: list[str] = []  # why nothing can be marked
        self.roaming: set[str] = set()  # questions whose checks were seen to use other answers too
        self._error: BaseException | None = None
        self._last: pytest.Item | None = None

    def open(self, use: Callable[[], None]) -> None:
        """Call `use` while the checks are loaded. It is called even if they are broken."""
        self._use = use
        self._used = False
        self._extend_import_path()
        pytest.main(_arguments(self.assignment.source), plugins=[plugin, self])
        if not self._used:
            self.faults.append(
                f"pytest could not start in {self.assignment.source}. Run it there to see why."
            )
            use()

    def _extend_import_path(self) -> None:
        """Let the checks import from a copy of the course whatever they could import from the original."""
        for name in checks_of(self.assignment).import_path:
            folder = str(self.assignment.source.parents[1] / name)
            if folder not in sys.path:
                sys.path.insert(0, folder)

    def run(self, check: Check, student: Student, seed: int) -> BaseException | None:
        """Run the check, and give what made it fail, if anything did."""
        item = check.item
        if self._last and self._last.parent is not item.parent:
            item.ihook.pytest_runtest_teardown(item=self._last, nextitem=item)
        self._last = item
        self.bench.student = student
        self.bench.seed = seed
        self._error = RuntimeError("the check did not run")
        np.random.seed(0)
        signal.setitimer(signal.ITIMER_PROF, 2 * self.assignment.limits.seconds + 5)
        try:
            # With its parent as the next item, fixtures of a wider scope are kept for the next student.
            reports = runtestprotocol(item, log=False, nextitem=item.parent)  # type: ignore[arg-type]
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if not reports[0].passed:
            return RuntimeError(f"the check did not run: {reports[0].longreprtext}")
        return self._error

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.faults.append(f"{report.nodeid} cannot be loaded:\n{report.longreprtext}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Take the place of pytest's own loop, which would run each check once and then finish."""
        self._gather(session)
        if not self.faults:
            self._compare_points()
        self._run_reference(session)
        self._used = True
        self._use()
        return True

    def _gather(self, session: pytest.Session) -> None:
        """File the checks by question. The cases of a parametrised check share its points."""
        items = [item for item in session.items if isinstance(item, pytest.Function)]
        marks = {item: mark for item in items if (mark := item.get_closest_marker("question"))}
        cases = Counter(item.function for item in marks)
        for item, mark in marks.items():
            points = mark.kwargs.get("points", 0) / cases[item.function]
            self.checks.setdefault(mark.args[0], []).append(Check(_title(item), points, item))

    def _compare_points(self) -> None:
        """Report the first question whose collected checks do not add up to what the handout says."""
        for question in self.assignment.questions:
            collected = sum(check.points for check in self.checks.get(question.id, ()))
            if not question.written and abs(collected - question.points) > 1e-4:
                self.faults.append(
                    f"pytest found {collected:g} of the {question.points:g} points of `{question.id}`."
                )
                return

    def _run_reference(self, session: pytest.Session) -> None:
        signal.signal(signal.SIGPROF, _too_long)
        signal.setitimer(signal.ITIMER_PROF, self.assignment.limits.total_seconds)
        try:
            seed = checks_of(self.assignment).seed
            self.bench = plugin.Bench(self._reference or Reference(self.assignment), seed)
            session.config.stash[plugin.BENCHES][self.assignment.source] = self.bench
            at_home(self.bench.reference).__enter__()
        except BaseException as error:
            self.faults.append(
                "The reference solution failed:\n" + "".join(traceback.format_exception(error, limit=-3))
            )
        signal.setitimer(signal.ITIMER_PROF, 0)

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, object, bool]:
        """Keep the exception to ourselves: pytest would spend milliseconds on describing it."""
        try:
            yield
            self._error = None
        except BaseException as error:
            self._error = error
        return True


def _arguments(folder: Path) -> list[str]:
    """Give pytest's command line, on which no settings from outside the folder have a say."""
    files = sorted(folder.glob("test_*.py")) or [folder]
    return [
        *("-c", os.devnull),
        *("--rootdir", str(folder)),
        *("--confcutdir", str(folder)),
        "--assert=plain",
        "--tb=short",
        *(f"-pno:{name}" for name in UNUSED.split()),
        *map(str, files),
    ]


def _title(item: pytest.Function) -> str:
    """Give the first paragraph of the check's docstring, on one line."""
    docstring = inspect.getdoc(item.function) or "A hidden check"
    return " ".join(docstring.split("\n\n")[0].split())


def _too_long(*_: object) -> None:
    raise TookTooLong
