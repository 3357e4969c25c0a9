"""Runs a notebook's cells once, and marks its coding questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.checks.answers import Missing, Student, names_asked_of
from autograder.formats.native import wording
from autograder.formats.native.diagnosis import Diagnosis, Verdict
from autograder.formats.native.plan import Plan
from autograder.formats.native.suite import Check, Suite
from autograder.model import CellRun, CheckResult, Question, QuestionResult
from autograder.notebooks.names import names
from autograder.sandbox.remote import Raised
from autograder.sandbox.session import Ran, Session
from autograder.sandbox.watch import Stopped

Verdicts = list[tuple[Check, Verdict]]
SKIPPED = "was not run on this check, since it had been stopped before"


@dataclass(frozen=True)
class Run:
    suite: Suite
    diagnosis: Diagnosis
    seed: int
    plan: Plan
    session: Session
    ran: list[Ran]
    former_names: Mapping[str, str]  # by question, where the notebook answers it under an earlier id

    def mark(self, questions: Sequence[Question]) -> dict[str, QuestionResult]:
        results: dict[str, QuestionResult] = {}
        for question in questions:
            failed = [name for name, result in results.items() if result.outcome in ("wrong", "blank")]
            results[question.id] = self._follow_through(question, failed, last=question is questions[-1])
        return results

    def cells(self) -> tuple[CellRun, ...]:
        """The notebook's cells that failed or have something to show."""
        return tuple(
            CellRun(0, position, wording.cell_error(ran), ran.outputs)
            for position, ran in zip(self.plan.cells, self.ran, strict=True)
            if position is not None and (ran.failure or ran.stopped or ran.outputs)
        )

    def names_in_failed_cells(self) -> set[str]:
        steps = zip(self.plan.steps, self.ran, strict=True)
        failed = [step.source for step, ran in steps if ran.stopped or ran.failure]
        return {name for source in failed for name in names(source).binds}

    def _name(self, question: str) -> str:
        """What the notebook calls its answer."""
        return self.former_names.get(question, question)

    def _follow_through(self, question: Question, failed: list[str], *, last: bool) -> QuestionResult:
        """Mark an answer with the reference standing in for the wrong answers that it uses, and without.

        The better mark counts. Only earlier answers are replaced, or two empty ones that call each other
        would both earn full marks.
        """
        name = self._name(question.id)
        used = self.plan.used_by(name) if failed else set()
        replaced = tuple(earlier for earlier in failed if self._name(earlier) in used)
        if not replaced:
            return self._question(question, last=last)
        stand_ins = {self._name(each): getattr(self.suite.bench.reference, each) for each in replaced}
        # A cell that failed may owe it to the wrong answer, and then has to be run again.
        lacks_a_name = self.names_in_failed_cells() & (used.difference(stand_ins) | {name})
        self.session.pin(stand_ins, rerun=bool(lacks_a_name) or not self.plan.only_calls(name, stand_ins))
        helped = replace(self._question(question, last=False), follow_through=replaced)
        self.session.pin({})
        if helped.outcome in ("right", "error"):
            return helped
        alone = self._question(question, last=last)
        if helped.outcome == "wrong" and (helped.score or 0) >= (alone.score or 0):
            return helped
        return alone

    def _question(self, question: Question, *, last: bool) -> QuestionResult:
        name = self._name(question.id)
        if withheld := self._broken(question.id):
            return withheld
        verdicts = self._verdicts(question.id, last=last)
        errors = [error for _, error in verdicts]
        if all(error is None for error in errors):
            passed = tuple(CheckResult(check.title, check.points, check.points) for check, _ in verdicts)
            return QuestionResult(question.id, "right", question.points, passed)
        if all(_is_stub(error, name) for error in errors):
            return QuestionResult(question.id, "blank", 0)
        if not all(isinstance(error, Missing) for error in errors):
            return self._wrong(question.id, verdicts)
        cause = wording.undefined(name, self.plan, self.ran)
        if cause:
            return self._wrong(question.id, verdicts, cause)
        return QuestionResult(question.id, "blank", 0)

    def _broken(self, question: str) -> QuestionResult | None:
        """No mark, if the reference fails one of the checks. Passing such a check proves nothing either."""
        for check in self.suite.checks[question]:
            if error := self.diagnosis.verdict("", check, self.seed):
                detail = f"The reference itself fails {check.item.nodeid}: {wording.for_instructor(error)}"
                withheld = CheckResult(check.title, 0, check.points, "", detail)
                return QuestionResult(question, "error", None, (withheld,))
        return None

    def _wrong(self, question: str, verdicts: Verdicts, cause: str = "") -> QuestionResult:
        checks = []
        for check, error in verdicts:
            if error is None:
                checks.append(CheckResult(check.title, check.points, check.points))
            else:
                told = cause or wording.for_student(error, self.plan)
                checks.append(CheckResult(check.title, 0, check.points, told, wording.for_instructor(error)))
        score = round(sum(check.score for check in checks), 6)
        mistake = self.diagnosis.mistake(question, verdicts, self.seed)
        return QuestionResult(question, "wrong", score, tuple(checks), mistake)

    def _verdicts(self, question: str, *, last: bool) -> Verdicts:
        """Run the question's checks. After a crash the others are still run, but not after a timeout."""
        checks = self.suite.checks[question]
        verdicts: Verdicts = []
        while len(verdicts) < len(checks):
            more = self._until_sandbox_ends(question, checks[len(verdicts) :], last=last)
            verdicts += more
            if not more or _timed_out(more[-1][1]):
                break
        return verdicts + [(check, Stopped(SKIPPED)) for check in checks[len(verdicts) :]]

    def _until_sandbox_ends(self, question: str, checks: Sequence[Check], *, last: bool) -> Verdicts:
        verdicts: Verdicts = []
        promised = "" if question in self.suite.roaming else self._name(question)
        with self.session.question(promised, last=last) as remote:
            student = Student(remote, self.former_names)
            for check in checks:
                if not self.session.alive:
                    break
                try:
                    self.session.clock.start(in_check=True)
                    verdicts.append((check, self.suite.run(check, student, self.seed)))
                except Stopped as out_of_time:
                    verdicts.append((check, out_of_time))
            if promised and names_asked_of(student) - {question}:
                self.suite.roaming.add(question)
                self.session.close()
        return verdicts


def _timed_out(verdict: Verdict) -> bool:
    return isinstance(verdict, Stopped) and verdict.timed_out


def _is_stub(error: Verdict, name: str) -> bool:
    """Did the function itself raise NotImplementedError, as it does in the handout?"""
    if not isinstance(error, Raised) or error.failure.kind != "NotImplementedError":
        return False
    return [function for _, _, function in error.failure.frames] == [name]
