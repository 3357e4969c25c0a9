"""What `autograder lti` runs: each link's pages, behind an LTI launch."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autograder.errors import UserError
from autograder.files.folders import locked
from autograder.grading.loop import Grader, Options
from autograder.lms.lti import keys
from autograder.lms.lti.sender import Sender
from autograder.sandbox.parent import require_confinement
from autograder.web import app
from autograder.web.lti.jobs import Jobs
from autograder.web.lti.routes import MAX_UPLOAD_MB, LinkPages
from autograder.web.lti.signin import LtiSignIn
from autograder.web.lti.tool import Tool
from autograder.web.publishing import ResultFiles
from autograder.web.server import Server


def serve(tool: Tool, options: Options, listen: str, ready: Callable[[], None]) -> None:
    """Serve until stopped. `ready` is called once requests can be made."""
    if not options.allow_unconfined:
        require_confinement()  # now, and not at the first upload
    with _sole_use_of(tool.root):
        key = keys.signing_key(tool.root)
        registrations = keys.registrations(tool.settings, key)
        files = ResultFiles()
        # The grader is never closed, as it may be in use: its processes end when this one does.
        jobs = Jobs(tool, Grader(options), Sender(registrations), files)
        sign_in = LtiSignIn(tool, registrations, keys.cookie_secret(key))
        pages = [LinkPages(tool, jobs).blueprint()]
        server = Server(app.create(sign_in, pages, MAX_UPLOAD_MB * 10**6), listen, "--listen")
        with files:
            jobs.start()
            ready()
            server.run()


@contextmanager
def _sole_use_of(root: Path) -> Iterator[None]:
    """Keep a second tool out of this folder, since both would send every score."""
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(root / ".lock", wait=False))
        except BlockingIOError:
            raise UserError(f"Another `autograder lti` is using {root}. Stop that one first.") from None
        yield
