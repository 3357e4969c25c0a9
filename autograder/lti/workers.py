"""The two background jobs: marking uploads, and sending marks. The gradebooks are their only queue."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Container, Mapping
from contextlib import ExitStack
from pathlib import Path

from pylti1p3.tool_config import ToolConfDict

from autograder.errors import UserError
from autograder.gradebook import Gradebook, standings
from autograder.grading.engine import Engine
from autograder.lms.http import Refused
from autograder.lti import links, scores
from autograder.lti.links import Link
from autograder.model import Assignment
from autograder.reports.publish import publish

SWEEP_SECONDS = 30  # how soon a hand mark is noticed, and a failure tried again
log = logging.getLogger(__name__)


class Worker(threading.Thread):
    """Does a job for each link that it is woken for, and for every link at the start and on each sweep."""

    def __init__(self, out: Path, offered: Container[str], job: Callable[[Gradebook, Link], None]) -> None:
        super().__init__(daemon=True)
        self._out, self._offered, self._job = out, offered, job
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
                        if (link := links.stored(book)) and link.assignment in self._offered:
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
        self.marker = Worker(out, assignments, self._mark)
        self.sender = Worker(out, assignments, self._send_and_publish)
        self.overwrite: dict[tuple[str, str], bool] = {}  # by folder and student, as staff ask
        self._assignments, self._known, self._new_engine = assignments, known, engine
        self._engines: dict[str, Engine] = {}
        self._connectors: dict[tuple[str, str], scores.Connector] = {}
        self._tries: Counter[tuple[str, int]] = Counter()
        self._resting: dict[tuple[str, str], float] = {}  # no score is sent again before this time

    def queue(self, book: Gradebook, link: Link) -> list[int]:
        """The attempts still to mark. One that failed twice waits for the next start."""
        ungraded = book.ungraded(self._assignments[link.assignment])
        return [attempt for attempt in ungraded if self._tries[link.folder, attempt] < 2]

    def _mark(self, book: Gradebook, link: Link) -> None:
        assignment = self._assignments[link.assignment]
        book.register(assignment)
        if not (attempts := self.queue(book, link)):
            return
        with ExitStack() as on_failure:
            engine = self._engines.pop(assignment.name, None) or self._new_engine(assignment).__enter__()
            on_failure.push(engine)
            for attempt, result in engine.grade((each, book.submission(each)) for each in attempts):
                book.record(attempt, assignment.version, result)
                self._tries[link.folder, attempt] += 1
                self.sender.wake(link.folder)
            on_failure.pop_all()
        self._engines[assignment.name] = engine
        self.marker.wake(link.folder)

    def _send(self, book: Gradebook, link: Link) -> None:
        registration = link.issuer, link.client_id
        if registration not in self._connectors:
            self._connectors[registration] = scores.Connector(
                self._known.find_registration_by_params(*registration)
            )
        for standing in standings(book, link.assignment):
            who = link.folder, standing.student
            if time.monotonic() < self._resting.get(who, 0):
                continue
            overwrite = self.overwrite.pop(who, False)
            try:
                scores.deliver(book, link, self._connectors[registration], standing, overwrite)
            except UserError as error:
                self._resting[who] = time.monotonic() + SWEEP_SECONDS / 2
                if not isinstance(error, Refused):  # the LMS is down for the others too
                    raise

    def _send_and_publish(self, book: Gradebook, link: Link) -> None:
        try:
            self._send(book, link)
        finally:
            if not self.queue(book, link):  # in a rush, marking comes before the instructor's files
                publish(book, link.assignment, report=False)
