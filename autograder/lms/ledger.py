"""The record of what an LMS has been sent, for every route that can know that a mark arrived."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.gradebook import Gradebook
from autograder.gradebook.encoding import decode, encode


@dataclass(frozen=True)
class Offer:
    """A mark as an LMS is to have it."""

    mark: float
    maximum: float
    final: bool
    attempt: int | None  # ours


@dataclass(frozen=True)
class Sent:
    """What one user of the LMS has been sent."""

    offer: Offer | None = None  # the last that arrived
    # What the LMS may show without a person's edit, in its own units. There are two while it is unknown
    # whether a request arrived.
    ours: tuple[float | None, ...] = (None,)
    feedback: str = ""  # the digest of the feedback that arrived
    versions: dict[str, str] = field(default_factory=dict)  # what an earlier release called it, by digest
    lms_attempt: int = 0  # the LMS's own number for the attempt that was marked
    at: float = 0  # seconds since 1970
    final: bool = False  # a final mark may be there, which a provisional one would wipe
    trouble: str = ""  # for staff to read


@dataclass(frozen=True)
class Ledger:
    """One assignment's record, for one route."""

    book: Gradebook
    assignment: str
    route: Literal["api", "lti"]

    def read(self, user: str) -> Sent:
        query = "SELECT sent FROM sent WHERE assignment = ? AND route = ? AND user = ?"
        stored = self.book.value(query, self.assignment, self.route, user)
        return decode(stored, Sent) if stored else Sent()

    def write(self, user: str, sent: Sent) -> None:
        self.book.write(
            "REPLACE INTO sent VALUES (?, ?, ?, ?)", self.assignment, self.route, user, encode(sent)
        )
