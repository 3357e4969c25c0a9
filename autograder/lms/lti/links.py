"""A link is one assignment, placed once in one course of one LMS.

Addresses name a link by its key. Only this module knows which gradebook a key leads to.
"""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.lms.lti.launch import Launch, digest
from autograder.model import Assignment

STORED_AS = "lti link"
WRITE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
READ = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"


class BadLink(UserError):
    """The instructor set a link up wrongly. Anyone who follows it may be shown the message."""


class Link(msgspec.Struct, frozen=True, rename={"key": "folder"}):  # gradebooks hold the key under that name
    key: str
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


class Located(NamedTuple):
    folder: Path  # of the link's gradebook
    link: Link


def locate(root: Path, key: str) -> Located | None:
    """Find the link with this key among the gradebooks under `root`."""
    folder = root / key
    if not (folder / "gradebook.db").is_file():
        return None
    with Gradebook(folder, create=False) as book:
        link = _stored(book)
    if link is None:
        return None
    return Located(folder, link)


def all_keys(root: Path) -> list[str]:
    """List the key of every link under `root`."""
    return sorted(path.parent.name for path in root.glob("*/gradebook.db"))


def store(root: Path, link: Link, assignment: Assignment) -> None:
    """Keep the settings of a link's latest launch, making its gradebook at the first."""
    with Gradebook(root / link.key) as book, book.transaction():
        book.register(assignment)
        if earlier := _stored(book):
            link = _updated(earlier, link)
        book.put("", STORED_AS, link)


def from_launch(launch: Launch, usual_attempts: int) -> Link:
    attempts = usual_attempts
    if launch.attempts is not None:
        attempts = parse_attempts(launch.attempts)
    # No one of these is unique alone: every hosted Canvas has the same issuer, and small ids repeat.
    place = digest(*launch.deployment, launch.course_id, launch.resource_id)
    return Link(
        key=f"{launch.assignment}-{place}",
        assignment=launch.assignment,
        attempts=attempts,
        course=launch.course_title,
        issuer=launch.deployment.issuer,
        client_id=launch.deployment.client_id,
        line_item=launch.line_item,
        scopes=launch.scopes,
        canvas=launch.canvas,
    )


def parse_attempts(typed: str) -> int:
    if not re.fullmatch(r"\s*[1-9][0-9]{0,5}\s*", typed):
        raise BadLink(f"This link has attempts={typed}. The instructor must make that a whole number from 1.")
    return int(typed)


def _stored(book: Gradebook) -> Link | None:
    return book.get("", STORED_AS, Link)


def _updated(earlier: Link, latest: Link) -> Link:
    """Take the latest settings, but keep what they leave out: a guest's launch may name no column."""
    if not latest.line_item:
        latest = msgspec.structs.replace(latest, line_item=earlier.line_item, scopes=earlier.scopes)
    return msgspec.structs.replace(latest, canvas=latest.canvas or earlier.canvas)
