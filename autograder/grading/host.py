"""The trusted process: loads an assignment's checks once, then forks a checker for each station."""

import contextlib
import gc
import os
import pickle
import resource
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

import psutil

from autograder.errors import UserError
from autograder.model import Assignment, Limits, Marker, MarkOptions, Result, Submission
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.parent import Station
from autograder.sandbox.setup import Setup

MEGABYTE = 1 << 20


def main() -> None:
    assignment, stations = pickle.load(sys.stdin.buffer)
    gc.disable()  # importing makes little garbage, and many objects to search for it
    try:
        assignment.checks.serve(assignment, lambda mark: _run_checkers(assignment, stations, mark))
    except Exception as error:
        _run_checkers(assignment, stations, _failing(error))


def _failing(error: Exception) -> Marker:
    """Make a marker for checks that could not be loaded, so that every submission reports why."""

    def mark(submission: Submission, launcher: Launcher, options: MarkOptions) -> NoReturn:
        raise error

    return mark


def _run_checkers(assignment: Assignment, stations: list[tuple[int, Station]], mark: Marker) -> NoReturn:
    """Fork the checkers, and end them when the main process ends, however it does.

    Each station comes with the descriptor on which its checker is sent submissions.
    """
    gc.enable()
    gc.freeze()
    while stations:
        fd, station = stations.pop()
        if os.fork() == 0:
            try:
                for other_fd, other in stations:
                    os.close(other_fd)
                    os.close(other.fd)
                _check(Connection(fd), station, assignment, mark)
            finally:
                os._exit(0)
        os.close(fd)
        os.close(station.fd)
    sys.stdin.buffer.read()
    os.killpg(0, signal.SIGKILL)
    raise SystemExit


def _check(jobs: Connection, station: Station, assignment: Assignment, mark: Marker) -> NoReturn:
    """Answer each submission with its result, or with the fault in the set-up that stops all grading."""
    _limit_memory(assignment.limits)
    try:
        launcher = Launcher(station, Setup.of(assignment))
    except UserError as fault:
        while True:
            jobs.recv()
            jobs.send(fault)
    while True:
        submission, options = jobs.recv()
        try:
            jobs.send(mark(submission, launcher, options))
        except UserError as fault:
            jobs.send(fault)
        except ConnectionError:
            raise  # the station's keeper has gone, so this checker is of no more use
        except BaseException:
            jobs.send(Result(error=traceback.format_exc(limit=-6)))


def _limit_memory(limits: Limits) -> None:
    """Limit this process, so that a stand-in that is asked for something huge ends in a MemoryError."""
    allowance = (2 * limits.memory_mb + 1024) * MEGABYTE
    with contextlib.suppress(ValueError, OSError):
        most = psutil.Process().memory_info().vms + allowance
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
