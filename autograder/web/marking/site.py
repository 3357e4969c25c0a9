"""What `autograder serve` runs: the marking page, behind a printed link, on loopback."""

from collections.abc import Callable
from pathlib import Path

from autograder.gradebook import Gradebook
from autograder.web import app
from autograder.web.marking.routes import MarkingPages
from autograder.web.printed_link import PrintedLink
from autograder.web.publishing import ResultFiles
from autograder.web.server import Server

MAX_REQUEST_BYTES = 100_000


def serve(
    out: Path, assignment: str | None, port: int, *, anonymous: bool, ready: Callable[[str], None]
) -> None:
    """Serve until stopped. `ready` is given the page's link, token included, once it can be opened."""
    with Gradebook(out, create=False) as book:
        names = book.assignments()
        first = book.which(assignment or next(iter(names), None))
    link = PrintedLink(out)
    files = ResultFiles()
    pages = MarkingPages(first, files, anonymous=anonymous)
    server = Server(app.create(link, [pages.blueprint()], MAX_REQUEST_BYTES), f"127.0.0.1:{port}", "--port")
    with files:
        for name in names:
            files.update_all(out, name)  # in case the last server was killed with marks unpublished
        ready(link.address(server.port))
        server.run()
