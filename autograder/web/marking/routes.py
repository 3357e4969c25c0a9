"""The marking page, and the calls that its script makes. All are for staff."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import msgspec
from flask import Blueprint, Response, abort, request

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.model import RubricItem
from autograder.web import responses, signin
from autograder.web.marking import views
from autograder.web.marking.holds import Holds
from autograder.web.marking.names import Names
from autograder.web.marking.views import Row, ShownQuestion, View, Work
from autograder.web.publishing import ResultFiles


@dataclass(frozen=True)
class Call:
    """The body of every call: where the marker is, and what they are saving if anything."""

    assignment: str
    question: str
    tab: str  # tells one browser tab from another
    who: str  # the name in "Marking as"
    queue: bool = False
    key: str = ""  # the student on show
    attempt: int | None = None
    revision: int = 0
    points: float | None = None
    rubric: tuple[RubricItem, ...] = ()
    comment: str = ""


@dataclass(frozen=True)
class News:
    comments: list[str]
    trouble: str  # why the files are behind, if they are


@dataclass(frozen=True)
class Saved:
    revision: int
    score: float | None


Handler = Callable[[View, Call], object]


class MarkingPages:
    """Shared by all markers. The gradebook is the one that the visitor is signed in to."""

    def __init__(self, first_assignment: str, files: ResultFiles, *, anonymous: bool) -> None:
        self._first_assignment = first_assignment
        self._files = files
        self._names = Names(anonymous=anonymous)
        self._holds = Holds()
        self._choosing_next = threading.Lock()

    def blueprint(self) -> Blueprint:
        routes = Blueprint("marking", __name__)
        routes.add_url_rule("/", view_func=self.page)
        handlers: dict[str, Handler] = {
            "question": self.question,
            "rows": self.rows,
            "heartbeat": self.heartbeat,
            "work": self.work,
            "next": self.next_work,
            "notebook": self.notebook,
            "mark": self.mark,
            "accept": self.accept,
            "comments/save": self.save_comment,
            "comments/forget": self.forget_comment,
        }
        for path, handler in handlers.items():
            routes.add_url_rule(f"/api/{path}", path, partial(self._answer, handler), methods=["POST"])
        return routes

    def page(self) -> Response:
        marker = signin.require("staff")
        with Gradebook(marker.results, create=False) as book:
            assignment = book.assignment(request.args.get("assignment", self._first_assignment))
            names = book.assignments()
        return responses.page("marking.html", assignments=names, assignment=assignment, marker=marker)

    def _answer(self, handler: Handler) -> Response:
        """Read a call, open the view that it is about, and send back what the handler gives."""
        marker = signin.require("staff")
        try:
            call = msgspec.json.decode(request.get_data(), type=Call)
        except msgspec.DecodeError as error:
            abort(400, str(error))
        with Gradebook(marker.results, create=False) as book:
            assignment = book.assignment(call.assignment)
            question = views.find_question(assignment, call.question)
            view = View(book, assignment, question, self._names, review_queue=call.queue)
            return responses.json(handler(view, call))

    def question(self, view: View, call: Call) -> ShownQuestion:
        return view.shown_question()

    def rows(self, view: View, call: Call) -> list[Row]:
        return view.rows(self._holds.of_others(view, call.tab))

    def heartbeat(self, view: View, call: Call) -> News:
        """Renew the marker's hold, and tell them what has changed."""
        self._holds.take(view, call.tab, call.who, call.key)
        return News(_comments(view, call), self._files.trouble(view.book.out))

    def work(self, view: View, call: Call) -> Work:
        self._holds.take(view, call.tab, call.who, call.key)
        return view.work(call.key, self._holds.of_others(view, call.tab))

    def next_work(self, view: View, call: Call) -> Work | None:
        with self._choosing_next:  # or two markers could be given the same answer
            key = views.next_waiting(self.rows(view, call), after=call.key)
            if key is None:
                return None
            self._holds.take(view, call.tab, call.who, key)
        return view.work(key, self._holds.of_others(view, call.tab))

    def notebook(self, view: View, call: Call) -> str:
        return view.whole_notebook(call.key)

    def mark(self, view: View, call: Call) -> Saved:
        ticked = [item for item in view.question.rubric if item in call.rubric]
        if len(ticked) < len(call.rubric):
            raise UserError("The rubric has changed since this page was opened. Reload it.")
        mark = gradebook.set_mark(
            view.book,
            call.assignment,
            self._names.student(call.key),
            call.question,
            who=call.who,
            points=call.points,
            rubric=ticked,
            comment=call.comment,
            revision=call.revision,
            attempt=call.attempt,
        )
        self._files.update_all(view.book.out, call.assignment)
        return Saved(mark.revision, view.score(call.key))

    def accept(self, view: View, call: Call) -> None:
        student = self._names.student(call.key)
        gradebook.accept(view.book, call.assignment, student, who=call.who, attempt=call.attempt)
        self._files.update_all(view.book.out, call.assignment)

    def save_comment(self, view: View, call: Call) -> list[str]:
        gradebook.save_comment(view.book, call.assignment, call.question, call.comment)
        return _comments(view, call)

    def forget_comment(self, view: View, call: Call) -> list[str]:
        gradebook.forget_comment(view.book, call.assignment, call.question, call.comment)
        return _comments(view, call)


def _comments(view: View, call: Call) -> list[str]:
    return gradebook.saved_comments(view.book, call.assignment, call.question)
