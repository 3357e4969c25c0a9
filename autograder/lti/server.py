"""Puts the tool together, and serves it with waitress."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from flask import Flask, Response, render_template
from waitress.server import BaseWSGIServer, MultiSocketServer, create_server
from werkzeug.exceptions import HTTPException

from autograder.errors import UserError
from autograder.gradebook import number
from autograder.grading.engine import Engine
from autograder.lti import entry, scores, settings, work
from autograder.lti.launch import Nonces
from autograder.lti.tool import Tool
from autograder.lti.workers import Workers
from autograder.model import Assignment
from autograder.reports import layout

MAX_UPLOAD_MB = 25
POLICY = "default-src 'none'; base-uri 'none'; style-src 'unsafe-inline'; script-src 'self'; frame-src 'self'"


def start(
    config: settings.Settings,
    out: Path,
    assignments: Mapping[str, Assignment],
    engine: Callable[[Assignment], Engine],
    listen: str,
    handouts: bool,
) -> BaseWSGIServer | MultiSocketServer:
    """Listen, and resume whatever the last run left undone. Requests are answered from `run()` on."""
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(out, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"Another `autograder lti` is using {out}. Stop that one first.") from None
    key = settings.key(out)
    known = settings.registrations(config, key)
    workers = Workers(out, assignments, known, engine)
    app = _application(Tool(config, out, assignments, handouts, known, Nonces(), workers))
    app.secret_key = hashlib.sha256(b"cookies" + key.export_to_pem(private_key=True, password=None)).digest()
    try:
        # Up to four times the limit, an upload gets our own message. Beyond that, it is not read at all.
        server = create_server(
            app,
            listen=listen,
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=4 * MAX_UPLOAD_MB * 10**6,
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {listen}: {error}. Choose another with --listen.") from None
    workers.marker.start()
    workers.sender.start()
    return server


def _application(tool: Tool) -> Flask:
    app = Flask(__name__)
    app.extensions["tool"] = tool
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_UPLOAD_MB * 10**6,
        # What a browser asks of a cookie that is used inside another site's frame.
        SESSION_COOKIE_SAMESITE="None",
        SESSION_COOKIE_SECURE=True,
        SESSION_COOKIE_PARTITIONED=True,
    )
    app.jinja_env.filters["number"] = number
    app.jinja_env.globals.update(
        tool=tool, asset=layout.asset, max_upload_mb=MAX_UPLOAD_MB, edited=scores.EDITED
    )
    app.register_blueprint(entry.routes)
    app.register_blueprint(work.routes)

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[str, int]:
        too_big = f"An upload may have {MAX_UPLOAD_MB} MB at most. Clear large outputs. No attempt was used."
        text = too_big if error.code == 413 else error.description
        return render_template("refused.html", text=text), error.code or 500

    @app.errorhandler(UserError)
    def fail(error: UserError) -> tuple[str, int]:
        app.logger.error("%s", error)  # it may name files on this server
        return render_template("refused.html", text="The grader could not do that. Try again shortly."), 503

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    return app
