"""The store: attempts, which of them counts, their results, and the history."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from autograder.errors import UserError
from autograder.gradebook import database
from autograder.gradebook.database import decode, digest, encode, now, read_time, storable, write_time
from autograder.gradebook.order import Order
from autograder.gradebook.records import Attempt, Change, Kind
from autograder.gradebook.scores import movement
from autograder.model import Assignment, LmsDetails, Note, Person, QuestionResult, Result, Submission


class Gradebook:
    """OUT/gradebook.db. Any number of threads and processes may use it at once, each opening its own."""

    def __init__(self, out: Path, create: bool = True) -> None:
        self.out = out
        self.path = out / "gradebook.db"
        if not create and not self.path.is_file():
            raise UserError(f"There is no gradebook in {out}. Grade first, or name its folder with --out.")
        try:
            out.mkdir(parents=True, exist_ok=True)
            self.db = database.connect(self.path)
            self._opened_at = self.db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0]
        except OSError as error:
            raise UserError(
                f"Cannot keep results in {out}: {error.strerror}. Choose another with --out."
            ) from None
        except sqlite3.Error as error:
            raise database.explain(self.path, error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.Error):
            raise database.explain(self.path, error) from None

    @contextmanager
    def transaction(self, durable: bool = False, read_only: bool = False) -> Iterator[None]:
        """All or nothing, on one unchanging view. `durable` waits for the disk, to survive a power cut.

        Inside another transaction, this is simply part of that one.
        """
        if self.db.in_transaction:
            yield
            return
        try:
            self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self.db.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
            yield
            self.db.execute("COMMIT")
        except sqlite3.Error as error:
            raise database.explain(self.path, error) from None
        finally:
            self.db.rollback()

    # Assignments and their settings

    def put(self, name: str, key: str, value: Any) -> None:
        with self.transaction():
            self.db.execute(
                "INSERT INTO settings VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value",
                (name, key, encode(value)),
            )

    def get(self, name: str, key: str, kind: Any, default: Any = None) -> Any:
        row = self.db.execute(
            "SELECT value FROM settings WHERE assignment = ? AND key = ?", (name, key)
        ).fetchone()
        return decode(row[0], kind) if row else default

    def register(self, assignment: Assignment) -> None:
        with self.transaction():
            kept = {k: v for k, v in vars(assignment).items() if k not in ("files", "checks")}
            self.put(assignment.name, "assignment", kept)
            self.put(assignment.name, "version", assignment.version)

    def assignments(self) -> list[str]:
        rows = self.db.execute("SELECT assignment FROM settings WHERE key = 'assignment' ORDER BY 1")
        return [name for (name,) in rows]

    def assignment(self, name: str) -> Assignment:
        """The assignment as last registered, without its data files."""
        return self.get(self.choose(name), "assignment", Assignment)

    def choose(self, name: str | None) -> str:
        """The named assignment, or else the only one."""
        names = self.assignments()
        if name in names or (name is None and len(names) == 1):
            return name or names[0]
        if not names:
            raise UserError(f"Nothing has been graded in {self.out} yet.")
        trouble = "holds several assignments" if name is None else f"has no assignment called {name!r}"
        raise UserError(f"{self.path} {trouble}. Choose one with --assignment: {', '.join(names)}.")

    def roster(self, name: str) -> tuple[Person, ...]:
        return self.get(name, "roster", tuple[Person, ...], ())

    def set_roster(self, name: str, people: Iterable[Person]) -> None:
        self.put(name, "roster", tuple(people))

    # Attempts

    def hand_in(self, submission: Submission) -> int:
        """Keep a submission and give its attempt. It counts, unless a later one is already here."""
        name, student = submission.assignment, submission.student
        work = Submission(student, name, submission.notebooks, submission.files, (), submission.unreadable)
        order = Order.of(submission)
        key = name, student, digest((work.notebooks, work.files, work.unreadable))
        with self.transaction():
            known = self.db.execute(
                "SELECT id, submitted_at, sequence FROM attempts "
                "WHERE assignment = ? AND student = ? AND digest = ?",
                key,
            ).fetchone()
            seen = Order(read_time(known[1]), known[2]) if known else None
            latest = order.latest(seen) if seen else order
            about = (
                storable(submission.origin),
                encode(submission.notes),
                write_time(latest.time),
                latest.sequence,
            )
            if known:
                attempt = known[0]
                self.db.execute(
                    "UPDATE attempts SET (origin, notes, submitted_at, sequence) = (?1, ?2, ?3, ?4) "
                    "WHERE id = ?5 AND (origin, notes, submitted_at, sequence) IS NOT (?1, ?2, ?3, ?4)",
                    (*about, attempt),
                )
            else:
                attempt = self.db.execute(
                    "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                    (*key, storable(submission.unreadable), *about, now()),
                ).lastrowid
                self.db.execute("INSERT INTO submissions VALUES (?, ?)", (attempt, encode(work)))
            self._count(submission, attempt, seen)
        return attempt

    def _count(self, submission: Submission, attempt: int, seen: Order | None) -> None:
        """Decide whether this hand-in counts. `seen` is how late the same work had come before."""
        name, student, order = submission.assignment, submission.student, Order.of(submission)
        row = self.db.execute(
            "SELECT attempt, e.submitted_at, lms, a.submitted_at, sequence FROM entries e "
            "JOIN attempts a ON a.id = attempt WHERE e.assignment = ? AND e.student = ?",
            (name, student),
        ).fetchone()
        current, time, lms = row[:3] if row else (None, None, "{}")
        if row and current != attempt:
            rival = Order(read_time(row[3]), row[4])
            # A copy repaired by hand has no date, and the same old download must not undo it.
            repaired = rival == Order() and order != Order() and order == seen
            if repaired or order.before(rival.latest(Order(read_time(time)))):
                if not seen:
                    self.log(name, student, "hand-in", f"attempt {attempt} is kept, but a later one counts")
                return
        # A file without a time or an LMS's details inherits them, so that a repair changes neither.
        entry = (
            attempt,
            write_time(submission.submitted_at) or time,
            encode(submission.lms) if submission.lms != LmsDetails() else lms,
        )
        if entry == (current, time, lms):
            return
        self.db.execute(
            "INSERT INTO entries VALUES (NULL, ?1, ?2, ?3, ?4, ?5, NULL) "
            "ON CONFLICT DO UPDATE SET (attempt, submitted_at, lms) = (?3, ?4, ?5)",
            (name, student, *entry),
        )
        if current != attempt:
            self.log(name, student, "hand-in", f"attempt {attempt} counts{' again' if seen else ''}")
            if seen:
                self._note_movement(attempt)

    def attempts(self, name: str, student: str) -> list[Attempt]:
        rows = self.db.execute(
            "SELECT a.id, a.submitted_at, received_at, origin, attempt = a.id FROM attempts a "
            "JOIN entries USING (assignment, student) WHERE assignment = ? AND student = ? ORDER BY a.id",
            (name, student),
        )
        return [
            Attempt(id, read_time(submitted), datetime.fromisoformat(received), origin, bool(counts))
            for id, submitted, received, origin, counts in rows
        ]

    def submission(self, attempt: int) -> Submission:
        body, origin, notes, time, lms = self.db.execute(
            "SELECT body, origin, notes, a.submitted_at, lms FROM attempts a JOIN entries USING "
            "(assignment, student) JOIN submissions s ON s.attempt = a.id WHERE a.id = ?",
            (attempt,),
        ).fetchone()
        return replace(
            decode(body, Submission),
            origin=origin,
            notes=decode(notes, tuple[Note, ...]),
            submitted_at=read_time(time),
            lms=decode(lms, LmsDetails),
        )

    # Results

    def ungraded(self, assignment: Assignment) -> list[int]:
        """The attempts that count and have no sound result from this version of the assignment."""
        rows = self.db.execute(
            "SELECT a.id FROM entries e JOIN attempts a ON a.id = e.attempt "
            "LEFT JOIN results r ON r.id = a.result "
            "WHERE e.assignment = ? AND unreadable = '' AND (version IS NOT ? OR failed) ORDER BY 1",
            (assignment.name, assignment.version),
        )
        return [attempt for (attempt,) in rows]

    def record(self, attempt: int, version: str, result: Result) -> None:
        failed = bool(result.error) or any(question.outcome == "error" for question in result.questions)
        summary = Result(tuple(map(_slim, result.questions)), (), result.notes, result.error)
        written = [
            (attempt, question.id, _answer_digest(attempt, question), storable(question.answer))
            for question in result.questions
            if question.outcome == "written"
        ]
        with self.transaction():
            sound = self._sound_version(attempt)
            if sound and (failed or version != sound):  # another run has done better meanwhile
                return
            id = self.db.execute(
                "INSERT INTO results VALUES (NULL, ?, ?, ?, ?)", (attempt, version, failed, encode(summary))
            ).lastrowid
            self.db.execute("UPDATE attempts SET result = ? WHERE id = ?", (id, attempt))
            self.db.execute("REPLACE INTO runs VALUES (?, ?)", (attempt, encode(result)))
            self.db.execute("DELETE FROM answers WHERE attempt = ?", (attempt,))
            self.db.executemany("INSERT INTO answers VALUES (?, ?, ?, ?)", written)
            self._note_movement(attempt)

    def result(self, attempt: int) -> Result | None:
        row = self.db.execute("SELECT body FROM runs WHERE attempt = ?", (attempt,)).fetchone()
        return decode(row[0], Result) if row else None

    def _sound_version(self, attempt: int) -> str | None:
        """The registered version, if the attempt has a sound result from it."""
        row = self.db.execute(
            "SELECT assignment, version FROM attempts a JOIN results r ON r.id = result "
            "WHERE a.id = ? AND NOT failed",
            (attempt,),
        ).fetchone()
        return row[1] if row and row[1] == self.get(row[0], "version", str) else None

    def _note_movement(self, attempt: int) -> None:
        """If this attempt counts and is soundly graded, log how its marks differ from those before."""
        row = self.db.execute(
            "SELECT e.id, assignment, student, new.id, new.version, new.summary, "
            "old.attempt, old.version, old.summary "
            "FROM attempts a JOIN entries e USING (assignment, student) "
            "JOIN results new ON new.id = a.result LEFT JOIN results old ON old.id = baseline "
            "WHERE a.id = ? AND e.attempt = a.id AND NOT new.failed",
            (attempt,),
        ).fetchone()
        if not row:
            return
        entry, name, student, result, version, after, old_attempt, old_version, before = row
        self.db.execute("UPDATE entries SET baseline = ? WHERE id = ?", (result, entry))
        if before is None or before == after:
            return
        results = decode(before, Result), decode(after, Result)
        if text := movement(*results, new_work=attempt != old_attempt, new_checks=version != old_version):
            self.log(name, student, "regrade", text)

    # History

    def log(self, name: str, student: str, kind: Kind, text: str, who: str = "", question: str = "") -> int:
        """Add to the history, and give the change's id. `who` is empty for what the grader did."""
        return self.db.execute(
            "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (name, now(), who, student, question, kind, text),
        ).fetchall()[0][0]

    def history(self, name: str, student: str | None = None, after: int = 0) -> list[Change]:
        rows = self.db.execute(
            "SELECT id, at, who, student, question, kind, text FROM history "
            "WHERE id > ? AND assignment = ? AND student = coalesce(?, student) ORDER BY id",
            (after, name, student),
        )
        return [Change(id, datetime.fromisoformat(at), *rest) for id, at, *rest in rows]

    def moves(self, name: str) -> list[Change]:
        """Whose computed marks have moved since this gradebook was opened, and why."""
        changes = self.history(name, after=self._opened_at)
        return sorted((c for c in changes if c.kind == "regrade"), key=lambda change: change.student)


def _slim(question: QuestionResult) -> QuestionResult:
    checks = tuple(replace(check, detail="") if check.detail else check for check in question.checks)
    return replace(question, checks=checks, attachments={})


def _answer_digest(attempt: int, question: QuestionResult) -> str:
    """What a hand mark is tied to. A task with no text of its own is judged on the whole attempt."""
    lines = [line.rstrip() for line in question.answer.strip().splitlines()]
    return digest((lines, sorted(question.attachments.values())) if lines else attempt)
