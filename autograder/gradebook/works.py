"""The notebooks and files of attempts, stored once and known by their content."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.gradebook.encoding import decode, digest, encode, read_time, storable
from autograder.gradebook.store import Gradebook
from autograder.model import Cell, LmsDetails, Note, Notebook, Submission

_METADATA_THAT_MATTERS = ("tags", "nbgrader", "otter")  # the rest changes no mark
_UP_TO_THE_READER = re.compile(r"[^!-~]|[#!%]")  # spaces, accents, and what tells a comment from a magic
_COMMIT_EVERY = 4 << 20  # bytes of new work, so that a large class neither fills memory nor holds the lock


@dataclass(frozen=True)
class Content:
    """It has no file names of notebooks in it, since students with the same work share this record."""

    notebooks: tuple[tuple[Cell, ...], ...]
    files: dict[str, bytes]

    @classmethod
    def of(cls, submission: Submission) -> "Content":
        return cls(tuple(notebook.cells for notebook in submission.notebooks), submission.files)


@dataclass(frozen=True)
class Arrival:
    """A submission whose content is stored, and which is still to be filed under a student."""

    submission: Submission  # without its notebooks and files
    work: str  # the digest of its content
    notebook_names: tuple[str, ...]


def identity(submission: Submission) -> str:
    """The digest that tells one piece of work from another.

    The parts are listed one by one, so that a new field in our own classes makes no old work look new.
    """
    notebooks = [[_parts_of(cell) for cell in notebook.cells] for notebook in submission.notebooks]
    return digest((notebooks, sorted(submission.files.items()), submission.unreadable))


def _parts_of(cell: Cell) -> tuple[object, ...]:
    outputs = [(output.kind, output.data) for output in cell.outputs]
    metadata = [cell.metadata.get(key) for key in _METADATA_THAT_MATTERS]
    return cell.kind, cell.source, cell.id, metadata, outputs, cell.attachments


@contextmanager
def storing(book: Gradebook, submissions: Iterable[Submission]) -> Iterator[list[Arrival]]:
    """Store the submissions' content, and give their arrivals. If they are refused, it is deleted again.

    Reading a class is slow, and filing it is quick. With the two apart, a whole class can be filed, or
    refused, in one short transaction.
    """
    arrivals: list[Arrival] = []
    added: list[str] = []
    unsaved: dict[str, str] = {}
    size = 0
    try:
        for submission in submissions:
            names = tuple(notebook.name for notebook in submission.notebooks)
            work = identity(submission)
            arrivals.append(Arrival(replace(submission, notebooks=(), files={}), work, names))
            if not book.row("SELECT 1 FROM works WHERE digest = ?", work):
                added.append(work)
                unsaved[work] = encode(Content.of(submission))
                size += len(unsaved[work])
            if size > _COMMIT_EVERY:
                _save(book, unsaved)
                unsaved, size = {}, 0
        _save(book, unsaved)
        yield arrivals
    except UserError:
        with suppress(UserError):  # the first trouble is the one to report
            _delete_unfiled(book, added)
        raise


def _save(book: Gradebook, contents: dict[str, str]) -> None:
    if contents:
        with book.transaction():
            book.db.executemany("INSERT OR IGNORE INTO works VALUES (?, ?)", contents.items())


def _delete_unfiled(book: Gradebook, works: list[str]) -> None:
    with book.transaction():
        for work in works:
            if not book.row("SELECT 1 FROM attempts WHERE work = ?", work):
                book.write("DELETE FROM works WHERE digest = ?", work)


def renew_reading(book: Gradebook, name: str, student: int, arrival: Arrival) -> None:
    """If this is a file that an earlier release read a little differently, take today's reading of it.

    Otherwise it would pass for new work, and displace what the student handed in later.
    """
    query = "SELECT id, work FROM attempts WHERE assignment = ? AND student = ? AND migrated AND origin = ?"
    earlier = dict(book.rows(query, name, student, storable(arrival.submission.origin)))
    same = [attempt for attempt, work in earlier.items() if work == arrival.work]
    if earlier and not same and not arrival.submission.unreadable:
        gist = _gist(book, arrival.work)
        same = [attempt for attempt, work in earlier.items() if _gist(book, work) == gist][-1:]
        for attempt in same:
            book.write("UPDATE results SET expired = 1 WHERE attempt = ?", attempt)
    for attempt in same:
        book.write("UPDATE attempts SET work = ?, migrated = 0 WHERE id = ?", arrival.work, attempt)


def _gist(book: Gradebook, work: str) -> tuple[str, dict[str, bytes]]:
    content = decode(book.value("SELECT content FROM works WHERE digest = ?", work), Content)
    text = "".join(cell.source for cells in content.notebooks for cell in cells)
    return _UP_TO_THE_READER.sub("", text), content.files


def submission_of(book: Gradebook, attempt: int) -> Submission:
    """An attempt as it was handed in."""
    alias, assignment, stored, names, notes, unreadable, origin, time, lms = book.row(
        "SELECT alias, assignment, content, notebook_names, notes, unreadable, origin, submitted_at, lms "
        "FROM attempts JOIN works ON digest = work WHERE id = ?",
        attempt,
    )
    content = decode(stored, Content)
    return Submission(
        student=alias,
        assignment=assignment,
        notebooks=tuple(map(Notebook, decode(names, list[str]), content.notebooks)),
        files=content.files,
        notes=decode(notes, tuple[Note, ...]),
        unreadable=unreadable,
        origin=origin,
        submitted_at=read_time(time),
        lms=decode(lms, LmsDetails),
    )
