"""Signing in by the link that `autograder serve` prints. Whoever has its token is staff."""

import getpass
import re
import secrets
from pathlib import Path

from flask import Flask, abort, request

from autograder.web.signin import Visitor, is_same_token

# Any port, since a second marker may come through a tunnel. Any other name is another site's, rebound to us.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")


class PrintedLink:
    in_frame = False

    def __init__(self, results: Path) -> None:
        self._token = secrets.token_urlsafe(24)
        user = getpass.getuser()
        self._staff = Visitor(id=user, name=user, role="staff", results=results)

    def address(self, port: int) -> str:
        return f"http://127.0.0.1:{port}/?token={self._token}"

    def install(self, app: Flask) -> None:
        """Add no cookie: browsers send one to every port of a host, and with other sites' requests."""

    def identify(self) -> Visitor:
        host = request.headers.get("Host", "")
        if not LOOPBACK.fullmatch(host):
            abort(403, "This server answers only as 127.0.0.1 or localhost.")
        own_origin = f"http://{host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "Requests from other sites are refused.")
        if not is_same_token(_given_token(), self._token):
            abort(403, "Open the whole link that `autograder serve` printed. It is new at each start.")
        return self._staff


def _given_token() -> str:
    if request.path == "/":
        return request.args.get("token", "")
    return request.headers.get("X-Token", "")
