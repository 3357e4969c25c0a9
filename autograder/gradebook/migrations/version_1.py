"""Reads version 1, which knew a student only as an id within one assignment, and kept much else by key."""

import csv
import hashlib
import io
import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from autograder.gradebook import assignments, rosters, students, totals, works
from autograder.gradebook.encoding import decode, encode
from autograder.gradebook.records import Standing
from autograder.gradebook.store import Gradebook
from autograder.model import LmsDetails, Outline, Person, Roster, Submission

Settings = dict[str, Any]  # one assignment's values by key, or under "" the whole gradebook's


def copy_into(book: Gradebook, old: sqlite3.Connection) -> None:
    """Fill the empty tables of `book`. Attempts, results and the history keep their numbers."""
    settings: dict[str, Settings] = defaultdict(dict)
    for name, key, value in old.execute("SELECT assignment, key, value FROM settings ORDER BY rowid"):
        settings[name][key] = json.loads(value)
    common = settings.pop("", {})
    folder = common.get("class folder", (None, None))
    book.write(
        "UPDATE class SET is_sample = ?, folder = ?, folder_from_results = ?",
        common.get("sample", False),
        *folder,
    )
    for table in "results", "runs", "answers", "accepted":
        _copy_table(book, old, table)
    for name, own in settings.items():
        _Assignment(book, old, name, own).copy()
    if link := common.get("lti link"):
        key = link.pop("folder")
        book.write("INSERT INTO links VALUES (?, ?, ?)", key, link["assignment"], encode(link | {"key": key}))


def _copy_table(book: Gradebook, old: sqlite3.Connection, table: str) -> None:
    """For a table whose columns are all still there, in the same order."""
    rows = old.execute(f"SELECT * FROM {table}")
    columns = book.column(f"SELECT name FROM pragma_table_info('{table}')")[: len(rows.description)]
    places = ", ".join("?" for _ in columns)
    book.db.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})", rows)


class _Assignment:
    def __init__(self, book: Gradebook, old: sqlite3.Connection, name: str, settings: Settings) -> None:
        self.book, self.old, self.name, self.settings = book, old, name, settings
        self.students: dict[str, int] = {}  # by each id that version 1 may have filed something under

    def copy(self) -> None:
        self._outline()
        self._entries(self._roster())
        self._marks()
        self._history()
        self._rules_and_comments()
        self._sheet_and_pull()
        standings = totals.standings(self.book, self.name)
        self._refuse_if_marks_are_missing(standings)
        self._sent(standings)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self.old.execute(query, (self.name, *values)).fetchall()

    def _prefixed(self, prefix: str) -> dict[str, Any]:
        return {
            key.removeprefix(prefix): value for key, value in self.settings.items() if key.startswith(prefix)
        }

    def _outline(self) -> None:
        stored = self.settings["assignment"]
        scale = {key: stored.get(key) for key in ("out_of", "pass_share")}
        outline = msgspec.convert(stored | {"scale": scale}, Outline)
        self.book.write(
            "INSERT INTO assignments VALUES (?, ?, ?)", self.name, outline.version, encode(outline)
        )
        for notebook in outline.handouts:
            assignments.keep_handout(self.book, self.name, notebook)

    def _roster(self) -> Roster:
        """Each assignment keeps exactly the roster that it had."""
        people = msgspec.convert(self.settings.get("roster", []), list[Person])
        roster = Roster(people, pulled="pulled" in self.settings)
        if roster:
            rosters.list_people(self.book, self.name, roster)
        if roster and roster.holds_all_term:
            self.book.write("UPDATE class SET roster_of = ?", self.name)
        for student, person in rosters.listed(self.book, self.name).items():
            self.students[person.id] = self.students[f"{person.id} (roster)"] = student
        return roster

    def _entries(self, roster: Roster) -> None:
        listed = {person: student for student, person in rosters.listed(self.book, self.name).items()}
        taken = set(listed.values())
        first_ids: dict[Person, str] = {}
        query = "SELECT id, student, attempt, submitted_at, lms, baseline FROM entries WHERE assignment = ?"
        for entry, id, attempt, submitted_at, stored, baseline in self._rows(f"{query} ORDER BY id"):
            lms = _lms_details(json.loads(stored))
            person = roster.find(id, lms)
            is_second_id = person is not None and first_ids.setdefault(person, id) != id
            if person and not is_second_id:
                student = listed[person]
            else:
                student = students.in_another_assignment(self.book, id, lms) or 0
                if not student or student in taken:
                    student = students.add_student(self.book)
            taken.add(student)
            self.students[id] = student
            students.add_alias(self.book, self.name, id, student, lms)
            self._attempts(id, attempt, submitted_at, lms)
            values = entry, self.name, student, id, attempt, baseline
            self.book.write("INSERT INTO entries VALUES (?, ?, ?, ?, ?, 0, '', ?)", *values)
            if person and is_second_id:
                self._list_twice(person, first_ids[person], id)

    def _list_twice(self, person: Person, first: str, second: str) -> None:
        """Two ids of one person stay two rows for review, until `join` or the next roster makes them one."""
        self.book.write(
            "INSERT INTO listings VALUES (?, ?, ?, 0)", self.name, self.students[second], encode(person)
        )
        for one, other in (first, second), (second, first):
            doubt = f"The same person on the roster also handed in as {other}."
            values = doubt, self.name, self.students[one]
            self.book.write("UPDATE entries SET doubt = ? WHERE assignment = ? AND student = ?", *values)

    def _attempts(self, alias: str, counted: int, counted_time: str | None, lms: LmsDetails) -> None:
        """Version 1 kept the LMS's details, and a repair's time, only for the attempt that counts."""
        rows = self._rows(
            "SELECT id, body, origin, notes, submitted_at, sequence, received_at, result FROM attempts "
            "JOIN submissions ON attempt = id WHERE assignment = ? AND student = ?",
            alias,
        )
        for id, body, origin, notes, time, sequence, received_at, result in rows:
            submission, has_own_time = decode(body, Submission), time is not None
            details = replace(lms, sequence=sequence, late=lms.late and "late" in origin.lower())
            if id == counted:
                time, details = counted_time, replace(lms, sequence=sequence or lms.sequence)
            work = works.identity(submission)
            self.book.write(
                "INSERT OR IGNORE INTO works VALUES (?, ?)", work, encode(works.Content.of(submission))
            )
            names = encode([notebook.name for notebook in submission.notebooks])
            self.book.write(
                "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 1)",
                *(id, self.name, self.students[alias], work, alias, origin, submission.unreadable),
                *(time, encode(details), received_at, names, notes, result, time if has_own_time else None),
            )

    def _student(self, id: str) -> int:
        """The record for an id. One that only teams.csv or an earlier roster knew gets a new record."""
        if id not in self.students:
            self.students[id] = students.add_student(self.book)
            students.add_alias(self.book, self.name, id, self.students[id], LmsDetails())
        return self.students[id]

    def _marks(self) -> None:
        for id, question, stored in self._rows(
            "SELECT student, question, mark FROM marks WHERE assignment = ?"
        ):
            mark = json.loads(stored)
            attempt, answer = self._judged(id, question, mark["basis"])
            self.book.write(
                "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(
                    mark["revision"],
                    self.name,
                    self._student(id),
                    question,
                    mark["points"],
                    encode(mark["rubric"]),
                ),
                *(mark["comment"], mark["who"], mark["at"], mark["out_of"], attempt, answer),
            )

    def _judged(self, id: str, question: str, basis: str) -> tuple[int | None, str]:
        """The attempt and the written answer that a mark was given to. Version 1 stored one or the other."""
        if basis.startswith("attempt "):
            return int(basis.removeprefix("attempt ")) or None, ""
        rows = self._rows(
            "SELECT a.id FROM attempts a JOIN entries e USING (assignment, student) "
            "JOIN answers ON answers.attempt = a.id WHERE assignment = ? AND student = ? AND question = ? "
            "AND answers.digest = ? ORDER BY a.id = e.attempt, a.id",
            *(id, question, basis),
        )
        return rows[-1][0] if rows else None, basis

    def _history(self) -> None:
        query = "SELECT id, at, who, student, question, kind, text FROM history WHERE assignment = ?"
        for number, at, who, id, *rest in self._rows(query):
            student = self._student(id) if id else None
            self.book.write(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                number,
                self.name,
                student,
                at,
                who,
                id,
                *rest,
            )

    def _rules_and_comments(self) -> None:
        if "rules" in self.settings:
            self.book.write(
                "INSERT INTO rules VALUES (?, '', ?)", self.name, encode(self.settings["rules"][1])
            )
        for question, comments in self._prefixed("comments on ").items():
            for text in comments:
                self.book.write("INSERT INTO comments VALUES (?, ?, ?)", self.name, question, text)

    def _sheet_and_pull(self) -> None:
        if "sheet" in self.settings:
            path, asked = self.settings["sheet"]
            self.book.write(
                "INSERT INTO sheets VALUES (?1, ?2, ?3, ?4, '', ?4)",
                self.name,
                path,
                asked,
                self._column_id(),
            )
        if pulled := self.settings.get("pulled"):
            self.book.write("INSERT INTO pulls VALUES (?, ?)", self.name, pulled["url"])
            for id, version in pulled["versions"].items():
                self.book.write("INSERT INTO downloads VALUES (?, ?, ?)", self.name, id, version)

    def _column_id(self) -> str:
        """The LMS's id for the column of marks, which only the last upload.csv recorded."""
        upload = self.book.out / self.name / "upload.csv"
        lines = upload.read_text("utf-8-sig", "replace").splitlines() if upload.is_file() else []
        found = re.search(r'[(|](\d+)\)?"?$', lines[0]) if lines else None
        return found[1] if found else ""

    def _sent(self, standings: Sequence[Standing]) -> None:
        for user, sent in self._prefixed("score ").items():
            score = sent.pop("score")
            if score:
                score["mark"] = score.pop("given")
            self._add_sent("lti", user, sent | {"offer": score})
        pushed = self._prefixed("sent ")
        by_user = {(each.roster_id or each.student).removeprefix("user-"): each for each in standings}
        for user, sent in pushed.items():
            about = {"ours": sent["marks"], "lms_attempt": sent["attempt"]}
            if user in by_user:
                about |= self._feedback(by_user[user], sent["page"])
            self._add_sent("api", user, about)

    def _add_sent(self, route: str, user: str, sent: dict[str, Any]) -> None:
        self.book.write("INSERT INTO sent VALUES (?, ?, ?, ?)", self.name, route, user, encode(sent))

    def _feedback(self, standing: Standing, arrived: str) -> dict[str, Any]:
        """Whether today's feedback is what arrived, and what Canvas knows it by if a push was cut off.

        Version 1 knew feedback by the bytes of its page, which any new release changes.
        """
        page = self.book.out / self.name / "feedback" / standing.page
        current = _page_digest(page.read_bytes()) if page.is_file() else arrived
        if not current:
            return {}
        feedback = standing.feedback_digest()
        return {"feedback": feedback if current == arrived else "", "versions": {feedback: current[:8]}}

    def _refuse_if_marks_are_missing(self, standings: Sequence[Standing]) -> None:
        """Version 1 left no note of what it had published, so an old backup shows only in grades.csv."""
        grades = self.book.out / self.name / "grades.csv"
        text = grades.read_text("utf-8", "replace") if grades.is_file() else ""
        rows = {row.get("student"): row for row in csv.DictReader(io.StringIO(text))}
        for standing in standings:
            for question in standing.questions:
                published = rows.get(standing.student, {}).get(question.id)
                if question.id in standing.waiting and not question.mark and published not in (None, "", "0"):
                    raise self.book.behind(grades, "is older than the files that were made from it")


def _page_digest(page: bytes) -> str:
    return hashlib.sha256(page.rpartition(b"\n<!-- ")[0]).hexdigest()


def _lms_details(facts: dict[str, str]) -> LmsDetails:
    digits = facts.get("sequence", "")
    sequence = int(digits) if digits.isdecimal() and len(digits) < 19 else None
    return LmsDetails(
        facts.get("system", ""), facts.get("name", ""), sequence, "late" in facts, "namesake" in facts
    )
