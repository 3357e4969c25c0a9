"""Holds a submission to its limits, by the same measure on an idle machine and on a busy one."""

import contextlib
import json
import math
import os
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from autograder.model import Limits
from autograder.sandbox.inside.confine import LINUX
from autograder.sandbox.inside.progress import MOST_CALLS

CRASHED = "ended the Python process"
MEGABYTE = 1 << 20
TICK = 0.2  # seconds between measurements
AWAKE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
WALL_FACTOR = 20  # the last resort, for code that is neither computing nor plainly asleep
GRACE = 1 / 20  # of the time limit: what is left to a function that has already used it up


class Stopped(BaseException):
    """The sandbox died or was ended. The text, in our own words, completes "This cell ...".

    It is no `Exception`, so that a check or a library cannot swallow it.
    """

    def __init__(self, reason: str, *, timed_out: bool = False, stack: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.timed_out = timed_out
        self.stack = stack  # the names of the functions that were running


def out_of_memory(limits: Limits) -> Stopped:
    return Stopped(f"went past the memory limit of {limits.memory_mb} MB")


class Call(NamedTuple):
    function: str  # its name, a space, and where it is defined
    serial: int  # the same for as long as this one call lasts


class _Timeout(NamedTuple):
    function: str
    in_check: bool


@dataclass
class Clock:
    """The time that one submission has used, over all its sandboxes. It counts computing and sleeping."""

    limits: Limits
    total: float = 0
    spent: float = 0  # on the current cell or check
    limit: float = 0
    in_check: bool = False
    timeouts: list[_Timeout] = field(default_factory=list)
    calls: dict[Call, float] = field(default_factory=dict)  # the stack -> `spent` when first seen

    @property
    def used_up(self) -> bool:
        return self.total > self.limits.total_seconds

    def start(self, seconds: float | None = None, *, in_check: bool = False) -> None:
        """Begin timing a cell or a check. Raises Stopped if the submission has no time left."""
        self.limit = seconds or self.limits.seconds
        self.spent = 0
        self.in_check = in_check
        self.calls = {}
        if self.used_up:
            reason = f"was not run: the notebook had used its {self.limits.total_seconds:g} s in all"
            raise Stopped(reason, timed_out=True)

    def see(self, stack: list[Call]) -> None:
        """Note which of the notebook's functions are running now."""
        functions = [call for call in stack if "<module>" not in call.function]
        self.calls = {call: self.calls.get(call, self.spent) for call in functions}

    def charge(self, seconds: float) -> None:
        """Count this much time. Raises Stopped if that passes a limit."""
        self.spent += seconds
        self.total += seconds
        ages = [(call.function, self.spent - since) for call, since in self.calls.items()]
        reason = f"ran past the time limit of {self.limit:g} s"
        blamed = [function for function, age in ages if age >= self._allowance(function)]
        if blamed:
            reason += ", in code that had already done so"
        elif self.spent >= self._present_limit():
            long_running = [function for function, age in ages if age >= self.spent / 2]
            blamed = long_running[-1:]  # the innermost
        else:
            return
        self.timeouts += [_Timeout(function, self.in_check) for function in blamed]
        names = tuple(function.split(" ")[0] for function, _ in ages)
        raise Stopped(reason, timed_out=True, stack=names)

    def _present_limit(self) -> float:
        """The limit on this cell or check, which shrinks once the submission has used half its time."""
        if self.total > self.limits.total_seconds / 2:
            return self.limit * GRACE
        return self.limit

    def _allowance(self, function: str) -> float:
        """How long a function may run after a timeout. It may only be slow, so a cell and a check retry."""
        in_cells = self.timeouts.count(_Timeout(function, in_check=False))
        in_checks = self.timeouts.count(_Timeout(function, in_check=True))
        retried_in_a_cell = in_cells > 1 and not self.in_check
        if in_checks or retried_in_a_cell:
            return self.limit * GRACE
        if in_cells:
            return self.limit / 4
        return math.inf


@dataclass
class _Usage:
    """What a process group is doing at one moment."""

    cpu: float  # seconds so far, with those of the checker itself
    alive: bool = False  # is its first process?
    awake: bool = False  # is any of its threads?
    memory: int = 0


class _Reading(NamedTuple):
    wall: float
    cpu: float


class Meter:
    """Measures one sandbox's process group."""

    def __init__(self, group: int, limits: Limits) -> None:
        self._group = group
        self._limits = limits
        self._tasks = 1  # processes and threads: never fewer than are alive
        self._previous: _Reading | None = None  # at this request's last tick

    def restart(self) -> None:
        """Begin a request. The time since the last one is not the sandbox's."""
        self._previous = None

    def admit(self) -> None:
        """Count a process or thread that is about to start. Raises Stopped if it is one too many."""
        if self._tasks >= self._limits.processes:
            self._count_tasks(self._processes())
        self._tasks += 1
        self._check_tasks()

    def tick(self, *, waiting_for_us: bool) -> float:
        """Check the limits on memory and processes, and give the seconds to charge since the last tick."""
        processes = self._processes()
        usage = self._usage(processes)
        if not usage.alive:
            raise Stopped(CRASHED)
        if usage.memory > self._limits.memory_mb * MEGABYTE:
            raise out_of_memory(self._limits)
        self._count_tasks(processes)
        self._check_tasks()

        now = _Reading(time.monotonic(), usage.cpu)
        previous = self._previous or now
        self._previous = now
        wall = min(now.wall - previous.wall, 5 * TICK)  # any more, and the machine itself was paused
        cpu = now.cpu - previous.cpu
        asleep = not usage.awake and not waiting_for_us and cpu < wall / 2
        if asleep:
            return wall
        return max(cpu, wall / WALL_FACTOR)

    def _processes(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self._group:
                    found.append(psutil.Process(pid))
        return found

    def _usage(self, processes: list[psutil.Process]) -> _Usage:
        usage = _Usage(cpu=time.process_time())  # stand-ins run in this process
        for process in processes:
            with contextlib.suppress(psutil.Error), process.oneshot():
                times = process.cpu_times()
                usage.cpu += times.user + times.system + times.children_user + times.children_system
                if process.pid == self._group and process.status() != psutil.STATUS_ZOMBIE:
                    usage.alive = True
                if _is_awake(process):
                    usage.awake = True
                if len(processes) > 2:  # the kernel caps each process; this caps their sum
                    usage.memory += process.memory_full_info().uss
        return usage

    def _count_tasks(self, processes: list[psutil.Process]) -> None:
        self._tasks = 0
        for process in processes:
            with contextlib.suppress(psutil.Error):
                self._tasks += process.num_threads()

    def _check_tasks(self) -> None:
        if self._tasks > self._limits.processes:
            raise Stopped(f"went past the limit of {self._limits.processes} processes and threads")


def _is_awake(process: psutil.Process) -> bool:
    threads = [process]
    if LINUX and process.num_threads() > 1:
        threads = [psutil.Process(thread.id) for thread in process.threads()]
    return any(thread.status() in AWAKE for thread in threads)


def read_progress(pipe: int, clock: Clock) -> int | None:
    """Tell the clock which calls are running, and give the last statement that was started.

    `inside.progress` writes the pipe, but so can students' code, so a line that makes no sense is skipped.
    """
    try:
        lines = os.read(pipe, 1 << 16).splitlines()
    except BlockingIOError:
        return None
    statement = None
    for line in lines[-20:]:
        with contextlib.suppress(ValueError, TypeError, RecursionError, OverflowError):
            entry = json.loads(line)
            if type(entry) is int:
                statement = entry
                clock.see([])
            else:
                clock.see([Call(str(function), int(serial)) for function, serial in entry[:MOST_CALLS]])
    return statement
