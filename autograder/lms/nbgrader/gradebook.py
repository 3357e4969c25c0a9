"""Stores our marks in nbgrader's gradebook, through nbgrader's own interface to it."""

from collections.abc import Sequence
from datetime import UTC
from pathlib import Path

from nbgrader.api import Grade, Gradebook, MissingEntry, SubmittedAssignment
from sqlalchemy.exc import SQLAlchemyError

from autograder.errors import UserError
from autograder.formats.nbgrader import settings
from autograder.formats.nbgrader.checks import NbgraderChecks
from autograder.gradebook import QuestionStanding, Standing
from autograder.model import Assignment

Cells = dict[tuple[str, str], str]  # (notebook, grade_id) -> question


def store(root: Path, assignment: Assignment, standings: Sequence[Standing]) -> str:
    course, name = settings.enter(root), assignment.name
    assert isinstance(assignment.checks, NbgraderChecks)
    masters = assignment.checks.graded_cells()
    cells = {cell: master.question for cell, master in masters.items()}
    marked = [standing for standing in standings if standing.score is not None and standing.attempt]
    stale = UserError(
        f"nbgrader's gradebook does not have the questions that {name} has in source/, so nothing was "
        f"written to it. Run `nbgrader generate_assignment {name} --force`, then this command again."
    )
    file = course.db_url.removeprefix("sqlite:///")
    if file != course.db_url and not Path(file).exists():
        raise stale
    try:
        with Gradebook(course.db_url, course.course_id) as book:
            known = {
                (notebook.name, cell.name): cell.max_score
                for notebook in book.find_assignment(name).notebooks
                for cell in (*notebook.grade_cells, *notebook.task_cells)
            }
            if known != {cell: master.points for cell, master in masters.items()}:
                raise stale
            for standing in marked:
                book.update_or_create_student(standing.student)
                _fill(book.update_or_create_submission(name, standing.student), standing, cells)
                book.db.commit()
    except MissingEntry:
        raise stale from None
    except SQLAlchemyError as error:
        raise UserError(f"nbgrader's gradebook cannot be written: {str(error).splitlines()[0]}.") from None
    line = f"Wrote the marks of {len(marked)} of {len(standings)} students to nbgrader's gradebook."
    if totals := [s.student for s in marked if s.mark and s.mark.points is not None]:
        line += f" It has no place for a total set by hand, so it lacks that of {', '.join(totals)}."
    return line


def _fill(submission: SubmittedAssignment, standing: Standing, cells: Cells) -> None:
    if time := standing.submitted_at:
        submission.timestamp = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    questions = {question.id: question for question in standing.questions}
    penalty = standing.penalty
    for notebook in submission.notebooks:
        comments = {comment.name: comment for comment in notebook.comments}
        earned = 0.0
        for grade in notebook.grades:
            question = questions[cells[notebook.name, grade.name]]
            _fill_grade(grade, question)
            mark = question.mark_in_force
            if mark and mark.comment and grade.name in comments:
                comments[grade.name].manual_comment = mark.comment
            earned += question.score or 0
        if standing.due:  # without a deadline of ours, nbgrader's own penalty is kept
            notebook.late_submission_penalty = min(penalty, earned) or None
            penalty -= min(penalty, earned)


def _fill_grade(grade: Grade, question: QuestionStanding) -> None:
    grade.auto_score = question.result.score if question.result else None
    if question.awarded:
        grade.auto_score = question.points
    mark = question.mark_in_force
    if mark and mark.points is not None and question.score is not None:  # else nbgrader's own hand mark stays
        grade.manual_score = min(question.score, question.points)
        grade.extra_credit = question.score - grade.manual_score or None
    grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
