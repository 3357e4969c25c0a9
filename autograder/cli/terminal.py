"""What every command prints with."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

import typer

Show = Callable[[int, int], None]  # show(done, total)

BAR_WIDTH = 30
SECONDS_BETWEEN_DRAWINGS = 0.1
SECONDS_BETWEEN_LINES = 10


def say(line: str = "", *, err: bool = False) -> None:
    """Print one line."""
    typer.echo(_inert(line), err=err)


def progress_bar(label: str) -> contextlib.AbstractContextManager[Show]:
    """Give `show(done, total)`, which draws a bar in a terminal and writes plain lines in a log."""
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        return _live_bar(_inert(label))
    return _log_lines(label)


def _inert(text: str) -> str:
    """Blank out control characters. Ids come from file names, and must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


@contextlib.contextmanager
def _log_lines(label: str) -> Iterator[Show]:
    """Write a line every ten seconds, and one at the end."""
    written_at = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal written_at
        if done == total or time.monotonic() - written_at > SECONDS_BETWEEN_LINES:
            written_at = time.monotonic()
            filled = "#" * (BAR_WIDTH * done // max(total, 1))
            say(f"{label} [{filled.ljust(BAR_WIDTH, '.')}] {done}/{total}", err=True)

    yield show


@contextlib.contextmanager
def _live_bar(label: str) -> Iterator[Show]:
    """Draw a bar with the time left, and wipe it at the end."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(BAR_WIDTH),
        MofNCompleteColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("left"),
        console=Console(stderr=True),
        auto_refresh=False,  # that takes a thread, and a process with threads cannot safely fork
        speed_estimate_period=600,  # one submission may take minutes
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = progress.add_task(label, visible=False)  # until the total is known
    drawn_at = 0.0

    def show(done: int, total: int) -> None:
        nonlocal drawn_at
        progress.update(task, completed=done, total=total, visible=True)
        if done == total or time.monotonic() - drawn_at > SECONDS_BETWEEN_DRAWINGS:
            drawn_at = time.monotonic()
            progress.refresh()

    with progress:
        progress.console.show_cursor()  # Rich hides it, and a killed command would leave it hidden
        yield show
