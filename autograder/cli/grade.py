"""`autograder grade`."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options
from autograder.cli.gradebook import fill_sheet
from autograder.cli.terminal import progress_bar, say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook, Standing
    from autograder.grading.loop import Options
    from autograder.model import Assignment, Submission

app = typer.Typer()
LISTED = 15  # students named under each heading of the summary; the report has them all


@app.command()
def grade(
    path: Annotated[Path | None, typer.Argument(help="A notebook, a folder of them, or a zip.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Grade a sample class instead.")] = False,
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: recognised from each notebook.")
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
    nbgrader: options.Nbgrader = None,
    write_back: Annotated[
        bool, typer.Option("--write-back", help="Also store the marks in nbgrader's gradebook.")
    ] = False,
    otter: options.Otter = None,
    python: options.Python = "",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    allow_unconfined: options.AllowUnconfined = False,
) -> None:
    """Mark submissions, and write grades.csv, feedback pages and a report."""
    from autograder import gradebook, intake
    from autograder.grading import loop
    from autograder.lms import sheets
    from autograder.model import Roster

    if sample == (path is not None):
        raise UserError("Give a notebook, a folder or a zip to grade, or else --sample.")
    if sample and (nbgrader or otter):
        raise UserError("Only a course in our own format has a sample class. Leave out --sample.")
    if write_back and not nbgrader:
        raise UserError("--write-back goes with --nbgrader.")
    path, roster = path and path.expanduser(), roster and roster.expanduser()  # `make` passes ~ on as it is
    out = out or Path("results/sample" if sample else "results")
    sheet = sheets.read(roster) if roster else None
    submissions: Iterable[Submission]
    if path:
        assignments = options.assignments(course, assignment, nbgrader, otter, python)
        assignments = [replace(a, private=(*a.private, path.resolve(), out.resolve())) for a in assignments]
        others = [toml.parent.name for toml in assignments[0].source.parent.glob("*/assignment.toml")]
        submissions = intake.collect(path, assignments, Roster(sheet.people if sheet else ()), others)
    else:
        from autograder.course import find
        from autograder.grading import sample as sample_class

        assignments, submissions = sample_class.hand_in(find(course), assignment, python)
        say("Grading the sample class: made-up submissions, built from the course's known answers.")

    settings = loop.Options(jobs, allow_unconfined or sample, scheduler)
    failed = False
    with gradebook.Gradebook(out) as book:
        keep_samples_apart(book, sample)
        met = loop.hand_in(book, assignments, submissions)
        if not sample:
            gradebook.use_class_folder(book, class_folder)
        if sheet and sheet.system and len(met) > 1:
            say(f"For upload.csv, choose one: autograder export --assignment NAME --roster {roster}")
            roster = None
        for each in met:
            if sheet:
                book.set_roster(each.name, sheet.people)
            standings = grade_and_report(book, each, settings)
            failed |= any(standing.status == "error" for standing in standings)
            for line in fill_sheet(book, each.name, standings, roster, column, autograded_only):
                say(f"  {line}")
            if nbgrader and write_back:
                from autograder.formats.nbgrader import write_back as store

                say(f"  {store(nbgrader, each, standings)}")
    raise typer.Exit(int(failed))


def keep_samples_apart(book: "Gradebook", sample: bool) -> None:
    if book.assignments() and book.get("", "sample", bool, False) != sample:
        held = "real results" if sample else "the sample class"
        raise UserError(f"{book.out} holds {held}. Choose another folder with --out.")
    book.put("", "sample", sample)


def grade_and_report(book: "Gradebook", assignment: "Assignment", settings: "Options") -> "list[Standing]":
    """Grade what has been handed in, publish, and say where the results are and who needs a look."""
    from collections import Counter

    from autograder import gradebook
    from autograder.grading import loop
    from autograder.reports import publish

    name, began = assignment.name, time.monotonic()
    attempts = book.ungraded(assignment)
    graded = len(attempts)
    with progress_bar(name) as show:
        loop.Grader(settings).grade(book, assignment, attempts, show)
    standings = publish.publish(book, name, settings.jobs)

    counts = ", ".join(f"{n} {status}" for status, n in Counter(s.status for s in standings).most_common())
    work = (
        f"Marked {graded} in {time.monotonic() - began:.1f} s." if graded else "Nothing needed marking again."
    )
    say(f"{name}: {len(standings)} student{'s' * (len(standings) != 1)} ({counts}). {work}")
    if len(standings) == 1 and standings[0].score is not None:
        say(f"  {standings[0].student}: {standings[0].score:g} of {standings[0].max_score:g}")
    say(f"  Results: {book.out / name}/ (grades.csv, report.html, feedback/)")
    if waiting := sum(bool(s.waiting) for s in standings):
        say(f"  Written answers wait ({waiting}): autograder serve --out {book.out} --assignment {name}")
    odd = [s for s in standings if s.status in ("error", "unreadable", "review")]
    _list("Needs a look", [f"{s.student} ({s.status}): {' '.join(map(_gist, s.reasons))}" for s in odd])
    _list("Marks that moved", [f"{change.student}: {change.text}" for change in book.moves(name)])
    for line in gradebook.warnings(book, name, standings):
        say(f"  {line}")
    return standings


def _gist(reason: str) -> str:
    lines = reason.strip().splitlines() or [""]
    return (lines[0] if len(lines) == 1 else f"{lines[0]} ... {lines[-1]}")[:400]


def _list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"  {heading}:")
    for line in lines[:LISTED]:
        say(f"    {line}")
    if len(lines) > LISTED:
        say(f"    and {len(lines) - LISTED} more, in report.html")
