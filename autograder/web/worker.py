"""A background thread, for work that a request must not wait for."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from autograder.errors import UserError

Task = TypeVar("Task", bound=Hashable)
log = logging.getLogger(__name__)


class Worker(Generic[Task]):
    """Does one kind of job, a task at a time. Each kind has a worker of its own, so none holds up another.

    At the start, and then every `sweep_seconds`, it takes on the tasks that `sweep` lists and those that
    failed. A task that is asked for several times while it waits is done once.
    """

    def __init__(
        self, job: Callable[[Task], None], sweep_seconds: float, sweep: Callable[[], Iterable[Task]] = tuple
    ) -> None:
        self._job = job
        self._sweep = sweep
        self._sweep_seconds = sweep_seconds
        self._next_sweep = 0.0
        self._due: dict[Task, float] = {}  # when each waiting task may start
        self._failures: dict[Task, str] = {}
        self._finishing = False
        self._changed = threading.Condition()  # guards the three above
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """Do every waiting or failed task now, and stop. Without this, a worker ends with the program."""
        with self._changed:
            self._finishing = True
            self._changed.notify()
        self._thread.join()
        for task in self._due | self._failures:
            self._do(task)

    def request(self, task: Task, delay: float = 0) -> None:
        """Have the task done after `delay` seconds, or sooner if it is already due sooner."""
        start = time.monotonic() + delay
        with self._changed:
            self._due[task] = min(start, self._due.get(task, start))
            self._changed.notify()

    def postpone(self, task: Task, delay: float) -> None:
        """Have the task done after `delay` seconds, and no sooner."""
        with self._changed:
            self._due[task] = time.monotonic() + delay
            self._changed.notify()

    def failures(self) -> dict[Task, str]:
        """Give the tasks whose last try failed, each with the reason."""
        with self._changed:
            return dict(self._failures)

    def _run(self) -> None:
        while (task := self._wait_for_task()) is not None:
            self._do(task)

    def _wait_for_task(self) -> Task | None:
        """Give the task that has been due for longest, or None when it is time to finish."""
        with self._changed:
            while not self._finishing:
                self._sweep_if_due()
                first_start = min(self._due.values(), default=self._next_sweep)
                if self._due and first_start <= time.monotonic():
                    task = min(self._due, key=self._due.__getitem__)
                    del self._due[task]
                    return task
                self._changed.wait(min(first_start, self._next_sweep) - time.monotonic())
        return None

    def _sweep_if_due(self) -> None:
        if time.monotonic() < self._next_sweep:
            return
        self._next_sweep = time.monotonic() + self._sweep_seconds
        tasks = list(self._failures)
        try:
            tasks += self._sweep()
        except Exception:  # the next sweep may do better
            log.exception("Could not look for work.")
        for task in tasks:
            self._due.setdefault(task, time.monotonic())

    def _do(self, task: Task) -> None:
        try:
            self._job(task)
        except Exception as error:  # one task's trouble must not stop the rest
            self._note_failure(task, error)
        else:
            with self._changed:
                self._failures.pop(task, None)

    def _note_failure(self, task: Task, error: Exception) -> None:
        if self._failures.get(task) != str(error):  # a lasting fault is logged once
            log.error("%s: %s", task, error, exc_info=not isinstance(error, UserError))
        with self._changed:
            self._failures[task] = str(error)
