"""What markers do: marks, overrides, comments, and accepting a case that was up for review."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.gradebook import rules
from autograder.gradebook.book import Gradebook
from autograder.gradebook.cohort import load_cohort
from autograder.gradebook.database import decode, encode
from autograder.gradebook.records import TOTAL, Mark, Standing, basis_of, newest
from autograder.gradebook.scores import number
from autograder.gradebook.totals import standing
from autograder.model import RubricItem


class Conflict(UserError):
    """What the marker was looking at has changed since. Nothing was written."""

    def __init__(self, message: str, current: Mark | None = None) -> None:
        super().__init__(message)
        self.current = current


@dataclass(frozen=True)
class Answer:
    student: str
    attempt: int
    text: str
    points: float | None  # None while it waits for a marker
    mark: Mark | None  # even if it was given to an earlier text


def answers(book: Gradebook, name: str, question: str) -> list[Answer]:
    """The class's answers to one written question, one for each team, in order of id."""
    cohort = load_cohort(book, name, rules.current(book, name))
    rows = book.db.execute(
        "SELECT student, mark FROM marks WHERE assignment = ? AND question = ?", (name, question)
    )
    marks = {student: decode(mark, Mark) for student, mark in rows}
    rows = book.db.execute(
        "SELECT student, attempt, digest, text FROM entries JOIN answers USING (attempt) "
        "WHERE assignment = ? AND question = ? ORDER BY student",
        (name, question),
    )
    found = []
    for student, attempt, digest, text in rows:
        member = cohort.members.get(student)
        if member and cohort.owner(member) is member:
            mark = newest(map(marks.get, cohort.mark_holders(member))) if marks else None
            points = mark.points if mark and mark.basis == digest else None
            found.append(Answer(student, attempt, text, points, mark))
    return found


def set_mark(
    book: Gradebook,
    name: str,
    student: str,
    question: str,
    *,
    who: str,
    points: float | None = None,
    rubric: Sequence[RubricItem] = (),
    comment: str = "",
    revision: int | None = None,
    attempt: int | None = None,
    extra: bool = False,
) -> Mark:
    """Replace the hand mark of a question, or of TOTAL. With no points, rubric or comment, remove it.

    Without `points`, the rubric items are added up. `revision` (0 for no mark) and `attempt` are those
    that the marker was shown: if either has moved on, Conflict is raised. `extra` allows extra credit.
    """
    if points is None and rubric:
        points = round(sum(item.points for item in rubric), 4)
    with book.transaction(durable=True):
        now = _unchanged(book, name, student, attempt)
        if question == TOTAL:
            old, out_of, basis = now.mark, now.max_score, basis_of(now.attempt)
        elif asked := next((q for q in now.questions if q.id == question), None):
            old, out_of, basis = asked.mark, asked.points, asked.basis
        else:
            known = ", ".join(q.id for q in now.questions)
            raise UserError(f"{name} has no question {question!r}. Its questions are: {known}.")
        if revision is not None and revision != (old.revision if old else 0):
            raise Conflict(f"{old.who if old else 'Someone'} changed this mark after you opened it.", old)
        if points is not None and not (math.isfinite(points) and points >= 0 and (extra or points <= out_of)):
            raise UserError(f"A mark for {question or 'the total'} must be from 0 to {number(out_of)}.")
        text = " -> ".join(number(p) or "no hand mark" for p in (old.points if old else None, points))
        text += "".join(f" [{item.text}]" for item in rubric)
        if comment != (old.comment if old else ""):
            text += f", comment: {comment}" if comment else ", comment removed"
        change = book.log(name, now.owner, "mark", text, who, question)
        mark = Mark(points, tuple(rubric), comment, who, datetime.now(UTC), change, out_of, basis)
        book.db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?)", (name, now.owner, question, encode(mark)))
    return mark


def clear_review(book: Gradebook, name: str, student: str, *, who: str, attempt: int | None = None) -> None:
    """Accept the present reasons for review. A new reason, or a new attempt, asks for one again."""
    with book.transaction(durable=True):
        now = _unchanged(book, name, student, attempt)
        if now.status != "review":
            raise Conflict(f"There is nothing to accept: the status is {now.status}, not review.")
        book.db.executemany("INSERT INTO accepted VALUES (?, ?)", [(now.attempt, r) for r in now.reasons])
        book.log(name, now.owner, "review", f"accepted: {' '.join(now.reasons)}", who)


def _unchanged(book: Gradebook, name: str, student: str, attempt: int | None) -> Standing:
    now = standing(book, name, student)
    if attempt is not None and attempt != now.attempt:
        raise Conflict("Another attempt was handed in after you opened this one.")
    return now


def filed_under(book: Gradebook, name: str, student: str) -> set[str]:
    """The ids under which this student's attempts, marks and history are kept: theirs and their team's."""
    cohort = load_cohort(book, name, rules.current(book, name))
    return cohort.mark_holders(cohort.get(student))


def saved_comments(book: Gradebook, name: str, question: str) -> list[str]:
    return book.get(name, f"comments on {question}", list[str], [])


def save_comment(book: Gradebook, name: str, question: str, text: str) -> None:
    with book.transaction(durable=True):
        kept = saved_comments(book, name, question)
        if text.strip() and text not in kept:
            book.put(name, f"comments on {question}", [*kept, text])


def forget_comment(book: Gradebook, name: str, question: str, text: str) -> None:
    with book.transaction(durable=True):
        book.put(
            name, f"comments on {question}", [c for c in saved_comments(book, name, question) if c != text]
        )
