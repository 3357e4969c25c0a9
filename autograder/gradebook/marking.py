"""What markers do: marks, overrides, comments, and accepting a case that was up for review."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.gradebook import hand_marks, students
from autograder.gradebook.cohort import load_cohort
from autograder.gradebook.encoding import encode, storable
from autograder.gradebook.members import Member
from autograder.gradebook.records import TOTAL, Change, Mark, Standing
from autograder.gradebook.scores import number
from autograder.gradebook.store import Gradebook
from autograder.gradebook.totals import awarded, standing
from autograder.model import LmsDetails, RubricItem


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
    with book.transaction(read_only=True):
        cohort = load_cohort(book, name)
        marks = hand_marks.marks_for_question(book, name, question)
        rows = book.rows(
            "SELECT shown_as, attempt, digest, text FROM entries JOIN answers USING (attempt) "
            "WHERE assignment = ? AND question = ?",
            name,
            question,
        )
        given_to_all = None
        if question in awarded(book, name):
            given_to_all = next(
                each.points for each in book.assignment(name).questions if each.id == question
            )
    found = []
    for student, attempt, digest, text in rows:
        member = cohort.members[student]
        shown = [mate for mate in (member, *cohort.team_of(member)) if mate.has_row]
        if cohort.owner(member) is not member or not shown:
            continue
        given = [mark for record in cohort.records_of(member) for mark in marks.get(record, ())]
        mark = hand_marks.current(given, member.work, digest)
        points = mark.points if mark and hand_marks.holds(mark, member.work, digest) else None
        if given_to_all is not None:
            points = max(points or 0, given_to_all)
        found.append(Answer(shown[0].id, attempt, text, points, mark))
    return sorted(found, key=lambda answer: answer.student)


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
    with book.transaction():
        now = _unchanged(book, name, student, attempt)
        old, out_of = _mark_and_worth(now, name, question)
        if revision is not None and revision != (old.revision if old else 0):
            raise Conflict(f"{old.who if old else 'Someone'} changed this mark after you opened it.", old)
        if points is not None and not _is_allowed(points, math.inf if extra else out_of):
            raise UserError(f"A mark for {question or 'the total'} must be from 0 to {number(out_of)}.")
        owner = load_cohort(book, name).members[now.owner]
        record = _record_of(book, name, owner)
        text = _describe(old, points, rubric, comment)
        revision = book.log(name, "mark", text, student=record, shown_as=owner.id, who=who, question=question)
        answer = book.value(
            "SELECT digest FROM answers WHERE attempt = ? AND question = ?", now.attempt, question
        )
        at = datetime.now(UTC)
        mark = Mark(points, tuple(rubric), comment, who, at, revision, out_of, owner.work, answer or "")
        book.write(
            "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(
                revision,
                name,
                record,
                question,
                points,
                encode(mark.rubric),
                storable(comment),
                storable(who),
            ),
            *(at.isoformat(), out_of, now.attempt, mark.answer),
        )
    return mark


def amend_mark(
    book: Gradebook,
    name: str,
    student: str,
    question: str,
    *,
    who: str,
    points: float | None,
    comment: str | None,
    extra: bool,
) -> None:
    """Change a hand mark's points or its comment, and keep whichever is not given."""
    with book.transaction():
        now = standing(book, name, student)
        in_force = {TOTAL: now.mark} | {each.id: each.mark_in_force for each in now.questions}
        rubric: Sequence[RubricItem] = ()
        if old := in_force.get(question):
            if points is None:
                points, rubric, extra = old.points, old.rubric, True
            if comment is None:
                comment = old.comment
        set_mark(
            book,
            name,
            student,
            question,
            who=who,
            points=points,
            rubric=rubric,
            comment=comment or "",
            extra=extra,
        )


def accept(book: Gradebook, name: str, student: str, *, who: str, attempt: int | None = None) -> None:
    """Accept the present reasons for review. A new reason, or a new attempt, asks for one again."""
    with book.transaction():
        now = _unchanged(book, name, student, attempt)
        if now.status != "review":
            raise Conflict(f"There is nothing to accept: the status is {now.status}, not review.")
        for reason in now.reasons:
            book.write("INSERT INTO accepted VALUES (?, ?)", now.attempt, reason)
        _log_review(book, name, now, f"accepted: {' '.join(now.reasons)}", who)


def undo_accept(book: Gradebook, name: str, student: str, *, who: str) -> None:
    """Put the attempt that counts up for review again, for all the reasons that were accepted."""
    with book.transaction():
        now = standing(book, name, student)
        reasons = book.column("SELECT reason FROM accepted WHERE attempt = ? ORDER BY rowid", now.attempt)
        if not reasons:
            raise UserError(f"There is nothing to undo: nothing of {now.student}'s work was accepted.")
        book.write("DELETE FROM accepted WHERE attempt = ?", now.attempt)
        _log_review(book, name, now, f"no longer accepted: {' '.join(reasons)}", who)


def history_of(book: Gradebook, name: str, student: str) -> list[Change]:
    """The lines of the history that concern this student or their team."""
    cohort = load_cohort(book, name)
    records = cohort.records_of(cohort.get(student))
    return [change for change in book.history(name) if change.record in records]


def saved_comments(book: Gradebook, name: str, question: str) -> list[str]:
    query = "SELECT text FROM comments WHERE assignment = ? AND question = ? ORDER BY rowid"
    return book.column(query, name, question)


def save_comment(book: Gradebook, name: str, question: str, text: str) -> None:
    if text.strip():
        book.write("INSERT OR IGNORE INTO comments VALUES (?, ?, ?)", name, question, storable(text))


def forget_comment(book: Gradebook, name: str, question: str, text: str) -> None:
    book.write(
        "DELETE FROM comments WHERE assignment = ? AND question = ? AND text = ?", name, question, text
    )


def _unchanged(book: Gradebook, name: str, student: str, attempt: int | None) -> Standing:
    now = standing(book, name, student)
    if attempt is not None and attempt != now.attempt:
        raise Conflict("Another attempt was handed in after you opened this one.")
    return now


def _mark_and_worth(now: Standing, name: str, question: str) -> tuple[Mark | None, float]:
    if question == TOTAL:
        return now.mark, now.max_score
    for each in now.questions:
        if each.id == question:
            return each.mark, each.points
    known = ", ".join(each.id for each in now.questions)
    raise UserError(f"{name} has no question {question!r}. Its questions are: {known}.")


def _is_allowed(points: float, most: float) -> bool:
    return math.isfinite(points) and 0 <= points <= most


def _describe(old: Mark | None, points: float | None, rubric: Sequence[RubricItem], comment: str) -> str:
    """The change, for the history."""
    before = number(old.points if old else None) or "no hand mark"
    text = f"{before} -> {number(points) or 'no hand mark'}" + "".join(f" [{item.text}]" for item in rubric)
    if comment == (old.comment if old else ""):
        return text
    return f"{text}, comment: {comment}" if comment else f"{text}, comment removed"


def _record_of(book: Gradebook, name: str, member: Member) -> int:
    """The member's record. Someone whom only teams.csv names gets one with their first mark."""
    if member.record:
        return member.record
    record = students.add_student(book)
    students.add_alias(book, name, member.id, record, LmsDetails())
    return record


def _log_review(book: Gradebook, name: str, now: Standing, text: str, who: str) -> None:
    record = load_cohort(book, name).members[now.owner].record
    book.log(name, "review", text, student=record, shown_as=now.owner, who=who)
