"""One student's feedback: a single file that loads nothing and runs nothing.

The template is given no Result and no model answer, and never reads a check's `detail` or a standing's
`reasons`, which are the instructor's.
"""

from autograder.gradebook import QuestionStanding, Standing
from autograder.model import Assignment, Result, Submission
from autograder.reports import layout, notebook


def render(
    assignment: Assignment, standing: Standing, submission: Submission | None, result: Result | None
) -> str:
    notebooks = submission.notebooks if submission else ()
    runs = result.cells if result else ()
    allowance = notebook.Allowance()
    return layout.render(
        "reports/templates/feedback.html",
        title=assignment.title,
        standing=standing,
        questions=[(question, verdict(question)) for question in standing.questions],
        prompts={question.id: question.prompt for question in assignment.questions if question.written},
        answers={
            question.id: allowance.markdown(question.answer, question.attachments)
            for question in (result.questions if result else ())
            if question.answer.strip()
        },
        failed=[(run, notebook.anchor(run.notebook, run.cell)) for run in runs if run.error],
        anchors=notebook.definitions(notebooks),
        notebooks=list(zip([each.name for each in notebooks], notebook.render(notebooks, runs), strict=True)),
    )


def verdict(question: QuestionStanding) -> tuple[str, str]:
    """How a question went: a style, and the words for it."""
    if question.score is None:
        return "waiting", "Waiting for a marker" if question.written and question.result else "Not marked"
    outcome = question.result.outcome if question.result else None
    if question.score == 0 and outcome == "blank":
        return "blank", "Not attempted"
    # A question may be worth nothing, and then only its checks say how it went.
    if question.score >= question.points and (question.points or outcome != "wrong"):
        return "right", "Full marks"
    if question.score > 0:
        return "partly", "Part marks"
    return "wrong", "No marks" if question.written else "Not right yet"
