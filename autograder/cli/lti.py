"""`autograder lti`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import options
from autograder.cli.options import RESULTS, Out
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
    from importlib.util import find_spec

    if not find_spec("pylti1p3"):
        raise UserError('LTI is an optional extra. In the checkout, run: .venv/bin/pip install ".[lti]"')
    from autograder.grading.loop import Options
    from autograder.lms.lti import settings
    from autograder.web.lti import site
    from autograder.web.lti.tool import Tool

    config = settings.read(settings_file)
    root = (out / "lti").resolve()
    found = options.load_assignments(course, assignment, nbgrader, otter, python, root)
    offered = {each.name: each for each in found}
    tool = Tool(config, root, offered, has_handouts=not (nbgrader or otter))

    def ready() -> None:
        say(f"Listening on {listen}, with results in {root}. Ctrl-C stops it.")
        url = config.url
        say(f"Login: {url}/login   Launch and deep linking: {url}/launch   Keys: {url}/jwks")

    site.serve(tool, Options(jobs=jobs, allow_unconfined=allow_unconfined, stay_warm=True), listen, ready)
