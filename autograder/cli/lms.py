"""`autograder pull`, `push` and `gradescope`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options
from autograder.cli.options import RESULTS, Name, Out
from autograder.cli.summary import grade_and_report
from autograder.cli.terminal import progress_bar, say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.lms.push import Plan

app = typer.Typer()


@app.command()
def pull(
    url: Annotated[str, typer.Argument(help="The assignment's address in Canvas or Moodle.")],
    assignment: Name = None,
    course: options.Course = None,
    out: Out = RESULTS,
    jobs: options.Jobs = None,
    class_folder: options.ClassFolder = None,
    same_class: options.SameClass = False,
    nbgrader: options.Nbgrader = None,
    otter: options.Otter = None,
    python: options.Python = "",
    allow_unconfined: options.AllowUnconfined = False,
) -> None:
    """Fetch submissions from Canvas or Moodle, and mark them. Needs CANVAS_TOKEN or MOODLE_TOKEN."""
    from autograder import gradebook
    from autograder.grading import loop
    from autograder.lms.pull import Pull, connect

    chosen, *others = options.load_assignments(course, assignment, nbgrader, otter, python, out)
    if others:
        names = ", ".join(each.name for each in (chosen, *others))
        raise UserError(f"Say which assignment that is, with --assignment: {names}.")
    site = connect(url)
    with gradebook.Gradebook(out) as book:
        gradebook.keep_samples_apart(book, sample=False)
        fetch = Pull(book, chosen, site, same_class)
        gradebook.use_class_folder(book, class_folder)
        say(f"{site.title}: {len(fetch.new)} new to download.")
        with progress_bar("downloading") as show:
            failed = fetch.download(show)
        standings = grade_and_report(book, fetch.assignment, loop.Options(jobs, allow_unconfined))
    for line in failed:
        say(f"Not downloaded, so pull again. {line}", err=True)
    raise typer.Exit(int(bool(failed) or any(standing.status == "error" for standing in standings)))


@app.command()
def push(
    assignment: Name = None,
    out: Out = RESULTS,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace marks edited in the LMS.")] = False,
    autograded_only: options.AutogradedOnly = False,
) -> None:
    """Send marks and feedback to where they were pulled from. Shows the changes, and asks first."""
    from autograder import gradebook
    from autograder.lms.push import prepare

    with (
        gradebook.Gradebook(out, create=False) as book,
        prepare(book, book.which(assignment), overwrite, autograded_only) as sender,
    ):
        site, plan = sender.site, sender.plan()
        say(f"{site.title} ({site.url}), out of {gradebook.number(site.maximum)}")
        _preview(plan)
        changes = plan.changes
        if not changes:
            return
        if not site.hidden:
            say("Students may see these at once.")
        if not yes:
            typer.confirm(f"Send {len(changes)}?", abort=True)
        with progress_bar("sending") as show:
            faults = sender.send(changes, show)
    say(f"Sent and read back: {len(changes) - len(faults)} of {len(changes)}.")
    for line in faults:
        say(f"  {line}", err=True)
    raise typer.Exit(int(bool(faults)))


def _preview(plan: "Plan") -> None:
    from autograder.gradebook import number

    for step in plan.changes:
        person, mark = step.row.person, step.offer.mark
        change = f"{number(step.row.mark) or 'no mark'} -> {number(mark)}"
        if step.row.mark == mark:
            change = "feedback only"
        say(f"  {person.id} {person.name}: {', '.join([change, *step.notes])}")
    by_reason = defaultdict(list)
    for each in plan.left_alone:
        by_reason[each.reason].append(each.row.person.id)
    for reason, students in by_reason.items():
        say(f"  Left alone, {reason}: {', '.join(students)}")
    to_send = len(plan.changes)
    say(f"{to_send} to send, {len(plan.steps) - to_send} up to date, {len(plan.left_alone)} left alone.")


@app.command()
def gradescope(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    course: options.Course = None,
    out: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Default: results/NAME/autograder.zip.")
    ] = None,
    requirements: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More packages, which only students import.")
    ] = None,
    nbgrader: options.Nbgrader = None,
    otter: options.Otter = None,
) -> None:
    """Build the autograder zip for Gradescope."""
    from autograder.lms.gradescope.bundle import build

    [assignment] = options.load_assignments(course, name, nbgrader, otter, "")
    out, questions = out or RESULTS / name, assignment.questions
    out = out if out.suffix.lower() == ".zip" else out / "autograder.zip"
    if otter and out.resolve() == otter.resolve():
        raise UserError(f"That would replace {otter}. Choose another name with --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(build(assignment, requirements.read_bytes() if requirements else b""))
    points = assignment.scale.out_of or sum(question.points for question in questions if not question.written)
    say(f"Wrote {out}. It holds the solutions, so keep it from students.")
    say(f"Set the autograder's points to {points:g}.")
    if written := [f"{q.id} ({q.points:g})" for q in questions if q.written]:
        say(f"Turn on manual grading for the written questions: {', '.join(written)}.")
