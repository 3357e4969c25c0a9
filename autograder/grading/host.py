"""The trusted process: loads the marker once, then forks a checker for each station."""

import contextlib
import gc
import importlib
import os
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import NoReturn

import psutil

from autograder.errors import UserError
from autograder.model import Assignment, Result
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.parent import Station

Mark = Callable[..., Result]


def main() -> None:
    assignment, stations = pickle.load(sys.stdin.buffer)

    def use(mark: Mark) -> NoReturn:
        gc.enable()
        gc.freeze()
        while stations:
            fd, station = stations.pop()
            if os.fork() == 0:
                for other_fd, other in stations:
                    os.close(other_fd)
                    os.close(other.fd)
                try:
                    with contextlib.suppress(EOFError, ConnectionError):
                        check(Connection(fd), station, assignment, mark)
                finally:
                    os._exit(0)
            os.close(fd)
            os.close(station.fd)
        sys.stdin.buffer.read()  # until the main process ends, however it does
        os.killpg(0, signal.SIGKILL)
        raise SystemExit

    gc.disable()  # importing makes little garbage, and many objects to search for it
    try:
        importlib.import_module(assignment.marker).serve(assignment, use)
    except Exception as error:
        fault = error

        def fail(*_: object, **__: object) -> NoReturn:
            raise fault

        use(fail)


def check(jobs: Connection, station: Station, assignment: Assignment, mark: Mark) -> None:
    # A stand-in may be asked for something huge. That must end in a MemoryError.
    with contextlib.suppress(ValueError, OSError):
        most = psutil.Process().memory_info().vms + (2 * assignment.limits.memory_mb + 1024 << 20)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    launcher: Launcher | UserError
    try:
        launcher = Launcher(station, assignment)
    except UserError as fault:
        launcher = fault
    while True:
        submission, options = jobs.recv()
        try:
            jobs.send(launcher if isinstance(launcher, UserError) else mark(submission, launcher, **options))
        except UserError as fault:
            jobs.send(fault)
        except ConnectionError:
            raise  # the station's keeper has gone, so this checker is of no more use
        except BaseException:
            jobs.send(Result(error=traceback.format_exc(limit=-6)))


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        main()
