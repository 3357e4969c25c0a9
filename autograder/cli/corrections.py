"""Commands that put things right: which attempt counts, who is who, and questions that changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options, summary
from autograder.cli.gradebook import opened
from autograder.cli.options import RESULTS, Name, NameOrAll, Out, Student, Who
from autograder.cli.terminal import say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook

app = typer.Typer()
QuestionId = Annotated[str, typer.Argument(help="A question's id, as in grades.csv.")]


@app.command()
def attempts(student: Student, out: Out = RESULTS, assignment: Name = None) -> None:
    """List a student's attempts, and say which counts."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        counted = gradebook.standing(book, name, student).attempt
        entries = gradebook.team_entries(book, name, student)
    if not entries:
        say(f"{student} has handed nothing in.")
    for entry in entries:
        for attempt in entry.attempts:
            facts = [f"as {attempt.alias}", f"received {attempt.received_at.astimezone():%Y-%m-%d %H:%M}"]
            if attempt.finished_at:
                facts.append(f"handed in {attempt.finished_at:%Y-%m-%d %H:%M %Z}".strip())
            if attempt.unreadable:
                facts.append("unreadable")
            if attempt.id == counted:
                facts.append("counts, by choice" if entry.chosen else "counts")
            say(f"attempt {attempt.id}: {attempt.origin} ({', '.join(facts)})")


@app.command()
def choose(
    student: Student,
    attempt: Annotated[int | None, typer.Argument(help="Its number, from `autograder attempts`.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the latest count again.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Choose which of a student's attempts counts."""
    from autograder import gradebook

    if undo == (attempt is not None):
        raise UserError("Give an attempt's number, from `autograder attempts`, or else --undo.")
    with opened(out, assignment) as (book, name):
        gradebook.choose_attempt(book, name, student, attempt, who=options.person(who))
        summary.republish(book, name)
        summary.report_student(book, name, student)


@app.command()
def move(
    attempt: Annotated[int, typer.Argument(help="Its number, from `autograder attempts`.")],
    student: Annotated[str, typer.Argument(help="Whose it is.")],
    new: Annotated[bool, typer.Option("--new", help="The student is not in grades.csv yet.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Give one attempt, with its hand marks, to another student."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        gradebook.move_attempt(book, name, attempt, student, who=options.person(who), new=new)
        summary.republish(book, name)
        summary.report_student(book, name, student)


@app.command()
def join(
    other: Annotated[str, typer.Argument(help="The id that should go.")],
    student: Annotated[str, typer.Argument(help="The id that stays, and gets the work and marks of both.")],
    who: Who = None,
    out: Out = RESULTS,
    assignment: NameOrAll = None,
) -> None:
    """Make two ids one student."""
    from autograder import gradebook

    with _opened_for_all(out, assignment) as (book, names):
        for name in gradebook.join(book, names, other, student, who=options.person(who)):
            summary.republish(book, name)
            summary.report_student(book, name, student, prefix=f"{name}, ")


@app.command()
def separate(
    id: Annotated[str, typer.Argument(help="An id that work came under, from `autograder attempts`.")],
    who: Who = None,
    out: Out = RESULTS,
    assignment: NameOrAll = None,
) -> None:
    """Undo a join: take the work that came under an id away from its student."""
    from autograder import gradebook

    with _opened_for_all(out, assignment) as (book, names):
        for name in gradebook.separate(book, names, id, who=options.person(who)):
            summary.republish(book, name)
            summary.report_student(book, name, id, prefix=f"{name}, ")


@app.command()
def remove(
    student: Student,
    undo: Annotated[bool, typer.Option("--undo", help="Put them back.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="Where to look the id up.")] = None,
) -> None:
    """Take a student out of every assignment's results. Their work and marks are kept."""
    from autograder import gradebook

    with _opened_for_all(out, assignment) as (book, names):
        for name in gradebook.set_removed(book, names, student, removed=not undo, who=options.person(who)):
            summary.report_class(book, name, summary.republish(book, name))


@app.command()
def award(
    question: QuestionId,
    undo: Annotated[bool, typer.Option("--undo", help="Mark it as usual again.")] = False,
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Give the whole class full marks for a question."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        gradebook.set_awarded(book, name, question, given=not undo, who=options.person(who))
        summary.report_class(book, name, summary.republish(book, name))


@app.command()
def rename_question(
    old: QuestionId,
    new: Annotated[str, typer.Argument(help="Its id now.")],
    who: Who = None,
    out: Out = RESULTS,
    assignment: Name = None,
) -> None:
    """Carry marks, and answers in earlier handouts, over to a question's new id."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        gradebook.rename_question(book, name, old, new, options.person(who))
    say(f"From the next time that you grade {name}, the marks and answers of {old} count for {new}.")


@app.command()
def drop_question(question: QuestionId, who: Who = None, out: Out = RESULTS, assignment: Name = None) -> None:
    """Confirm that a question with hand marks was taken out of the assignment."""
    from autograder import gradebook

    with opened(out, assignment) as (book, name):
        gradebook.rename_question(book, name, question, "", options.person(who))
    say(f"{name} can now be graded without {question}. Its marks are kept, in case you put it back.")


@app.command()
def rename_assignment(
    old: Annotated[str, typer.Argument(help="The name that it was graded under.")],
    new: Annotated[str, typer.Argument(help="Its name in the course now.")],
    who: Who = None,
    out: Out = RESULTS,
) -> None:
    """Carry attempts, marks and history over to an assignment's new name."""
    from autograder import gradebook

    with opened(out, old) as (book, _):
        gradebook.rename_assignment(book, old, new, options.person(who))
        summary.report_class(book, new, summary.republish(book, new))


@contextmanager
def _opened_for_all(out: Path, assignment: str | None) -> "Iterator[tuple[Gradebook, list[str]]]":
    """As `opened`, but without a name it gives every assignment."""
    from autograder import gradebook

    with gradebook.Gradebook(out, create=False) as book:
        names = [book.which(assignment)] if assignment else book.assignments()
        for name in names:
            gradebook.read_rules(book, name)
        yield book, names
