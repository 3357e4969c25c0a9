"""`autograder convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import options
from autograder.cli.terminal import say
from autograder.errors import UserError

app = typer.Typer()
NBGRADER_CONFIG = "c = get_config()\nc.Execute.timeout = 120  # one cell runs all of a question's checks\n"


class Tool(StrEnum):
    nbgrader = "nbgrader"
    otter = "otter"


@app.command()
def convert(
    name: Annotated[str, typer.Argument(help="An assignment.")],
    folder: Annotated[Path, typer.Argument(help="The nbgrader course, or where otter's folder is to go.")],
    to: Annotated[Tool, typer.Option(help="The tool that will grade it.")],
    course: options.Course = None,
    force: Annotated[bool, typer.Option("--force", help="Write over an earlier export.")] = False,
) -> None:
    """Export an assignment, with its checks, for nbgrader or otter-grader."""
    from autograder.course import find, folders, read, scaffold
    from autograder.formats import FORMATS

    material = read(folders(find(course), name)[0])
    target = folder / "source" / name if to == Tool.nbgrader else folder / name
    own_folders = (material.handout_folder.parent, material.folder.parent)
    if any(target.resolve().is_relative_to(own) for own in own_folders):
        raise UserError(f"{target} is among the course's own handouts or solutions. Choose another folder.")
    if target.exists() and not force:
        raise UserError(f"{target} already exists. Choose another folder, or pass --force.")
    scaffold.write(target, FORMATS[to].export(material))
    if to == Tool.otter:
        say(f"Wrote {target}. Hand out student/, and grade with autograder/{name}-autograder.zip.")
        return
    config = folder / "nbgrader_config.py"
    if not config.exists():
        config.write_text(NBGRADER_CONFIG)
    say(f"Wrote {target}. In {folder}, run `nbgrader generate_assignment {name}`.")
    say(f"Grading needs the packages in {target / 'requirements.txt'}.")
