"""Writes what people read: grades.csv, a feedback page for each student, and the class report."""

import csv
import fcntl
import io
import itertools
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from autograder import gradebook
from autograder.errors import UserError
from autograder.files import tables
from autograder.files.folders import replace_file
from autograder.gradebook import Gradebook, Standing, number
from autograder.gradebook.database import digest
from autograder.grading.engine import cores
from autograder.model import Assignment, Result, Submission

PAGES_PER_PROCESS = 25  # fewer than this do not repay starting one
PAGES_PER_BATCH = 8

_Page = tuple[Path, str, Standing, Submission | None, Result | None]


def publish(book: Gradebook, name: str, jobs: int | None = None, report: bool = True) -> list[Standing]:
    """Bring OUT/<name>/ up to date with the gradebook, rewriting only what has changed."""
    with _folder(book, name) as folder:
        assignment, standings = book.assignment(name), gradebook.standings(book, name)
        seals = _seals(book, assignment, standings)
        pages = {s.page: (s, seal) for s, seal in zip(standings, seals, strict=True) if s.page}
        feedback = folder / "feedback"
        for path in feedback.iterdir():
            if path.suffix in (".html", ".part") and path.name not in pages:
                path.unlink()
        stale = [(s, seal) for page, (s, seal) in pages.items() if not _is_sealed(feedback / page, seal)]
        table = grades(assignment, standings)
        changed = not _holds(folder / "grades.csv", table)
        if changed or stale:
            for upload in "upload.csv", "feedback.zip":  # made from older marks, and must not be sent
                (folder / upload).unlink(missing_ok=True)
        if changed:
            _write(folder / "grades.csv", table)
        _write_pages(book, assignment, stale, jobs or cores())
        if report:
            changes = book.db.execute("SELECT max(id) FROM history WHERE assignment = ?", (name,)).fetchone()
            seal = _seal((seals, changes, gradebook.warnings(book, name, standings)))
            if not _is_sealed(folder / "report.html", seal):
                from autograder.reports.report import render

                _write(folder / "report.html", render(book, assignment, standings) + seal)
    return standings


def publish_student(book: Gradebook, name: str, student: str) -> Path:
    """Bring one student's feedback page up to date, and give its path."""
    with _folder(book, name) as folder:
        assignment, standing = book.assignment(name), gradebook.standing(book, name, student)
        if not standing.page:
            raise UserError(f"{student} has handed nothing in for {name}, so there is no feedback.")
        path = folder / "feedback" / standing.page
        [seal] = _seals(book, assignment, [standing])
        if not _is_sealed(path, seal):
            _write_pages(book, assignment, [(standing, seal)], jobs=1)
    return path


def read_page(book: Gradebook, name: str, page: str) -> bytes:
    """A published feedback page without its seal, which moves on regrades that change nothing visible."""
    return (book.out / name / "feedback" / page).read_bytes().rpartition(b"\n<!-- ")[0]


def grades(assignment: Assignment, standings: Sequence[Standing]) -> str:
    """The text of grades.csv. Where there is a deadline, the last columns account for the penalty."""
    late = ["days_late", "late_penalty"] if any(standing.due for standing in standings) else []
    text = io.StringIO()
    writer = csv.writer(text)
    questions = [tables.inert(question.id) for question in assignment.questions]
    writer.writerow(["student", "status", "score", "max_score", *questions, *late])
    for s in standings:
        scored = s.score is not None
        numbers = [s.score, s.max_score, *(q.score if scored else None for q in s.questions)]
        if late:
            numbers += [s.days_late if s.submitted_at else None, s.penalty if scored else None]
        writer.writerow([tables.inert(s.student), s.status, *map(number, numbers)])
    return text.getvalue()


@contextmanager
def _folder(book: Gradebook, name: str) -> Iterator[Path]:
    """The assignment's folder, held by one publisher at a time so that older marks never replace newer."""
    folder = book.out / book.choose(name)
    try:
        (folder / "feedback").mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            yield folder
        finally:
            os.close(handle)
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror}. The marks are safe in {book.path}: "
            "put that right, then run `autograder export`."
        ) from None


def _holds(path: Path, text: str) -> bool:
    return path.exists() and path.read_bytes() == text.encode()


def _write(path: Path, text: str) -> None:
    replace_file(path, text.encode(errors="replace"))


# A page ends with a digest of all that went into it, so it can be told current without being drawn.


def _seal(inputs: object) -> str:
    return f"\n<!-- {digest((_look(), inputs))} -->\n"


def _seals(book: Gradebook, assignment: Assignment, standings: Sequence[Standing]) -> list[str]:
    common = digest((assignment.title, assignment.questions, assignment.handouts))
    query = "SELECT digest, result FROM attempts WHERE id = ?"
    return [_seal((common, s, book.db.execute(query, (s.attempt,)).fetchone())) for s in standings]


def _is_sealed(path: Path, seal: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(-len(seal), os.SEEK_END)
            return file.read() == seal.encode()
    except OSError:  # absent, or cut short
        return False


@cache
def _look() -> str:
    """A digest of the code and templates that draw the pages."""
    files = sorted(Path(__file__).parent.rglob("*"))
    return digest([path.read_bytes() for path in files if path.is_file() and "__pycache__" not in path.parts])


def _write_pages(
    book: Gradebook, assignment: Assignment, pages: list[tuple[Standing, str]], jobs: int
) -> None:
    def load(standing: Standing, seal: str) -> _Page:
        path, attempt = book.out / assignment.name / "feedback" / standing.page, standing.attempt
        submission, result = (book.submission(attempt), book.result(attempt)) if attempt else (None, None)
        return path, seal, standing, submission, result

    loaded = itertools.starmap(load, pages)
    processes = min(jobs, len(pages) // PAGES_PER_PROCESS)
    if processes < 2 or threading.active_count() > 1:  # a fork could inherit another thread's held lock
        _draw(assignment, loaded)
        return
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    _draw(assignment, [next(loaded)])  # so that every fork starts with the templates loaded
    # Only this process reads the gradebook: an SQLite connection must not cross a fork.
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _follow_parent) as pool:
        running: deque[Future[None]] = deque()
        while batch := list(itertools.islice(loaded, PAGES_PER_BATCH)):
            running.append(pool.submit(_draw, assignment, batch))
            if len(running) > 2 * processes:
                running.popleft().result()
        for future in running:
            future.result()


def _draw(assignment: Assignment, pages: Iterable[_Page]) -> None:
    for path, seal, standing, submission, result in pages:
        from autograder.reports.feedback import render  # slow to import, and often there is nothing to draw

        _write(path, render(assignment, standing, submission, result) + seal)


def _follow_parent() -> None:
    """End with the parent, even a killed one. A fork left behind would hold the folder's lock for ever."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
