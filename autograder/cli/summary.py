"""What commands say once marks have changed."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from autograder.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook, Standing
    from autograder.grading.loop import Options
    from autograder.model import Assignment

LISTED = 15  # students named under each heading; the report has them all


def grade_and_report(book: "Gradebook", assignment: "Assignment", settings: "Options") -> "list[Standing]":
    """Grade what has been handed in, publish, and say where the results are and who needs a look."""
    from autograder import gradebook
    from autograder.grading.loop import Grader
    from autograder.reports.publish import publish

    name, began = assignment.name, time.monotonic()
    attempts = gradebook.ungraded(book, name)
    with progress_bar(name) as show:
        Grader(settings).grade(book, assignment, attempts, show)
    standings = publish(book, name, settings.jobs)

    work = "Nothing needed marking again."
    if attempts:
        work = f"Marked {len(attempts)} in {time.monotonic() - began:.1f} s."
    students = "1 student" if len(standings) == 1 else f"{len(standings)} students"
    statuses = Counter(standing.status for standing in standings).most_common()
    say(f"{name}: {students} ({_counts(statuses)}). {work}")
    if len(standings) == 1 and standings[0].score is not None:
        say(f"  {standings[0].student}: {standings[0].score:g} of {standings[0].max_score:g}")
    say(f"  Results: {book.out / name}/ (grades.csv, report.html, feedback/)")
    if waiting := sum(bool(standing.waiting) for standing in standings):
        say(f"  Written answers wait ({waiting}): autograder serve --out {book.out} --assignment {name}")
    _list("Needs a look", [_case(each) for each in standings if each.reasons])
    _list("Marks that moved", [f"{change.student}: {change.text}" for change in gradebook.moves(book, name)])
    indented(gradebook.warnings(book, name, standings))
    return standings


def republish(book: "Gradebook", name: str) -> "list[Standing]":
    """Bring the published files up to date, upload.csv among them."""
    from autograder.lms import sheets
    from autograder.reports.publish import publish

    standings = publish(book, name)
    lines = sheets.fill(book, name, standings)
    if not (book.out / name / "upload.csv").exists():
        indented(lines)  # they say why
    return standings


def report_class(book: "Gradebook", name: str, standings: "Sequence[Standing]") -> None:
    statuses = sorted(Counter(standing.status for standing in standings).items())
    say(f"{name}: {_counts(statuses)}. See {book.out / name}")


def report_student(book: "Gradebook", name: str, student: str, prefix: str = "") -> None:
    from autograder import gradebook
    from autograder.gradebook import number

    now = gradebook.standing(book, name, student)
    score = "no score" if now.score is None else f"{number(now.score)} of {number(now.max_score)}"
    say(f"{prefix}{now.student}: {score}, {now.status}")
    if now.attempt in gradebook.ungraded(book, name):
        say(f"  Attempt {now.attempt} has to be graded: run `autograder regrade`, or grade as before.")


def indented(lines: Iterable[str]) -> None:
    for line in lines:
        say(f"  {line}")


def _counts(statuses: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count} {status}" for status, count in statuses)


def _case(standing: "Standing") -> str:
    return f"{standing.student} ({standing.status}): {' '.join(map(_gist, standing.reasons))}"


def _gist(reason: str) -> str:
    """A traceback's first and last lines."""
    first, *rest = reason.strip().splitlines() or [""]
    return (f"{first} ... {rest[-1]}" if rest else first)[:400]


def _list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"  {heading}:")
    for line in lines[:LISTED]:
        say(f"    {line}")
    if len(lines) > LISTED:
        say(f"    and {len(lines) - LISTED} more, in report.html")
