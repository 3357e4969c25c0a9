"""Carries marks from the gradebook to grades.csv, the feedback and the report, as they are given."""

import os
import queue
import subprocess
import sys
import threading
from pathlib import Path
from typing import Self

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.reports.publish import publish

GATHER = 1  # seconds to wait for more marks, so that a burst of them is written once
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
        while not self._closing.is_set():
            try:
                waiting = [self._changed.get(timeout=QUIET)]
            except queue.Empty:
                if self._publish(behind, report=True):
                    behind.clear()
                continue
            self._closing.wait(GATHER)
            names = self._drain(waiting)
            behind |= names
            self._publish(names, report=False)
        self._publish(behind | self._drain([]), report=True)

    def _drain(self, waiting: list[str | None]) -> set[str]:
        while not self._changed.empty():
            waiting.append(self._changed.get())
        return set(filter(None, waiting))

    def _publish(self, names: set[str], report: bool) -> bool:
        """In a process of its own: as a thread, it would hold up the markers' requests in a large class."""
        if not names:
            return True
        command = [sys.executable, "-P", "-m", __name__, str(self.out), str(int(report)), *sorted(names)]
        try:
            # In its own session, so that Ctrl-C lets it finish.
            done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
            cause = done.stderr.strip().rpartition("\n")[2] or "Run `autograder export`."
            self.trouble = cause if done.returncode else ""
        except OSError as error:
            self.trouble = str(error)
        return not self.trouble


def _main(out: str, report: str, *names: str) -> None:
    os.nice(10)
    try:
        with Gradebook(Path(out), create=False) as book:
            for name in names:
                publish(book, name, jobs=1, report=report == "1")
    except UserError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
