"""The trusted end of one station: draws up the confinement once, then starts sandbox after sandbox."""

import json
import os
import socket
from collections.abc import Mapping
from pathlib import Path

from autograder.errors import UserError
from autograder.sandbox import landlock, scratch, seccomp
from autograder.sandbox.inside.protocol import Confinement, Startup
from autograder.sandbox.parent import Station
from autograder.sandbox.setup import Setup
from autograder.sandbox.watch import MEGABYTE


class Launcher:
    """Talks to the station's keeper, whose code is in `inside.warm`."""

    def __init__(self, station: Station, setup: Setup) -> None:
        self.scratch = station.scratch
        self.limits = setup.limits
        self._control = socket.socket(fileno=station.fd)
        self._lines = self._control.makefile("rb")
        self.scratch.mkdir(0o700)
        self._uid = _give_to_nobody(self.scratch)
        confinement = self._confinement()  # now, while the warm parent is still loading

        startup = self._await_startup(setup)
        self._ruleset: int | None = None
        if landlock.version():
            self._ruleset = landlock.ruleset(
                self.scratch, startup.prefixes, startup.import_path, setup.private
            )
        self._control.sendall(json.dumps(confinement._asdict()).encode() + b"\n")

    def start(self, files: Mapping[str, bytes], channel: int, progress_pipe: int) -> int:
        """Start a sandbox with these files, and give its process id, which is also its process group."""
        scratch.fill(self.scratch, files, self._uid)
        fds = [channel, progress_pipe]
        if self._ruleset is not None:
            fds.append(self._ruleset)
        socket.send_fds(self._control, [b"+"], fds)
        return int(self._lines.readline())

    def close(self) -> None:
        self._lines.close()
        self._control.close()

    def stop(self) -> None:
        """End the sandbox, wait until all its processes are gone, and empty its folder."""
        self._control.sendall(b"-")
        self._lines.readline()
        scratch.empty(self.scratch)

    def _confinement(self) -> Confinement:
        confinement = Confinement(
            scratch=str(self.scratch),
            uid=self._uid,
            memory_bytes=self.limits.memory_mb * MEGABYTE,
            file_bytes=self.limits.file_mb * MEGABYTE,
        )
        if not seccomp.available():
            return confinement
        return confinement._replace(
            supervised_filter=seccomp.program(landlock.version(), supervised=True),
            unsupervised_filter=seccomp.program(landlock.version(), supervised=False),
            seccomp_syscall=seccomp.number("seccomp"),
        )

    def _await_startup(self, setup: Setup) -> Startup:
        """Wait for the warm parent to load its libraries, and refuse to go on if it lacks one."""
        python = setup.python or "Python"
        line = self._lines.readline()
        if not line:
            raise UserError(f"{python} stopped while starting up. It has to be Python 3.9 or later.")
        startup = Startup(**json.loads(line))
        for module, error in startup.missing.items():
            if module in setup.imports:
                raise UserError(
                    f"{setup.name} needs {module}, which {python} cannot import ({error}). Install it."
                )
        return startup


def _give_to_nobody(folder: Path) -> int | None:
    """As root, give the folder to a user with no account, and say which. Sandboxes then run as that user."""
    if os.geteuid() != 0:
        return None
    uid = 61000 + os.getpid() % 4000  # within the range that containers map
    try:
        os.chown(folder, uid, uid)
    except OSError:  # root of a namespace with no other user
        return None
    return uid
