"""The two background jobs: marking uploads, and sending marks. The gradebooks are their only queue."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from pylti1p3.tool_config import ToolConfDict

from autograder import gradebook
from autograder.engine import Engine
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.lti import links, scores
from autograder.lti.links import Link
from autograder.model import Assignment
from autograder.publish import publish

SWEEP_SECONDS = 30  # how soon a hand mark is noticed, and a failure tried again
log = logging.getLogger(__name__)


class Worker(threading.Thread):
    """Does a job for each link that it is woken for, and for every link at the start and on each sweep."""

    def __init__(self, out: Path, job: Callable[[Gradebook, Link], None]) -> None:
        super().__init__(daemon=True)
        self._out, self._job = out, job
        self._woken: set[str] = set()
        self._alarm = threading.Event()

    def wake(self, folder: str) -> None:
        self._woken.add(folder)
        self._alarm.set()

    def run(self) -> None:
        sweep = 0.0
        while True:
            self._alarm.clear()
            if time.monotonic() >= sweep:
                self._woken.update(path.parent.name for path in self._out.glob("*/gradebook.db"))
                sweep = time.monotonic() + SWEEP_SECONDS
            for folder in list(self._woken):
                self._woken.discard(folder)
                try:
                    with Gradebook(self._out / folder) as book:
                        if link := links.stored(book):
                            self._job(book, link)
                except Exception as error:  # one link's trouble must not stop the rest
                    log.error("%s: %s", folder, error, exc_info=not isinstance(error, UserError))
            self._alarm.wait(sweep - time.monotonic())


class Workers:
    def __init__(
        self,
        out: Path,
        assignments: Mapping[str, Assignment],
        known: ToolConfDict,
        engine: Callable[[Assignment], Engine],
    ) -> None:
        self.marker, self.sender = Worker(out, self._mark), Worker(out, self._send)
        self.overwrite: set[tuple[str, str]] = set()  # folder and student, as staff ask
        self._assignments, self._known, self._new_engine = assignments, known, engine
        self._engines: dict[str, Engine] = {}
        self._connectors: dict[tuple[str, str], scores.Connector] = {}
        self._tried: set[tuple[str, int]] = set()

    def queue(self, book: Gradebook, link: Link) -> list[int]:
        """The attempts still to mark. One that met a broken check waits for the next start."""
        ungraded = book.ungraded(self._assignments[link.assignment])
        return [attempt for attempt in ungraded if (link.folder, attempt) not in self._tried]

    def _mark(self, book: Gradebook, link: Link) -> None:
        if link.assignment not in self._assignments:
            return
        assignment = self._assignments[link.assignment]
        book.register(assignment)
        if not (attempts := self.queue(book, link)):
            return
        with ExitStack() as on_failure:
            engine = self._engines.pop(assignment.name, None) or self._new_engine(assignment).__enter__()
            on_failure.push(engine)
            for attempt, result in engine.grade((each, book.submission(each)) for each in attempts):
                book.record(attempt, assignment.version, result)
                self._tried.add((link.folder, attempt))
                self.sender.wake(link.folder)
            on_failure.pop_all()
        self._engines[assignment.name] = engine

    def _send(self, book: Gradebook, link: Link) -> None:
        key = link.issuer, link.client_id
        if key not in self._connectors:
            self._connectors[key] = scores.Connector(self._known.find_registration_by_params(*key))
        try:
            for standing in gradebook.standings(book, link.assignment):
                overwrite = (link.folder, standing.student) in self.overwrite
                scores.deliver(book, link, self._connectors[key], standing, overwrite)
                if overwrite:
                    self.overwrite.discard((link.folder, standing.student))
        finally:
            publish(book, link.assignment, report=False)
