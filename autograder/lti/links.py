"""A link is one assignment, placed once in one course of one LMS. Each has its own folder and gradebook."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from flask import abort

from autograder.gradebook import Gradebook
from autograder.lti.launch import CLAIM, Launch

KEY = "lti link"  # the gradebook's key for its Link
ENDPOINT = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
WRITE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
READ = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"


@dataclass(frozen=True)
class Link:
    folder: str
    assignment: str
    attempts: int
    course: str
    issuer: str
    client_id: str
    line_item: str  # the address of its column of marks; empty if the LMS gave it none
    scopes: tuple[str, ...]
    canvas: bool

    @property
    def takes_marks(self) -> bool:
        return bool(self.line_item) and WRITE in self.scopes


def of(launch: Launch, usual_attempts: int) -> Link:
    claims = launch.claims
    custom, context = claims.get(CLAIM + "custom") or {}, claims.get(CLAIM + "context") or {}
    endpoint: Mapping[str, Any] = claims.get(ENDPOINT) or {}
    assignment = str(custom.get("assignment", "")).strip()
    # No one of these is unique alone: every hosted Canvas has the same issuer, and small ids repeat.
    place = (*registration(launch), context.get("id"), claims[CLAIM + "resource_link"]["id"])
    return Link(
        folder=f"{assignment}-{digest(*place)}",
        assignment=assignment,
        attempts=attempts(str(custom.get("attempts", usual_attempts))),
        course=context.get("title") or context.get("label") or "",
        issuer=launch.get_iss(),
        client_id=launch.get_client_id(),
        line_item=endpoint.get("lineitem") or "",
        scopes=tuple(endpoint.get("scope", ())),
        canvas=(claims.get(CLAIM + "tool_platform") or {}).get("product_family_code") == "canvas",
    )


def attempts(typed: str) -> int:
    if not re.fullmatch(r"\s*[1-9][0-9]{0,5}\s*", typed):
        abort(400, f"This link has attempts={typed}. The instructor must make that a whole number from 1.")
    return int(typed)


def stored(book: Gradebook) -> Link | None:
    return book.get("", KEY, Link)


def store(book: Gradebook, link: Link) -> None:
    """Keep the latest launch's settings. A guest's launch may name no column, and then removes none."""
    with book.transaction():
        if earlier := stored(book):
            column = link if link.line_item else earlier
            link = replace(
                link, line_item=column.line_item, scopes=column.scopes, canvas=link.canvas or earlier.canvas
            )
        book.put("", KEY, link)


def registration(launch: Launch) -> tuple[str, str, str]:
    return launch.get_iss(), launch.get_client_id(), launch.claims[CLAIM + "deployment_id"]


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
