"""Commands for writing a course: init, new, build and audit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import options
from autograder.cli.terminal import progress_bar, say
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course import Material
    from autograder.grading.audit.run import Mutation

app = typer.Typer()
Name = Annotated[str | None, typer.Argument(help="An assignment. Default: all of them.")]


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Start a course of your own, from a copy of the bundled one."""
    from autograder.course import scaffold

    scaffold.start_course(folder)
    say(f"Started a course in {folder}. In that folder, `autograder new NAME` adds an assignment.")


@app.command()
def new(name: Annotated[str, typer.Argument(help="Such as week-3.")], course: options.Course = None) -> None:
    """Start an assignment, with one example question of each kind."""
    from autograder.course import scaffold

    folder = scaffold.start_assignment(course or Path(), name)
    say(f"Started {folder}. Edit it, then run `autograder build {name}` and `autograder audit {name}`.")


@app.command()
def build(
    name: Name = None,
    course: options.Course = None,
    solved: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write solved notebooks here instead.")
    ] = None,
) -> None:
    """Write the handouts into assignments/."""
    from autograder.course import find, folders, read, scaffold

    if course is None and not solved:
        course = Path()  # handouts are never written into the bundled course by default
    root = find(course)
    for material in [read(folder) for folder in folders(root, name)]:
        if solved:
            _write_solved(material, solved)
            continue
        scaffold.write_handout(material)
        say(f"Wrote {material.handout_folder}")


def _write_solved(material: "Material", parent: Path) -> None:
    from autograder.course import scaffold

    folder = parent / material.folder.name
    if folder.resolve().is_relative_to(material.handout_folder.parent):
        raise UserError(f"{parent} is where students' handouts go. Choose another folder for --solved.")
    scaffold.write(folder, material.files(answers={}))
    say(f"Wrote {folder}")


@app.command()
def audit(
    name: Name = None,
    course: options.Course = None,
    seeds: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many sets of hidden inputs to try.")
    ] = 3,
    mutants: Annotated[bool, typer.Option(help="Also try mutants of the reference.")] = True,
    question: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this question's answers and mutants.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail on advice and on unexplained mutants.")
    ] = False,
    jobs: options.Jobs = None,
) -> None:
    """Prove the checks on the reference, the blank handout and the known answers."""
    from autograder.course import find, folders, read

    failed = False
    for material in [read(folder) for folder in folders(find(course), name)]:
        faults, advice = _audit(material, seeds, question, jobs, mutants=mutants)
        if faults or (strict and advice):
            failed = True
    raise typer.Exit(int(failed))


def _audit(
    material: "Material", seeds: int, question: str | None, jobs: int | None, *, mutants: bool
) -> tuple[list[str], list[str]]:
    """Audit one assignment and print how it went. Gives the faults and the advice."""
    from autograder.grading.audit import answers, run

    label = material.folder.name
    if question and question not in material.coding_questions:
        raise UserError(f"{label} has no coding question {question!r}.")
    with progress_bar(f"{label}, known answers") as show:
        faults = list(run.faults(material, seeds, question, jobs, show))
    verdict = f"FAILED, with {len(faults)} faults" if faults else "passed"
    say(f"{label}: {verdict}. Tried the reference, the blank and the known answers on {seeds} seeds.")
    for fault in faults:
        say(f"  {fault}")

    advice = list(answers.advice(material))
    if mutants and not faults:
        with progress_bar(f"{label}, mutants") as show:
            mutation = run.mutate(material, question, jobs, show)
        _print_mutation(mutation, material.settings.equivalent)
        advice += mutation.advice(material.settings.equivalent, whole=not question)
    for line in advice:
        say(f"  {line}")
    return faults, advice


def _print_mutation(mutation: "Mutation", equivalent: dict[str, str]) -> None:
    share = mutation.killed / max(mutation.tried, 1)
    say(f"  {mutation.killed} of {mutation.tried} mutants lose points ({share:.1%}).")
    for name in mutation.survivors:
        if name in equivalent:
            say(f'  Keeps full marks, and is equivalent: "{name}". {equivalent[name]}')
