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

from .protocol import Confinement

LINUX = sys.platform == "linux"
ALL_CHILDREN = 0x40000000 if LINUX else 0  # __WALL
libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG = 1
PR_SET_SECUREBITS = 28
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
PR_CAP_AMBIENT = 47
PR_CAP_AMBIENT_RAISE = 2
SECBIT_NOROOT = 1
SECBIT_NO_SETUID_FIXUP = 4
CAP_DAC_OVERRIDE = 1
CAP_DAC_READ_SEARCH = 2
CAPABILITY_VERSION = 0x20080522
SECCOMP_SET_MODE_FILTER = 1
SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
BPF_INSTRUCTION_BYTES = 8
LANDLOCK_RESTRICT_SELF = 446


def call(function: Any, *args: Any) -> int:
    """Call libc. Unused arguments are passed as zeros, which prctl insists on."""
    padded = [*args, 0, 0, 0, 0, 0][:5]
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in padded))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent ends, so as to be able to wait for it."""
    if LINUX:
        call(libc.prctl, PR_SET_CHILD_SUBREAPER, 1)


def enter(confinement: Confinement, channel: socket.socket, progress_pipe: int, ruleset: int | None) -> None:
    """Confine this process for good, and tell the grader so. `ruleset` is Landlock's, where there is one."""
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.chdir(confinement.scratch)
    os.environ.update(HOME=confinement.scratch, TMPDIR=confinement.scratch)
    del os.environ["MPLCONFIGDIR"]  # out of reach from here on
    listeners = []
    if LINUX:
        _limit(resource.RLIMIT_AS, _address_space() + confinement.memory_bytes)
        _drop_privileges(confinement.uid, keep_reading=ruleset is not None)
        call(libc.prctl, PR_SET_PDEATHSIG, signal.SIGKILL)
        call(libc.prctl, PR_SET_NO_NEW_PRIVS, 1)
        if ruleset is not None:
            call(libc.syscall, LANDLOCK_RESTRICT_SELF, ruleset)
        if confinement.supervised_filter:
            listeners = _filter_system_calls(confinement)
    socket.send_fds(channel, [b"!"], listeners)
    _close_all_but(channel.fileno(), progress_pipe)
    os.dup2(1, 2)  # the warm parent's stderr is the grader's; its stdout is /dev/null
    _limit(resource.RLIMIT_FSIZE, confinement.file_bytes + 1)  # so that the grader sees it pass the limit
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_NOFILE, 256)


def _address_space() -> int:
    """The bytes that this process has mapped, which are mostly the loaded libraries."""
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[0]) * resource.getpagesize()


def _close_all_but(one: int, other: int) -> None:
    """Close every descriptor but these two and the standard three."""
    low, high = sorted((one, other))
    os.closerange(3, low)
    os.closerange(low + 1, high)
    os.closerange(high + 1, 4096)


def _limit(kind: int, most: int) -> None:
    _, hard = resource.getrlimit(kind)
    if hard != resource.RLIM_INFINITY:
        most = min(most, hard)
    resource.setrlimit(kind, (most, most))


def _drop_privileges(uid: int | None, *, keep_reading: bool) -> None:
    """Become `uid`, if given, and give up every capability but one.

    Python may live under a home folder that `uid` cannot enter. So where Landlock decides what
    can be opened, the capability to pass file modes is kept.
    """
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    call(libc.capget, header, held)
    _, permitted, _ = struct.unpack_from("3I", held)
    kept = None
    if uid is not None:
        if keep_reading:
            kept = _weakest_way_to_read(permitted)
            call(libc.prctl, PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NO_SETUID_FIXUP)
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
    mask = 0 if kept is None else 1 << kept
    call(libc.capset, header, struct.pack("6I", mask, mask, mask, 0, 0, 0))
    if kept is not None:  # programs that the notebook starts need it too
        call(libc.prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, kept)


def _weakest_way_to_read(permitted: int) -> int | None:
    for capability in (CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE):
        if permitted & (1 << capability):
            return capability
    return None


def _filter_system_calls(confinement: Confinement) -> list[int]:
    """Load the filter, and give the descriptor on which the grader is asked about forks, if there is one."""

    def load(hexadecimal: str, flags: int) -> int:
        program = bytes.fromhex(hexadecimal)
        buffer = ctypes.create_string_buffer(program)
        header = struct.pack("HP", len(program) // BPF_INSTRUCTION_BYTES, ctypes.addressof(buffer))
        return call(libc.syscall, confinement.seccomp_syscall, SECCOMP_SET_MODE_FILTER, flags, header)

    try:
        return [load(confinement.supervised_filter, SECCOMP_FILTER_FLAG_NEW_LISTENER)]
    except OSError:  # a process can have one listener, and some containers hold it
        load(confinement.unsupervised_filter, 0)
        return []
