"""Pages and JSON, and the security headers that go with both."""

import secrets

import msgspec
from flask import Response, g, url_for

from autograder.reports import layout

TEMPLATES = "web/templates"


def page(template: str, status: int = 200, **values: object) -> Response:
    """Draw a whole page."""
    return Response(fragment(template, nonce=_nonce(), url_for=url_for, **values), status)


def fragment(template: str, **values: object) -> str:
    """Draw HTML that a script will put into a page."""
    return layout.render(f"{TEMPLATES}/{template}", **values)


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value, enc_hook=str), status, mimetype="application/json")


def allow_form_to_other_site() -> None:
    """Let the page that answers this request post its form anywhere."""
    g.form_to_other_site = True


def protect(response: Response, *, in_frame: bool) -> Response:
    """Add the security headers. A response that brings its own content security policy keeps it."""
    response.headers.setdefault("Content-Security-Policy", _policy(in_frame=in_frame))
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-store"
    response.headers["Referrer-Policy"] = "strict-origin"  # an address can hold a token
    return response


def _policy(*, in_frame: bool) -> str:
    """Allow only the styles and scripts that our templates put in, and pictures held in the page."""
    rules = [
        "default-src 'none'",
        "base-uri 'none'",
        "img-src data:",
        "connect-src 'self'",
        "frame-src 'self'",
        f"style-src 'nonce-{_nonce()}'",
        f"script-src 'nonce-{_nonce()}'",
    ]
    if not g.get("form_to_other_site"):
        rules.append("form-action 'self'")
    if not in_frame:
        rules.append("frame-ancestors 'none'")
    return "; ".join(rules)


def _nonce() -> str:
    return g.setdefault("nonce", secrets.token_urlsafe(16))
