"""Where each student stands, worked out afresh from results, hand marks and the class's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.gradebook import hand_marks
from autograder.gradebook.cohort import Cohort, load_cohort
from autograder.gradebook.encoding import decode
from autograder.gradebook.filenames import page_name
from autograder.gradebook.members import Member
from autograder.gradebook.records import TOTAL, Mark, QuestionStanding, Standing, Status
from autograder.gradebook.scores import number
from autograder.gradebook.store import Gradebook
from autograder.gradebook.zones import zone
from autograder.model import Note, Outline, Question, QuestionResult, Result


def standings(book: Gradebook, name: str) -> list[Standing]:
    """Everyone's standing, in order of id."""
    with book.transaction(read_only=True):
        totals = _Totals.load(book, name)
        return [
            totals.standing(member) for _, member in sorted(totals.cohort.members.items()) if member.has_row
        ]


def standing(book: Gradebook, name: str, student: str) -> Standing:
    with book.transaction(read_only=True):
        totals = _Totals.load(book, name)
        return totals.standing(totals.cohort.get(student))


def awarded(book: Gradebook, name: str) -> frozenset[str]:
    """The questions that the whole class has been given."""
    return frozenset(book.column("SELECT question FROM awards WHERE assignment = ?", name))


@dataclass(frozen=True)
class _Work:
    """What is stored of the attempt that counts, if there is one."""

    attempt: int | None = None
    digest: str = ""
    origin: str = ""
    unreadable: str = ""
    notes: tuple[Note, ...] = ()
    result: Result = Result()
    answers: dict[str, str] = field(default_factory=dict)  # the written answers' digests, by question


@dataclass(frozen=True)
class _Timing:
    submitted_at: datetime | None
    due: datetime | None = None
    days_late: int = 0


@dataclass(frozen=True)
class _Totals:
    """Works out the standings of one assignment."""

    book: Gradebook
    assignment: Outline
    cohort: Cohort
    awarded: frozenset[str]

    @classmethod
    def load(cls, book: Gradebook, name: str) -> "_Totals":
        return cls(book, book.assignment(name), load_cohort(book, name), awarded(book, name))

    def standing(self, member: Member) -> Standing:
        owner = self.cohort.owner(member)
        work, timing = self._work(owner), self._timing(member, owner)
        marks = hand_marks.marks_of_students(self.book, self.assignment.name, self.cohort.records_of(member))
        questions = self._questions(work, marks)
        total = hand_marks.current(marks[TOTAL], work.digest, "")
        override = total.points if total else None

        unscored = [question for question in questions if question.score is None and override is None]
        waiting = tuple(question.id for question in unscored if _is_written_answer(question.result))
        broken = [question.id for question in unscored if question.id not in waiting]
        raw_score, penalty = None, 0.0
        if broken:
            status, reasons = _without_a_score(work, broken)
        else:
            raw_score, penalty = self._score(questions, override, timing)
            doubts = self._doubts(member, work, timing, override)
            doubts += _doubts_about_marks(questions, total, self.assignment.max_score, work)
            reasons = self._not_accepted(doubts, work)
            status = _with_a_score(reasons, waiting)

        return Standing(
            student=member.id,
            name=member.person.name if member.person else member.lms.name,
            roster_id=member.person.id if member.person else None,
            unmatched=bool(self.cohort.roster) and member.person is None,
            team=member.team,
            lms=member.lms,
            page="" if status == "missing" else page_name(member.id, member.id in self.cohort.clashes),
            owner=owner.id,
            attempt=work.attempt,
            origin=work.origin,
            notes=work.notes,
            unreadable=work.unreadable,
            status=status,
            reasons=tuple(reasons),
            waiting=waiting,
            questions=questions,
            mark=total,
            score=None if raw_score is None else round(raw_score - penalty, 4),
            raw_score=raw_score,
            max_score=self.assignment.max_score,
            submitted_at=timing.submitted_at,
            due=timing.due,
            days_late=timing.days_late,
            penalty=penalty,
        )

    def _work(self, owner: Member) -> _Work:
        attempt = owner.attempt
        if attempt is None:
            return _Work()
        notes, version, summary = self.book.row(
            "SELECT notes, version, summary FROM attempts a "
            "LEFT JOIN results r ON r.id = result WHERE a.id = ?",
            attempt.id,
        )
        result = self._trusted(decode(summary, Result) if summary else Result(), version)
        answers = dict(self.book.rows("SELECT question, digest FROM answers WHERE attempt = ?", attempt.id))
        notes = decode(notes, tuple[Note, ...]) + result.notes
        return _Work(attempt.id, attempt.work, attempt.origin, attempt.unreadable, notes, result, answers)

    def _trusted(self, result: Result, version: str | None) -> Result:
        """The result without the scores that cannot be relied on."""
        if version != self.assignment.version:  # written answers can go on being marked meanwhile
            written = tuple(question for question in result.questions if _is_written_answer(question))
            return Result(written, error="Not graded with the current checks yet. Run the grader again.")
        broken = {question.id for question in result.questions if question.outcome == "error"}
        is_excused = bool(broken) and broken <= self.awarded
        if result.error and not is_excused:
            return replace(result, questions=tuple(replace(each, score=None) for each in result.questions))
        return result

    def _questions(self, work: _Work, marks: dict[str, list[Mark]]) -> tuple[QuestionStanding, ...]:
        results = {result.id: result for result in work.result.questions}
        return tuple(
            self._question(question, results.get(question.id), marks.get(question.id, ()), work)
            for question in self.assignment.questions
        )

    def _question(
        self, question: Question, result: QuestionResult | None, marks: Sequence[Mark], work: _Work
    ) -> QuestionStanding:
        score = result.score if result else None
        answer = work.answers.get(question.id, "")
        mark = hand_marks.current(marks, work.digest, answer) if marks else None
        outdated = mark is not None and not hand_marks.holds(mark, work.digest, answer)
        if mark and not outdated and mark.points is not None:
            score = mark.points
        is_awarded = question.id in self.awarded and result is not None
        if is_awarded:
            score = max(score or 0, question.points)
        return QuestionStanding(
            question.id, question.points, question.written, score, result, mark, outdated, is_awarded
        )

    def _timing(self, member: Member, owner: Member) -> _Timing:
        deadline = self.cohort.deadline
        if deadline is None:
            return _Timing(owner.submitted_at)
        due = deadline.extended([each for mate in self.cohort.team_of(member) for each in mate.extensions])
        if owner.submitted_at is None:
            return _Timing(None, due)
        time = owner.submitted_at
        if time.tzinfo:
            time = time.astimezone(zone(deadline.timezone))
        return _Timing(time, due, deadline.days_late(time, due))

    def _score(
        self, questions: Sequence[QuestionStanding], override: float | None, timing: _Timing
    ) -> tuple[float, float]:
        """The score before any late penalty, and that penalty. A total that was set by hand takes none."""
        if override is not None:
            return override, 0.0
        assignment, deadline = self.assignment, self.cohort.deadline
        score = assignment.scale.total(sum(question.score or 0 for question in questions), assignment.points)
        if deadline is None:
            return score, 0.0
        return score, round(min(max(score, 0), deadline.penalty(timing.days_late, assignment.max_score)), 4)

    def _doubts(self, member: Member, work: _Work, timing: _Timing, override: float | None) -> list[str]:
        """Why a person should look at how this work came in."""
        doubts = [note.text for note in work.notes if note.review] + self.cohort.doubts(member)
        has_no_time = timing.due is not None and timing.submitted_at is None
        if has_no_time and override is None and self.cohort.owner(member).lms.late:
            doubts.append("The LMS calls this late but gives no time, so no penalty is applied.")
        return doubts

    def _not_accepted(self, doubts: list[str], work: _Work) -> list[str]:
        if not doubts:
            return []
        accepted = self.book.column("SELECT reason FROM accepted WHERE attempt = ?", work.attempt)
        return [doubt for doubt in dict.fromkeys(doubts) if doubt not in accepted]


def _is_written_answer(result: QuestionResult | None) -> bool:
    return result is not None and result.outcome == "written"


def _without_a_score(work: _Work, broken: list[str]) -> tuple[Status, list[str]]:
    if work.attempt is None:
        return "missing", []
    if work.unreadable:
        return "unreadable", [work.unreadable]
    return "error", [work.result.error or f"The checks of {', '.join(broken)} did not work."]


def _with_a_score(reasons: Sequence[str], waiting: Sequence[str]) -> Status:
    if reasons:
        return "review"
    return "pending" if waiting else "graded"


def _doubts_about_marks(
    questions: Sequence[QuestionStanding], total: Mark | None, max_score: float, work: _Work
) -> list[str]:
    """Hand marks are kept when things change around them, but then someone should look."""
    given = [
        (question.id, question.mark_in_force, question.points)
        for question in questions
        if not question.awarded
    ]
    doubts = []
    for what, mark, worth in [*given, ("the total", total, max_score)]:
        if mark is None or mark.points is None or work.attempt is None:
            continue
        if not mark.answer and mark.work != work.digest:
            doubts.append(f"The override of {what} was set before this attempt was handed in.")
        if mark.out_of != worth:
            doubts.append(
                f"The mark for {what} was given out of {number(mark.out_of)}, not today's {number(worth)}."
            )
    return doubts
