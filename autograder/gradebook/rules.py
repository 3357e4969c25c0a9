"""The class's rules: deadlines, extensions, hand-in times and teams."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.gradebook.encoding import decode
from autograder.gradebook.store import Gradebook
from autograder.gradebook.zones import zone

FILES = ("deadlines.toml", "extensions.csv", "timestamps.csv", "teams.csv")

Ids = tuple[str, ...]  # all that one row of a file calls a student, the likeliest id first


@dataclass(frozen=True)
class Deadline:
    due: datetime
    timezone: str = ""  # of every time written without one; if empty, the gradebook's is put in
    grace_minutes: float = 0
    percent_per_day: float = 0
    points_per_day: float = 0
    max_percent: float = 100

    def local(self, time: datetime) -> datetime:
        """The time on the class's own clock, where a day's extension ends at the same hour all year."""
        if time.tzinfo is None:
            return time
        return time.astimezone(zone(self.timezone)).replace(tzinfo=None)

    def extended(self, extensions: list[datetime | float]) -> datetime:
        """The due time, given extensions to a time or by a number of days. The longest holds."""
        due = self.local(self.due)
        ends = [self.local(e) if isinstance(e, datetime) else due + timedelta(days=e) for e in extensions]
        return max([due, *ends])

    def days_late(self, submitted_at: datetime, due: datetime) -> int:
        # Due at 23:59 means that 23:59:30 is on time.
        late = self.local(submitted_at).replace(second=0, microsecond=0) - due
        return max(0, math.ceil((late - timedelta(minutes=self.grace_minutes)) / timedelta(days=1)))

    def penalty(self, days_late: int, max_score: float) -> float:
        per_day = self.points_per_day + max_score * self.percent_per_day / 100
        return min(days_late * per_day, max_score * self.max_percent / 100)


@dataclass(frozen=True)
class Rules:
    """What the files say of one assignment."""

    deadline: Deadline | None = None
    extended_to: tuple[tuple[Ids, datetime], ...] = ()
    extended_by: tuple[tuple[Ids, float], ...] = ()  # days
    timestamps: tuple[tuple[Ids, datetime], ...] = ()
    teams: tuple[tuple[Ids, str], ...] = ()  # student, team
    warnings: tuple[str, ...] = ()


def stored_rules(book: Gradebook, name: str) -> Rules:
    """The rules as they were last read. Results that are moved elsewhere keep their marks this way."""
    stored = book.value("SELECT rules FROM rules WHERE assignment = ?", name)
    return decode(stored, Rules) if stored else Rules()
