"""Marks one submission in otter's format."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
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
Verdict = Failure | Stopped | None  # what made a case fail


def serve(assignment: Assignment, checks: OtterChecks, use: Callable[[Marker], None]) -> None:
    tools.open_lightly("otter")
    # This imports otter's scoring now, so that every fork has it.
    _score(Test("", cases=(), all_or_nothing=False, source="", needs=(), builtins=()), [])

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
    """Give the steps that otter would run, each with its position in the notebook if it is the student's."""
    yield Step(""), None
    seeding = [(Step(checks.seeding), None)] if checks.seeding else []
    has_hidden_cases = any(test.has_hidden_case for test in checks.tests.values())
    show = True
    for position, cell in enumerate(notebook.cells):
        if running.has_tag(cell, "otter_ignore") or _metadata(cell).get("ignore"):
            continue
        if cell.kind == "code" and not running.has_tag(cell, running.SKIP):
            if has_hidden_cases and ".check(" in cell.source:
                show = False  # from here on, nobody would see the figures
            if not cell.source.startswith("%%"):
                yield from seeding
            if cell.source.strip():
                yield running.step(cell, show=show), position
        stems = _metadata(cell).get("tests")
        if isinstance(stems, list):
            yield from seeding
            yield Step("\n".join(f"__import__('otter').Notebook().check({stem!r})" for stem in stems)), None


def _metadata(cell: Cell) -> dict[str, Any]:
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
        notes = [*_oddities(notebook, self.checks, questions), *wording.out_of_time(self.session.clock)]
        return Result(tuple(questions), tuple(cells), tuple(notes))

    def _fetch(self, stem: str, step: int) -> dict[str, object] | None:
        """Give a test as plain data for the sandbox, and note what the student may know from now on."""
        test = self.checks.tests.get(stem)
        if test is None:
            return None
        if test.has_hidden_case:
            self.exposed = step if self.exposed is None else min(step, self.exposed)
        if self.exposed is not None:
            self.guarded.add(stem)
        return {
            "size": len(test.cases),
            "needs": test.needs,
            "builtins": test.builtins,
            "source": test.source,
            "doctests": [] if test.source else [case.doctest for case in test.cases],
        }

    def _verdicts(self) -> dict[str, Sequence[Verdict]]:
        """Take each test's verdicts from where the notebook last called it. Run the other tests now."""
        called: Mapping[str, Sequence[Verdict]] = {}
        with contextlib.suppress(Stopped):
            called = running.ask(self.session, dict[str, list[Failure | None]], "otter", "results")
        verdicts = {}
        for stem, test in self.checks.tests.items():
            if stem in called and len(called[stem]) == len(test.cases):
                verdicts[stem] = called[stem]
            else:
                sent = self._fetch(stem, len(self.plan.steps))
                verdicts[stem] = [self._run_case(sent, index) for index in range(len(test.cases))]
        return verdicts

    def _run_case(self, sent: dict[str, object] | None, index: int) -> Verdict:
        try:
            return running.ask(self.session, Failure | None, "otter", "run_case", sent, index)
        except Stopped as stop:
            return stop

    def _question(self, stem: str, verdicts: Sequence[Verdict]) -> QuestionResult:
        test = self.checks.tests[stem]
        passed = [verdict is None for verdict in verdicts]
        results = []
        for number, (case, verdict) in enumerate(zip(test.cases, verdicts, strict=True), 1):
            title = f"Hidden case {number}" if case.hidden else case.name
            if verdict is not None:
                told = _message(case, self._cause(stem, verdict))
                results.append(CheckResult(title, 0, case.points, told, f"{verdict}\n{case.doctest}".strip()))
            elif test.all_or_nothing and not all(passed):
                told = "This case passed, but the question counts only if all of its cases do."
                results.append(CheckResult(title, 0, case.points, told))
            else:
                told = case.success_message if case.points and not case.hidden else ""
                results.append(CheckResult(title, case.points, case.points, told))
        score = round(_score(test, passed), 6)
        return QuestionResult(test.name, "right" if all(passed) else "wrong", score, tuple(results))

    def _cause(self, stem: str, verdict: Failure | Stopped) -> str:
        """Say why a case failed, in the student's own words only if those cannot repeat a hidden case."""
        if isinstance(verdict, Stopped):
            return wording.for_student(verdict, self.plan)
        if stem not in self.guarded:
            return str(verdict).removesuffix(": ").removeprefix("AssertionError: ")
        if verdict.kind == "AssertionError":
            return wording.for_student(AssertionError(), self.plan)
        return wording.for_student(Raised(verdict), self.plan)


def _message(case: Case, cause: str) -> str:
    """Tell the student of a failed case. Of a hidden one, they learn only the cause."""
    if case.hidden:
        return cause
    code = " ".join(case.doctest.split())[:300]
    quoted = f"`{code}`" if code else ""
    return " ".join(part for part in (case.failure_message, quoted, cause) if part)


def _oddities(notebook: Notebook, checks: OtterChecks, questions: list[QuestionResult]) -> Iterator[Note]:
    """Point out whatever puts the mark in doubt."""
    for plugin in checks.plugins:
        yield Note(f"The course's otter plugin {plugin} was not run, and could change the mark.", review=True)
    results = zip(checks.tests.values(), questions, strict=True)
    failed = [test for test, question in results if question.outcome != "right"]
    if not failed:
        return
    code = [cell.source for cell in notebook.cells if cell.kind == "code"]
    texts = [cell.source for cell in notebook.cells if cell.kind != "code"]
    bound = {name for source in code for name in names(source).binds}
    inert = {name for text in texts for name in definitions(text).names} - bound
    stranded = [test.name for test in failed if inert.intersection(test.needs)]
    for name in stranded:
        yield Note(f"The answer to `{name}` may be in a markdown or raw cell, which is not run.", review=True)
    if stranded or len(failed) < len(questions):
        return
    # The zip holds no handout to compare with, but `otter assign` leaves "..." where answers go.
    if any(line.rstrip().endswith("...") for source in code for line in source.splitlines()):
        yield _wrong_file("the untouched handout")
    elif not any(bound.intersection(test.needs) for test in failed):
        yield _wrong_file("another assignment's notebook")


def _wrong_file(what: str) -> Note:
    return Note(f"No question is right, and this may be {what}. Was the right file handed in?", review=True)


def _score(test: Test, passed: list[bool]) -> float:
    """Score the test by otter's own rules."""
    from otter.test_files import OKTestFile, TestCase, TestCaseResult

    cases = [TestCase(case.name, None, case.hidden, case.points, None, None) for case in test.cases]
    file = OKTestFile(test.name, "", cases, test.all_or_nothing)
    file.test_case_results = [TestCaseResult(case, None, ok) for case, ok in zip(cases, passed, strict=True)]
    return file.score
