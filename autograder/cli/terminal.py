"""What every command prints with."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

import typer


def say(line: str = "", err: bool = False) -> None:
    """Print one line. Ids come from file names, and must not be able to steer the terminal."""
    typer.echo("".join(c if c.isprintable() else " " for c in line), err=err)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `show(done, total)`. In a log, it writes a line every ten seconds and one at the end."""
    live = sys.stderr.isatty()
    shown = 0.0 if live else time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown
        if done == total or time.monotonic() - shown > (0.1 if live else 10):
            shown = time.monotonic()
            bar = ("#" * (30 * done // total)).ljust(30, ".")
            typer.echo(
                f"\r{label} [{bar}] {done}/{total}".lstrip("" if live else "\r"), err=True, nl=not live
            )

    try:
        yield show
    finally:
        if live:
            typer.echo("\r\x1b[K", err=True, nl=False)
