"""What a person decided about one question, or about the total."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.model import RubricItem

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


def basis_of(attempt: int | None, answer_digest: str | None = None) -> str:
    return answer_digest or f"attempt {attempt or 0}"


def newest(marks: Iterable[Mark | None]) -> Mark | None:
    """Of the marks filed under a team's members, the one in force."""
    return max(filter(None, marks), key=lambda mark: mark.revision, default=None)
