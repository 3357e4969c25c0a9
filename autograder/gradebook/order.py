"""Which of two hand-ins was made later."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Protocol

from autograder.model import LmsDetails


class Dated(Protocol):
    """A Submission or an Attempt."""

    @property
    def submitted_at(self) -> datetime | None: ...

    @property
    def lms(self) -> LmsDetails: ...


@dataclass(frozen=True)
class Order:
    zone: tzinfo  # of times that have none

    def seconds(self, time: datetime) -> float:
        return time.replace(tzinfo=time.tzinfo or self.zone).timestamp()

    def before(self, one: Dated, other: Dated) -> bool:
        """Whether `one` is known to be the earlier, by their times or else by the LMS's numbers."""
        if one.submitted_at and other.submitted_at:
            gap = self.seconds(other.submitted_at) - self.seconds(one.submitted_at)
            if gap:
                return gap > 0
        if one.lms.sequence is None or other.lms.sequence is None:
            return False
        return one.lms.sequence < other.lms.sequence

    def is_known(self, one: Dated, other: Dated) -> bool:
        return self.before(one, other) or self.before(other, one)
