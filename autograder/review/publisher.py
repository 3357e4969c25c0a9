"""Carries marks from the gradebook to grades.csv, the feedback and the report, as they are given."""

import queue
import threading
import time
from pathlib import Path
from typing import Self

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.publish import publish

GATHER = 0.3  # seconds to wait for more marks, so that a burst of them is written once
QUIET = 10  # seconds without a mark before the report, which compares the whole class, is redrawn


class Publisher:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.trouble = ""  # why the files are behind the gradebook, if they are
        self._changed: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._changed.put(None)
        self._thread.join()
        if self.trouble:
            raise UserError(self.trouble)

    def changed(self, assignment: str) -> None:
        self._changed.put(assignment)

    def _run(self) -> None:
        behind: set[str] = set()  # assignments whose report is still to be redrawn
        rest = GATHER
        while not self._closing.is_set():
            try:
                waiting = [self._changed.get(timeout=QUIET)]
            except queue.Empty:
                if self._publish(behind, report=True):
                    behind.clear()
                continue
            self._closing.wait(rest)
            names = self._drain(waiting)
            behind |= names
            started = time.thread_time()
            self._publish(names, report=False)
            # In a large class, leave most of the processor to the markers.
            rest = min(max(GATHER, 4 * (time.thread_time() - started)), QUIET)
        self._publish(behind | self._drain([]), report=True)

    def _drain(self, waiting: list[str | None]) -> set[str]:
        while not self._changed.empty():
            waiting.append(self._changed.get())
        return set(filter(None, waiting))

    def _publish(self, names: set[str], report: bool) -> bool:
        try:
            for name in sorted(names):
                with Gradebook(self.out, create=False) as book:
                    publish(book, name, jobs=1, report=report)
        except Exception as error:  # if this thread ended, later marks would silently stay unpublished
            self.trouble = str(error) or repr(error)
            return False
        self.trouble = ""
        return True
