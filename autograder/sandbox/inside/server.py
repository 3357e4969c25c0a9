"""The loop that a confined process runs: read a request, do it, reply."""

from __future__ import annotations

import contextlib
import os
import socket
import sys
import tempfile
from os import _exit, getpid
from typing import Any

from . import outputs, patches, randomness
from .calls import Calls
from .cells import Shell
from .progress import Reporter
from .protocol import END, FRAME, REPLY, REQUEST
from .purity import is_harmless
from .wire import FORK_ENDED


def serve(channel: socket.socket, progress_pipe: int, shell: Shell, scratch: str) -> None:
    shell.home = tempfile.tempdir = scratch
    sys.path.insert(0, scratch)
    reporter = Reporter(progress_pipe)
    reporter.answer_probes()
    shell.on_statement = reporter.report_statement
    randomness.reseed()
    Server(channel, shell).listen()


class Server:
    def __init__(self, channel: socket.socket, shell: Shell) -> None:
        self._channel = channel
        self._shell = shell
        self._pid = getpid()  # of the one process that may reply
        self._replaced: list[str] = []  # the names that have stand-ins for this question
        self._originals: dict[str, Any] = {}  # the student's own values for those names
        self._calls = Calls(shell.namespace, self._ask)
        self._calls.actions.update(
            run=shell.answer, pin=shell.pin, begin=self._begin_question, inside=_call_our_own
        )

    def listen(self) -> bytes:
        """Serve requests until a reply comes, and give that."""
        while True:
            kind, size = FRAME.unpack(self._read(FRAME.size))
            data = self._read(size)
            if kind == REPLY:
                return data
            if kind == END:
                _exit(0)
            if kind == REQUEST:
                self._answer(data)
            else:
                self._fork()

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            chunk = self._channel.recv(size - len(data), socket.MSG_WAITALL)
            if not chunk:  # the grader has gone
                _exit(0)
            data += chunk
        return data

    def _answer(self, request: bytes) -> None:
        outputs.start()
        reply = self._calls.answer(request)
        if getpid() != self._pid:  # the student's code forked, and both copies came back
            _exit(0)
        self._channel.sendall(reply)

    def _fork(self) -> None:
        """Let a copy of this process serve the requests, until it ends."""
        child = patches.fork()
        if child == 0:
            self._pid = getpid()
            return
        with contextlib.suppress(ChildProcessError):
            os.waitpid(child, 0)
        self._channel.sendall(FORK_ENDED)

    def _ask(self, message: bytes) -> bytes:
        self._channel.sendall(message)
        return self.listen()

    def _begin_question(self, answer: str, stand_ins: dict[str, Any]) -> bool:
        """Swap the last question's stand-ins for these, and say whether `answer` can do without a fork."""
        namespace = self._shell.namespace
        for name in self._replaced:
            namespace.pop(name, None)
        namespace.update(self._originals)

        self._replaced = list(stand_ins)
        self._originals = {name: namespace[name] for name in stand_ins if name in namespace}
        namespace.update(stand_ins)
        randomness.reseed()
        return is_harmless(answer, namespace)


def _call_our_own(module: str, function: str, args: tuple[Any, ...]) -> Any:
    """Call a function of a module in this folder, which the warm parent has imported."""
    return getattr(sys.modules[f"{__package__}.{module}"], function)(*args)
