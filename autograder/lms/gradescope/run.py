"""Marks one submission inside Gradescope's container, from the folder /autograder."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder import gradebook, intake
from autograder.errors import UserError
from autograder.formats import packing
from autograder.gradebook import QuestionStanding, Standing
from autograder.grading import loop
from autograder.model import Assignment, Cell, Limits, Notebook, QuestionResult, Result, Submission
from autograder.reports.feedback import verdict

MEMORY_MB = 300  # what Gradescope's usual 768 MB leaves for a student's own data
MOST_FAILED_CELLS = 20
STUDENT = "student"


def main() -> None:
    assignment = packing.unpack(Path("source"))
    if assignment.limits.memory_mb == Limits().memory_mb:
        assignment = replace(assignment, limits=replace(assignment.limits, memory_mb=MEMORY_MB))
    if sys.argv[1:] == ["--try"]:
        _try(assignment)
        return
    submission = intake.receive(STUDENT, _uploaded(Path("submission")), assignment)
    standing, result = _grade(assignment, submission)
    Path("results/results.json").write_text(json.dumps(_results(standing, result)))


def _uploaded(folder: Path) -> dict[str, bytes]:
    """Read the student's files. A link is left out, since it could lead to the checks."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _try(assignment: Assignment) -> None:
    """Grade the solution. Without one, grade the handout or an empty notebook, to see that the tests run."""
    solution = assignment.checks.solution()
    notebooks = assignment.handouts
    if solution or not notebooks:
        notebooks = (Notebook("solution.ipynb", tuple(Cell("code", code) for code in solution)),)
    standing, _ = _grade(assignment, Submission(STUDENT, assignment.name, notebooks))
    lost = [q.id for q in standing.questions if not q.written and verdict(q)[0] != "right"]
    if solution and lost:
        raise UserError(f"In this image, the solution loses marks on {', '.join(lost)}.")


def _grade(assignment: Assignment, submission: Submission) -> tuple[Standing, Result]:
    # Root can always run the code as another user, whom file modes keep out.
    options = loop.Options(jobs=1, allow_unconfined=os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as out, gradebook.Gradebook(Path(out)) as book:
        [assignment] = gradebook.receive(book, [assignment], [submission])
        attempts = gradebook.ungraded(book, assignment.name)
        loop.Grader(options).grade(book, assignment, attempts, lambda *_: None)
        standing = gradebook.standing(book, assignment.name, STUDENT)
        if standing.status == "error":
            raise UserError(" ".join(standing.reasons))
        result = gradebook.result_of(book, attempts[0]) if attempts else None
        return standing, result or Result()


def _results(standing: Standing, result: Result) -> dict[str, object]:
    """Write results.json, as Gradescope defines it."""
    coded = [question for question in standing.questions if not question.written]
    if standing.unreadable:
        coded = []
    return {
        "score": standing.raw_score or 0,
        "output": "\n".join(_overview(standing, result)),
        "output_format": "text",  # the default would render a student's HTML
        "stdout_visibility": "hidden",
        "tests": [_test(number, question) for number, question in enumerate(coded, 1)],
    }


def _overview(standing: Standing, result: Result) -> Iterator[str]:
    if standing.unreadable:
        yield standing.unreadable
    for note in standing.notes:
        yield note.text
    failed = [run for run in result.cells if run.error]
    for run in failed[:MOST_FAILED_CELLS]:
        yield f"Cell {run.cell + 1} failed: {run.error[-500:]}"
    written = [question.id for question in standing.questions if question.written]
    if written:
        yield f"Marked by hand, and not part of this score: {', '.join(written)}."


def _test(number: int, question: QuestionStanding) -> dict[str, object]:
    assert question.result is not None
    tone, words = verdict(question)
    return {
        "name": question.id,
        "number": str(number),
        "score": question.score,
        "max_score": question.points,
        "status": "passed" if tone == "right" else "failed",
        "output": "\n".join([f"{words}.", *_feedback(question.result)]),
        "output_format": "text",
    }


def _feedback(result: QuestionResult) -> Iterator[str]:
    if result.mistake:
        yield result.mistake.text
        if result.mistake.hint:
            yield f"Hint: {result.mistake.hint}"
    if result.follow_through:
        yield f"Marked with a working {' and '.join(result.follow_through)} in place of yours."
    for check in result.checks:
        yield f"[{check.score:.3g}/{check.points:.3g}] {check.title}"
        if check.message:
            yield f"    {check.message}"


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"autograder: {error}")
