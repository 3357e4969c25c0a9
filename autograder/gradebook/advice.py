"""What the instructor should know about a class that is no one student's status."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from autograder.gradebook.class_folder import class_folder
from autograder.gradebook.cohort import Cohort, load_cohort
from autograder.gradebook.records import Standing
from autograder.gradebook.rules import Rules
from autograder.gradebook.store import Gradebook
from autograder.model.student import loose

_NAMED = 5  # students, where the rest would add nothing


def warnings(book: Gradebook, name: str, standings: Sequence[Standing]) -> list[str]:
    cohort = load_cohort(book, name)
    lines = list(dict.fromkeys(cohort.warnings))
    folder = class_folder(book)
    if folder and not folder.is_dir() and cohort.rules != Rules():
        lines.append(
            f"{folder} is gone, so its last deadlines and teams still apply. Name another with --class."
        )
    if unmatched := [standing.student for standing in standings if standing.unmatched]:
        lines.append(f"Handed in, but not on the roster: {', '.join(unmatched)}.")
    if untimed := [each.student for each in standings if each.due and each.attempt and not each.submitted_at]:
        who = ", ".join(untimed[:_NAMED])
        if len(untimed) > _NAMED:
            who += f" and {len(untimed) - _NAMED} more"
        lines.append(f"No hand-in time, so no late penalty, for {who}. Times go in timestamps.csv.")
    return [*lines, *_near_twins(cohort), *_removed_but_active(book, name)]


def _near_twins(cohort: Cohort) -> Iterator[str]:
    """With no roster to say that they are one student, ids that differ only in case stay two."""
    alike = defaultdict(list)
    for member in cohort.members.values():
        if member.has_row and member.attempt and not member.person:
            alike[loose(member.id)].append(member.id)
    for first, *others in alike.values():
        for other in others:
            yield f"{first} and {other} count as two students. If they are one, use `autograder join`."


def _removed_but_active(book: Gradebook, name: str) -> Iterator[str]:
    query = (
        "SELECT DISTINCT shown_as FROM students s JOIN attempts a ON a.student = s.id AND a.assignment = ? "
        "JOIN entries e USING (assignment, student) WHERE received_at > removed_at"
    )
    for student in book.column(query, name):
        yield f"{student} was removed, but has handed in new work. `autograder remove --undo` lets it count."
