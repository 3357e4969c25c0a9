"""Marks one submission in nbgrader's format."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from autograder.formats import running, tools
from autograder.formats.native import wording
from autograder.formats.nbgrader import arrange, scoring
from autograder.formats.nbgrader.arrange import Slot
from autograder.formats.nbgrader.checks import Master, NbgraderChecks
from autograder.formats.shadowing import unshadowed
from autograder.model import (
    Assignment,
    Cell,
    CellRun,
    Marker,
    MarkOptions,
    Note,
    QuestionResult,
    Result,
    Submission,
)
from autograder.notebooks.names import definitions, names
from autograder.notebooks.write import dumps
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.session import Session, Step
from autograder.sandbox.watch import Stopped

INSIDE = "__import__('sys').modules['_sandbox.nbgrader']"  # see sandbox/inside/nbgrader.py
UNTOUCHED = Note("It is the untouched handout. Was the right file handed in?", review=True)
LATE = Note("It came after nbgrader's due date. nbgrader's late penalty is not in this mark.", review=True)


def serve(assignment: Assignment, checks: NbgraderChecks, use: Callable[[Marker], None]) -> None:
    tools.open_lightly("nbgrader")
    scoring.warm_up()

    def mark(submission: Submission, launcher: Launcher, options: MarkOptions) -> Result:
        return _Marking(assignment, checks, submission, launcher).result()

    use(mark)


@dataclass
class _Run:
    """What came of running one notebook."""

    tests: dict[str, QuestionResult] = field(default_factory=dict)
    cells: list[CellRun] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # that it wrote, for the next notebook

    @property
    def score(self) -> float:
        return sum(test.score or 0 for test in self.tests.values())


class _Script:
    """The steps that run one notebook: the student's cells, with the course's own put back among them."""

    def __init__(self, slots: Sequence[Slot], masters: Sequence[Master]) -> None:
        self.steps = [Step("")]  # the first is kept for the set-up
        self.positions: list[int | None] = [None]  # of each step in the notebook, if it is the student's
        self.course: dict[int, Master] = {}  # the course's own cells, by step
        self._bound: set[str] = set()
        for slot in slots:
            self._add(slot, masters)

    def _add(self, slot: Slot, masters: Sequence[Master]) -> None:
        if not _runs_as_code(slot, masters):
            return
        restored = None
        if slot.master is not None and masters[slot.master].role in arrange.RESTORED:
            restored = masters[slot.master]
            self.course[len(self.steps)] = restored
            self.steps.append(Step(unshadowed(restored.source, self._bound), show=restored.role == "test"))
            self.positions.append(None)
        if not slot.cell or running.has_tag(slot.cell, running.SKIP):
            return
        source = arrange.additions(slot.cell.source, restored) if restored else slot.cell.source
        if source.strip():
            self._bound |= names(source).binds.keys()
            self.steps.append(running.step(replace(slot.cell, source=source), show=restored is None))
            self.positions.append(slot.position)

    def first_hidden_test(self) -> int:
        hidden = (step for step, master in self.course.items() if master.has_hidden_part)
        return min(hidden, default=len(self.steps))

    def to_run(self, exposed: int, handed_in: list[str]) -> list[Step]:
        """Give the steps with their set-up. From step `exposed` on, the student's cells show nothing."""
        course_cells = [f"<cell {step}>" for step in self.course]
        steps = [Step(f"{INSIDE}.watch({course_cells}, {handed_in})"), *self.steps[1:]]
        for i in range(exposed, len(steps)):
            if i not in self.course:
                steps[i] = replace(steps[i], show=False)
        return steps


def _runs_as_code(slot: Slot, masters: Sequence[Master]) -> bool:
    """A cell that nbgrader tracks is run as what it is in the source, whatever the student made of it."""
    if slot.master is not None and masters[slot.master].role != "plain":
        return masters[slot.master].kind == "code"
    return slot.cell is not None and slot.cell.kind == "code"


@dataclass
class _Marking:
    assignment: Assignment
    checks: NbgraderChecks
    submission: Submission
    launcher: Launcher
    exposed: bool = False  # could an earlier notebook have written a hidden test to a file?

    def result(self) -> Result:
        files = self._files()
        results = {q.id: QuestionResult(q.id, "blank", 0) for q in self.assignment.questions}
        cells: list[CellRun] = []
        notes: list[Note] = []
        is_touched = False
        for number, notebook in enumerate(self.submission.notebooks):
            masters = self.checks.masters_of(notebook.name)
            slots = arrange.identify(notebook, masters)
            run = self._best_run(number, slots, masters, files)
            results |= run.tests | _written(slots, masters)
            cells += run.cells
            notes += [*run.notes, *_inert_answers(slots, masters, run)]
            files |= run.files
            if not all(arrange.is_untouched(slot, masters) for slot in slots):
                is_touched = True
            if run.files and any(master.has_hidden_part for master in masters):
                self.exposed = True
        if not is_touched:
            notes.append(UNTOUCHED)
        if _is_late(self.submission.submitted_at, self.checks.due):
            notes.append(LATE)
        return Result(tuple(results.values()), tuple(cells), tuple(notes))

    def _files(self) -> dict[str, bytes]:
        """Give the scratch folder's files. They include the notebooks, if one might `%run` another."""
        notebooks = self.submission.notebooks
        files = self.checks.defaults | self.submission.files | self.assignment.files
        code = (cell.source for notebook in notebooks for cell in notebook.cells if cell.kind == "code")
        if any(".ipynb" in source for source in code):
            return {notebook.name: dumps(notebook) for notebook in notebooks} | files
        return files

    def _best_run(
        self, number: int, slots: list[Slot], masters: Sequence[Master], files: dict[str, bytes]
    ) -> _Run:
        """Run the notebook as it is. If cells were moved and a test fails, also try the handout's order."""
        run = self._run(number, arrange.restore(slots, masters), masters, files)
        ordered = arrange.in_source_order(slots)
        if ordered != slots and any(test.outcome != "right" for test in run.tests.values()):
            again = self._run(number, arrange.restore(ordered, masters), masters, files)
            if again.score > run.score:
                again.notes.append(Note("Cells had been moved, and were run in the handout's order."))
                return again
        return run

    def _run(
        self, number: int, slots: list[Slot], masters: Sequence[Master], files: dict[str, bytes]
    ) -> _Run:
        script = _Script(slots, masters)
        exposed = 0 if self.exposed else script.first_hidden_test()
        steps = script.to_run(exposed, list(self.submission.files))
        run = _Run()
        with Session(self.launcher, steps, files, strict=True) as session:
            ran = session.run()
            if number + 1 < len(self.submission.notebooks):
                with suppress(Stopped):  # nbgrader runs all of an assignment's notebooks in one folder
                    run.files = running.ask(session, dict[str, bytes], "nbgrader", "written")
        plan = running.own_steps(steps, script.positions)
        for step, master in script.course.items():
            if master.role == "test":
                test = scoring.TestRun(master, step, ran[step], may_quote=step < exposed)
                run.tests[master.question], notes = scoring.result(test, plan, self.checks.harmless)
                run.notes += notes
        run.cells = running.cell_runs(number, plan, ran, exposed)
        run.notes += [*_cells_put_back(slots, masters), *wording.out_of_time(session.clock)]
        return run


def _is_late(time: datetime | None, due: datetime | None) -> bool:
    if time is None or due is None:
        return False
    return time.replace(tzinfo=time.tzinfo or UTC) > due


def _cells_put_back(slots: Sequence[Slot], masters: Sequence[Master]) -> Iterator[Note]:
    lost = [masters[slot.master] for slot in slots if slot.master is not None and not slot.cell]
    ids = [f"`{master.grade_id}`" for master in lost if master.kind == "code" and master.given]
    if ids:
        yield Note(f"These cells of the handout were not found, and were put back: {', '.join(ids)}.")


def _written(slots: Sequence[Slot], masters: Sequence[Master]) -> dict[str, QuestionResult]:
    """Collect the answers that a person has to mark."""
    results = {}
    for index, master in enumerate(masters):
        if master.role not in ("written", "task"):
            continue
        cells = arrange.answer_cells(slots, masters, index)
        texts = [_as_markdown(cell) for cell in cells]
        if master.role == "task":
            texts.append("*This task is marked on the whole notebook.*")
        if texts:
            pictures = {name: uri for cell in cells for name, uri in cell.attachments.items()}
            results[master.question] = QuestionResult(
                master.question, "written", None, answer="\n\n".join(texts), attachments=pictures
            )
    return results


def _as_markdown(cell: Cell) -> str:
    return f"````python\n{cell.source}\n````" if cell.kind == "code" else cell.source


def _inert_answers(slots: Sequence[Slot], masters: Sequence[Master], run: _Run) -> Iterator[Note]:
    """Point out answers in a cell that is no longer code. One that kept its grade_id runs, as in nbgrader."""
    failed = [m for m in masters if m.role == "test" and run.tests[m.question].outcome != "right"]
    for slot in slots:
        if not slot.cell or slot.cell.kind == "code" or arrange.is_untouched(slot, masters):
            continue
        where = f"is in cell {(slot.position or 0) + 1}, a markdown or raw cell"
        if slot.master is None:
            defined = definitions(slot.cell.source).names
            for test in failed:
                if defined & names(test.source).needs:
                    yield Note(f"The answer to `{test.question}` {where}, so it was not run.", review=True)
        elif masters[slot.master].role == "answer" and masters[slot.master].kind == "code":
            question = next((m.question for m in masters[slot.master :] if m.question), "")
            yield Note(f"The answer to `{question}` {where}. It was run as code.", review=True)
