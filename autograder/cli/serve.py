"""The command that opens the marking page."""

import sys
import threading
from typing import Annotated

import typer

from autograder.cli.options import RESULTS, Out
from autograder.cli.terminal import say

app = typer.Typer()


@app.command()
def serve(
    out: Out = RESULTS,
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="The one to open first.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 0,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Hide students' ids and names.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Mark written answers, override marks and settle odd cases, in your browser."""
    import webbrowser

    from autograder.web.marking import site

    def ready(link: str) -> None:
        say(f"Marking page: {link}")
        say("Anyone with this link can change marks. Press Ctrl-C to stop.")
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    site.serve(out, assignment, port, anonymous=anonymous, ready=ready)
    say(f"Every mark is in {out}: grades.csv, the feedback and the report are up to date.")
