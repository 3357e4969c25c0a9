"""Starts and stops the warm parent, whose code is `inside.warm`."""

import contextlib
import json
import os
import signal
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox import landlock, scratch, seccomp
from autograder.sandbox.setup import Setup

# Loads `inside/` by its path and under another name, so that nothing else of ours is imported or needed.
BOOTSTRAP = """
import sys, types
sys.path = [entry for entry in sys.path if entry]
sys.modules["_sandbox"] = package = types.ModuleType("_sandbox")
package.__path__ = [sys.argv.pop(1)]
__import__("_sandbox.warm").warm.main()
"""
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 runs in place, with the same results
}
PASSED_ON = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Station:
    """One of the warm parent's sockets. Each starts one sandbox at a time, in its own scratch folder."""

    fd: int
    scratch: Path


def require_confinement() -> None:
    """Refuse to go on if this machine cannot confine students' code."""
    lacking = []
    if not landlock.version():
        lacking.append("Landlock")
    if not seccomp.available():
        lacking.append("seccomp")
    if lacking:
        raise UserError(
            f"This machine offers no {' and no '.join(lacking)}, so students' code cannot be confined. "
            "Grade on Linux 5.13 or later with libseccomp (on Windows use WSL2, on macOS a Linux container), "
            "or pass --allow-unconfined to accept the risk."
        )


@contextlib.contextmanager
def warm_parent(setup: Setup, stations: int) -> Iterator[list[Station]]:
    """Start the warm parent, and give its stations while it still loads. Closing one ends its sandbox."""
    with contextlib.ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        stack.callback(scratch.remove, folder)
        folder.chmod(0o711)
        ours, theirs = zip(*(socket.socketpair() for _ in range(stations)), strict=True)
        try:
            process = _start(setup, folder, [end.fileno() for end in theirs])
        finally:
            for end in theirs:
                end.close()
        stack.callback(_stop, process)
        yield [Station(end.detach(), folder / f"scratch-{number}") for number, end in enumerate(ours)]


def _start(setup: Setup, folder: Path, station_fds: list[int]) -> subprocess.Popen[bytes]:
    python = os.path.abspath(setup.python or sys.executable)
    inside = str(Path(__file__).with_name("inside"))
    arguments = json.dumps([station_fds, str(folder), [*setup.imports, *setup.preloads]])
    try:
        return subprocess.Popen(
            [python, "-c", BOOTSTRAP, inside, arguments],
            env=_environment(python, folder),
            cwd=folder,
            pass_fds=station_fds,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(f"Cannot start {python}: {error.strerror}.") from None


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()  # heeded only while it is still importing
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _environment(python: str, folder: Path) -> dict[str, str]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **ONE_THREAD,
        "PATH": f"{os.path.dirname(python)}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "PIP_NO_INDEX": "1",  # fails at once, without retrying a network that is not there
        "MALLOC_ARENA_MAX": "1",  # or each thread would take 64 MB of the memory limit
        "MPLBACKEND": "module://_sandbox.outputs",
        "MPLCONFIGDIR": str(cache / "autograder" / "matplotlib"),  # its list of fonts takes seconds to make
    }
