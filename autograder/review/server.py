"""Runs the marking page on loopback until it is told to stop."""

import logging
import secrets
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.review import app
from autograder.review.publisher import Publisher


def serve(
    out: Path, assignment: str | None, port: int, anonymous: bool, ready: Callable[[str], None]
) -> None:
    """`ready` is given the page's link, token included, once it can be opened."""
    with Gradebook(out, create=False) as book:
        names = book.assignments()
        first = book.choose(assignment or next(iter(names), None))
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UserError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from None
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal
    for stop in signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, lambda *_: sys.exit())  # as Ctrl-C does, so that the last marks are published
    with listener, Publisher(out) as publisher:
        for name in names:
            publisher.changed(name)  # in case the last server was killed with marks unpublished
        server = create_server(app.create(out, first, token, publisher, anonymous), sockets=[listener])
        ready(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
        server.run()
