"""Holds a submission to its limits, by the same measure on an idle machine and on a busy one."""

import contextlib
import json
import math
import os
import time
from dataclasses import dataclass, field

import psutil

from autograder.model import Limits
from autograder.sandbox.inside.confine import LINUX

TICK = 0.2
AWAKE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
WALL_FACTOR = 20  # the last resort, for code that is neither computing nor plainly asleep
GRACE = 1 / 20  # of the time limit: what is left to a function that has already used it up


class Stopped(BaseException):
    """The sandbox died or was ended. The text, in our own words, completes "This cell ...".

    It is no `Exception`, so that a check or a library cannot swallow it.
    """

    def __init__(self, reason: str, timed_out: bool = False, stack: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.timed_out, self.stack = timed_out, stack


@dataclass
class Clock:
    """The time that one submission has used, over all its sandboxes. It counts computing and sleeping."""

    limits: Limits
    total: float = 0
    spent: float = 0  # on the current cell or check
    limit: float = 0
    in_check: bool = False
    hung: list[tuple[str, bool]] = field(default_factory=list)  # each time: the function, and `in_check`
    calls: dict[tuple[str, int], float] = field(default_factory=dict)  # the stack -> `spent` when first seen

    @property
    def used_up(self) -> bool:
        return self.total > self.limits.total_seconds

    def start(self, seconds: float | None = None, in_check: bool = False) -> None:
        self.limit, self.spent, self.in_check, self.calls = seconds or self.limits.seconds, 0, in_check, {}
        if self.used_up:
            raise Stopped(
                f"was not run: the notebook had used its {self.limits.total_seconds:g} s in all", True
            )

    def see(self, stack: list[tuple[str, int]]) -> None:
        self.calls = {call: self.calls.get(call, self.spent) for call in stack if "<module>" not in call[0]}

    def charge(self, seconds: float) -> None:
        self.spent += seconds
        self.total += seconds
        ages = [(name, self.spent - since) for (name, _), since in self.calls.items()]
        stuck = [name for name, age in ages if age >= self._allowance(name)]
        short = self.total > self.limits.total_seconds / 2
        if stuck or self.spent >= self.limit * (GRACE if short else 1):
            for name in stuck or [name for name, age in ages if age >= self.spent / 2][-1:]:
                self.hung.append((name, self.in_check))
            again = ", in code that had already done so" if stuck else ""
            reason = f"ran past the time limit of {self.limit:g} s{again}"
            raise Stopped(reason, timed_out=True, stack=tuple(name.split(" ")[0] for name, _ in ages))

    def _allowance(self, function: str) -> float:
        """A function gets the limit once. It may only be slow, so one cell and one check try it again."""
        in_cells, in_checks = (self.hung.count((function, where)) for where in (False, True))
        if in_checks or in_cells > 1 and not self.in_check:
            return self.limit * GRACE
        return self.limit / 4 if in_cells else math.inf


class Meter:
    """Measures one sandbox's process group."""

    def __init__(self, group: int, limits: Limits) -> None:
        self.group, self.limits = group, limits
        self.tasks = 1  # never fewer than are alive
        self.last: tuple[float, float] | None = None  # wall and CPU time at this request's previous tick

    def processes(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.group:
                    found.append(psutil.Process(pid))
        return found

    def admit(self) -> None:
        """Called before each new process or thread."""
        if self.tasks >= self.limits.processes:
            self._count(self.processes())
        self.tasks += 1
        self._hold_tasks()

    def tick(self, waiting_for_us: bool) -> float:
        """The seconds to charge since the last tick."""
        processes = self.processes()
        cpu, running, alive, memory = time.process_time(), waiting_for_us, False, 0
        for process in processes:
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                alive |= process.pid == self.group and process.status() != psutil.STATUS_ZOMBIE
                several = LINUX and process.num_threads() > 1
                threads = (
                    [psutil.Process(thread.id) for thread in process.threads()] if several else [process]
                )
                running |= any(thread.status() in AWAKE for thread in threads)
                if len(processes) > 2:  # the kernel caps each process; this caps their sum
                    memory += process.memory_full_info().uss
        if not alive:
            raise Stopped("ended the Python process")
        if memory > self.limits.memory_mb << 20:
            raise Stopped(f"went past the memory limit of {self.limits.memory_mb} MB")
        self._count(processes)
        self._hold_tasks()
        now = time.monotonic()
        then, used = self.last or (now, cpu)
        self.last = (now, cpu)
        wall = min(now - then, 5 * TICK)  # any more, and the machine itself was paused
        asleep = not running and cpu - used < wall / 2
        return wall if asleep else max(cpu - used, wall / WALL_FACTOR)

    def _count(self, processes: list[psutil.Process]) -> None:
        self.tasks = 0
        for process in processes:
            with contextlib.suppress(psutil.Error):
                self.tasks += process.num_threads()

    def _hold_tasks(self) -> None:
        if self.tasks > self.limits.processes:
            raise Stopped(f"went past the limit of {self.limits.processes} processes and threads")


def read_trail(trail: int, clock: Clock) -> int | None:
    """Tell the clock which calls are running, and give the last statement that was started."""
    statement = None
    with contextlib.suppress(BlockingIOError):
        for line in os.read(trail, 1 << 16).splitlines()[-20:]:
            with contextlib.suppress(ValueError, TypeError, RecursionError, OverflowError):
                entry = json.loads(line)
                if type(entry) is int:
                    statement = entry
                    clock.see([])
                else:
                    clock.see([(str(name), int(serial)) for name, serial in entry[:20]])
    return statement
