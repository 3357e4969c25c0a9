"""Marks one submission in our own format.

A notebook that was made from an earlier handout is marked with the corrections made since. If it loses points
so, it is also marked as it was handed in, and each question gets the better mark.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.course import known
from autograder.formats.native import coding, doubts, wording, written
from autograder.formats.native.checks import checks_of
from autograder.formats.native.corrections import correct
from autograder.formats.native.diagnosis import Diagnosis
from autograder.formats.native.plan import Plan, bound_by, code_cells, plan_cells
from autograder.formats.native.releases import Release, Releases
from autograder.formats.native.suite import Suite
from autograder.model import (
    Assignment,
    CellRun,
    Marker,
    MarkOptions,
    Note,
    Notebook,
    Question,
    QuestionResult,
    Result,
    Submission,
)
from autograder.notebooks.lines import tidy
from autograder.notebooks.names import definitions
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import Session


def serve(assignment: Assignment, use: Callable[[Marker], None]) -> None:
    suite = Suite(assignment)
    diagnosis = Diagnosis(suite, known.read(assignment.source, {q.id for q in assignment.questions}))
    releases = Releases(assignment)

    def mark(submission: Submission, launcher: Launcher, options: MarkOptions) -> Result:
        if suite.faults:
            return Result(error="\n".join(suite.faults))
        seed = checks_of(assignment).seed if options.seed is None else options.seed
        asked = [question for question in assignment.questions if options.only in ("", question.id)]
        files = submission.files | assignment.files
        marking = _Marking(suite, diagnosis, releases, launcher, seed, asked, submission.notebooks[0], files)
        return marking.result()

    suite.open(lambda: use(mark))


@dataclass(frozen=True)
class _Marks:
    """What the coding questions earned."""

    questions: dict[str, QuestionResult]
    cells: tuple[CellRun, ...]
    notes: list[Note]
    names_in_failed_cells: set[str]

    @property
    def lost_points(self) -> bool:
        return any(result.outcome != "right" for result in self.questions.values())

    def or_better(self, other: "_Marks") -> "_Marks":
        """These marks, but the other's for each question that does better there."""
        best = {name: max(ours, other.questions[name], key=_rank) for name, ours in self.questions.items()}
        return replace(self, questions=best)


def _rank(result: QuestionResult) -> tuple[bool, float, bool]:
    """A broken check must not go unseen, and a wrong answer tells more than none."""
    return result.outcome == "error", result.score or 0, result.outcome != "blank"


@dataclass(frozen=True)
class _Marking:
    suite: Suite
    diagnosis: Diagnosis
    releases: Releases
    launcher: Launcher
    seed: int
    asked: Sequence[Question]
    notebook: Notebook
    files: Mapping[str, bytes]

    def result(self) -> Result:
        held = self.releases.held_by(self.notebook)
        marks = self._coding(held)
        reader = written.Reader(self.notebook, self.releases)
        results = {q.id: reader.answer(q.id) if q.written else marks.questions[q.id] for q in self.asked}
        notes = list(marks.notes)
        if any(result.outcome != "blank" for result in results.values()):  # else it may be any assignment's
            notes += doubts.about_new_questions(self.notebook, held, self.releases, results)
        notes += self._oddities(results)
        broken = [result.checks[0].detail for result in results.values() if result.outcome == "error"]
        return Result(tuple(results.values()), marks.cells, tuple(notes), "\n".join(broken))

    def _coding(self, held: Release) -> _Marks:
        handouts = list(dict.fromkeys([self.releases.current, held]))
        cells = code_cells(self.notebook, handouts)
        as_handed_in = plan_cells(cells, handouts)
        own = bound_by(cell for cell in cells if not cell.role)
        former_names = self._former_names(own, held)
        if held is self.releases.current:
            marks = self._run(as_handed_in, former_names)
        else:
            marks = self._with_corrections(held, as_handed_in, former_names)
        if marks.lost_points and not own.isdisjoint(former_names):  # it has answers under both names
            marks = marks.or_better(self._run(as_handed_in, former_names={}))
        return marks

    def _former_names(self, own: set[str], held: Release) -> dict[str, str]:
        """For each renamed question that the student's `own` names have under an earlier id, that id."""
        found = {}
        for question in self.asked:
            defined = [former for former in self.releases.former_ids(question.id) if former in own]
            if defined:
                found[question.id] = max(defined, key=lambda former: former in held.questions)
        return found

    def _with_corrections(self, held: Release, as_handed_in: Plan, former_names: dict[str, str]) -> _Marks:
        corrected = correct(code_cells(self.notebook, [held, self.releases.current]), held, self.releases)
        plan = plan_cells(corrected.cells, [self.releases.current, held])
        marks = self._run(plan, former_names)
        notes = list(marks.notes)
        broken: set[str] = set()
        if plan.steps != as_handed_in.steps:
            notes.append(wording.corrected([str(change) for change in corrected.made if not change.is_demo]))
            if marks.lost_points:
                uncorrected = self._run(as_handed_in, former_names)
                broken = marks.names_in_failed_cells - uncorrected.names_in_failed_cells
                marks = marks.or_better(uncorrected)

        solution = self.suite.assignment.checks.solution()
        ran = [step.source for step in plan.steps]
        in_doubt = doubts.Doubts(held, self.releases, solution, corrected, ran, broken)
        for name, result in marks.questions.items():
            if result.outcome == "wrong" and (note := in_doubt.about(name, former_names.get(name, name))):
                notes.append(note)
        return replace(marks, notes=notes)

    def _run(self, plan: Plan, former_names: Mapping[str, str]) -> _Marks:
        with Session(self.launcher, plan.steps, self.files) as session:
            ran = session.run()
            run = coding.Run(self.suite, self.diagnosis, self.seed, plan, session, ran, former_names)
            results = run.mark([question for question in self.asked if not question.written])
            notes = plan.notes + wording.out_of_time(session.clock)
            return _Marks(results, run.cells(), notes, run.names_in_failed_cells())

    def _oddities(self, results: Mapping[str, QuestionResult]) -> list[Note]:
        """Notes on blank answers that look like an accident."""
        blank = [name for name, result in results.items() if result.outcome == "blank"]
        if not blank:
            return []
        filled = [cell for cell in self.notebook.cells if cell.source.strip()]
        own = [cell for cell in filled if tidy(cell.source) not in self.releases.texts]
        inert = {name for cell in own if cell.kind != "code" for name in definitions(cell.source).names}
        notes = [
            Note(f"The answer to `{name}` is in a markdown or raw cell, so it was not run.", review=True)
            for name in blank
            if not inert.isdisjoint([name, *self.releases.former_ids(name)])
        ]
        if notes or len(blank) < len(results):
            return notes
        what = "No question of this assignment is answered in it" if own else "It is the untouched handout"
        return [Note(f"{what}. Was the right file handed in?", review=True)]
