"""Carries marks from a gradebook to grades.csv, the feedback and the report, as they are given.

The files are written by a process of its own: a thread would hold up the markers' requests in a large class.
"""

import contextlib
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.reports.publish import publish
from autograder.web.worker import Worker

GATHER_SECONDS = 1  # the wait for more marks, so that a burst of them is written once
QUIET_SECONDS = 10  # without a mark, before the report, which compares the whole class, is redrawn
RETRY_SECONDS = 10


@dataclass(frozen=True)
class Publication:
    results: str  # the gradebook's folder
    assignment: str
    report: bool

    def __str__(self) -> str:
        return self.assignment


class ResultFiles:
    """Keeps the files in step with the gradebooks. Leaving the `with` block writes whatever still waits."""

    def __init__(self) -> None:
        self._worker = Worker(self._publish, RETRY_SECONDS)
        self._writer: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.finish()
        self._stop_writer()
        if reasons := list(self._worker.failures().values()):
            raise UserError(reasons[0])

    def update_marks(self, results: Path, assignment: str) -> None:
        """Have grades.csv and the feedback written within seconds."""
        self._worker.request(Publication(str(results), assignment, report=False), GATHER_SECONDS)

    def update_all(self, results: Path, assignment: str) -> None:
        """Do the same, and have the report redrawn once the marks stop coming."""
        self.update_marks(results, assignment)
        self._worker.postpone(Publication(str(results), assignment, report=True), QUIET_SECONDS)

    def trouble(self, results: Path) -> str:
        """Say why this folder's files are behind its gradebook, if they are."""
        for publication, reason in self._worker.failures().items():
            if publication.results == str(results):
                return reason
        return ""

    def _publish(self, publication: Publication) -> None:
        if self._writer is None:
            self._writer = _start_writer()
        assert self._writer.stdin and self._writer.stdout
        with contextlib.suppress(BrokenPipeError):  # then there is no answer either
            self._writer.stdin.write(msgspec.json.encode(publication) + b"\n")
        answer = self._writer.stdout.readline()
        if not answer:
            self._stop_writer()
            raise UserError("The process that writes the files died. Run `autograder export`.")
        if reason := msgspec.json.decode(answer, type=str):
            raise UserError(reason)

    def _stop_writer(self) -> None:
        if self._writer:
            self._writer.communicate()
            self._writer = None


def _start_writer() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,  # so that Ctrl-C lets it finish
    )


def _write_on_request() -> None:
    """Answer each line of input with the reason that it failed, or an empty text. End with the server."""
    os.nice(10)
    for line in sys.stdin.buffer:
        reason = _write(msgspec.json.decode(line, type=Publication))
        with contextlib.suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), msgspec.json.encode(reason) + b"\n")


def _write(publication: Publication) -> str:
    try:
        with Gradebook(Path(publication.results), create=False) as book:
            publish(book, publication.assignment, jobs=1, report=publication.report)
    except UserError as error:
        return str(error)
    return ""


if __name__ == "__main__":
    _write_on_request()
