"""Writes what people read: grades.csv, a feedback page for each student, and the class report."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from autograder import gradebook
from autograder.errors import UserError
from autograder.files import tables
from autograder.files.folders import locked, replace_file
from autograder.gradebook import Gradebook, Standing, number
from autograder.gradebook.encoding import digest
from autograder.grading.engine import cores
from autograder.model import Outline
from autograder.reports import drawing, stamps

FOR_THE_LMS = ("upload.csv", "feedback.zip")


def publish(book: Gradebook, name: str, jobs: int | None = None, report: bool = True) -> list[Standing]:
    """Bring OUT/<name>/ up to date with the gradebook and the class folder, rewriting only what changed."""
    with _folder(book, name) as folder:
        assignment, standings = book.assignment(name), gradebook.standings(book, name)
        book.note_published(name)
        pages = _pages(book, assignment, standings)
        _remove_other_pages(folder / "feedback", pages)
        stale = [page for page in pages if not stamps.is_current(page.path, page.stamp)]
        table, text = folder / "grades.csv", grades(assignment, standings).encode(errors="replace")
        changed = not table.exists() or table.read_bytes() != text
        if changed or stale:
            for file in FOR_THE_LMS:  # made from older marks, and must not be sent
                (folder / file).unlink(missing_ok=True)
        if changed:
            replace_file(table, text)
        drawing.draw_all(book, assignment, stale, jobs or cores())
        if report:
            _write_report(book, assignment, standings, pages)
    return standings


def publish_student(book: Gradebook, name: str, student: str) -> Path:
    """Bring one student's feedback page up to date, and give its path."""
    with _folder(book, name):
        assignment, standing = book.assignment(name), gradebook.standing(book, name, student)
        if not standing.page:
            raise UserError(f"{student} has handed nothing in for {name}, so there is no feedback.")
        [page] = _pages(book, assignment, [standing])
        if not stamps.is_current(page.path, page.stamp):
            drawing.draw_all(book, assignment, [page], jobs=1)
    return page.path


def read_page(book: Gradebook, name: str, page: str) -> bytes:
    """A published feedback page without its stamp, which moves on regrades that change nothing visible."""
    return stamps.without((book.out / name / "feedback" / page).read_bytes())


def grades(assignment: Outline, standings: Sequence[Standing]) -> str:
    """The text of grades.csv. Where there is a deadline, the last columns account for the penalty."""
    has_deadline = any(standing.due for standing in standings)
    header = [
        "student",
        "status",
        "score",
        "max_score",
        *(tables.inert(each.id) for each in assignment.questions),
    ]
    if has_deadline:
        header += ["days_late", "late_penalty"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for standing in standings:
        scored = standing.score is not None
        numbers = [standing.score, standing.max_score]
        numbers += [question.score if scored else None for question in standing.questions]
        if has_deadline:
            numbers.append(standing.days_late if standing.submitted_at else None)
            numbers.append(standing.penalty if scored else None)
        writer.writerow([tables.inert(standing.student), standing.status, *map(number, numbers)])
    return text.getvalue()


@contextmanager
def _folder(book: Gradebook, name: str) -> Iterator[Path]:
    """The assignment's folder, held by one publisher at a time so that older marks never replace newer."""
    folder = book.out / book.which(name)
    gradebook.read_rules(book, name)
    try:
        (folder / "feedback").mkdir(parents=True, exist_ok=True)
        with locked(book.out / f".{name}.publishing"):
            yield folder
    except OSError as error:
        raise UserError(
            f"Cannot write to {folder}: {error.strerror}. The marks are safe in {book.path}: "
            "put that right, then run `autograder export`."
        ) from None


def _pages(book: Gradebook, assignment: Outline, standings: Sequence[Standing]) -> list[drawing.Page]:
    """The feedback pages that there should be, each stamped with all that goes into it."""
    folder = book.out / assignment.name / "feedback"
    common = digest((assignment.title, assignment.questions, assignment.handouts))
    pages = []
    with book.transaction(read_only=True):
        for standing in standings:
            if standing.page:
                work = book.row("SELECT work, result FROM attempts WHERE id = ?", standing.attempt)
                pages.append(
                    drawing.Page(folder / standing.page, stamps.of((common, standing, work)), standing)
                )
    return pages


def _remove_other_pages(folder: Path, pages: Sequence[drawing.Page]) -> None:
    wanted = {page.path.name for page in pages}
    for path in folder.iterdir():
        if path.suffix in (".html", ".part") and path.name not in wanted:
            path.unlink()


def _write_report(
    book: Gradebook, assignment: Outline, standings: Sequence[Standing], pages: Sequence[drawing.Page]
) -> None:
    name = assignment.name
    last_change = book.value("SELECT max(id) FROM history WHERE assignment = ?", name)
    without_a_page = [standing for standing in standings if not standing.page]
    warnings = gradebook.warnings(book, name, standings)
    stamp = stamps.of(([page.stamp for page in pages], without_a_page, last_change, warnings))
    path = book.out / name / "report.html"
    if not stamps.is_current(path, stamp):
        from autograder.reports.report import render  # slow to import

        stamps.write(path, render(book, assignment, standings), stamp)
