"""Grades submissions of one assignment on all cores.

    this process ──▶ host (checks, reference) ──fork──▶ a checker for each station
                 ──▶ warm parent (libraries)  ──fork──▶ a keeper for each station ──fork──▶ sandbox

`Assignment.marker` names a module with `serve(assignment, use)`. It loads what the whole class shares,
then calls `use(mark)`, where `mark(submission, launcher)` gives a `Result`.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Iterable
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Self, TypeVar

from autograder.errors import UserError
from autograder.model import Assignment, Result, Submission
from autograder.sandbox import parent

K = TypeVar("K")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine:
    """Starts warming up on entry, and stays warm until it is closed. Use it from one thread at a time."""

    def __init__(
        self, assignment: Assignment, jobs: int | None = None, allow_unconfined: bool = False
    ) -> None:
        if not allow_unconfined:
            parent.require_confinement()
        self.assignment, self.jobs = assignment, jobs or cores()
        self._stack = contextlib.ExitStack()
        self._idle: list[Connection] = []

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stations = stack.enter_context(parent.warm_parent(self.assignment, self.jobs))
            ours, theirs = zip(*(Pipe() for _ in stations), strict=True)
            fds = [(end.fileno(), station) for end, station in zip(theirs, stations, strict=True)]
            environment = {
                name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")
            }
            environment |= parent.ONE_THREAD | {
                "MPLBACKEND": "agg",
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
                "PYTHONHASHSEED": "0",
                "PYTHONWARNINGS": "ignore",  # known wrong answers raise plenty
                "TMPDIR": str(stations[0].scratch.parent),  # which the warm parent removes, come what may
            }
            host = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.grading.host"],
                env=environment,
                pass_fds=[fd for end, station in fds for fd in (end, station.fd)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.callback(_end, host, ours)
            for end, station in zip(theirs, stations, strict=True):
                end.close()
                os.close(station.fd)
            assert host.stdin
            pickle.dump((self.assignment, fds), host.stdin)
            host.stdin.flush()
            self._idle, self._stack = list(ours), stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._idle = []
        self._stack.close()

    def grade(
        self, submissions: Iterable[tuple[K, Submission]], **options: Any
    ) -> Generator[tuple[K, Result], None, None]:
        """Results come in the order in which they finish. `options` go to the marker."""
        waiting = iter(submissions)
        busy: dict[Any, K] = {}
        done: list[tuple[K, Result]] = []
        try:
            while True:
                while (self._idle or not busy) and (job := next(waiting, None)):
                    if not self._idle:  # every checker has died
                        self.__exit__()
                        self.__enter__()
                    busy[checker := self._idle.pop()] = job[0]
                    with contextlib.suppress(OSError):  # then receiving fails too
                        checker.send((job[1], options))
                yield from done  # only now, so that no core waits for our caller
                if not busy:
                    return
                done = [(busy.pop(ready), self._receive(ready)) for ready in wait(list(busy))]
        finally:
            if busy:
                self.__exit__()

    def _receive(self, checker: Any) -> Result:
        try:
            result = checker.recv()
        except (EOFError, OSError):
            return Result(error="The process that runs the checks died. Run the command again.")
        self._idle.append(checker)
        if isinstance(result, UserError):
            raise result
        return result


def _end(host: subprocess.Popen[bytes], checkers: Iterable[Connection]) -> None:
    with contextlib.suppress(OSError):
        os.killpg(host.pid, signal.SIGKILL)
    with contextlib.suppress(OSError), host:
        for checker in checkers:
            checker.close()
