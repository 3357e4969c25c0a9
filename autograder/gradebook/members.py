"""The students of one assignment, as the gradebook's tables have them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from autograder.gradebook import attempts
from autograder.gradebook.encoding import decode
from autograder.gradebook.records import Attempt
from autograder.gradebook.store import Gradebook
from autograder.model import LmsDetails, Person


@dataclass(slots=True, eq=False)
class Member:
    """Someone who handed in, or was expected to."""

    id: str  # as in grades.csv
    record: int | None  # None for someone whom only teams.csv names
    attempt: Attempt | None = None  # their own that counts
    chosen: bool = False  # by a person, so that it also counts for their team
    person: Person | None = None
    removed: bool = False
    doubts: list[str] = field(default_factory=list)
    # What the class's rules add:
    team: str = ""
    is_team: bool = False  # a hand-in under a team's name, which is no student
    submitted_at: datetime | None = None
    extensions: list[datetime | float] = field(default_factory=list)

    @property
    def lms(self) -> LmsDetails:
        return self.attempt.lms if self.attempt else LmsDetails()

    @property
    def work(self) -> str:
        return self.attempt.work if self.attempt else ""

    @property
    def is_readable(self) -> bool:
        return self.attempt is not None and not self.attempt.unreadable

    @property
    def has_row(self) -> bool:
        """Whether they are in grades.csv."""
        return not self.is_team and not self.removed


@dataclass(frozen=True)
class Rows:
    """All that the members are made from. It is quick to read and to compare, so it can key a cache."""

    entries: tuple[tuple[Any, ...], ...]
    listings: tuple[tuple[int, str], ...]
    aliases: tuple[tuple[str, int], ...]
    removed: frozenset[int]

    @classmethod
    def read(cls, book: Gradebook, name: str) -> "Rows":
        entries = (
            f"SELECT e.student, shown_as, chosen, doubt, {attempts.COLUMNS} FROM entries e "
            "JOIN attempts a ON a.id = attempt WHERE e.assignment = ? ORDER BY e.id"
        )
        listings = "SELECT student, person FROM listings WHERE assignment = ? AND NOT dropped ORDER BY rowid"
        return cls(
            tuple(book.rows(entries, name)),
            tuple(book.rows(listings, name)),
            tuple(book.rows("SELECT alias, student FROM aliases WHERE assignment = ?", name)),
            frozenset(book.column("SELECT id FROM students WHERE removed_at IS NOT NULL")),
        )

    def members(self) -> list[Member]:
        """Those who handed in, in the order that they did, and then the rest of the roster."""
        found: dict[int, Member] = {}
        for student, shown_as, chosen, doubt, *columns in self.entries:
            attempt = attempts.from_row(tuple(columns))
            found[student] = Member(
                shown_as, student, attempt, bool(chosen), submitted_at=attempt.finished_at
            )
            if doubt:
                found[student].doubts.append(doubt)
        taken = {member.id for member in found.values()}
        for student, stored in self.listings:
            person = decode(stored, Person)
            # An id of another kind, such as a group's, can be spelled like this person's.
            id = f"{person.id} (roster)" if person.id in taken else person.id
            found.setdefault(student, Member(id, student)).person = person
        for student in self.removed & found.keys():
            found[student].removed = True
        return list(found.values())
