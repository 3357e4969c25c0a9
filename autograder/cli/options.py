"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.model import Assignment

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


def assignments(
    course: Path | None,
    name: str | None,
    nbgrader: Path | None = None,
    otter: Path | None = None,
    python: str = "",
) -> "list[Assignment]":
    """The named assignment, or all of them, from whichever kind of course was given."""
    import shutil

    if sum(path is not None for path in (course, nbgrader, otter)) > 1:
        raise UserError("Give only one of --course, --nbgrader and --otter.")
    python = python and (shutil.which(python) or python)
    if nbgrader:
        from autograder.formats.nbgrader import load as load_nbgrader

        return load_nbgrader(nbgrader, name, python)
    if otter:
        from autograder.formats.otter import load as load_otter

        return load_otter(otter, name, python)
    from autograder.course import find
    from autograder.formats.native import load

    return load(find(course), name, python)
