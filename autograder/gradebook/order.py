"""Which of two hand-ins was made later."""

from dataclasses import dataclass
from datetime import datetime

from autograder.model import Submission


@dataclass(frozen=True)
class Order:
    """What is known of when a hand-in was made."""

    time: datetime | None = None
    sequence: int | None = None

    @classmethod
    def of(cls, submission: Submission) -> "Order":
        return cls(submission.submitted_at, submission.lms.sequence)

    def before(self, other: "Order") -> bool:
        if self.time and other.time and self.time.timestamp() != other.time.timestamp():
            return self.time.timestamp() < other.time.timestamp()
        return self.sequence is not None and other.sequence is not None and self.sequence < other.sequence

    def latest(self, other: "Order") -> "Order":
        return Order(
            max(filter(None, (self.time, other.time)), key=datetime.timestamp, default=None),
            max(filter(None, (self.sequence, other.sequence)), default=None),
        )
