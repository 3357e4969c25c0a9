"""Marks one submission in nbgrader's format."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC

from autograder.formats import running, tools
from autograder.formats.native import wording
from autograder.formats.native.plan import Plan
from autograder.formats.nbgrader import arrange
from autograder.formats.nbgrader.arrange import Slot
from autograder.formats.nbgrader.checks import Master, NbgraderChecks
from autograder.formats.shadowing import unshadowed
from autograder.model import (
    Assignment,
    CellRun,
    CheckResult,
    Marker,
    Note,
    QuestionResult,
    Result,
    Submission,
)
from autograder.notebooks.names import definitions, names
from autograder.notebooks.write import dumps
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import Raised
from autograder.sandbox.session import Ran, Session, Step
from autograder.sandbox.watch import Stopped

INSIDE = "__import__('sys').modules['_sandbox.nbgrader']"  # see sandbox/inside/nbgrader.py
NUMPY_NUMBER = re.compile(r"np\.(?:float|u?int)\d+\(([0-9.e+-]+)\)")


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


def serve(assignment: Assignment, checks: NbgraderChecks, use: Callable[[Marker], None]) -> None:
    tools.open_lightly("nbgrader")
    _determine_grade(Master("test", "code", "", ""), Ran(), "")  # imports now, before the forks
    use(lambda submission, launcher, options: _Marking(assignment, checks, submission, launcher).result())


@dataclass
class _Marking:
    assignment: Assignment
    checks: NbgraderChecks
    submission: Submission
    launcher: Launcher
    exposed: bool = False  # has an earlier notebook met a hidden test?

    def result(self) -> Result:
        notebooks = self.submission.notebooks
        files = self.checks.defaults | self.submission.files | self.assignment.files
        if any(".ipynb" in cell.source for each in notebooks for cell in each.cells if cell.kind == "code"):
            files = {notebook.name: dumps(notebook) for notebook in notebooks} | files  # for %run
        results = {q.id: QuestionResult(q.id, "blank", 0) for q in self.assignment.questions}
        cells, notes, untouched = [], [], True
        for n, notebook in enumerate(notebooks):
            masters = self.checks.notebooks.get(notebook.name) or next(iter(self.checks.notebooks.values()))
            slots = arrange.identify(notebook, masters)
            run = self._best_run(n, slots, masters, files)
            results |= run.tests | _written(slots, masters)
            cells += run.cells
            notes += run.notes + _inert_answers(slots, masters, run)
            untouched &= all(arrange.is_untouched(slot, masters) for slot in slots)
            self.exposed |= bool(run.files) and any(m.source != m.given for m in masters)
            files |= run.files
        if untouched:
            notes.append(Note("It is the untouched handout. Was the right file handed in?", review=True))
        time = self.submission.submitted_at
        if self.checks.due and time and time.replace(tzinfo=time.tzinfo or UTC) > self.checks.due:
            text = "It came after nbgrader's due date. nbgrader's late penalty is not in this mark."
            notes.append(Note(text, review=True))
        return Result(tuple(results.values()), tuple(cells), tuple(notes))

    def _best_run(
        self, n: int, slots: list[Slot], masters: Sequence[Master], files: dict[str, bytes]
    ) -> _Run:
        run = self._run(n, arrange.restore(slots, masters), masters, files)
        ordered = arrange.in_source_order(slots)
        if ordered != slots and any(test.outcome != "right" for test in run.tests.values()):
            again = self._run(n, arrange.restore(ordered, masters), masters, files)
            if again.score > run.score:
                again.notes.append(Note("Cells had been moved, and were run in the handout's order."))
                return again
        return run

    def _run(self, n: int, slots: list[Slot], masters: Sequence[Master], files: dict[str, bytes]) -> _Run:
        steps, positions, course = _steps(slots, masters)
        steps[0] = Step(f"{INSIDE}.watch({[f'<cell {i}>' for i in course]}, {list(self.submission.files)})")
        hidden = (i for i, master in course.items() if master.source != master.given)
        exposed = 0 if self.exposed else min(hidden, default=len(steps))
        steps = [s if i < exposed or i in course else replace(s, show=False) for i, s in enumerate(steps)]
        run, plan = _Run(), running.own_steps(steps, positions)
        with Session(self.launcher, steps, files, strict=True) as session:
            ran = session.run()
            if n + 1 < len(self.submission.notebooks):
                with suppress(Stopped):  # nbgrader runs all of an assignment's notebooks in one folder
                    run.files = running.ask(session, dict[str, bytes], "nbgrader", "written")
        for i, master in course.items():
            if master.role == "test":
                run.tests[master.question] = self._test(master, i, ran[i], plan, i < exposed, run.notes)
        run.cells = running.cell_runs(n, plan, ran, exposed)
        lost = [masters[s.master or 0] for s in slots if not s.cell]
        if ids := ", ".join(
            f"`{master.grade_id}`" for master in lost if master.kind == "code" and master.given
        ):
            run.notes.append(Note(f"These cells of the handout were not found, and were put back: {ids}."))
        run.notes += wording.out_of_time(session.clock)
        return run

    def _test(
        self, master: Master, step: int, ran: Ran, plan: Plan, is_open: bool, notes: list[Note]
    ) -> QuestionResult:
        score = _determine_grade(master, ran, self.checks.harmless)
        numpy = NUMPY_NUMBER.fullmatch(ran.value or "")
        if score is None or numpy and score and 0 <= _number(numpy[1]) < score:
            text = "ended in a number that nbgrader cannot read as part credit, so it got full marks"
            notes.append(Note(f"The test `{master.question}` {text}.", review=True))
            score = master.points
        stderr = "".join(output.data for output in ran.outputs if output.kind == "stderr")
        if ran.stopped:
            message = detail = f"This test {ran.stopped}."
        elif ran.failure:
            message, detail = _failure(master, step, ran, plan, is_open)
        elif score < master.points and stderr:
            message, detail = f"The test reported a problem. {stderr * is_open}".strip(), stderr
        else:
            message = detail = "The test gave part of the credit." if score < master.points else ""
        blank = bool(ran.failure and ran.failure.kind == "NotImplementedError")
        check = CheckResult(f"Passes the tests in `{master.grade_id}`", score, master.points, message, detail)
        return QuestionResult(
            master.question, "blank" if blank else "wrong" if message else "right", score, (check,)
        )


def _steps(
    slots: Sequence[Slot], masters: Sequence[Master]
) -> tuple[list[Step], list[int | None], dict[int, Master]]:
    """The steps, where the student's are in the notebook, and which are the course's. The first is spare."""
    steps: list[Step] = [Step("")]
    positions: list[int | None] = [None]
    course: dict[int, Master] = {}
    bound: set[str] = set()
    for slot in slots:
        master = None if slot.master is None or masters[slot.master].role == "plain" else masters[slot.master]
        if (master.kind if master else slot.cell and slot.cell.kind) != "code":
            continue
        restored = master if master and master.role in arrange.RESTORED else None
        if restored:
            course[len(steps)] = restored
            steps.append(Step(unshadowed(restored.source, bound), show=restored.role == "test"))
            positions.append(None)
        if slot.cell and not running.has_tag(slot.cell, running.SKIP):
            source = arrange.additions(slot.cell.source, restored) if restored else slot.cell.source
            if source.strip():
                bound |= names(source).binds.keys()
                steps.append(running.step(replace(slot.cell, source=source), show=not restored))
                positions.append(slot.position)
    return steps, positions, course


def _determine_grade(master: Master, ran: Ran, harmless: str) -> float | None:
    """nbgrader's own score for the cell, or None where its result is above the cell's points."""
    from nbformat import from_dict
    from nbgrader.utils import determine_grade

    outputs: list[dict[str, object]] = [{"output_type": "error"}] if ran.failure or ran.stopped else []
    for output in ran.outputs:
        if output.kind == "stderr" and not (harmless and re.search(harmless, output.data)):
            outputs.append({"output_type": "stream", "name": "stderr"})
    if ran.value:
        outputs.append({"output_type": "execute_result", "data": {"text/plain": ran.value}})
    about = {"nbgrader": {"grade": True, "points": master.points}}
    try:
        return determine_grade(from_dict({"cell_type": "code", "metadata": about, "outputs": outputs}))[0]
    except ValueError:
        return None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return -1


def _failure(master: Master, step: int, ran: Ran, plan: Plan, is_open: bool) -> tuple[str, str]:
    """For the student, who sees a line of the test only if the handout has it, and for the instructor."""
    assert ran.failure
    lines = master.source.split("\n")
    number = next((line for file, line, _ in ran.failure.frames if file == f"<cell {step}>"), 0)
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    is_shown = line and line in map(str.strip, master.given.split("\n"))
    what = f"This line of the test failed: `{line[:300]}`" if is_shown else "A hidden test failed."
    if is_open:
        why = str(ran.failure).removesuffix(": ")
    else:
        why = "" if ran.failure.kind == "AssertionError" else wording.for_student(Raised(ran.failure), plan)
    return f"{what} {why}".strip(), f"{ran.failure} (line {number}: {line})"


def _written(slots: Sequence[Slot], masters: Sequence[Master]) -> dict[str, QuestionResult]:
    results = {}
    for index, master in enumerate(masters):
        if master.role in ("written", "task"):
            cells = list(arrange.answer_cells(slots, masters, index))
            texts = [f"````python\n{c.source}\n````" if c.kind == "code" else c.source for c in cells]
            if master.role == "task":
                texts.append("*This task is marked on the whole notebook.*")
            if texts:
                pictures = {name: uri for cell in cells for name, uri in cell.attachments.items()}
                results[master.question] = QuestionResult(
                    master.question, "written", None, answer="\n\n".join(texts), attachments=pictures
                )
    return results


def _inert_answers(slots: Sequence[Slot], masters: Sequence[Master], run: _Run) -> list[Note]:
    """Answers in a cell that is no longer code. One that kept its grade_id is run, as in nbgrader."""
    notes = []
    failed = [m for m in masters if m.role == "test" and run.tests[m.question].outcome != "right"]
    for slot in slots:
        if not slot.cell or slot.cell.kind == "code" or arrange.is_untouched(slot, masters):
            continue
        where = f"is in cell {(slot.position or 0) + 1}, a markdown or raw cell"
        if slot.master is None:
            defined = definitions(slot.cell.source).names
            needing = [m.question for m in failed if defined & names(m.source).needs]
            notes += [Note(f"The answer to `{q}` {where}, so it was not run.", review=True) for q in needing]
        elif masters[slot.master].role == "answer" and masters[slot.master].kind == "code":
            question = next((m.question for m in masters[slot.master :] if m.question), "")
            notes.append(Note(f"The answer to `{question}` {where}. It was run as code.", review=True))
    return notes
