"""Reading hand marks, and telling which of them holds for a piece of work."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from autograder.gradebook.encoding import decode
from autograder.gradebook.records import Mark
from autograder.gradebook.store import Gradebook
from autograder.model import RubricItem

_SELECT = (
    "SELECT m.student, question, points, rubric, comment, who, at, revision, out_of, "
    "coalesce(work, ''), answer FROM marks m LEFT JOIN attempts a ON a.id = attempt WHERE m.assignment = ?"
)


def marks_of_students(book: Gradebook, name: str, students: Iterable[int]) -> dict[str, list[Mark]]:
    """Every mark that these students were ever given, by question."""
    found = defaultdict(list)
    for student in students:
        for _, question, *values in book.rows(f"{_SELECT} AND m.student = ?", name, student):
            found[question].append(_mark(values))
    return found


def marks_for_question(book: Gradebook, name: str, question: str) -> dict[int, list[Mark]]:
    """Every mark ever given for this question, by student."""
    found = defaultdict(list)
    for student, _, *values in book.rows(f"{_SELECT} AND question = ?", name, question):
        found[student].append(_mark(values))
    return found


def holds(mark: Mark, work: str, answer: str) -> bool:
    """Whether a mark counts for this work, whose written answer has the digest `answer` if there is one.

    A mark stays with the work that was judged, even if a corrected handout changes how its answer is read.
    In other work it follows the same answer. An override, given where there was no answer, always stays.
    """
    return mark.work == work or mark.answer == answer


def current(marks: Sequence[Mark], work: str, answer: str) -> Mark | None:
    """The newest mark that holds or, to show the marker what went before, the newest of all."""
    return max(marks, key=lambda mark: (holds(mark, work, answer), mark.revision), default=None)


def _mark(values: list) -> Mark:
    points, rubric, comment, who, at, *rest = values
    return Mark(
        points, decode(rubric, tuple[RubricItem, ...]), comment, who, datetime.fromisoformat(at), *rest
    )
