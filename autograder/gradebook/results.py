"""What the grader made of each attempt, and which attempts it has still to grade."""

from dataclasses import replace

from autograder.gradebook.encoding import decode, digest, encode, storable
from autograder.gradebook.records import Change
from autograder.gradebook.scores import movement
from autograder.gradebook.store import Gradebook
from autograder.model import QuestionResult, Result

_COUNTING = (
    "SELECT a.id FROM entries e JOIN attempts a ON a.id = e.attempt LEFT JOIN results r ON r.id = a.result "
    "WHERE e.assignment = ? AND unreadable = ''"
)


def counting(book: Gradebook, name: str) -> list[int]:
    """The attempts that count and can be read."""
    return book.column(f"{_COUNTING} ORDER BY 1", name)


def ungraded(book: Gradebook, name: str) -> list[int]:
    """Those of them with no sound result from the assignment's present version."""
    query = f"{_COUNTING} AND (version IS NOT ? OR failed OR expired) ORDER BY 1"
    return book.column(query, name, _version(book, name))


def record(book: Gradebook, attempt: int, version: str, result: Result) -> None:
    """Store a result, unless another run has meanwhile stored a better one."""
    failed = bool(result.error) or any(question.outcome == "error" for question in result.questions)
    summary = Result(tuple(map(_slim, result.questions)), (), result.notes, result.error)
    with book.transaction():
        sound = _sound_version(book, attempt)
        if sound and (failed or version != sound):
            return
        id = book.write(
            "INSERT INTO results (attempt, version, failed, summary) VALUES (?, ?, ?, ?)",
            *(attempt, version, failed, encode(summary)),
        )
        book.write("UPDATE attempts SET result = ? WHERE id = ?", id, attempt)
        book.write("REPLACE INTO runs VALUES (?, ?)", attempt, encode(result))
        book.write("DELETE FROM answers WHERE attempt = ?", attempt)
        for question in result.questions:
            if question.outcome == "written":
                answer = question.id, _answer_digest(attempt, question), storable(question.answer)
                book.write("INSERT INTO answers VALUES (?, ?, ?, ?)", attempt, *answer)
        log_movement(book, attempt)


def result_of(book: Gradebook, attempt: int) -> Result | None:
    """An attempt's newest result, whole."""
    stored = book.value("SELECT result FROM runs WHERE attempt = ?", attempt)
    return decode(stored, Result) if stored else None


def log_movement(book: Gradebook, attempt: int) -> None:
    """If this attempt counts and is soundly graded, log how its marks differ from those before."""
    row = book.row(
        "SELECT e.id, assignment, student, shown_as, new.id, new.version, new.summary, "
        "old.attempt, old.version, old.summary "
        "FROM attempts a JOIN entries e USING (assignment, student) "
        "JOIN results new ON new.id = a.result LEFT JOIN results old ON old.id = baseline "
        "WHERE a.id = ? AND e.attempt = a.id AND NOT new.failed",
        attempt,
    )
    if not row:
        return
    entry, name, student, shown_as, result, version, after, old_attempt, old_version, before = row
    book.write("UPDATE entries SET baseline = ? WHERE id = ?", result, entry)
    if before is None or before == after:
        return
    text = movement(
        _with_todays_ids(book, name, decode(before, Result), decode(after, Result)),
        decode(after, Result),
        new_work=attempt != old_attempt,
        new_checks=version != old_version,
    )
    if text:
        book.log(name, "regrade", text, student=student, shown_as=shown_as)


def moves(book: Gradebook, name: str) -> list[Change]:
    """Whose computed marks have moved since this gradebook was opened, and why."""
    regrades = [change for change in book.history(name, after=book.opened_at) if change.kind == "regrade"]
    return sorted(regrades, key=lambda change: change.student)


def _with_todays_ids(book: Gradebook, name: str, before: Result, after: Result) -> Result:
    """The earlier result, so that a question that was only renamed does not seem to have moved."""
    steps = book.rows("SELECT old, new FROM renamed_questions WHERE assignment = ?", name)
    ids = {question.id for question in after.questions}
    renamed = {old: new for old, new in steps if new in ids and old not in ids}
    return replace(
        before, questions=tuple(replace(each, id=renamed.get(each.id, each.id)) for each in before.questions)
    )


def _version(book: Gradebook, name: str) -> str:
    return book.value("SELECT version FROM assignments WHERE name = ?", name)


def _sound_version(book: Gradebook, attempt: int) -> str | None:
    """The assignment's present version, if the attempt has a sound result from it."""
    return book.value(
        "SELECT r.version FROM attempts a JOIN results r ON r.id = a.result "
        "JOIN assignments ON name = assignment AND assignments.version = r.version "
        "WHERE a.id = ? AND NOT failed AND NOT expired",
        attempt,
    )


def _slim(question: QuestionResult) -> QuestionResult:
    checks = tuple(replace(check, detail="") if check.detail else check for check in question.checks)
    return replace(question, checks=checks, attachments={})


def _answer_digest(attempt: int, question: QuestionResult) -> str:
    """What a hand mark is tied to. A task with no text of its own is judged on the whole attempt."""
    lines = [line.rstrip() for line in question.answer.strip().splitlines()]
    if not lines:
        return digest(attempt)
    return digest((lines, sorted(question.attachments.values())))
