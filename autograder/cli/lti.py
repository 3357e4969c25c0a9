"""`autograder lti`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import options
from autograder.cli.gradebook import RESULTS, Out
from autograder.cli.terminal import say
from autograder.errors import UserError

app = typer.Typer()


@app.command()
def lti(
    settings_file: Annotated[Path, typer.Argument(help="The tool's address and its LMSs.")] = Path(
        "lti.toml"
    ),
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="For your HTTPS proxy.")
    ] = "127.0.0.1:8400",
    assignment: Annotated[str | None, typer.Option(metavar="NAME", help="Default: offer all.")] = None,
    course: options.Course = None,
    out: Out = RESULTS,
    jobs: options.Jobs = None,
    nbgrader: options.Nbgrader = None,
    otter: options.Otter = None,
    python: options.Python = "",
    allow_unconfined: options.AllowUnconfined = False,
) -> None:
    """Run the LTI 1.3 tool: students upload inside the LMS, and marks go back to it."""
    import logging
    from dataclasses import replace
    from functools import partial
    from importlib.util import find_spec

    if not find_spec("pylti1p3"):
        raise UserError('LTI is an optional extra. In the checkout, run: .venv/bin/pip install ".[lti]"')
    from autograder.grading.engine import Engine
    from autograder.lti import server, settings

    config, folder = settings.read(settings_file), (out / "lti").resolve()
    found = options.assignments(course, assignment, nbgrader, otter, python)
    assignments = {each.name: replace(each, private=(*each.private, folder)) for each in found}
    engine = partial(Engine, jobs=jobs, allow_unconfined=allow_unconfined)
    engine(found[0])  # refuses now, not at the first upload, if this machine cannot confine
    web = server.start(config, folder, assignments, engine, listen, handouts=not (nbgrader or otter))
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is usual before a deadline
    say(f"Listening on {listen}, with results in {folder}. Ctrl-C stops it.")
    say(f"Login: {config.url}/login   Launch and deep linking: {config.url}/launch   Keys: {config.url}/jwks")
    web.run()
