"""The warm parent: imports the libraries once, then forks a process for each submission.

A fork inherits all memory, so nothing private ever passes through here: cells, checks and
answers travel on each fork's own channel.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import itertools
import json
import os
import shutil
import signal
import socket
import sys
from typing import Any

from . import confine, manners
from .cells import Shell
from .rehearsal import rehearse
from .server import serve

WORTH_GATHERING = 25  # submissions, after which the class is probably large enough to repay it
HUGE_PAGE, MADV_COLLAPSE = 2 << 20, 25


def main() -> None:
    stations, folder, imports = json.loads(sys.argv[1])
    sys.argv = [""]
    missing = []
    gc.disable()  # importing makes little garbage, and many objects to search for it
    for name in imports:
        try:
            importlib.import_module(name)
        except Exception as error:
            missing.append([name, f"{type(error).__name__}: {error}"])
    shell = Shell()
    manners.install()
    rehearse(shell)
    hello = {"path": sys.path, "prefixes": [sys.prefix, sys.base_prefix], "missing": missing}
    gc.enable()
    gc.freeze()  # or each fork's first collection would copy every page

    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # from here on there is tidying to do
    for station in stations:
        if os.fork() == 0:
            for other in stations[stations.index(station) + 1 :]:
                os.close(other)
            with contextlib.suppress(OSError):
                keep(socket.socket(fileno=station), shell, hello)
            os._exit(0)
        os.close(station)
    for _ in stations:
        os.wait()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def keep(control: socket.socket, shell: Shell, hello: dict[str, Any]) -> None:
    """Start one sandbox at a time, and end it when told to, or when the grader has gone."""
    confine.adopt_orphans()
    control.sendall(json.dumps(hello).encode() + b"\n")
    lines = control.makefile("rb", buffering=0)
    plan = json.loads(lines.readline() or "null")
    for served in itertools.count():
        if served == WORTH_GATHERING and confine.LINUX:
            _gather_pages()
        _, fds, _, _ = socket.recv_fds(control, 1, 3)
        if not fds:
            return
        pid = os.fork()
        if pid == 0:
            try:
                os.close(control.detach())
                channel = socket.socket(fileno=fds[0])
                confine.enter(plan, channel, *fds[1:])
                serve(channel, fds[1], shell, plan)
            finally:
                os._exit(1)
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)  # the child does so too: whichever comes first
        for fd in fds:
            os.close(fd)
        try:
            control.sendall(b"%d\n" % pid)
            control.recv(1)
        finally:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
                while True:
                    os.waitpid(-pid, confine.ALL_CHILDREN)
        control.sendall(b"\n")


def _gather_pages() -> None:
    """Move the heap into huge pages, where the kernel can. Forks then start and end sooner."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps]
    for span, mode, *_, name in regions:
        if mode == "rw-p" and name in ("0", "[heap]"):
            start, end = (int(address, 16) for address in span.split("-"))
            for page in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
                with contextlib.suppress(OSError):
                    confine.call(confine.libc.madvise, page, HUGE_PAGE, MADV_COLLAPSE)
