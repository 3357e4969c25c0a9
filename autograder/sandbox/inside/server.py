"""The loop that a confined process runs: read a request, do it, reply."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import signal
import socket
import struct
import sys
import tempfile
from os import _exit, getpid
from types import CodeType, FrameType
from typing import Any

from . import manners, outputs
from .calls import Calls
from .cells import Shell
from .purity import is_harmless

# A message to the sandbox is a kind and a length, then that many bytes of pickle.
FRAME = struct.Struct("<cI")
REQUEST, REPLY, FORK, END = b"?", b"=", b"+", b"-"
PROBE = signal.SIGURG  # ignored by default, so it is safe to send to programs that students start


def serve(channel: socket.socket, trail: int, shell: Shell, plan: dict[str, Any]) -> None:
    server = getpid()

    def read(size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += channel.recv(size - len(data), socket.MSG_WAITALL) or _exit(0)
        return data

    def listen() -> bytes:
        """Serve requests until a reply comes."""
        nonlocal server
        while True:
            kind, size = FRAME.unpack(read(FRAME.size))
            data = read(size)
            if kind == REPLY:
                return data
            if kind == END:
                _exit(0)
            if kind == REQUEST:
                outputs.start()
                reply = calls.answer(data)
                if getpid() != server:  # the student's code forked, and both copies came back
                    _exit(0)
                channel.sendall(reply)
            elif child := manners.fork():
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(child, 0)
                channel.sendall(bytes(8))  # an empty message: the fork has ended
            else:
                server = getpid()

    def ask(message: bytes) -> bytes:
        channel.sendall(message)
        return listen()

    def pin(stand_ins: dict[str, Any]) -> None:
        shell.pins.update(stand_ins)
        shell.namespace.update(stand_ins)

    def inside(module: str, function: str, args: tuple[Any, ...]) -> Any:
        return getattr(sys.modules[f"{__package__}.{module}"], function)(*args)

    replaced: dict[str, Any] = {}

    def begin(question: str, stand_ins: dict[str, Any]) -> bool:
        for name, own in replaced.items():  # by the last question's stand-ins
            shell.namespace.pop(name, None)
            shell.namespace.update(own)
        replaced.clear()
        for name in stand_ins:
            replaced[name] = {name: shell.namespace[name]} if name in shell.namespace else {}
        shell.namespace.update(stand_ins)
        manners.reseed()
        return is_harmless(question, shell.namespace)

    calls = Calls(shell.namespace, ask)
    calls.actions.update(run=shell.run, pin=pin, begin=begin, inside=inside)
    shell.home = tempfile.tempdir = plan["scratch"]
    sys.path.insert(0, shell.home)
    _leave_a_trail(trail, shell)
    manners.reseed()
    listen()


def _leave_a_trail(trail: int, shell: Shell) -> None:
    """Say which statement is running and, when probed, which calls: it may never get to say so later."""
    serials = itertools.count()
    seen: dict[FrameType, int] = {}

    def write(entry: object) -> None:
        with contextlib.suppress(OSError):
            os.write(trail, json.dumps(entry).encode() + b"\n")

    def probed(_: int, frame: FrameType | None) -> None:
        nonlocal seen
        stack = []
        while frame:
            if frame.f_code.co_filename.startswith("<cell"):
                stack.append(frame)
            frame = frame.f_back
        seen = {f: seen[f] if f in seen else next(serials) for f in stack[::-1][:20]}
        if seen:
            write([[_name(f.f_code), serial] for f, serial in seen.items()])

    shell.progress = write
    signal.signal(PROBE, probed)
    signal.siginterrupt(PROBE, False)


def _name(code: CodeType) -> str:
    return (
        f"{code.co_name} {code.co_filename}:{code.co_firstlineno}"  # many are called <lambda> or <listcomp>
    )
