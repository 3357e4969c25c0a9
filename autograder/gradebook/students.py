"""Students' records, the ids that their work comes under, and moving work from one record to another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.gradebook.attempts import Entry
from autograder.gradebook.encoding import decode, encode
from autograder.gradebook.store import Gradebook
from autograder.model import LmsDetails
from autograder.model.roster import names_only_the_work


@dataclass(frozen=True)
class Alias:
    student: int
    lms: LmsDetails
    by_hand: bool


def add_student(book: Gradebook) -> int:
    return book.write("INSERT INTO students DEFAULT VALUES")


def add_alias(book: Gradebook, name: str, alias: str, student: int, lms: LmsDetails) -> None:
    book.write("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?, 0)", name, alias, student, encode(lms))


def aliases(book: Gradebook, name: str) -> dict[str, Alias]:
    query = "SELECT alias, student, lms, by_hand FROM aliases WHERE assignment = ? ORDER BY rowid"
    return {
        alias: Alias(student, decode(lms, LmsDetails), bool(by_hand))
        for alias, student, lms, by_hand in book.rows(query, name)
    }


def brightspace_numbers(book: Gradebook) -> dict[str, set[str]]:
    """The numbers that each name has had in Brightspace's downloads, which may be joined by name alone."""
    numbers = defaultdict(set)
    for alias, stored in book.rows("SELECT alias, lms FROM aliases WHERE lms LIKE '%brightspace%'"):
        numbers[decode(stored, LmsDetails).name].add(alias)
    return numbers


def with_namesakes(id: str, lms: LmsDetails, numbers: dict[str, set[str]]) -> LmsDetails:
    """The details, knowing whether any download has had another student of this name."""
    if lms.system == "brightspace" and numbers.get(lms.name, set()) - {id}:
        return replace(lms, namesake=True)
    return lms


def entry_under(book: Gradebook, name: str, alias: str) -> Entry:
    """The attempts of the student whose work comes under exactly this id. An unknown id has none."""
    student = book.value("SELECT student FROM aliases WHERE assignment = ? AND alias = ?", name, alias)
    return Entry.load(book, name, student or 0)


def in_another_assignment(book: Gradebook, id: str, lms: LmsDetails) -> int | None:
    """The student whose work came under this id elsewhere, if an id of its kind lasts all term."""
    names = book.assignments()
    if len(names) == 1 or lms.system == "moodle" or (not lms.system and names_only_the_work(id, names)):
        return None
    for name in names:
        row = book.row("SELECT student, lms FROM aliases WHERE assignment = ? AND alias = ?", name, id)
        if row and decode(row[1], LmsDetails).system == lms.system:
            return row[0]
    return None


def show_as(book: Gradebook, name: str, student: int, id: str) -> None:
    """Change a student's id in grades.csv, unless someone else's work has come under it."""
    add_alias(book, name, id, student, LmsDetails())
    if book.value("SELECT student FROM aliases WHERE assignment = ? AND alias = ?", name, id) == student:
        book.write("UPDATE entries SET shown_as = ? WHERE assignment = ? AND student = ?", id, name, student)


def merge(book: Gradebook, name: str, source: int, target: int, who: str = "") -> None:
    """Make all that `source` has in this assignment `target`'s. The later of their attempts counts."""
    moved, kept = Entry.load(book, name, source), Entry.load(book, name, target)
    for table in "aliases", "attempts", "marks", "history":
        book.write(
            f"UPDATE {table} SET student = ? WHERE assignment = ? AND student = ?", target, name, source
        )
    for table in "entries", "listings":  # of which a student has one at most
        whose = "WHERE assignment = ? AND student = ?"
        book.write(f"UPDATE OR IGNORE {table} SET student = ? {whose}", target, name, source)
        book.write(f"DELETE FROM {table} {whose}", name, source)
    if moved.counted and kept.counted:
        entry = Entry.load(book, name, target)
        entry.log("student", f"{moved.shown_as} is the same student", who)
        _count_one(entry, moved, kept)


def _count_one(entry: Entry, moved: Entry, kept: Entry) -> None:
    assert moved.counted and kept.counted
    first, second = sorted((moved.counted, kept.counted), key=lambda attempt: attempt.id)
    choice = next((each.counted for each in (kept, moved) if each.chosen), None)
    if choice:
        entry.count(choice, chosen=True)
    elif first.work == second.work or entry.order.before(second, first):
        entry.count(first)
    else:
        entry.count(second, doubt=entry.doubt_between(second, first))


def move_attempts(
    book: Gradebook, source: Entry, attempts: Sequence[int], target: int, shown_as: str
) -> None:
    """Give some of a student's attempts, with the marks that they were given, to another student for good."""
    for attempt in attempts:
        book.write("UPDATE marks SET student = ? WHERE attempt = ?", target, attempt)
        book.write("UPDATE attempts SET student = ?, placed = 1 WHERE id = ?", target, attempt)
    left, gained = Entry.load(book, source.name, source.student), Entry.load(book, source.name, target)
    gained.shown_as = gained.shown_as or shown_as
    if left.counted is None or left.shown_as == gained.shown_as:
        book.write("DELETE FROM entries WHERE assignment = ? AND student = ?", left.name, left.student)
    if left.attempts:
        if left.shown_as == gained.shown_as:
            left.shown_as = left.attempts[0].alias
        left.count(left.counted or left.latest(), chosen=left.chosen and left.counted is not None)
    if not gained.chosen:
        gained.count(gained.latest())
