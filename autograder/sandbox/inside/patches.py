"""Makes honest code behave in the sandbox as it does on a laptop."""

from __future__ import annotations

import _multiprocessing
import contextlib
import ctypes
import mmap
import multiprocessing
import os
import sys
from typing import Any

from . import randomness
from .confine import LINUX, call, libc

_SemLock: Any = _multiprocessing.SemLock


class _PrivateSemLock(_SemLock):
    """A semaphore in anonymous memory. The usual kind is a file in /dev/shm, which all users share."""

    def __new__(cls, kind: int, value: int, maxvalue: int, *_: object) -> Any:
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        call(libc.sem_init, address, 1, value)
        lock = cls._rebuild(address, kind, maxvalue, None)
        lock.memory = memory
        return lock


def install() -> None:
    os.cpu_count = os.process_cpu_count = lambda: 2  # type: ignore[attr-defined,unused-ignore]
    sys.setswitchinterval(0.0005)  # or a busy background thread slows the main one a hundredfold
    if LINUX:
        _multiprocessing.SemLock = _PrivateSemLock
        multiprocessing.set_start_method("fork")
        multiprocessing.set_start_method = lambda *_, **__: None
    with contextlib.suppress(ImportError):
        import threadpoolctl  # scikit-learn uses it, and it would look for libraries in /proc, which is shut

        threadpoolctl._HAS_PROCFS = False


def fork() -> int:
    """Fork, leaving the child's random numbers repeatable and its thread pools usable."""
    pid = os.fork()
    if pid == 0:
        randomness.reseed()
        _restart_thread_pools()
    return pid


def _restart_thread_pools() -> None:
    """Set up the notebook's pools afresh, since their threads stayed in the parent."""
    pools = sys.modules.get("concurrent.futures.thread")
    if pools is None or not pools._threads_queues:
        return
    for value in vars(sys.modules["__main__"]).values():
        if type(value) is pools.ThreadPoolExecutor:
            value.__init__(value._max_workers)
