"""The one road from submissions to stored results, whichever way they arrived."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autograder.engine import Engine, cores
from autograder.gradebook import Gradebook
from autograder.model import Assignment, Submission
from autograder.peers import imports

if TYPE_CHECKING:
    from autograder.engine.cluster import Cluster


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    allow_unconfined: bool = False
    scheduler: str | None = None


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


def grade(
    book: Gradebook,
    assignment: Assignment,
    options: Options,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> int:
    """Grade whatever has changed since it was last graded, and say how many that was."""
    attempts = book.ungraded(assignment)
    if not attempts:
        return 0
    progress(0, len(attempts))
    if assignment.spec:  # a peer's format, which does not say what the class will import
        everyone = book.ungraded(replace(assignment, version=""))
        sample = everyone[:: -(-len(everyone) // imports.SAMPLE)]
        assignment = imports.from_class(assignment, map(book.submission, sample))
    with _engine(assignment, options, len(attempts)) as engine:
        results = engine.grade((attempt, book.submission(attempt)) for attempt in attempts)
        with contextlib.closing(results):
            for done, (attempt, result) in enumerate(results, 1):
                book.record(attempt, assignment.version, result)
                progress(done, len(attempts))
    return len(attempts)


def _engine(assignment: Assignment, options: Options, submissions: int) -> "Engine | Cluster":
    if options.scheduler:
        from autograder.engine.cluster import Cluster

        return Cluster(assignment, options.scheduler, options.allow_unconfined)
    return Engine(assignment, min(options.jobs or cores(), submissions), options.allow_unconfined)
