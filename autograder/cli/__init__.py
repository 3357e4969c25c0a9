"""The `autograder` command. Each module here imports what it needs only when its command runs."""

import signal
import sys

import typer

from autograder.cli import corrections, course, doctor, grade, gradebook, lms, lti, peers, serve
from autograder.cli.terminal import say
from autograder.errors import UserError

app = typer.Typer(
    help="Grade notebooks in a sandbox. Start with `autograder grade --sample`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (grade, serve, gradebook, corrections, lms, lti, course, peers, doctor):
    app.add_typer(module.app)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as after Ctrl-C
    try:
        app()
    except UserError as error:
        say(f"autograder: {error}", err=True)
        sys.exit(2)
    except OSError as error:
        say(f"autograder: {error.filename or 'stopped'}: {error.strerror or error}.", err=True)
        sys.exit(2)
