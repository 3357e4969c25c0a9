"""What the gradebook gives to those who read it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from autograder.model import LmsDetails, Note, QuestionResult, RubricItem

TOTAL = ""  # stands for a question's id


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
    basis: str  # what was judged: the digest of a written answer, or else an attempt


Status = Literal["graded", "pending", "review", "unreadable", "missing", "error"]


@dataclass(frozen=True)
class QuestionStanding:
    id: str
    points: float
    written: bool
    score: float | None
    result: QuestionResult | None = None  # without its checks' detail or its attachments
    mark: Mark | None = None
    outdated: bool = False  # the mark was given to another text, and does not count
    basis: str = ""  # what a mark given now would be tied to


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status
    score: float | None  # after any penalty; while answers wait, the points so far
    max_score: float
    questions: tuple[QuestionStanding, ...] = ()
    raw_score: float | None = None  # before the penalty
    autograded: float | None = None  # without written questions or penalty
    waiting: tuple[str, ...] = ()  # written questions that need a marker
    reasons: tuple[str, ...] = ()  # why a person should look: for the instructor alone
    notes: tuple[Note, ...] = ()
    unreadable: str = ""
    mark: Mark | None = None  # an override of the total, or a comment on the whole
    attempt: int | None = None
    owner: str = ""  # whose submission this is: the student's, or a team-mate's
    team: str = ""
    origin: str = ""
    lms: LmsDetails = LmsDetails()  # from the student's own hand-in, never a team-mate's
    submitted_at: datetime | None = None
    due: datetime | None = None  # with any extension
    days_late: int = 0
    penalty: float = 0  # points
    name: str = ""
    roster_id: str | None = None
    unmatched: bool = False  # there is a roster, and the student is not on it
    page: str = ""  # the file's name in feedback/


Kind = Literal["hand-in", "regrade", "mark", "review", "rules"]


@dataclass(frozen=True)
class Attempt:
    id: int
    submitted_at: datetime | None
    received_at: datetime
    origin: str
    counts: bool


@dataclass(frozen=True)
class Change:
    id: int
    at: datetime
    who: str
    student: str
    question: str
    kind: Kind
    text: str


def basis_of(attempt: int | None) -> str:
    """What an override is tied to."""
    return f"attempt {attempt or 0}"


def is_override(mark: Mark) -> bool:
    return mark.basis.startswith("attempt ")


def newest(marks: Iterable[Mark | None]) -> Mark | None:
    """Of the marks filed under a team's members, the one in force."""
    return max(filter(None, marks), key=lambda mark: mark.revision, default=None)
