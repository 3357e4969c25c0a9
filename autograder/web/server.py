"""Serves the application with waitress until it is told to stop."""

import logging
import signal

from flask import Flask
from waitress.server import create_server

from autograder.errors import UserError


class Server:
    """Listens from the moment that it is made, and answers from `run` on."""

    def __init__(self, app: Flask, address: str, option: str) -> None:
        """`address` is HOST:PORT, and `option` is the command's option that changes it."""
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is usual before a deadline
        try:
            self._waitress = create_server(
                app,
                listen=address,
                threads=8,
                connection_limit=500,
                asyncore_use_poll=True,
                # Up to this size, a request gets our own message. Beyond it, it is not read at all.
                max_request_body_size=4 * app.config["MAX_CONTENT_LENGTH"],
            )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot listen on {address}: {error}. Choose another with {option}.") from None
        _stop_on_signals()

    @property
    def port(self) -> int:
        """The port that was bound, for an address that names one host."""
        return int(self._waitress.effective_port)  # type: ignore[union-attr]

    def run(self) -> None:
        self._waitress.run()


def _stop_on_signals() -> None:
    """Treat a kill or a closed terminal as Ctrl-C, so that the last marks are published."""
    for stop in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(stop, signal.default_int_handler)
