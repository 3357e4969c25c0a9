"""The trusted end of one station: draws up the confinement once, then starts sandbox after sandbox."""

import contextlib
import json
import os
import socket
from collections.abc import Mapping

from autograder.errors import UserError
from autograder.model import Assignment
from autograder.sandbox import landlock, scratch, seccomp
from autograder.sandbox.parent import Station


class Launcher:
    def __init__(self, station: Station, assignment: Assignment) -> None:
        self.scratch, self.limits = station.scratch, assignment.limits
        self._control = socket.socket(fileno=station.fd)
        self._lines = self._control.makefile("rb")
        abi = landlock.version()
        filters = seccomp.available() and [
            seccomp.number("seccomp"),
            *(seccomp.program(abi, s) for s in (True, False)),
        ]
        self.scratch.mkdir(0o700)
        self.uid = None
        if os.geteuid() == 0:
            uid = 61000 + os.getpid() % 4000  # no account, and within the range that containers map
            with contextlib.suppress(OSError):  # root of a namespace with no other user
                os.chown(self.scratch, uid, uid)
                self.uid = uid

        python = assignment.python or "Python"
        hello = json.loads(self._lines.readline() or "null")
        if not hello:
            raise UserError(f"{python} stopped while starting up. It has to be Python 3.9 or later.")
        for name, error in hello["missing"]:
            if name in assignment.imports:
                raise UserError(
                    f"{assignment.name} needs {name}, which {python} cannot import ({error}). Install it."
                )
        private = (assignment.source, *assignment.private)
        self._ruleset = (
            [landlock.ruleset(self.scratch, hello["prefixes"], hello["path"], private)] if abi else []
        )
        plan = {
            "scratch": str(self.scratch),
            "uid": self.uid,
            "seccomp": filters,
            "memory": self.limits.memory_mb << 20,
            "file": self.limits.file_mb << 20,
        }
        self._control.sendall(json.dumps(plan).encode() + b"\n")

    def start(self, files: Mapping[str, bytes], channel: int, trail: int) -> int:
        """Give the new sandbox's process id, which is also its process group."""
        scratch.fill(self.scratch, files, self.uid)
        socket.send_fds(self._control, [b"+"], [channel, trail, *self._ruleset])
        return int(self._lines.readline())

    def close(self) -> None:
        self._lines.close()
        self._control.close()

    def stop(self) -> None:
        """Returns when every process of the sandbox is gone."""
        self._control.sendall(b"-")
        self._lines.readline()
        scratch.empty(self.scratch)
