"""One student's feedback: a single file that loads nothing and runs nothing.

The template is given no Result and no model answer, and never reads a check's `detail` or a standing's
`reasons`, which are the instructor's.
"""

from typing import Literal, NamedTuple

from markupsafe import Markup

from autograder.gradebook import QuestionStanding, Standing
from autograder.model import CheckResult, Outline, Result, Submission
from autograder.reports import layout, notebook

Tone = Literal["right", "partly", "wrong", "blank", "waiting"]  # each is a class in base.css


class Verdict(NamedTuple):
    tone: Tone
    words: str


def render(
    assignment: Outline, standing: Standing, submission: Submission | None, result: Result | None
) -> str:
    notebooks = submission.notebooks if submission else ()
    result = result or Result()
    names = [each.name for each in notebooks]
    return layout.render(
        "reports/templates/feedback.html",
        title=assignment.title,
        standing=standing,
        questions=[(question, verdict(question)) for question in standing.questions],
        prompts={question.id: question.prompt for question in assignment.questions if question.written},
        answers=_written_answers(result),
        passed=_passed,
        failed=[(run, notebook.anchor(run.notebook, run.cell)) for run in result.cells if run.error],
        anchors=notebook.definitions(notebooks),
        notebooks=list(zip(names, notebook.render(notebooks, result.cells), strict=True)),
    )


def verdict(question: QuestionStanding) -> Verdict:
    """Say how a question went."""
    if question.score is None:
        if question.written and question.result:
            return Verdict("waiting", "Waiting for a marker")
        return Verdict("waiting", "Not marked")
    outcome = question.result.outcome if question.result else None
    if question.score == 0 and outcome == "blank":
        return Verdict("blank", "Not attempted")
    # A question may be worth nothing, and then only its checks say how it went.
    failed_for_no_points = question.points == 0 and outcome == "wrong"
    if question.score >= question.points and not failed_for_no_points:
        return Verdict("right", "Full marks")
    if question.score > 0:
        return Verdict("partly", "Part marks")
    if question.written:
        return Verdict("wrong", "No marks")
    return Verdict("wrong", "Not right yet")


def _passed(check: CheckResult) -> bool:
    """Whether a check passed. One that is worth nothing shows a failure only by its message."""
    if check.points == 0 and check.message:
        return False
    return check.score >= check.points


def _written_answers(result: Result) -> dict[str, Markup]:
    allowance = notebook.Allowance()
    return {
        question.id: allowance.markdown(question.answer, question.attachments)
        for question in result.questions
        if question.answer.strip()
    }
