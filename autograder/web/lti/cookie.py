"""What a browser's signed cookie remembers of its launches.

No address names a student. That comes from the launch, and is kept here.
"""

import secrets
import time
from typing import NamedTuple

import msgspec
from flask import Flask, abort, request, session

from autograder.lms.lti.launch import Launch, digest
from autograder.lms.lti.linking import Dialog
from autograder.web.signin import Role, is_same_token

LAUNCH_AGAIN = "Open the assignment again from your course."
VISIT_SECONDS = 8 * 3600  # after that, the LMS decides again whether the assignment is open
# A cookie holds 4 kB.
MAX_VISITS = 20
MAX_NAME_LENGTH = 100


class User(NamedTuple):
    id: str
    name: str


class Visit(NamedTuple):
    key: str  # of the link
    role: Role
    started: int


def configure(app: Flask, secret: bytes) -> None:
    app.secret_key = secret
    # What a browser asks of a cookie that is used inside another site's frame.
    app.config.update(
        SESSION_COOKIE_SAMESITE="None", SESSION_COOKIE_SECURE=True, SESSION_COOKIE_PARTITIONED=True
    )


def remember_user(launch: Launch) -> None:
    """Note who launched, and forget anyone else who used this browser before."""
    who = [digest(*launch.deployment), launch.user]
    if session.get("who") != who:
        session.clear()
        session.update(who=who, name=launch.name[:MAX_NAME_LENGTH], token=secrets.token_urlsafe())


def user() -> User:
    _deployment, id = session["who"]
    return User(id, session["name"])


def remember_role(key: str, role: Role) -> None:
    others = [visit for visit in _visits() if visit.key != key]
    visits = [Visit(key, role, int(time.time())), *others]
    session["roles"] = [list(visit) for visit in visits[:MAX_VISITS]]


def role_in(key: str) -> Role:
    """Give the role with which this link was launched. Refuse the request if it was not, or long ago."""
    for visit in _visits():
        if visit.key == key and time.time() < visit.started + VISIT_SECONDS:
            return visit.role
    abort(403, LAUNCH_AGAIN)


def remember_dialog(dialog: Dialog) -> None:
    session["dialog"] = msgspec.to_builtins(dialog)


def dialog() -> Dialog:
    if "dialog" not in session:
        abort(403, LAUNCH_AGAIN)
    return msgspec.convert(session["dialog"], Dialog)


def forget_dialog() -> None:
    del session["dialog"]


def form_token() -> str:
    return session["token"]


def check_form() -> None:
    """Refuse a form that another site made the browser post."""
    if "token" not in session or not is_same_token(request.form.get("token", ""), form_token()):
        abort(403, LAUNCH_AGAIN)


def _visits() -> list[Visit]:
    return [Visit(*fields) for fields in session.get("roles", ())]
