"""Grades uploads and sends scores, behind the LTI pages. The gradebooks are the only queue."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder import gradebook
from autograder.gradebook import Gradebook
from autograder.grading.loop import Grader
from autograder.lms.lti import links
from autograder.lms.lti.links import Link
from autograder.lms.lti.sender import Sender
from autograder.web.lti.tool import Tool
from autograder.web.publishing import ResultFiles
from autograder.web.worker import Worker

SWEEP_SECONDS = 30  # how soon a hand mark is noticed, and a score that failed is sent again
STOPPAGE_SECONDS = 300  # starting the sandbox is costly, and a missing package does not soon appear
MAX_TRIES = 2  # an attempt whose checks broke this often waits for the next start


@dataclass(frozen=True)
class Stoppage:
    """A fault that kept a link's uploads from being graded at all, such as a missing package."""

    reason: str
    attempts: frozenset[int]
    until: float

    def holds_back(self, attempts: list[int]) -> bool:
        """Say whether it is too soon to try these again. A new upload is always worth a try."""
        return time.monotonic() < self.until and self.attempts.issuperset(attempts)


class Jobs:
    """Has one worker to grade and one to send, so a slow LMS holds up no upload. A task is a link's key."""

    def __init__(self, tool: Tool, grader: Grader, sender: Sender, files: ResultFiles) -> None:
        self._tool = tool
        self._grader = grader
        self._sender = sender
        self._files = files
        every_link = partial(links.all_keys, tool.root)
        self._grading = Worker(self._grade_link, SWEEP_SECONDS, every_link)
        self._sending = Worker(self._send_link, SWEEP_SECONDS, every_link)
        self._tries: Counter[tuple[Path, int]] = Counter()  # by gradebook and attempt
        self._stoppages: dict[str, Stoppage] = {}  # by link key

    def start(self) -> None:
        """Resume whatever the last run left undone."""
        self._grading.start()
        self._sending.start()

    def grade_soon(self, link: Link) -> None:
        self._grading.request(link.key)

    def send_soon(self, link: Link) -> None:
        self._sending.request(link.key)

    def overwrite_soon(self, link: Link, student: str) -> None:
        """Send this student's score even though their mark was edited in the LMS."""
        self._sender.allow_overwrite(link, student)
        self.send_soon(link)

    def queue(self, book: Gradebook, link: Link) -> list[int]:
        """List the attempts that are being graded, or are about to be."""
        ungraded = gradebook.ungraded(book, link.assignment)
        attempts = [attempt for attempt in ungraded if self._tries[book.out, attempt] < MAX_TRIES]
        stoppage = self.stoppage(link)
        if stoppage and stoppage.holds_back(attempts):
            return []
        return attempts

    def stoppage(self, link: Link) -> Stoppage | None:
        return self._stoppages.get(link.key)

    def _grade_link(self, key: str) -> None:
        located = self._tool.locate(key)
        if located is None:
            return
        folder, link, assignment = located
        with Gradebook(folder, create=False) as book:
            with self._noting_stoppage(book, link):
                assignment = gradebook.register(book, assignment)
                attempts = self.queue(book, link)
                self._grader.grade(book, assignment, attempts, partial(self._send_result, link))
            self._tries.update((book.out, attempt) for attempt in attempts)
        if attempts:
            self.grade_soon(link)  # more may have come meanwhile
        else:  # in a rush, grading comes before the instructor's files
            self._files.update_marks(folder, link.assignment)

    def _send_result(self, link: Link, done: int, total: int) -> None:
        if done:
            self._stoppages.pop(link.key, None)
            self.send_soon(link)

    @contextmanager
    def _noting_stoppage(self, book: Gradebook, link: Link) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            attempts = frozenset(gradebook.ungraded(book, link.assignment))
            self._stoppages[link.key] = Stoppage(str(error), attempts, time.monotonic() + STOPPAGE_SECONDS)
            raise

    def _send_link(self, key: str) -> None:
        if located := self._tool.locate(key):
            with Gradebook(located.folder, create=False) as book:
                self._sender.send(book, located.link)
