"""What the gradebook gives to those who read it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from autograder.gradebook.encoding import digest
from autograder.model import LmsDetails, Note, QuestionResult, RubricItem

TOTAL = ""  # stands for a question's id

Status = Literal["graded", "pending", "review", "unreadable", "missing", "error"]
Kind = Literal[
    "hand-in", "regrade", "mark", "review", "rules", "choice", "student", "award", "rename", "request"
]


@dataclass(frozen=True, slots=True)
class Attempt:
    id: int
    work: str  # the digest of its content
    alias: str  # the id that it came under
    origin: str
    unreadable: str
    submitted_at: datetime | None  # the last time that it was handed in, which decides whether it counts
    lms: LmsDetails
    received_at: datetime
    first_submitted_at: datetime | None

    @property
    def finished_at(self) -> datetime | None:
        """The time that decides whether it is late. Handing the same work in again makes it no later."""
        return self.first_submitted_at or self.submitted_at


@dataclass(frozen=True)
class Mark:
    """The mark of a written question, or an override of anything else. Without points, only a comment."""

    points: float | None
    rubric: tuple[RubricItem, ...]
    comment: str
    who: str
    at: datetime
    revision: int  # its place in the history
    out_of: float  # what the question was worth then
    work: str  # the digest of the attempt that was judged; empty if there was none
    answer: str  # the digest of the written answer that was judged; empty for an override


@dataclass(frozen=True)
class QuestionStanding:
    id: str
    points: float
    written: bool
    score: float | None
    result: QuestionResult | None = None  # without its checks' detail or its attachments
    mark: Mark | None = None
    outdated: bool = False  # the mark was given to another text, and does not count
    awarded: bool = False  # the whole class was given this question

    @property
    def mark_in_force(self) -> Mark | None:
        return None if self.outdated else self.mark


@dataclass(frozen=True, kw_only=True)
class Standing:
    """Where one student stands in one assignment."""

    student: str  # their id in grades.csv
    name: str
    roster_id: str | None
    unmatched: bool  # there is a roster, and the student is not on it
    team: str
    lms: LmsDetails  # from the student's own hand-in, never a team-mate's
    page: str  # the file's name in feedback/

    owner: str  # whose submission counts: the student's, or a team-mate's
    attempt: int | None
    origin: str
    notes: tuple[Note, ...]
    unreadable: str

    status: Status
    reasons: tuple[str, ...]  # why a person should look: for the instructor alone
    waiting: tuple[str, ...]  # written questions that need a marker
    questions: tuple[QuestionStanding, ...]
    mark: Mark | None  # an override of the total, or a comment on the whole
    score: float | None  # after any penalty; while answers wait, the points so far
    raw_score: float | None  # before the penalty
    max_score: float

    submitted_at: datetime | None
    due: datetime | None  # with any extension
    days_late: int
    penalty: float  # points

    def feedback_digest(self) -> str:
        """A digest of what the feedback tells the student, whatever the page looks like."""
        told = [_told_of(question) for question in self.questions]
        comment = self.mark.comment if self.mark else ""
        return digest((self.attempt, float(self.score or 0), float(self.penalty), comment, told))


def _told_of(question: QuestionStanding) -> list[object]:
    told: list[object] = [
        question.id,
        float(question.points),
        float(question.score or 0),
        question.score is None,
    ]
    if mark := question.mark_in_force:
        told += [mark.comment, *(item.text for item in mark.rubric)]
    if result := question.result:
        told += [(check.title, check.message) for check in result.checks]
        told += [(result.mistake.text, result.mistake.hint)] if result.mistake else []
    return told


@dataclass(frozen=True)
class Change:
    """A line of the history."""

    id: int
    at: datetime
    who: str
    record: int | None  # the student's row in the gradebook; None for the whole class
    student: str  # their id at the time
    question: str
    kind: Kind
    text: str
