"""What a marker is shown: a question, the list of students for it, and one student's work."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import TOTAL, Gradebook, Mark, QuestionStanding, Standing
from autograder.model import Outline, Question, Result
from autograder.reports import feedback, markup, notebook
from autograder.web import responses
from autograder.web.marking.names import Names


@dataclass(frozen=True)
class RubricLine:
    points: float
    text: str
    html: str


@dataclass(frozen=True)
class ShownQuestion:
    points: float
    written: bool
    prompt: str  # HTML, as is the model answer
    model_answer: str
    rubric: list[RubricLine]


@dataclass(frozen=True)
class Row:
    """One line of the list of students."""

    key: str
    label: str
    points: float | None
    waiting: bool  # for a marker
    held_by: str


@dataclass(frozen=True)
class Form:
    """A mark as the page's form holds it."""

    points: float | None = None
    rubric: tuple[int, ...] = ()  # the positions of the ticked items
    comment: str = ""


@dataclass(frozen=True)
class Work:
    key: str
    label: str
    html: str
    attempt: int | None
    revision: int
    computed: float | None
    review: bool  # whether it can be accepted
    held_by: str
    marked_by: str
    mark: Form


class Listed(NamedTuple):
    student: str
    points: float | None
    waiting: bool


@dataclass(frozen=True)
class View:
    """One question across the class. The question TOTAL stands for whole submissions."""

    book: Gradebook
    assignment: Outline
    question: Question
    names: Names
    review_queue: bool  # whether to list only the submissions that need a look

    def shown_question(self) -> ShownQuestion:
        question = self.question
        return ShownQuestion(
            points=question.points,
            written=question.written,
            prompt=markup.markdown(question.prompt),
            model_answer=markup.markdown(question.model_answer),
            rubric=[RubricLine(item.points, item.text, markup.inline(item.text)) for item in question.rubric],
        )

    def rows(self, held_by: Mapping[str, str]) -> list[Row]:
        listed = self._answers() if self.question.written else self._submissions()
        rows = []
        for student, points, waiting in listed:
            key = self.names.key(self.assignment.name, student)
            rows.append(Row(key, self.names.label(key, student), points, waiting, held_by.get(key, "")))
        if self.names.anonymous:
            rows.sort(key=lambda row: row.key)
        return rows

    def work(self, key: str, held_by: Mapping[str, str]) -> Work:
        standing = self._standing(key)
        asked = self._asked(standing)
        stored = asked.mark if asked else standing.mark
        in_force = None if asked and asked.outdated else stored
        return Work(
            key=key,
            label=self.names.label(key, standing.student, standing.name, standing.team),
            html=self._draw(standing, stored),
            attempt=standing.attempt,
            revision=stored.revision if stored else 0,
            computed=asked.result.score if asked and asked.result else None,
            review=self._can_accept(standing),
            held_by=held_by.get(key, ""),
            marked_by=in_force.who if in_force else "",
            mark=self._form(in_force),
        )

    def score(self, key: str) -> float | None:
        return self._score(self._standing(key))

    def whole_notebook(self, key: str) -> str:
        standing = self._standing(key)
        if standing.attempt is None:
            return ""
        notebooks = gradebook.submission_of(self.book, standing.attempt).notebooks
        return "<hr>".join(notebook.render(notebooks, self._result(standing).cells))

    def _answers(self) -> list[Listed]:
        answers = gradebook.answers(self.book, self.assignment.name, self.question.id)
        return [Listed(each.student, each.points, waiting=each.points is None) for each in answers]

    def _submissions(self) -> list[Listed]:
        first_of_team: dict[str, Standing] = {}
        for standing in gradebook.standings(self.book, self.assignment.name):
            first_of_team.setdefault(standing.owner, standing)
        return [
            Listed(standing.student, self._score(standing), waiting=self._can_accept(standing))
            for standing in first_of_team.values()
            if self._is_listed(standing)
        ]

    def _is_listed(self, standing: Standing) -> bool:
        if self.review_queue:
            return bool(standing.reasons)
        return self.question.id == TOTAL or standing.attempt is not None

    def _can_accept(self, standing: Standing) -> bool:
        return self.question.id == TOTAL and standing.status == "review"

    def _standing(self, key: str) -> Standing:
        return gradebook.standing(self.book, self.assignment.name, self.names.student(key))

    def _asked(self, standing: Standing) -> QuestionStanding | None:
        """Give the student's standing on this question, or None when whole submissions are shown."""
        return next((each for each in standing.questions if each.id == self.question.id), None)

    def _score(self, standing: Standing) -> float | None:
        asked = self._asked(standing)
        return asked.score if asked else standing.score

    def _result(self, standing: Standing) -> Result:
        if standing.attempt is None:
            return Result()
        return gradebook.result_of(self.book, standing.attempt) or Result()

    def _form(self, mark: Mark | None) -> Form:
        if mark is None:
            return Form()
        ticked = tuple(position for position, item in enumerate(self.question.rubric) if item in mark.rubric)
        return Form(mark.points, ticked, mark.comment)

    def _draw(self, standing: Standing, mark: Mark | None) -> str:
        asked = self._asked(standing)
        result = self._result(standing)
        found = next((each for each in result.questions if each.id == self.question.id), None)
        cells = []
        if asked and not asked.written and standing.attempt:
            notebooks = gradebook.submission_of(self.book, standing.attempt).notebooks
            cells = notebook.render(notebooks, result.cells, only=asked.id)
        return responses.fragment(
            "work.html",
            standing=standing,
            asked=asked,
            found=found,
            mark=mark,
            cells=cells,
            verdict=feedback.verdict,
            answer=notebook.Allowance().markdown(found.answer, found.attachments) if found else "",
            hide=partial(self.names.hide, standing),
        )


def find_question(assignment: Outline, id: str) -> Question:
    if id == TOTAL:
        return Question(TOTAL, round(assignment.points, 4))
    for question in assignment.questions:
        if question.id == id:
            return question
    raise UserError(f"{assignment.name} has no question {id!r} any more. Reload the page.")


def next_waiting(rows: list[Row], after: str) -> str | None:
    """Give the key of the next row, going round, that needs a marker and that none has open."""
    keys = [row.key for row in rows]
    if after in keys:
        position = keys.index(after)
        rows = rows[position + 1 :] + rows[:position]
    return next((row.key for row in rows if row.waiting and not row.held_by), None)
