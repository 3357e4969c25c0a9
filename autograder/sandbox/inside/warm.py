"""The warm parent: imports the libraries once, then forks a process for each submission.

A fork inherits all memory, so nothing private ever passes through here: cells, checks and
answers travel on each fork's own channel.

Each station has a keeper: a copy of the warm parent that starts and ends its sandboxes.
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
from typing import NoReturn

from . import confine, patches, randomness
from .cells import Shell
from .protocol import Confinement, Startup
from .server import serve
from .warmup import warm_up

HUGE_PAGES_AFTER = 25  # submissions, after which the class is probably large enough to repay the move
HUGE_PAGE = 2 << 20
MADV_COLLAPSE = 25


def main() -> None:
    stations, folder, imports = json.loads(sys.argv[1])
    sys.argv = [""]
    gc.disable()  # importing makes little garbage, and many objects to search for it
    missing = _import_all(imports)
    shell = Shell()
    patches.install()
    randomness.make_repeatable()
    warm_up(shell)
    startup = Startup(sys.path, [sys.prefix, sys.base_prefix], missing)
    gc.enable()
    gc.freeze()  # or each fork's first collection would copy every page

    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # from here on there is tidying to do
    for position, station in enumerate(stations):
        if os.fork() == 0:
            for later in stations[position + 1 :]:
                os.close(later)
            with contextlib.suppress(OSError):
                _keep(socket.socket(fileno=station), shell, startup)
            os._exit(0)
        os.close(station)
    for _ in stations:
        os.wait()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _import_all(modules: list[str]) -> dict[str, str]:
    """Import the modules, and give the error of each that failed."""
    missing = {}
    for name in modules:
        try:
            importlib.import_module(name)
        except Exception as error:
            missing[name] = f"{type(error).__name__}: {error}"
    return missing


def _keep(control: socket.socket, shell: Shell, startup: Startup) -> None:
    """Start one sandbox at a time, and end it when told to, or when the grader has gone."""
    confine.adopt_orphans()
    control.sendall(json.dumps(startup._asdict()).encode() + b"\n")
    lines = control.makefile("rb", buffering=0)
    line = lines.readline()
    if not line:
        return
    confinement = Confinement(**json.loads(line))
    for served in itertools.count():
        if served == HUGE_PAGES_AFTER and confine.LINUX:
            _use_huge_pages()
        _, fds, _, _ = socket.recv_fds(control, 1, 3)
        if not fds:
            return
        pid = os.fork()
        if pid == 0:
            _become_sandbox(control, shell, confinement, *fds)
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)  # the child does so too: whichever comes first
        for fd in fds:
            os.close(fd)
        try:
            control.sendall(b"%d\n" % pid)
            control.recv(1)
        finally:
            _kill_group(pid)
        control.sendall(b"\n")


def _become_sandbox(
    control: socket.socket,
    shell: Shell,
    confinement: Confinement,
    channel_fd: int,
    progress_pipe: int,
    ruleset: int | None = None,
) -> NoReturn:
    try:
        os.close(control.detach())
        channel = socket.socket(fileno=channel_fd)
        confine.enter(confinement, channel, progress_pipe, ruleset)
        serve(channel, progress_pipe, shell, confinement.scratch)
    finally:
        os._exit(1)


def _kill_group(group: int) -> None:
    """Kill a process group, and wait until none of it is left."""
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
        while True:
            os.waitpid(-group, confine.ALL_CHILDREN)


def _use_huge_pages() -> None:
    """Move the heap into huge pages, where the kernel can. Forks then start and end sooner."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps]
    for span, mode, *_, name in regions:
        if mode == "rw-p" and name in ("0", "[heap]"):  # a region with no name ends in its inode, 0
            start, end = (int(address, 16) for address in span.split("-"))
            first_boundary = start + -start % HUGE_PAGE
            for page in range(first_boundary, end - HUGE_PAGE + 1, HUGE_PAGE):
                with contextlib.suppress(OSError):
                    confine.call(confine.libc.madvise, page, HUGE_PAGE, MADV_COLLAPSE)
