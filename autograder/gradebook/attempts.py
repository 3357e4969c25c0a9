"""A student's attempts, and which of them counts."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from autograder.gradebook.encoding import decode, encode, read_time, storable, write_time
from autograder.gradebook.order import Order
from autograder.gradebook.records import Attempt, Kind
from autograder.gradebook.results import log_movement
from autograder.gradebook.store import Gradebook
from autograder.gradebook.works import Arrival
from autograder.gradebook.zones import zone
from autograder.model import LmsDetails, Submission

COLUMNS = "a.id, work, alias, origin, unreadable, submitted_at, lms, received_at, first_submitted_at"


def from_row(row: tuple[Any, ...]) -> Attempt:
    """An attempt from the values of COLUMNS."""
    id, work, alias, origin, unreadable, submitted_at, lms, received_at, first = row
    return Attempt(
        id,
        work,
        alias,
        origin,
        unreadable,
        read_time(submitted_at),
        decode(lms, LmsDetails),
        datetime.fromisoformat(received_at),
        read_time(first),
    )


def class_order(book: Gradebook) -> Order:
    return Order(zone(book.timezone()))


@dataclass
class Entry:
    """All of one student's attempts at one assignment. Load and change it within one transaction."""

    book: Gradebook
    order: Order
    name: str  # of the assignment
    student: int
    attempts: list[Attempt]  # oldest first
    shown_as: str = ""
    counted: Attempt | None = None
    chosen: bool = False

    @classmethod
    def load(cls, book: Gradebook, name: str, student: int) -> "Entry":
        whose = "WHERE assignment = ? AND student = ?"
        rows = book.rows(f"SELECT {COLUMNS} FROM attempts a {whose} ORDER BY id", name, student)
        entry = cls(book, class_order(book), name, student, [from_row(row) for row in rows])
        if row := book.row(f"SELECT shown_as, attempt, chosen FROM entries {whose}", name, student):
            entry.shown_as, entry.chosen = row[0], bool(row[2])
            entry.counted = next((attempt for attempt in entry.attempts if attempt.id == row[1]), None)
        return entry

    def add(self, arrival: Arrival, received_at: str) -> int:
        """File a piece of work, and give its attempt. Work that was seen before displaces nothing."""
        self.shown_as = self.shown_as or arrival.submission.student
        same = [attempt for attempt in self.attempts if attempt.work == arrival.work]
        if not same:
            attempt = self._insert(arrival, received_at)
            self._weigh(attempt, f"attempt {attempt.id} counts")
            return attempt.id
        seen = self.counted if self.counted and self.counted in same else same[-1]
        attempt = self._update(seen, arrival)
        if seen != self.counted and self._came_again(seen, attempt):
            self._weigh(attempt, f"attempt {attempt.id} counts again")
        return attempt.id

    def latest(self) -> Attempt:
        """The attempt that counts unless a person chooses another."""
        latest = self.attempts[0]
        for attempt in self.attempts[1:]:
            if not self.order.before(attempt, latest):
                latest = attempt
        return latest

    def count(self, attempt: Attempt, chosen: bool = False, doubt: str = "") -> None:
        self.book.write(
            "INSERT INTO entries (assignment, student, shown_as, attempt, chosen, doubt) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (assignment, student) "
            "DO UPDATE SET shown_as = ?3, attempt = ?4, chosen = ?5, doubt = ?6",
            *(self.name, self.student, self.shown_as, attempt.id, chosen, doubt),
        )
        self.counted, self.chosen = attempt, chosen
        log_movement(self.book, attempt.id)

    def doubt_between(self, winner: Attempt, loser: Attempt) -> str:
        """Why a person should choose, if the two came together with nothing to say which is later."""
        came_together = winner.received_at == loser.received_at
        if not came_together or winner.work == loser.work or self.order.is_known(winner, loser):
            return ""
        return (
            f"{loser.origin or loser.alias} and {winner.origin or winner.alias} are different work from one "
            f"student, and nothing says which is later. The second counts: `autograder choose` changes that."
        )

    def log(self, kind: Kind, text: str, who: str = "") -> None:
        self.book.log(self.name, kind, text, student=self.student, shown_as=self.shown_as, who=who)

    def _weigh(self, attempt: Attempt, news: str) -> None:
        """Let a fresh hand-in count, unless a later one is here or a person has chosen another."""
        rival = self.counted
        if rival and self.order.before(attempt, rival):
            self.log("hand-in", f"attempt {attempt.id} is kept, but a later one counts")
        elif rival and self.chosen:
            self.log("hand-in", f"attempt {attempt.id} is kept, but attempt {rival.id} was chosen")
            doubt = f"Attempt {attempt.id} came after attempt {rival.id} was chosen, and does not count."
            self.count(rival, chosen=True, doubt=doubt)
        else:
            self.log("hand-in", news)
            self.count(attempt, doubt=self.doubt_between(attempt, rival) if rival else "")

    def _came_again(self, seen: Attempt, now: Attempt) -> bool:
        """Whether the student handed the same work in anew, as opposed to our reading an old file again."""
        if self.order.before(seen, now):
            return True
        if not self.counted or self.order.before(self.counted, seen):
            return False
        return self.order.before(self.counted, now)  # it had no time until now

    def _insert(self, arrival: Arrival, received_at: str) -> Attempt:
        submission, own_time = arrival.submission, write_time(arrival.submission.submitted_at)
        if self.counted:  # so that a copy repaired by hand is no later than the original
            submission = _completed(submission, self.counted)
        values = (
            arrival.work,
            submission.student,
            storable(submission.origin),
            storable(submission.unreadable),
            write_time(submission.submitted_at),
            encode(submission.lms),
            received_at,
        )
        id = self.book.write(
            "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, 0, 0)",
            *(self.name, self.student, *values, encode(arrival.notebook_names), encode(submission.notes)),
            own_time,
        )
        self.attempts.append(from_row((id, *values, own_time)))
        return self.attempts[-1]

    def _update(self, seen: Attempt, arrival: Arrival) -> Attempt:
        """Take over what this sighting says of the work, and keep its first and last times."""
        time, first = arrival.submission.submitted_at, seen.first_submitted_at
        if time and (first is None or self.order.seconds(time) < self.order.seconds(first)):
            self.book.write(
                "UPDATE attempts SET first_submitted_at = ? WHERE id = ?", write_time(time), seen.id
            )
        submission = _completed(arrival.submission, seen)
        if self.order.before(submission, seen):
            return seen
        self.book.write(
            "UPDATE attempts SET (origin, notes, submitted_at, lms) = (?1, ?2, ?3, ?4) "
            "WHERE id = ?5 AND (origin, notes, submitted_at, lms) IS NOT (?1, ?2, ?3, ?4)",
            storable(submission.origin),
            encode(submission.notes),
            write_time(submission.submitted_at),
            encode(submission.lms),
            seen.id,
        )
        return replace(seen, submitted_at=submission.submitted_at, lms=submission.lms)


def _completed(submission: Submission, earlier: Attempt) -> Submission:
    """The submission, with the earlier attempt's time and LMS details where it has none of its own."""
    lms = earlier.lms if submission.lms == LmsDetails() else submission.lms
    return replace(submission, submitted_at=submission.submitted_at or earlier.submitted_at, lms=lms)
