"""The one road from stored attempts to stored results, whichever way the work arrived."""

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from autograder import formats
from autograder.gradebook import Gradebook
from autograder.grading.engine import Engine, cores
from autograder.model import Assignment, Submission

if TYPE_CHECKING:
    from autograder.grading.cluster import Cluster

SAMPLE = 40  # submissions that are read to learn which libraries the class imports

Progress = Callable[[int, int], None]  # told how many are done, and of how many


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    allow_unconfined: bool = False
    scheduler: str | None = None
    stay_warm: bool = False  # for a server: keep each assignment's engine for the next uploads


def hand_in(
    book: Gradebook, assignments: Sequence[Assignment], submissions: Iterable[Submission]
) -> list[Assignment]:
    """Store the submissions, and give the assignments that they were for."""
    by_name = {assignment.name: assignment for assignment in assignments}
    met: set[str] = set()
    for submission in submissions:
        if submission.assignment not in met:
            met.add(submission.assignment)
            book.register(by_name[submission.assignment])
        book.hand_in(submission)
    return [assignment for assignment in assignments if assignment.name in met]


class Grader:
    """Grades attempts and stores their results. Use it from one thread at a time."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._warm: dict[tuple[str, str], Engine | Cluster] = {}  # by assignment and version

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._warm:
            self._warm.popitem()[1].__exit__()

    def grade(
        self, book: Gradebook, assignment: Assignment, attempts: Sequence[int], progress: Progress
    ) -> None:
        """Grade these attempts. Each result is in the gradebook by the time that `progress` is told."""
        if not attempts:
            return
        progress(0, len(attempts))
        key = assignment.name, assignment.version
        engine = self._warm.pop(key, None) or self._start(book, assignment, len(attempts))
        with contextlib.ExitStack() as stopping:
            stopping.push(engine)
            results = engine.grade((attempt, book.submission(attempt)) for attempt in attempts)
            with contextlib.closing(results):
                for done, (attempt, result) in enumerate(results, 1):
                    book.record(attempt, assignment.version, result)
                    progress(done, len(attempts))
            if self._options.stay_warm:
                stopping.pop_all()
                self._warm[key] = engine

    def _start(self, book: Gradebook, assignment: Assignment, waiting: int) -> "Engine | Cluster":
        options = self._options
        everyone = book.ungraded(replace(assignment, version=""))
        sample = everyone[:: math.ceil(len(everyone) / SAMPLE)]
        assignment = formats.for_class(assignment, map(book.submission, sample))
        if options.scheduler:
            from autograder.grading.cluster import Cluster

            return Cluster(assignment, options.scheduler, options.allow_unconfined).__enter__()
        jobs = options.jobs or cores()
        if not options.stay_warm:
            jobs = min(jobs, waiting)
        return Engine(assignment, jobs, options.allow_unconfined).__enter__()
