"""Times a whole command, with every process that it starts."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.sandbox.inside.confine import adopt_orphans


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float  # the peak of all its processes' proportional set sizes, if asked for


def timed(*command: object, cwd: Path | None = None, memory: bool = False) -> Timing:
    adopt_orphans()  # so that their CPU time is counted
    before, began, peak = _cpu(), time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), cwd=cwd, **quiet) as process:
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in psutil.Process().children(True)))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        errors = process.communicate()[1]
    wall = time.perf_counter() - began
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors.decode()}")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Timing(wall, _cpu() - before, peak / 1e6)


def autograder(*arguments: object, cwd: Path | None = None, memory: bool = False) -> Timing:
    return timed(Path(sys.executable).with_name("autograder"), *arguments, cwd=cwd, memory=memory)


def _cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
