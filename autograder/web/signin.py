"""Who is signed in. Pages ask `visitor` or `require`, and need not know how that person came in."""

import hmac
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from flask import Flask, abort, g

Role = Literal["staff", "student", "guest"]
ROLE_NAMES: dict[Role, str] = {"staff": "staff", "student": "students", "guest": "guests"}


@dataclass(frozen=True)
class Visitor:
    id: str
    name: str
    role: Role
    results: Path  # the folder of the one gradebook in which they have that role


class SignIn(Protocol):
    """A way to sign in."""

    in_frame: bool  # whether another site shows the pages in a frame

    def install(self, app: Flask) -> None:
        """Add whatever routes and cookies signing in takes."""

    def identify(self) -> Visitor | None:
        """Say who made this request, or refuse it. None is for the addresses that anyone may reach."""


def remember(visitor: Visitor | None) -> None:
    g.visitor = visitor


def is_staff() -> bool:
    found: Visitor | None = g.get("visitor")
    return found is not None and found.role == "staff"


def visitor() -> Visitor:
    """Give whoever made this request, and refuse it if they are not signed in."""
    found: Visitor | None = g.get("visitor")
    if found is None:
        abort(403, "You are not signed in.")
    return found


def require(role: Role) -> Visitor:
    """Give whoever made this request, and refuse it unless they have this role."""
    found = visitor()
    if found.role != role:
        abort(403, f"This page is only for the course's {ROLE_NAMES[role]}.")
    return found


def is_same_token(given: str, expected: str) -> bool:
    """Compare two secrets in a time that gives nothing away."""
    return hmac.compare_digest(given.encode(), expected.encode())
