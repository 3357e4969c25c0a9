"""A link is one assignment, placed once in one course of one LMS.

All the links of one LMS course share a gradebook. Addresses name a link by its key, and only this module
knows which gradebook a key leads to.
"""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.gradebook.encoding import decode, encode
from autograder.lms.lti.launch import Launch, digest
from autograder.model import Assignment

WRITE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
READ = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"


class BadLink(UserError):
    """The instructor set a link up wrongly. Anyone who follows it may be shown the message."""


@dataclass(frozen=True)
class Link:
    key: str
    assignment: str  # its name in the gradebook, which tells two links to one assignment apart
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
    assignment: Assignment  # under the link's name for it


def locate(root: Path, key: str, offered: Mapping[str, Assignment]) -> Located | None:
    """Find the link with this key among the gradebooks under `root`, if its assignment is on offer."""
    folder = root / key
    if not _has_gradebook(folder):
        folder = root / key.partition(".")[0]
    if not _has_gradebook(folder):
        return None
    with Gradebook(folder, create=False) as book:
        link = _stored(book).get(key)
        names = _names(book, link) if link else []
    name = next((name for name in names if name in offered), None)
    if link is None or name is None:
        return None
    return Located(folder, link, replace(offered[name], name=link.assignment))


def all_keys(root: Path) -> list[str]:
    """List the key of every link under `root`. One gradebook that cannot be opened stops no other."""
    keys: list[str] = []
    for path in sorted(root.glob("*/gradebook.db")):
        try:
            with Gradebook(path.parent, create=False) as book:
                keys += _stored(book)
        except UserError as error:
            logging.getLogger(__name__).error("%s", error)
    return keys


def store(root: Path, launch: Launch, usual_attempts: int, offered: Mapping[str, Assignment]) -> Link | None:
    """Keep the settings of a link's latest launch. None if it is new, and names no assignment on offer."""
    # No one of these is unique alone: every hosted Canvas has the same issuer, and small ids repeat.
    course = f"course-{digest(*launch.deployment, launch.course_id)}"
    place = digest(*launch.deployment, launch.course_id, launch.resource_id)
    link = _from_launch(f"{course}.{launch.assignment}-{place}", launch, usual_attempts)
    # A link from version 1 of the gradebook has a folder of its own, as that did not record its course.
    for folder in [*sorted(root.glob(f"*-{place}")), root / course]:
        if _has_gradebook(folder):
            with Gradebook(folder, create=False) as book, book.transaction():
                if earlier := _at_place(book, place, launch.assignment):
                    return _save(book, _updated(earlier, link))
    if launch.assignment not in offered:
        return None
    with Gradebook(root / course) as book, book.transaction():
        return _at_place(book, place, launch.assignment) or _add(
            book, link, offered[launch.assignment], place
        )


def _from_launch(key: str, launch: Launch, usual_attempts: int) -> Link:
    return Link(
        key=key,
        assignment=launch.assignment,
        attempts=usual_attempts if launch.attempts is None else parse_attempts(launch.attempts),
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


def _has_gradebook(folder: Path) -> bool:
    return (folder / "gradebook.db").is_file()


def _stored(book: Gradebook) -> dict[str, Link]:
    rows = book.rows("SELECT key, assignment, link FROM links ORDER BY rowid")
    return {
        key: replace(decode(link, Link), assignment=name) for key, name, link in rows
    }  # it may be renamed


def _names(book: Gradebook, link: Link) -> list[str]:
    return [link.assignment, *gradebook.other_names(book, link.assignment)]


def _at_place(book: Gradebook, place: str, name: str) -> Link | None:
    """The link at this place in the course, unless it has since been pointed at another assignment."""
    for key, link in _stored(book).items():
        if key.endswith(place) and name in _names(book, link):
            return link
    return None


def _add(book: Gradebook, link: Link, assignment: Assignment, place: str) -> Link:
    """A second link to an assignment, as for a practice round, has attempts and marks of its own."""
    if assignment.name in book.assignments():
        link = replace(link, assignment=f"{assignment.name}-{place[:6]}")
    gradebook.register(book, replace(assignment, name=link.assignment))
    if link.assignment != assignment.name:
        gradebook.add_other_name(book, link.assignment, assignment.name)
    return _save(book, link)


def _save(book: Gradebook, link: Link) -> Link:
    book.write(
        "INSERT INTO links VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE SET link = ?3 WHERE link != ?3",
        *(link.key, link.assignment, encode(link)),
    )
    return link


def _updated(earlier: Link, latest: Link) -> Link:
    """Take the latest settings, but keep what they leave out: a guest's launch may name no column."""
    if not latest.line_item:
        latest = replace(latest, line_item=earlier.line_item, scopes=earlier.scopes)
    return replace(
        latest, key=earlier.key, assignment=earlier.assignment, canvas=latest.canvas or earlier.canvas
    )
