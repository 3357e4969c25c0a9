"""Makes the application from a way to sign in and the pages that it leads to."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import HTTPException

from autograder.errors import UserError
from autograder.gradebook import Conflict
from autograder.web import responses, signin

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Refusal:
    error: str


def create(sign_in: signin.SignIn, pages: Iterable[Blueprint], max_request_bytes: int) -> Flask:
    """Make an application that has these pages, the routes for signing in, and no other address."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = max_request_bytes
    sign_in.install(app)
    for blueprint in pages:
        app.register_blueprint(blueprint)

    @app.before_request
    def identify() -> None:
        signin.remember(sign_in.identify())

    @app.after_request
    def protect(response: Response) -> Response:
        return responses.protect(response, in_frame=sign_in.in_frame)

    app.register_error_handler(HTTPException, _explain_http_error)
    app.register_error_handler(UserError, _explain_user_error)
    return app


def refusal(text: str, status: int) -> Response:
    """Say why a request failed: in JSON to a script, and on a page to a person."""
    if request.is_json:
        return responses.json(Refusal(text), status)
    return responses.page("refused.html", status, text=text)


def _explain_http_error(error: HTTPException) -> Response:
    return refusal(error.description or error.name, error.code or 500)


def _explain_user_error(error: UserError) -> Response:
    """Show the message to staff alone, as it may name files on this server."""
    if not signin.is_staff():
        log.error("%s", error)
        return refusal("The grader could not do that. Try again shortly.", 503)
    if isinstance(error, Conflict):
        return refusal(str(error), 409)
    return refusal(str(error), 400)
