"""Grades submissions of one assignment on all cores.

    this process ──▶ host (checks, reference) ──fork──▶ a checker for each station
                 ──▶ warm parent (libraries)  ──fork──▶ a keeper for each station ──fork──▶ sandbox

The host calls `assignment.checks.serve`, which is all that the engine knows of a format.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe, wait
from typing import Self, TypeVar

from autograder.errors import UserError
from autograder.model import Assignment, MarkOptions, Result, Submission
from autograder.sandbox import parent
from autograder.sandbox.parent import Station
from autograder.sandbox.setup import Setup

K = TypeVar("K")
AS_USUAL = MarkOptions()


def cores() -> int:
    """Count the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Engine:
    """Starts warming up on entry, and stays warm until it is closed. Use it from one thread at a time."""

    def __init__(
        self, assignment: Assignment, jobs: int | None = None, allow_unconfined: bool = False
    ) -> None:
        if not allow_unconfined:
            parent.require_confinement()
        self.assignment = assignment
        self.jobs = jobs or cores()
        self._stack = contextlib.ExitStack()
        self._idle: list[Connection] = []

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stations = stack.enter_context(parent.warm_parent(Setup.of(self.assignment), self.jobs))
            self._idle = stack.enter_context(_host(self.assignment, stations))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._idle = []
        self._stack.close()

    def grade(
        self, submissions: Iterable[tuple[K, Submission]], options: MarkOptions = AS_USUAL
    ) -> Generator[tuple[K, Result], None, None]:
        """Give each submission's key and result, in the order in which they finish."""
        waiting = iter(submissions)
        busy: dict[Connection, K] = {}
        try:
            self._hand_out(waiting, busy, options)
            while busy:
                ready = wait(list(busy))
                finished = [checker for checker in busy if checker in ready]
                done = [(busy.pop(checker), self._receive(checker)) for checker in finished]
                self._hand_out(waiting, busy, options)
                yield from done  # only now, so that no core waits for our caller
        finally:
            if busy:
                self.__exit__()

    def _hand_out(
        self, waiting: Iterator[tuple[K, Submission]], busy: dict[Connection, K], options: MarkOptions
    ) -> None:
        """Give each idle checker a submission. If every checker has died, start new ones."""
        while self._idle or not busy:
            job = next(waiting, None)
            if job is None:
                return
            if not self._idle:
                self.__exit__()
                self.__enter__()
            key, submission = job
            checker = self._idle.pop()
            busy[checker] = key
            with contextlib.suppress(OSError):  # then receiving fails too
                checker.send((submission, options))

    def _receive(self, checker: Connection) -> Result:
        try:
            result = checker.recv()
        except (EOFError, OSError):
            return Result(error="The process that runs the checks died. Run the command again.")
        self._idle.append(checker)
        if isinstance(result, UserError):
            raise result
        return result


@contextlib.contextmanager
def _host(assignment: Assignment, stations: Sequence[Station]) -> Iterator[list[Connection]]:
    """Start the host, hand the stations over to it, and give a connection to each of its checkers."""
    ours, theirs = zip(*(Pipe() for _ in stations), strict=True)
    job_fds = [end.fileno() for end in theirs]
    host = subprocess.Popen(
        [sys.executable, "-P", "-m", "autograder.grading.host"],
        env=_environment(stations[0]),
        pass_fds=[*job_fds, *(station.fd for station in stations)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        for end, station in zip(theirs, stations, strict=True):
            end.close()
            os.close(station.fd)
        assert host.stdin
        pickle.dump((assignment, list(zip(job_fds, stations, strict=True))), host.stdin)
        host.stdin.flush()
        yield list(ours)
    finally:
        with contextlib.suppress(OSError):
            os.killpg(host.pid, signal.SIGKILL)
        with contextlib.suppress(OSError), host:
            for checker in ours:
                checker.close()


def _environment(station: Station) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return {
        **inherited,
        **parent.ONE_THREAD,
        "MPLBACKEND": "agg",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONWARNINGS": "ignore",  # known wrong answers raise plenty
        "TMPDIR": str(station.scratch.parent),  # which the warm parent removes, come what may
    }
