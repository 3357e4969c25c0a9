"""Makes honest code behave in the sandbox as it does on a laptop, and the same on every run."""

from __future__ import annotations

import _multiprocessing
import contextlib
import ctypes
import mmap
import multiprocessing
import os
import random
import sys
from typing import Any

from .confine import LINUX, call, libc

_entropy = random.Random(0)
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

    # Unseeded generators, NumPy's too, draw their seeds from these.
    os.urandom = random._urandom = _entropy.randbytes  # type: ignore[attr-defined]
    seed = random.Random.seed

    def repeatable_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = repeatable_seed  # type: ignore[method-assign]
    random.seed = random._inst.seed


def reseed() -> None:
    _entropy.seed(0)
    random.seed(0)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(0)


def fork() -> int:
    """Fork, leaving the child's thread pools as usable as the parent's."""
    pid = os.fork()
    if pid == 0:
        reseed()
        pools = sys.modules.get("concurrent.futures.thread")
        for value in vars(sys.modules["__main__"]).values() if pools and pools._threads_queues else ():
            if pools and type(value) is pools.ThreadPoolExecutor:  # its threads stayed in the parent
                value.__init__(value._max_workers)
    return pid
