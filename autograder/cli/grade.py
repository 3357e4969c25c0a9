"""`autograder grade` and `regrade`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options, summary
from autograder.cli.terminal import say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook import Standing
    from autograder.intake import Found
    from autograder.model import Assignment, Roster, Submission

app = typer.Typer()


@app.command()
def grade(
    path: Annotated[Path | None, typer.Argument(help="A notebook, a folder of them, or a zip.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Grade a sample class instead.")] = False,
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: recognised from each notebook.")
    ] = None,
    layout: Annotated[
        str | None, typer.Option(metavar="NAME", help="How the files are laid out, if that is asked.")
    ] = None,
    course: options.Course = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results, or results/sample.")
    ] = None,
    jobs: options.Jobs = None,
    roster: options.Roster = None,
    column: options.Column = None,
    autograded_only: options.AutogradedOnly = False,
    class_folder: options.ClassFolder = None,
    same_class: options.SameClass = False,
    nbgrader: options.Nbgrader = None,
    write_back: Annotated[
        bool, typer.Option("--write-back", help="Also store the marks in nbgrader's gradebook.")
    ] = False,
    otter: options.Otter = None,
    python: options.Python = "",
    scheduler: options.Scheduler = None,
    allow_unconfined: options.AllowUnconfined = False,
) -> None:
    """Mark submissions, and write grades.csv, feedback pages and a report."""
    from autograder import gradebook
    from autograder.grading.loop import Options
    from autograder.lms import sheets

    _check_combination(path, sample=sample, nbgrader=nbgrader, otter=otter, write_back=write_back)
    out = out or Path("results/sample" if sample else "results")
    sheet = sheets.read(roster.expanduser()) if roster else None  # `make` passes ~ on as it is
    given = sheet.roster if sheet else None
    if path:
        path = path.expanduser()
        offered = options.load_assignments(course, assignment, nbgrader, otter, python, path, out)
        submissions: Iterable[Submission] = _collect(
            path, offered, _known_people(out, offered, given), layout
        )
    else:
        offered, submissions = _sample_class(course, assignment, python)

    settings = Options(jobs, allow_unconfined or sample, scheduler)
    everyone = []
    with gradebook.Gradebook(out) as book:
        gradebook.keep_samples_apart(book, sample)
        met = gradebook.receive(book, offered, submissions, given, same_class)
        if not sample:
            gradebook.use_class_folder(book, class_folder)
        if sheet and sheet.system and len(met) > 1:
            say(f"For upload.csv, choose one: autograder export --assignment NAME --roster {roster}")
            sheet = None
        for each in met:
            standings = summary.grade_and_report(book, each, settings)
            summary.indented(sheets.fill(book, each.name, standings, sheet, column, autograded_only))
            if nbgrader and write_back:
                from autograder.lms.nbgrader import write_back as store

                say(f"  {store(nbgrader, each, standings)}")
            everyone += standings
    _exit(everyone)


@app.command()
def regrade(
    students: Annotated[list[str] | None, typer.Argument(help="Default: the whole class.")] = None,
    assignment: options.Name = None,
    course: options.Course = None,
    out: options.Out = options.RESULTS,
    who: options.Who = None,
    jobs: options.Jobs = None,
    nbgrader: options.Nbgrader = None,
    otter: options.Otter = None,
    python: options.Python = "",
    scheduler: options.Scheduler = None,
    allow_unconfined: options.AllowUnconfined = False,
) -> None:
    """Grade stored work again, even if nothing seems to have changed."""
    from autograder import gradebook
    from autograder.grading.loop import Options
    from autograder.lms import sheets

    with gradebook.Gradebook(out, create=False) as book:
        name = book.which(assignment)
        [loaded] = options.load_assignments(course, name, nbgrader, otter, python, out)
        with book.transaction():
            registered = gradebook.register(book, loaded)
            gradebook.expire_results(book, name, students or (), who=options.person(who))
        standings = summary.grade_and_report(book, registered, Options(jobs, allow_unconfined, scheduler))
        summary.indented(sheets.fill(book, name, standings))
    _exit(standings)


def _check_combination(
    path: Path | None, *, sample: bool, nbgrader: Path | None, otter: Path | None, write_back: bool
) -> None:
    if sample == (path is not None):
        raise UserError("Give a notebook, a folder or a zip to grade, or else --sample.")
    if sample and (nbgrader or otter):
        raise UserError("Only a course in our own format has a sample class. Leave out --sample.")
    if write_back and not nbgrader:
        raise UserError("--write-back goes with --nbgrader.")


def _known_people(out: Path, offered: "Sequence[Assignment]", given: "Roster | None") -> "Roster | None":
    from autograder import gradebook

    if not (out / "gradebook.db").is_file():
        return given
    with gradebook.Gradebook(out) as book:
        return gradebook.remembered_roster(book, [assignment.name for assignment in offered], given)


def _collect(
    path: Path, offered: "Sequence[Assignment]", roster: "Roster | None", layout: str | None
) -> "Found":
    from autograder import intake

    found = intake.collect(path, offered, roster, offered[0].siblings, layout)
    say(f"Found {found.layout}.")
    return found


def _sample_class(
    course: Path | None, name: str | None, python: str
) -> "tuple[list[Assignment], Iterable[Submission]]":
    from autograder.course import find
    from autograder.grading import sample

    made = sample.hand_in(find(course), name, python)
    say("Grading the sample class: made-up submissions, built from the course's known answers.")
    return made


def _exit(standings: "Sequence[Standing]") -> None:
    raise typer.Exit(int(any(standing.status == "error" for standing in standings)))
