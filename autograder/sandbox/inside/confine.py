"""Applies the confinement that the trusted side drew up. Any failure here ends the process."""

from __future__ import annotations

import ctypes
import os
import resource
import signal
import socket
import struct
import sys
from typing import Any

LINUX = sys.platform == "linux"
ALL_CHILDREN = 0x40000000 if LINUX else 0  # __WALL
libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_SECUREBITS, PR_SET_CHILD_SUBREAPER = 1, 28, 36
PR_SET_NO_NEW_PRIVS, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE = 38, 47, 2
SECBIT_NOROOT, SECBIT_NO_SETUID_FIXUP = 1, 4
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAPABILITY_VERSION = 1, 2, 0x20080522
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8
LANDLOCK_RESTRICT_SELF = 446


def call(function: Any, *args: Any) -> int:
    """Call libc. Unused arguments are passed as zeros, which prctl insists on."""
    padded = [*args, 0, 0, 0, 0, 0][:5]
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in padded))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def adopt_orphans() -> None:
    if LINUX:
        call(libc.prctl, PR_SET_CHILD_SUBREAPER, 1)


def enter(plan: dict[str, Any], channel: socket.socket, trail: int, ruleset: int | None = None) -> None:
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.chdir(plan["scratch"])
    os.environ.update(HOME=plan["scratch"], TMPDIR=plan["scratch"])
    del os.environ["MPLCONFIGDIR"]  # out of reach from here on
    listeners = []
    if LINUX:
        with open("/proc/self/statm") as statm:
            loaded = int(statm.read().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, loaded + plan["memory"])
        _drop_privileges(plan["uid"], keep_reading=ruleset is not None)
        call(libc.prctl, PR_SET_PDEATHSIG, signal.SIGKILL)
        call(libc.prctl, PR_SET_NO_NEW_PRIVS, 1)
        if ruleset is not None:
            call(libc.syscall, LANDLOCK_RESTRICT_SELF, ruleset)
        if plan["seccomp"]:
            listeners = _filter(*plan["seccomp"])
    socket.send_fds(channel, [b"!"], listeners)
    low, high = sorted((channel.fileno(), trail))
    for first, last in ((3, low), (low + 1, high), (high + 1, 4096)):
        os.closerange(first, last)
    os.dup2(1, 2)  # the warm parent's stderr is the grader's; its stdout is /dev/null
    _limit(resource.RLIMIT_FSIZE, plan["file"] + 1)
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_NOFILE, 256)


def _limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def _drop_privileges(uid: int | None, keep_reading: bool) -> None:
    """Become `uid`, if given, and give up every capability but one.

    Python may live under a home folder that `uid` cannot enter. So where Landlock decides what
    can be opened, the capability to pass file modes is kept.
    """
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    call(libc.capget, header, held)
    permitted = struct.unpack_from("3I", held)[1]
    kept = []
    if uid is not None:
        if keep_reading:
            kept = [cap for cap in (CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE) if permitted >> cap & 1][:1]
            call(libc.prctl, PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NO_SETUID_FIXUP)
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
    mask = sum(1 << cap for cap in kept)
    call(libc.capset, header, struct.pack("6I", mask, mask, mask, 0, 0, 0))
    for cap in kept:
        call(libc.prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, cap)


def _filter(seccomp: int, supervised: str, unsupervised: str) -> list[int]:
    """Load the system call filter, and give the descriptor on which the grader is asked about forks."""

    def load(program: str, flags: int) -> int:
        code = ctypes.create_string_buffer(bytes.fromhex(program))
        header = struct.pack("HP", len(program) // 16, ctypes.addressof(code))
        return call(libc.syscall, seccomp, SECCOMP_SET_MODE_FILTER, flags, header)

    try:
        return [load(supervised, SECCOMP_FILTER_FLAG_NEW_LISTENER)]
    except OSError:  # a process can have one listener, and some containers hold it
        load(unsupervised, 0)
        return []
