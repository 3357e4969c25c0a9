"""The instructor's class folder: deadlines, extensions, hand-in times and teams."""

import math
import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.errors import UserError
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import digest

FILES = ("deadlines.toml", "extensions.csv", "timestamps.csv", "teams.csv")
DEFAULT_FOLDER = Path("class")

Ids = tuple[str, ...]  # all that one row of a file calls a student, the likeliest id first


@dataclass(frozen=True)
class Deadline:
    due: datetime
    timezone: str = ""  # of every time written without one; this machine's if empty
    grace_minutes: float = 0
    percent_per_day: float = 0
    points_per_day: float = 0
    max_percent: float = 100

    def local(self, time: datetime) -> datetime:
        """The time on the class's own clock, where a day's extension ends at the same hour all year."""
        if time.tzinfo is None:
            return time
        return time.astimezone(ZoneInfo(self.timezone) if self.timezone else None).replace(tzinfo=None)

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


def use_class_folder(book: Gradebook, folder: Path | None) -> None:
    """Remember where the class's files are. Given nothing, keep the folder in use, or else take ./class."""
    if folder is not None and not folder.is_dir():
        raise UserError(f"There is no folder {folder}. --class names the folder that holds {FILES[0]}.")
    if folder is None:
        known = class_folder(book)
        if known and (known.is_dir() or not DEFAULT_FOLDER.is_dir()):
            return
        folder = DEFAULT_FOLDER
    book.put("", "class folder", (folder.resolve(), os.path.relpath(folder.resolve(), book.out.resolve())))


def class_folder(book: Gradebook) -> Path | None:
    """Where it was or, if it has moved along with the results, where it is now."""
    places = [(book.out / place).resolve() for place in book.get("", "class folder", list[Path], [])]
    return next((place for place in places if place.is_dir()), places[0] if places else None)


def current(book: Gradebook, name: str) -> Rules:
    """The rules as the files now stand. A copy is kept, so that results moved elsewhere keep their marks."""
    folder = class_folder(book)
    stamp, rules = book.get(name, "rules", tuple[str, Rules], ("", Rules()))
    if folder is None or not folder.is_dir():
        return rules
    try:
        paths = {
            path.name.lower(): path
            for path in sorted(folder.iterdir())
            if not path.name.startswith((".", "~"))
        }
        contents = {file: paths[file].read_bytes() for file in FILES if file in paths}
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    fresh = digest((contents, list(paths), book.assignments()))
    if fresh == stamp:
        return rules
    from autograder.gradebook import rule_files  # its readers take a while to import

    before, rules = rules, rule_files.read(paths, name, book.assignments())
    with book.transaction():
        book.put(name, "rules", (fresh, rules))
        for change in rule_files.changes(before, rules):
            book.log(name, "", "rules", change)
    return rules
