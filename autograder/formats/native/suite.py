"""Collects an assignment's checks with pytest once, then runs them any number of times."""

import inspect
import os
import signal
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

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
        self.assignment, self._reference = assignment, reference
        self.checks: dict[str, list[Check]] = {}
        self.faults: list[str] = []  # why nothing can be marked
        self.roaming: set[str] = set()  # questions whose checks were seen to use other answers too
        self._error: BaseException | None = None
        self._last: pytest.Item | None = None

    def open(self, use: Callable[[], None]) -> None:
        """Call `use` while the checks are loaded. It is called even if they are broken."""
        self._use = use
        folder = str(self.assignment.source)
        options = [
            "-c",
            os.devnull,
            "--rootdir",
            folder,
            "--confcutdir",
            folder,
            "--assert=plain",
            "--tb=short",
        ]
        files = map(str, sorted(self.assignment.source.glob("test_*.py")))
        off = [f"-pno:{name}" for name in UNUSED.split()]
        self._used = False
        pytest.main([*options, *off, *(list(files) or [folder])], plugins=[plugin, self])
        if not self._used:
            self.faults.append(f"pytest could not start in {folder}. Run it there to see why.")
            use()

    def run(self, check: Check, student: Student, seed: int) -> BaseException | None:
        """Give what made the check fail, if anything did."""
        item = check.item
        if self._last and self._last.parent is not item.parent:
            item.ihook.pytest_runtest_teardown(item=self._last, nextitem=item)
        self._last = item
        self.bench.student, self.bench.seed = student, seed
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
        marked = [
            (i, m)
            for i in session.items
            if isinstance(i, pytest.Function) and (m := i.get_closest_marker("question"))
        ]
        cases = Counter(item.function for item, _ in marked)
        for item, mark in marked:
            title = " ".join((inspect.getdoc(item.function) or "A hidden check").split("\n\n")[0].split())
            points = mark.kwargs.get("points", 0) / cases[item.function]
            self.checks.setdefault(mark.args[0], []).append(Check(title, points, item))
        for question in self.assignment.questions:
            collected = sum(check.points for check in self.checks.get(question.id, ()))
            if not question.written and not self.faults and abs(collected - question.points) > 1e-4:
                self.faults.append(
                    f"pytest found {collected:g} of the {question.points:g} points of `{question.id}`."
                )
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
        self._used = True
        self._use()
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, Any, bool]:
        """Keep the exception to ourselves: pytest would spend milliseconds on describing it."""
        try:
            yield
            self._error = None
        except BaseException as error:
            self._error = error
        return True


def _too_long(*_: object) -> None:
    raise TookTooLong
