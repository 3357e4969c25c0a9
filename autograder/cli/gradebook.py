"""Commands on results that are already there: export, history, mark and accept."""

import getpass
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options
from autograder.cli.terminal import say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook, Standing

app = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="DIR", help="The results folder.")]
Name = Annotated[
    str | None, typer.Option("--assignment", metavar="NAME", help="Needed if there are several.")
]
Student = Annotated[str, typer.Argument(help="The student's id, as in grades.csv.")]
Who = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="For the history. Default: your login.")
]
RESULTS = Path("results")


@app.command()
def export(
    out: Out = RESULTS,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all of them.")] = None,
    roster: options.Roster = None,
    column: options.Column = None,
    autograded_only: options.AutogradedOnly = False,
    class_folder: options.ClassFolder = None,
    jobs: options.Jobs = None,
) -> None:
    """Write grades.csv, feedback and the report again, with today's hand marks and deadlines."""
    from collections import Counter

    from autograder import gradebook
    from autograder.lms import sheets
    from autograder.reports import publish

    with gradebook.Gradebook(out, create=False) as book:
        names = book.assignments()
        if assignment or roster or not names:
            names = [book.choose(assignment)]
        if class_folder:
            gradebook.use_class_folder(book, class_folder)
        for name in names:
            if roster:
                book.set_roster(name, sheets.read(roster).people)
            standings = publish.publish(book, name, jobs)
            counts = sorted(Counter(standing.status for standing in standings).items())
            say(f"{name}: {', '.join(f'{count} {status}' for status, count in counts)}. See {out / name}")
            for line in gradebook.warnings(book, name, standings):
                say(f"  {line}")
            for line in fill_sheet(book, name, standings, roster, column, autograded_only):
                say(f"  {line}")


@app.command()
def history(
    student: Annotated[str | None, typer.Argument(help="Default: the whole class.")] = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Show who changed what: hand-ins, regrades, hand marks and deadlines."""
    from autograder import gradebook

    with gradebook.Gradebook(out, create=False) as book:
        name = book.choose(assignment)
        changes = book.history(name)
        if student is not None:
            concerned = gradebook.filed_under(book, name, student)
            changes = [change for change in changes if change.student in concerned]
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
    with gradebook.Gradebook(out, create=False) as book:
        name = book.choose(assignment)
        with book.transaction(durable=True):
            now = gradebook.standing(book, name, student)
            marks = {"total": now.mark} | {q.id: None if q.outdated else q.mark for q in now.questions}
            old = None if clear else marks.get(question)
            if question == "total" and all(q.id != "total" for q in now.questions):
                question = gradebook.TOTAL
            gradebook.set_mark(
                book,
                name,
                student,
                question,
                who=who or getpass.getuser(),
                points=old.points if old and value is None else value,
                rubric=old.rubric if old and value is None else (),
                comment=old.comment if old and comment is None else comment or "",
                extra=extra or value is None,
            )
        _publish(book, name, now.student)


@app.command()
def accept(student: Student, who: Who = None, out: Out = RESULTS, assignment: Name = None) -> None:
    """Say that you have looked at a `review` case, and that its marks stand."""
    from autograder import gradebook

    with gradebook.Gradebook(out, create=False) as book:
        name = book.choose(assignment)
        gradebook.clear_review(book, name, student, who=who or getpass.getuser())
        _publish(book, name, student)


def fill_sheet(
    book: "Gradebook",
    name: str,
    standings: Sequence["Standing"],
    sheet: Path | None = None,
    column: str | None = None,
    autograded_only: bool = False,
) -> list[str]:
    """Write upload.csv from this LMS sheet, or else from the last one given. Gives the lines to print."""
    last, last_column = book.get(name, "sheet", tuple[Path | None, str | None], (None, None))
    sheet = sheet.resolve() if sheet else last
    if sheet is None:
        return []
    if not sheet.is_file():
        return [f"{sheet} is gone. To write upload.csv, run `autograder export --roster FILE`."]
    from autograder.lms import sheets

    column = column or (last_column if sheet == last else None)
    assignment, folder = book.assignment(name), book.out / name
    lines = sheets.write(
        sheets.read(sheet), assignment, standings, folder, column=column, autograded_only=autograded_only
    )
    book.put(name, "sheet", (sheet, column))
    return lines


def _publish(book: "Gradebook", name: str, student: str) -> None:
    from autograder import gradebook
    from autograder.reports import publish

    fill_sheet(book, name, publish.publish(book, name))
    now = gradebook.standing(book, name, student)
    score = (
        "no score"
        if now.score is None
        else f"{gradebook.number(now.score)} of {gradebook.number(now.max_score)}"
    )
    say(f"{now.student}: {score}, {now.status}")
