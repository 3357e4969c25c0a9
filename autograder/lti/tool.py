"""What every page needs: the running tool, and who is looking.

No address names a student. That comes from the launch, and is kept in a signed cookie.
"""

import hmac
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from flask import abort, current_app, request, session
from pylti1p3.tool_config import ToolConfDict

from autograder.lti.launch import Nonces
from autograder.lti.settings import Settings
from autograder.lti.workers import Workers
from autograder.model import Assignment

AGAIN = "Open the assignment again from your course."
VISIT_SECONDS = 8 * 3600  # after that, the LMS decides again whether the assignment is open
MAX_ROLES = 20  # a cookie holds 4 kB


@dataclass(frozen=True)
class Tool:
    settings: Settings
    out: Path
    assignments: Mapping[str, Assignment]
    handouts: bool  # whether the course's format says which files students get
    known: ToolConfDict
    nonces: Nonces
    workers: Workers


def tool() -> Tool:
    return current_app.extensions["tool"]


def sign_in(registration: str, user: str, name: str) -> None:
    if session.get("who") != [registration, user]:  # someone else at the same computer
        session.clear()
        session.update(who=[registration, user], name=name[:100], roles=[], token=secrets.token_urlsafe())


def admit(folder: str, role: str) -> None:
    others = [each for each in session["roles"] if each[0] != folder]
    session["roles"] = [[folder, role, int(time.time())], *others][:MAX_ROLES]


def role_in(folder: str) -> str:
    roles = {link: role for link, role, at in session.get("roles", ()) if time.time() < at + VISIT_SECONDS}
    return roles.get(folder) or abort(403, AGAIN)


def user() -> str:
    return session["who"][1]


def check_form() -> None:
    """Refuse a form that another site made the browser post."""
    expected = session.get("token") or abort(403, AGAIN)
    if not hmac.compare_digest(request.form.get("token", "").encode(), expected.encode()):
        abort(403, AGAIN)
