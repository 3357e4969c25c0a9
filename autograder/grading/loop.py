"""The one road from stored attempts to stored results, whichever way the work arrived."""

import contextlib
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from autograder import formats, gradebook
from autograder.gradebook import Gradebook
from autograder.grading.engine import Engine, cores
from autograder.model import Assignment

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


class Grader:
    """Grades attempts and stores their results. Use it from one thread at a time."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._warm: dict[Hashable, Engine | Cluster] = {}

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
        assignment = _for_its_class(book, assignment)
        key = assignment.source, assignment.version, assignment.imports
        engine = self._warm.pop(key, None) or self._start(assignment, len(attempts))
        with contextlib.ExitStack() as stopping:
            stopping.push(engine)
            results = engine.grade((attempt, gradebook.submission_of(book, attempt)) for attempt in attempts)
            with contextlib.closing(results):
                for done, (attempt, result) in enumerate(results, 1):
                    gradebook.record(book, attempt, assignment.version, result)
                    progress(done, len(attempts))
            if self._options.stay_warm:
                stopping.pop_all()
                self._warm[key] = engine

    def _start(self, assignment: Assignment, waiting: int) -> "Engine | Cluster":
        options = self._options
        if options.scheduler:
            from autograder.grading.cluster import Cluster

            return Cluster(assignment, options.scheduler, options.allow_unconfined).__enter__()
        jobs = options.jobs or cores()
        if not options.stay_warm:
            jobs = min(jobs, waiting)
        return Engine(assignment, jobs, options.allow_unconfined).__enter__()


def _for_its_class(book: Gradebook, assignment: Assignment) -> Assignment:
    everyone = gradebook.counting(book, assignment.name)
    sample = everyone[:: math.ceil(len(everyone) / SAMPLE) or 1]
    return formats.for_class(assignment, (gradebook.submission_of(book, attempt) for attempt in sample))
