"""What a marker is shown: the list of students for a question, and one student's work."""

import re
import time
from dataclasses import dataclass, field
from typing import Any

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import TOTAL, Gradebook, Standing
from autograder.gradebook.database import digest
from autograder.model import Assignment, Question, Result
from autograder.reports import feedback, layout, notebook

HELD_FOR = 20  # seconds that an open answer stays its marker's, after their page was last heard from


@dataclass(frozen=True)
class View:
    """One question across the class. With TOTAL, whole submissions: all, or only the `queue` of odd ones."""

    book: Gradebook
    assignment: Assignment
    question: Question
    queue: bool

    @classmethod
    def of(cls, book: Gradebook, name: str, question: str, queue: bool) -> "View":
        assignment = book.assignment(name)
        total = Question(TOTAL, round(sum(each.points for each in assignment.questions), 4))
        for each in (*assignment.questions, total):
            if each.id == question:
                return cls(book, assignment, each, queue)
        raise UserError(f"{name} has no question {question!r} any more. Reload the page.")


@dataclass(frozen=True)
class Row:
    key: str
    label: str
    points: float | None
    waiting: bool
    held_by: str


@dataclass(frozen=True)
class _Hold:
    where: tuple[str, str, str]  # assignment, question, key
    who: str
    until: float


@dataclass
class Desk:
    """Shared by all markers. Pages know students only by key, so an anonymous page is never sent an id."""

    anonymous: bool
    _students: dict[str, str] = field(default_factory=dict)
    _holds: dict[str, _Hold] = field(default_factory=dict)  # by browser tab

    def rows(self, view: View, tab: str) -> list[Row]:
        name, question = view.assignment.name, view.question
        if question.written:
            found = [
                (a.student, a.points, a.points is None)
                for a in gradebook.answers(view.book, name, question.id)
            ]
        else:
            one_a_team = {s.owner: s for s in reversed(gradebook.standings(view.book, name))}
            found = [
                (s.student, _score(s, question.id), question.id == TOTAL and s.status == "review")
                for s in reversed(one_a_team.values())
                if (s.reasons if view.queue else s.attempt or question.id == TOTAL)
            ]
        held = self._held(view, tab)
        rows = []
        for student, points, waiting in found:
            key = digest((name, student))[:16]
            self._students[key] = student
            rows.append(Row(key, self._label(key, student), points, waiting, held.get(key, "")))
        return sorted(rows, key=lambda row: row.key) if self.anonymous else rows

    def next_waiting(self, view: View, tab: str, after: str) -> str | None:
        """The next unmarked answer, going round, that no other marker has open."""
        rows = self.rows(view, tab)
        start = next((n + 1 for n, row in enumerate(rows) if row.key == after), 0)
        free = (row.key for row in rows[start:] + rows[:start] if row.waiting and not row.held_by)
        return next((key for key in free if key != after), None)

    def hold(self, view: View, tab: str, who: str, key: str) -> None:
        """Only steers other markers away. What stops overwriting is each mark's revision."""
        self._holds[tab] = _Hold(
            (view.assignment.name, view.question.id, key), who, time.monotonic() + HELD_FOR
        )

    def student(self, key: str) -> str:
        if key not in self._students:
            raise UserError("That student is not in the list. Reload the page.")
        return self._students[key]

    def work(self, view: View, tab: str, key: str) -> dict[str, Any]:
        book, question = view.book, view.question
        standing = gradebook.standing(book, view.assignment.name, self.student(key))
        result = (book.result(standing.attempt) if standing.attempt else None) or Result()
        asked = next((q for q in standing.questions if q.id == question.id), None)
        found = next((q for q in result.questions if q.id == question.id), None)
        mark = asked.mark if asked else standing.mark
        counts = None if asked and asked.outdated else mark
        cells = []
        if asked and not asked.written and standing.attempt:
            cells = notebook.render(book.submission(standing.attempt).notebooks, result.cells, only=asked.id)
        html = layout.render(
            "review/templates/work.html",
            standing=standing,
            asked=asked,
            found=found,
            mark=mark,
            cells=cells,
            verdict=feedback.verdict,
            answer=notebook.Allowance().markdown(found.answer, found.attachments) if found else "",
            hide=lambda text: self._hide(text, standing),
        )
        return {
            "key": key,
            "label": self._label(
                key, " · ".join(filter(None, (standing.student, standing.name, standing.team)))
            ),
            "html": html,
            "attempt": standing.attempt,
            "revision": mark.revision if mark else 0,
            "computed": asked.result.score if asked and asked.result else None,
            "review": question.id == TOTAL and standing.status == "review",
            "held_by": self._held(view, tab).get(key, ""),
            "marked_by": counts.who if counts else "",
            "mark": {
                "points": counts.points if counts else None,
                "rubric": [n for n, item in enumerate(question.rubric) if counts and item in counts.rubric],
                "comment": counts.comment if counts else "",
            },
        }

    def score(self, view: View, key: str) -> float | None:
        standing = gradebook.standing(view.book, view.assignment.name, self.student(key))
        return _score(standing, view.question.id)

    def notebook(self, view: View, key: str) -> str:
        attempt = gradebook.standing(view.book, view.assignment.name, self.student(key)).attempt
        if attempt is None:
            return ""
        result = view.book.result(attempt) or Result()
        return "<hr>".join(notebook.render(view.book.submission(attempt).notebooks, result.cells))

    def _held(self, view: View, tab: str) -> dict[str, str]:
        here, now = (view.assignment.name, view.question.id), time.monotonic()
        others = [hold for other, hold in list(self._holds.items()) if other != tab]
        return {hold.where[2]: hold.who for hold in others if hold.where[:2] == here and hold.until > now}

    def _label(self, key: str, name: str) -> str:
        return f"Student {key[:6].upper()}" if self.anonymous else name

    def _hide(self, text: str, standing: Standing) -> str:
        """The grader's notes can quote a file's name, which is often its student's."""
        if not self.anonymous:
            return text
        names = {standing.origin, standing.student, standing.owner, standing.name, standing.team} - {""}
        known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(
            rf"(?<![^\W_])(?:{known})(?![^\W_])|[^\s\"'`]+\.(?:ipynb|zip)\b", "[hidden]", text, flags=re.I
        )


def _score(standing: Standing, question: str) -> float | None:
    return next((q.score for q in standing.questions if q.id == question), standing.score)
