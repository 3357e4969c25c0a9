"""Options that several commands share."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.model import Assignment

RESULTS = Path("results")

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The results folder.")]
Name = Annotated[
    str | None, typer.Option("--assignment", metavar="NAME", help="Needed if there are several.")
]
NameOrAll = Annotated[str | None, typer.Option("--assignment", metavar="NAME", help="Default: all of them.")]
Student = Annotated[str, typer.Argument(help="The student's id, as in grades.csv.")]
Who = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="For the history. Default: your login.")
]
SameClass = Annotated[
    bool, typer.Option("--same-class", help="Go on, although this looks like another class.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")]
Course = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="Default: this folder if it has solutions/, else the bundled course."
    ),
]
Nbgrader = Annotated[Path | None, typer.Option(metavar="COURSE", help="Use this nbgrader course.")]
Otter = Annotated[Path | None, typer.Option(metavar="ZIP", help="Use this otter autograder.zip.")]
Python = Annotated[
    str, typer.Option(metavar="EXE", help="Run students' code with this Python.", show_default=False)
]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: every core.")]
Roster = Annotated[Path | None, typer.Option(metavar="FILE", help="A class list, or the LMS's grade sheet.")]
Column = Annotated[str | None, typer.Option(metavar="TEXT", help="The sheet's column to fill.")]
AutogradedOnly = Annotated[
    bool, typer.Option("--autograded-only", help="Upload marks while written answers still wait.")
]
ClassFolder = Annotated[
    Path | None,
    typer.Option("--class", metavar="DIR", help="Where deadlines.toml is. Default: as before, or class."),
]
AllowUnconfined = Annotated[
    bool,
    typer.Option("--allow-unconfined", help="Run students' code even where it cannot be fully confined."),
]


def person(who: str | None) -> str:
    """The name for the history."""
    return who or getpass.getuser()


def load_assignments(
    course: Path | None,
    name: str | None,
    nbgrader: Path | None,
    otter: Path | None,
    python: str,
    *private: Path,
) -> "list[Assignment]":
    """The named assignment, or all of them, with these further paths kept from students' code."""
    from dataclasses import replace

    from autograder import formats

    hidden = [path.resolve() for path in private]
    found = formats.load(course, name, nbgrader, otter, python)
    return [replace(assignment, private=(*assignment.private, *hidden)) for assignment in found]
