"""Where each student stands, worked out afresh from results, hand marks and the class's rules."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.gradebook import rules
from autograder.gradebook.book import Gradebook
from autograder.gradebook.cohort import Cohort, Member, load_cohort
from autograder.gradebook.database import decode
from autograder.gradebook.filenames import clashing, page_name
from autograder.gradebook.records import (
    TOTAL,
    Mark,
    QuestionStanding,
    Standing,
    Status,
    basis_of,
    is_override,
    newest,
)
from autograder.gradebook.scores import number
from autograder.model import Assignment, Note, Question, QuestionResult, Result


def standings(book: Gradebook, name: str) -> list[Standing]:
    """Everyone's standing, in order of id."""
    return _derive(book, name, None)


def standing(book: Gradebook, name: str, student: str) -> Standing:
    return _derive(book, name, student)[0]


def warnings(book: Gradebook, name: str, standings: Sequence[Standing]) -> list[str]:
    """What the instructor should know that is no one student's status."""
    cohort = load_cohort(book, name, rules.current(book, name))
    lines = list(dict.fromkeys(cohort.warnings))
    folder = rules.class_folder(book)
    if folder and not folder.is_dir() and cohort.rules != rules.Rules():
        lines.append(
            f"{folder} is gone, so its last deadlines and teams still apply. Name another with --class."
        )
    if unmatched := [s.student for s in standings if s.unmatched]:
        lines.append(f"Handed in, but not on the roster: {', '.join(unmatched)}.")
    if untimed := [s.student for s in standings if s.due and s.attempt and not s.submitted_at]:
        who = ", ".join(untimed[:5]) + (f" and {len(untimed) - 5} more" if untimed[5:] else "")
        lines.append(f"No hand-in time, so no late penalty, for {who}. Times go in timestamps.csv.")
    return lines


def _derive(book: Gradebook, name: str, student: str | None) -> list[Standing]:
    class_rules = rules.current(book, book.choose(name))  # may write, so it comes before the reading
    with book.transaction(read_only=True):
        assignment, cohort = book.assignment(name), load_cohort(book, name, class_rules)
        if student is None:
            members = [member for _, member in sorted(cohort.members.items()) if not member.is_team]
        else:
            members = [cohort.get(student)]
        clashes = clashing(cohort.members)
        return [_standing(book.db, assignment, cohort, m, m.student in clashes) for m in members]


def _standing(
    db: sqlite3.Connection, assignment: Assignment, cohort: Cohort, member: Member, clashes: bool
) -> Standing:
    owner, team = cohort.owner(member), cohort.team_of(member)
    marks: dict[str, Mark | None] = {}
    for holder in cohort.mark_holders(member):
        query = "SELECT question, mark FROM marks WHERE assignment = ? AND student = ?"
        for question, mark in db.execute(query, (assignment.name, holder)):
            marks[question] = newest([marks.get(question), decode(mark, Mark)])
    work = _work(db, assignment, owner.attempt)
    results = {question.id: question for question in work.result.questions}
    questions = tuple(
        _question(q, results.get(q.id), marks.get(q.id), owner.attempt, work.answers.get(q.id))
        for q in assignment.questions
    )
    max_score = round(assignment.scale.out_of or sum(q.points for q in questions), 4)
    total = marks.get(TOTAL)
    override = total.points if total else None
    unscored = [q for q in questions if q.score is None and override is None]
    waiting = tuple(q.id for q in unscored if q.result and q.result.outcome == "written")
    broken = [q.id for q in unscored if q.id not in waiting]

    deadline = cohort.rules.deadline
    due = deadline.extended([e for mate in team for e in mate.extensions]) if deadline else None
    submitted_at = (
        deadline.local(owner.submitted_at) if deadline and owner.submitted_at else owner.submitted_at
    )
    days_late = deadline.days_late(submitted_at, due) if deadline and submitted_at and due else 0

    status: Status
    raw = autograded = score = None
    penalty = 0.0
    if broken and owner.attempt is None:
        status, reasons = "missing", []
    elif broken and work.unreadable:
        status, reasons = "unreadable", [work.unreadable]
    elif broken:
        status, reasons = "error", [work.result.error or f"The checks of {', '.join(broken)} did not work."]
    else:
        reasons = [note.text for note in work.notes if note.review] + cohort.doubts(member)
        reasons += _doubts_about_marks(questions, total, max_score, owner.attempt)
        if deadline and not submitted_at and owner.lms.late and override is None:
            reasons.append("The LMS calls this late but gives no time, so no penalty is applied.")
        if reasons:
            accepted = db.execute(
                "SELECT reason FROM accepted WHERE attempt = ?", (owner.attempt,)
            ).fetchall()
            reasons = [reason for reason in dict.fromkeys(reasons) if (reason,) not in accepted]
        status = "review" if reasons else "pending" if waiting else "graded"
        autograded = _total(assignment, sum(q.score or 0 for q in questions if not q.written))
        raw = _total(assignment, sum(q.score or 0 for q in questions)) if override is None else override
        if deadline and override is None:
            penalty = round(min(max(raw, 0), deadline.penalty(days_late, max_score)), 4)
        score = round(raw - penalty, 4)
    return Standing(
        member.student,
        status,
        score,
        max_score,
        questions,
        raw_score=raw,
        autograded=autograded,
        waiting=waiting,
        reasons=tuple(reasons),
        notes=work.notes,
        unreadable=work.unreadable,
        mark=total,
        attempt=owner.attempt,
        owner=owner.student,
        team=member.team,
        origin=owner.origin,
        lms=member.lms,
        submitted_at=submitted_at,
        due=due,
        days_late=days_late,
        penalty=penalty,
        name=member.person.name if member.person else member.lms.name,
        roster_id=member.person.id if member.person else None,
        unmatched=bool(cohort.people) and member.person is None,
        page="" if status == "missing" else page_name(member.student, clashes),
    )


def _total(assignment: Assignment, earned: float) -> float:
    possible = sum(question.points for question in assignment.questions)
    if assignment.scale.pass_share is not None:  # less a margin for the rounding of each question's score
        earned = possible if earned >= assignment.scale.pass_share * possible - 1e-5 else 0
    return round(
        earned * assignment.scale.out_of / possible if assignment.scale.out_of and possible else earned, 4
    )


@dataclass(frozen=True)
class _Work:
    """What is stored of an attempt."""

    result: Result = Result()
    notes: tuple[Note, ...] = ()
    unreadable: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # question -> digest


def _work(db: sqlite3.Connection, assignment: Assignment, attempt: int | None) -> _Work:
    if attempt is None:
        return _Work()
    unreadable, notes, version, summary = db.execute(
        "SELECT unreadable, notes, version, summary FROM attempts a "
        "LEFT JOIN results r ON r.id = result WHERE a.id = ?",
        (attempt,),
    ).fetchone()
    result = decode(summary, Result) if summary else Result()
    if version != assignment.version:
        # Scores from older checks are withheld. Written answers can go on being marked.
        written = tuple(question for question in result.questions if question.outcome == "written")
        result = Result(written, error="Not graded with the current checks yet. Run the grader again.")
    elif result.error:
        result = replace(result, questions=tuple(replace(q, score=None) for q in result.questions))
    answers = dict(db.execute("SELECT question, digest FROM answers WHERE attempt = ?", (attempt,)))
    return _Work(result, decode(notes, tuple[Note, ...]) + result.notes, unreadable, answers)


def _question(
    question: Question,
    result: QuestionResult | None,
    mark: Mark | None,
    attempt: int | None,
    answer: str | None,
) -> QuestionStanding:
    basis = answer or basis_of(attempt)
    # A mark for one text is void for another. An override, given where there was no text, is kept.
    outdated = mark is not None and mark.basis != basis and not (is_override(mark) and answer is None)
    by_hand = mark.points if mark and not outdated else None
    score = result.score if result and by_hand is None else by_hand
    return QuestionStanding(
        question.id, question.points, question.written, score, result, mark, outdated, basis
    )


def _doubts_about_marks(
    questions: tuple[QuestionStanding, ...], total: Mark | None, max_score: float, attempt: int | None
) -> list[str]:
    """Hand marks are kept when things change around them, but then someone should look."""
    given = [(q.id, q.mark, q.points, q.basis) for q in questions if q.mark and not q.outdated]
    if total:
        given.append(("the total", total, max_score, basis_of(attempt)))
    doubts = []
    for what, mark, points, basis in given:
        if mark.points is not None and mark.basis != basis:
            doubts.append(f"The override of {what} was set before this attempt was handed in.")
        if mark.points is not None and mark.out_of != points and attempt:
            doubts.append(
                f"The mark for {what} was given out of {number(mark.out_of)}, not today's {number(points)}."
            )
    return doubts
