"""Marks one submission in otter's format."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.formats import running, tools
from autograder.formats.native import wording
from autograder.formats.native.plan import Plan
from autograder.formats.otter.checks import Case, OtterChecks, Test
from autograder.model import (
    Assignment,
    Cell,
    CheckResult,
    Marker,
    MarkOptions,
    Note,
    Notebook,
    QuestionResult,
    Result,
    Submission,
)
from autograder.notebooks.names import definitions, names
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import Failure, Raised
from autograder.sandbox.session import Session, Step
from autograder.sandbox.watch import Stopped

FETCH = "__otter_fetch__"  # see sandbox/inside/otter.py
Verdict = Failure | Stopped | None


def serve(assignment: Assignment, checks: OtterChecks, use: Callable[[Marker], None]) -> None:
    tools.open_lightly("otter")
    _score(Test("", (), False, "", (), ()), [])  # imports now, before the forks

    def mark(submission: Submission, launcher: Launcher, options: MarkOptions) -> Result:
        notebook = submission.notebooks[0]
        steps, positions = zip(*_steps(notebook, checks), strict=True)
        with Session(launcher, steps, submission.files | assignment.files, strict=True) as session:
            result = _Marking(checks, session, running.own_steps(steps, positions)).result(notebook)
        return replace(result, notes=(*result.notes, *_about_the_total(assignment)))

    use(mark)


def _about_the_total(assignment: Assignment) -> Iterator[Note]:
    if assignment.scale.pass_share is not None:
        yield Note(
            f"This is pass or fail: {100 * assignment.scale.pass_share:g}% of the points earn full marks."
        )
    elif assignment.scale.out_of:
        yield Note(f"The questions' points are scaled to a total of {assignment.scale.out_of:g}.")


def _steps(notebook: Notebook, checks: OtterChecks) -> Iterator[tuple[Step, int | None]]:
    """Each with its position in the notebook, if it is the student's."""
    yield Step(""), None
    seeding = [(Step(checks.seeding), None)] if checks.seeding else []
    show, hides = True, any(case.hidden for test in checks.tests.values() for case in test.cases)
    for position, cell in enumerate(notebook.cells):
        if running.has_tag(cell, "otter_ignore") or _about(cell).get("ignore"):
            continue
        if cell.kind == "code" and not running.has_tag(cell, running.SKIP):
            show &= not (hides and ".check(" in cell.source)  # nobody would see the figures
            yield from () if cell.source.startswith("%%") else seeding
            if cell.source.strip():
                yield running.step(cell, show), position
        if isinstance(stems := _about(cell).get("tests"), list):
            yield from seeding
            yield Step("\n".join(f"__import__('otter').Notebook().check({s!r})" for s in stems)), None


def _about(cell: Cell) -> dict[str, Any]:
    about = cell.metadata.get("otter")
    return about if isinstance(about, dict) else {}


@dataclass
class _Marking:
    checks: OtterChecks
    session: Session
    plan: Plan
    exposed: int | None = None  # the first step in which a hidden case was sent
    guarded: set[str] = field(default_factory=set)  # the tests that were run from then on

    def result(self, notebook: Notebook) -> Result:
        self.session.pin({FETCH: lambda stem: self._fetch(stem, self.session.step)}, rerun=True)
        ran = self.session.run()
        verdicts = self._verdicts()
        questions = [self._question(stem, verdicts[stem]) for stem in self.checks.tests]
        exposed = len(ran) if self.exposed is None else self.exposed
        cells = running.cell_runs(0, self.plan, ran, exposed)
        notes = [*self._oddities(notebook, questions), *wording.out_of_time(self.session.clock)]
        return Result(tuple(questions), tuple(cells), tuple(notes))

    def _fetch(self, stem: str, step: int) -> dict[str, Any] | None:
        test = self.checks.tests.get(stem)
        if test is None:
            return None
        if any(case.hidden for case in test.cases) and (self.exposed is None or step < self.exposed):
            self.exposed = step
        if self.exposed is not None:
            self.guarded.add(stem)
        doctests = [] if test.source else [case.doctest for case in test.cases]
        about = {"size": len(test.cases), "needs": test.needs, "builtins": test.builtins}
        return about | {"source": test.source, "doctests": doctests}

    def _verdicts(self) -> dict[str, list[Verdict]]:
        """A test counts where the notebook last called it. The others run now, a case at a time."""
        made: dict[str, list[Any]] = {}
        with contextlib.suppress(Stopped):
            made = running.ask(self.session, dict[str, list[Failure | None]], "otter", "results")
        verdicts: dict[str, list[Verdict]] = {}
        for stem, test in self.checks.tests.items():
            if stem in made and len(made[stem]) == len(test.cases):
                verdicts[stem] = made[stem]
                continue
            verdicts[stem], sent = [], self._fetch(stem, len(self.plan.steps))
            for index in range(len(test.cases)):
                try:
                    verdicts[stem].append(
                        running.ask(self.session, Failure | None, "otter", "run_case", sent, index)
                    )
                except Stopped as stop:
                    verdicts[stem].append(stop)
        return verdicts

    def _question(self, stem: str, verdicts: list[Verdict]) -> QuestionResult:
        test = self.checks.tests[stem]
        score = round(_score(test, [verdict is None for verdict in verdicts]), 6)
        lost = test.all_or_nothing and any(verdicts)
        checks = []
        for number, (case, verdict) in enumerate(zip(test.cases, verdicts, strict=True), 1):
            title = f"Hidden case {number}" if case.hidden else case.name
            if verdict:
                told = self._message(case, verdict, stem in self.guarded)
                checks.append(CheckResult(title, 0, case.points, told, f"{verdict}\n{case.doctest}".strip()))
            elif lost:
                told = "This case passed, but the question counts only if all of its cases do."
                checks.append(CheckResult(title, 0, case.points, told))
            else:
                told = case.success_message if case.points and not case.hidden else ""
                checks.append(CheckResult(title, case.points, case.points, told))
        return QuestionResult(test.name, "wrong" if any(verdicts) else "right", score, tuple(checks))

    def _message(self, case: Case, verdict: Failure | Stopped, guarded: bool) -> str:
        if isinstance(verdict, Stopped):
            why = wording.for_student(verdict, self.plan)
        elif not guarded:
            why = str(verdict).removesuffix(": ").removeprefix("AssertionError: ")
        else:
            error = AssertionError() if verdict.kind == "AssertionError" else Raised(verdict)
            why = wording.for_student(error, self.plan)
        if case.hidden:
            return why
        code = " ".join(case.doctest.split())[:300]
        return " ".join(filter(None, (case.failure_message, code and f"`{code}`", why)))

    def _oddities(self, notebook: Notebook, questions: list[QuestionResult]) -> Iterator[Note]:
        for plugin in self.checks.plugins:
            yield Note(f"The course's otter plugin {plugin} was not run, and could change the mark.", True)
        failed = [
            t for t, q in zip(self.checks.tests.values(), questions, strict=True) if q.outcome != "right"
        ]
        if not failed:
            return
        code = [cell.source for cell in notebook.cells if cell.kind == "code"]
        bound = {name for source in code for name in names(source).binds}
        inert = {
            name for c in notebook.cells if c.kind != "code" for name in definitions(c.source).names
        } - bound
        stranded = [test.name for test in failed if inert.intersection(test.needs)]
        for name in stranded:
            yield Note(f"The answer to `{name}` may be in a markdown or raw cell, which is not run.", True)
        # The zip holds no handout to compare with, but `otter assign` leaves "..." where answers go.
        is_blank = any(line.rstrip().endswith("...") for source in code for line in source.splitlines())
        is_foreign = not any(bound.intersection(test.needs) for test in failed)
        if len(failed) == len(questions) and not stranded and (is_blank or is_foreign):
            what = "the untouched handout" if is_blank else "another assignment's notebook"
            yield Note(f"No question is right, and this may be {what}. Was the right file handed in?", True)


def _score(test: Test, passed: list[bool]) -> float:
    """By otter's own rules."""
    from otter.test_files import OKTestFile, TestCase, TestCaseResult

    cases = [TestCase(case.name, None, case.hidden, case.points, None, None) for case in test.cases]
    file = OKTestFile(test.name, "", cases, test.all_or_nothing)
    file.test_case_results = [TestCaseResult(case, None, ok) for case, ok in zip(cases, passed, strict=True)]
    return file.score
