"""Marks one submission in our own format."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.checks.answers import Missing, Student
from autograder.course import known
from autograder.formats.native import wording, written
from autograder.formats.native.checks import checks_of
from autograder.formats.native.diagnosis import Diagnosis, Verdict
from autograder.formats.native.plan import Plan, plan, tidy
from autograder.formats.native.suite import Check, Suite
from autograder.model import (
    Assignment,
    CellRun,
    CheckResult,
    Marker,
    MarkOptions,
    Note,
    Notebook,
    Question,
    QuestionResult,
    Result,
    Submission,
)
from autograder.notebooks.names import definitions, names
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import Raised
from autograder.sandbox.session import Ran, Session
from autograder.sandbox.watch import Stopped


def serve(assignment: Assignment, use: Callable[[Marker], None]) -> None:
    suite = Suite(assignment)
    diagnosis = Diagnosis(suite, known.read(assignment.source, {q.id for q in assignment.questions}))

    def mark(submission: Submission, launcher: Launcher, options: MarkOptions) -> Result:
        seed = checks_of(assignment).seed if options.seed is None else options.seed
        if suite.faults:
            return Result(error="\n".join(suite.faults))
        steps = plan(submission.notebooks[0], assignment)
        with Session(launcher, steps.steps, submission.files | assignment.files) as session:
            return _Marking(suite, diagnosis, seed, steps, session, session.run()).result(
                submission.notebooks[0], options.only
            )

    suite.open(lambda: use(mark))


@dataclass(frozen=True)
class _Marking:
    suite: Suite
    diagnosis: Diagnosis
    seed: int
    plan: Plan
    session: Session
    ran: list[Ran]

    def result(self, notebook: Notebook, only: str) -> Result:
        assignment = self.suite.assignment
        asked = [q for q in assignment.questions if only in ("", q.id)]
        coding = [q for q in asked if not q.written]
        results: dict[str, QuestionResult] = {}
        for question in coding:
            failed = [name for name, result in results.items() if result.outcome in ("wrong", "blank")]
            results[question.id] = self._follow_through(question, failed, last=question is coding[-1])
        results |= {q.id: written.answer(q.id, notebook, assignment.handouts[0]) for q in asked if q.written}
        cells = [
            CellRun(0, position, wording.cell_error(ran), ran.outputs)
            for position, ran in zip(self.plan.cells, self.ran, strict=True)
            if position is not None and (ran.failure or ran.stopped or ran.outputs)
        ]
        notes = self.plan.notes + self._oddities(notebook, results)
        broken = "\n".join(r.checks[0].detail for r in results.values() if r.outcome == "error")
        return Result(tuple(results[q.id] for q in asked), tuple(cells), tuple(notes), broken)

    def _follow_through(self, question: Question, failed: list[str], last: bool) -> QuestionResult:
        """Mark an answer with the reference standing in for the wrong answers that it uses, and without.

        The better mark counts. Only earlier answers are replaced, or two empty ones that call each other
        would both earn full marks.
        """
        used = self.plan.used_by(question.id) if failed else set()
        replaced = tuple(name for name in failed if name in used)
        if not replaced:
            return self._question(question, last)
        stand_ins = {name: getattr(self.suite.bench.reference, name) for name in replaced}
        # A cell that failed may owe it to the wrong answer, and then has to be run again.
        mishaps = [
            names(s.source)
            for s, ran in zip(self.plan.steps, self.ran, strict=True)
            if ran.stopped or ran.failure
        ]
        defined = all((used - {*replaced} | {question.id}).isdisjoint(cell.binds) for cell in mishaps)
        self.session.pin(stand_ins, rerun=not (defined and self.plan.only_calls(question.id, replaced)))
        helped = replace(self._question(question, last=False), follow_through=replaced)
        self.session.pin({})
        if helped.outcome in ("right", "error"):
            return helped
        alone = self._question(question, last)
        return helped if helped.outcome == "wrong" and (helped.score or 0) >= (alone.score or 0) else alone

    def _question(self, question: Question, last: bool) -> QuestionResult:
        name = question.id
        verdicts = self._verdicts(name, last)
        errors = [error for _, error in verdicts if error is not None]
        if not errors:
            passed = tuple(CheckResult(check.title, check.points, check.points) for check, _ in verdicts)
            return QuestionResult(name, "right", question.points, passed)
        missing = all(isinstance(error, Missing) for _, error in verdicts)
        cause = wording.undefined(name, self.plan, self.ran) if missing else ""
        if missing and not cause or all(_is_stub(error, name) for _, error in verdicts):
            return QuestionResult(name, "blank", 0)

        checks = []
        for check, error in verdicts:
            if error is None:
                checks.append(CheckResult(check.title, check.points, check.points))
            elif broken := self.diagnosis.verdict("", check, self.seed):
                detail = f"The reference itself fails {check.item.nodeid}: {wording.for_instructor(broken)}"
                return QuestionResult(
                    name, "error", None, (CheckResult(check.title, 0, check.points, "", detail),)
                )
            else:
                told = cause or wording.for_student(error, self.plan)
                checks.append(CheckResult(check.title, 0, check.points, told, wording.for_instructor(error)))
        score = round(sum(check.score for check in checks), 6)
        return QuestionResult(
            name, "wrong", score, tuple(checks), self.diagnosis.mistake(name, verdicts, self.seed)
        )

    def _verdicts(self, name: str, last: bool) -> list[tuple[Check, Verdict]]:
        """After a timeout, the question's other checks are not run. After a crash, they are."""
        verdicts: list[tuple[Check, Verdict]] = []
        pending = list(self.suite.checks[name])
        while pending:
            before, promised = len(pending), "" if name in self.suite.roaming else name
            with self.session.question(promised, last) as remote:
                student = Student(remote)
                while pending and self.session.alive:
                    check = pending.pop(0)
                    try:
                        self.session.clock.start(in_check=True)
                        verdicts.append((check, self.suite.run(check, student, self.seed)))
                    except Stopped as out_of_time:
                        verdicts.append((check, out_of_time))
                if promised and student._seen.keys() - {name}:
                    self.suite.roaming.add(name)
                    self.session.close()
            error = verdicts[-1][1] if verdicts else None
            if pending and (len(pending) == before or isinstance(error, Stopped) and error.timed_out):
                skipped = Stopped("was not run on this check, since it had been stopped before")
                return verdicts + [(check, skipped) for check in pending]
        return verdicts

    def _oddities(self, notebook: Notebook, results: dict[str, QuestionResult]) -> list[Note]:
        blank = [name for name, result in results.items() if result.outcome == "blank"]
        handout = {tidy(cell.source) for cell in self.suite.assignment.handouts[0].cells} if blank else set()
        own = (
            [cell for cell in notebook.cells if cell.source.strip() and tidy(cell.source) not in handout]
            if blank
            else []
        )
        inert = {name for cell in own if cell.kind != "code" for name in definitions(cell.source).names}
        notes = [
            Note(f"The answer to `{name}` is in a markdown or raw cell, so it was not run.", review=True)
            for name in blank
            if name in inert
        ]
        if len(blank) == len(results) and not notes:
            what = (
                "No question of this assignment is answered in it" if own else "It is the untouched handout"
            )
            notes.append(Note(f"{what}. Was the right file handed in?", review=True))
        return notes + wording.out_of_time(self.session.clock)


def _is_stub(error: Verdict, name: str) -> bool:
    is_raised = isinstance(error, Raised) and error.failure.kind == "NotImplementedError"
    return is_raised and isinstance(error, Raised) and [frame[2] for frame in error.failure.frames] == [name]
