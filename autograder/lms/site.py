"""What pull and push need from one assignment in an LMS. Canvas and Moodle each provide it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from autograder.lms.http import Refused
from autograder.model import Person


@dataclass(frozen=True)
class File:
    name: str
    url: str
    size: int


@dataclass(frozen=True)
class Row:
    """One student, as the LMS has them now."""

    person: Person
    user: str  # the LMS's user id
    version: str = ""  # changes with every hand-in; empty if there is none
    attempt: int = 0
    submitted_at: datetime | None = None
    files: tuple[File, ...] = ()
    mark: float | None = None  # as entered, before any deduction of the LMS's
    excused: bool = False
    deducts: bool = False  # the LMS takes its own late penalty off whatever it is sent
    shared: str = ""  # a mark sent to one student lands on everyone who has the same value here
    comments: tuple[str, ...] = ()  # by staff, oldest first


class Site(Protocol):
    url: str
    title: str
    maximum: float
    obstacle: str  # a setting that rules out a push, and what to do about it
    hidden: bool  # students do not see a mark until the instructor posts it

    def rows(self) -> list[Row]: ...

    def download(self, file: File) -> bytes: ...

    def send(self, row: Row, mark: float, page: bytes, version: str) -> None:
        """Set the mark and attach the feedback page. Sending one `version` twice is the same as once."""


def whole(site: Site, file: File) -> bytes:
    """Download a file. An error or a login page can come with status 200, and must not be marked."""
    data = site.download(file)
    if len(data) != file.size:
        raise Refused(f"The LMS sent {len(data)} bytes for {file.name}, which has {file.size}.")
    return data
