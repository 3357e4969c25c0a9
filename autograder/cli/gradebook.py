"""Everyday commands on results that are already there: export, history, mark and accept."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options, summary
from autograder.cli.options import RESULTS, Name, Out, Student, Who
from autograder.cli.terminal import say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook

app = typer.Typer()


@contextmanager
def opened(out: Path, assignment: str | None) -> "Iterator[tuple[Gradebook, str]]":
    """The gradebook and the assignment that is meant, with today's deadlines and teams."""
    from autograder import gradebook

    with gradebook.Gradebook(out, create=False) as book:
        name = book.which(assignment)
        gradebook.read_rules(book, name)
        yield book, name


@app.command()
def export(
    out: Out = RESULTS,
    assignment: options.NameOrAll = None,
    roster: options.Roster = None,
    column: options.Column = None,
    autograded_only: options.AutogradedOnly = False,
    class_folder: options.ClassFolder = None,
    same_class: options.SameClass = False,
    jobs: options.Jobs = None,
) -> None:
    """Write grades.csv, feedback and the report again, with today's hand marks and deadlines."""
    from autograder import gradebook
    from autograder.lms import sheets
    from autograder.reports.publish import publish

    with gradebook.Gradebook(out, create=False) as book:
        names = book.assignments()
        if assignment or roster or not names:
            names = [book.which(assignment)]
        sheet = sheets.read(roster) if roster else None
        if sheet:
            gradebook.take_roster(book, names[0], sheet.roster, same_class)
        if class_folder:
            gradebook.use_class_folder(book, class_folder)
        for name in names:
            standings = publish(book, name, jobs)
            summary.report_class(book, name, standings)
            summary.indented(gradebook.warnings(book, name, standings))
            summary.indented(sheets.fill(book, name, standings, sheet, column, autograded_only))


@app.command()
def history(
    student: Annotated[str | None, typer.Argument(help="Default: the whole class.")] = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Show who changed what: hand-ins, regrades, hand marks, deadlines and corrections."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        changes = book.history(name) if student is None else gradebook.history_of(book, name, student)
    for change in changes:
        what = f"{change.question or 'total'}: " if change.kind == "mark" else ""
        when = f"{change.at.astimezone():%Y-%m-%d %H:%M}"
        by = f" (by {change.who})" if change.who else ""
        say(f"{when}  {change.kind:7}  {change.student or 'class'}  {what}{change.text}{by}")


@app.command()
def mark(
    student: Student,
    question: Annotated[str, typer.Argument(help="A question's id, or `total` to override the final mark.")],
    points: Annotated[str | None, typer.Argument(help="Leave out to change only the comment.")] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="Shown to the student.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove the hand mark and its comment.")] = False,
    extra: Annotated[bool, typer.Option("--extra", help="Allow more than the question is worth.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Mark a written answer, or override a computed mark or the total."""
    from autograder import gradebook
    from autograder.files import tables

    if clear == (points is not None or comment is not None):
        raise UserError("Give the points or a --comment, or else --clear.")
    try:
        value = None if points is None else tables.number(points)
    except ValueError as problem:
        raise UserError(f"{problem}.") from None
    marker = options.person(who)
    with opened(out, assignment) as (book, name):
        is_a_question = any(each.id == question for each in book.assignment(name).questions)
        if is_a_question and question == "total":
            say("This marks the question called total. To override the final mark, write TOTAL.", err=True)
        if question.lower() == "total" and not is_a_question:
            question = gradebook.TOTAL
        if clear:
            gradebook.set_mark(book, name, student, question, who=marker)
        else:
            gradebook.amend_mark(
                book, name, student, question, who=marker, points=value, comment=comment, extra=extra
            )
        summary.republish(book, name)
        summary.report_student(book, name, student)


@app.command()
def accept(
    student: Student,
    undo: Annotated[bool, typer.Option("--undo", help="Put it up for review again.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Say that you have looked at a `review` case, and that its marks stand."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        if undo:
            gradebook.undo_accept(book, name, student, who=options.person(who))
        else:
            gradebook.accept(book, name, student, who=options.person(who))
        summary.republish(book, name)
        summary.report_student(book, name, student)
