"""The command that opens the marking page."""

import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def serve(
    out: Annotated[Path, typer.Option(help="The folder of results.")] = Path("results"),
    assignment: Annotated[str | None, typer.Option(help="The assignment to open first.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Hide students' ids and names.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Mark written answers, override marks and settle odd cases, in your browser."""
    import webbrowser

    from autograder.review import server

    def ready(link: str) -> None:
        typer.echo(f"Marking page: {link}\nAnyone with this link can change marks. Press Ctrl-C to stop.")
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    server.serve(out, assignment, port, anonymous, ready)
    typer.echo(f"Every mark is in {out}: grades.csv, the feedback and the report are up to date.")
