"""The marking server's routes, and the guard in front of them all."""

import getpass
import hmac
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, request

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.reports import layout, markup
from autograder.review.desk import Desk, View
from autograder.review.publisher import Publisher

# Any port, since a second marker may come through a tunnel. Any other name is another site's, rebound to us.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")


@dataclass(frozen=True)
class Ask:
    """The body of every call: where the marker is, and what they are saving if anything."""

    assignment: str
    question: str
    tab: str
    who: str
    queue: bool = False
    key: str = ""
    attempt: int | None = None
    revision: int = 0
    points: float | None = None
    rubric: tuple[tuple[float, str], ...] = ()
    comment: str = ""


def create(out: Path, first: str, token: str, publisher: Publisher, anonymous: bool = False) -> Flask:
    """`first` is the assignment that the page opens on."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 100_000
    desk = Desk(anonymous)
    choosing = threading.Lock()

    @app.before_request
    def guard() -> None:
        if not _LOOPBACK.fullmatch(request.headers.get("Host", "")):
            abort(403, "This server answers only as 127.0.0.1 or localhost.")
        own = f"http://{request.headers['Host']}"
        if request.headers.get("Origin", own) != own:
            abort(403, "Requests from other sites are refused.")
        # No cookie: browsers send one to every port of a host, and attach it to other sites' requests.
        given = request.args.get("token") if request.path == "/" else request.headers.get("X-Token")
        if not hmac.compare_digest((given or "").encode(), token.encode()):
            abort(403, "Open the whole link that `autograder serve` printed. It is new at each start.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"  # the page carries the rest
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store"
        return response

    @app.errorhandler(UserError)
    @app.errorhandler(msgspec.DecodeError)
    def refuse(error: Exception) -> Response:
        return _json({"error": str(error)}, 409 if isinstance(error, gradebook.Conflict) else 400)

    @contextmanager
    def asked() -> Iterator[tuple[Ask, View]]:
        ask = msgspec.json.decode(request.get_data(), type=Ask)
        with Gradebook(out, create=False) as book:
            yield ask, View.of(book, ask.assignment, ask.question, ask.queue)

    @app.get("/")
    def page() -> str:
        with Gradebook(out, create=False) as book:
            assignment = book.assignment(request.args.get("assignment", first))
            return layout.render(
                "review/templates/page.html",
                script=layout.asset("review/templates/page.js"),
                assignments=book.assignments(),
                assignment=assignment,
                user=getpass.getuser(),
            )

    @app.post("/api/question")
    def question() -> Response:
        with asked() as (_, view):
            shown = view.question
            return _json(
                {
                    "points": shown.points,
                    "written": shown.written,
                    "prompt": markup.markdown(shown.prompt),
                    "model_answer": markup.markdown(shown.model_answer),
                    "rubric": [(item.points, item.text, markup.inline(item.text)) for item in shown.rubric],
                }
            )

    @app.post("/api/rows")
    def rows() -> Response:
        with asked() as (ask, view):
            return _json(desk.rows(view, ask.tab))

    @app.post("/api/pulse")
    def pulse() -> Response:
        with asked() as (ask, view):
            desk.hold(view, ask.tab, ask.who, ask.key)
            comments = gradebook.saved_comments(view.book, ask.assignment, ask.question)
            return _json({"comments": comments, "trouble": publisher.trouble})

    @app.post("/api/work")
    def work() -> Response:
        with asked() as (ask, view):
            desk.hold(view, ask.tab, ask.who, ask.key)
            return _json(desk.work(view, ask.tab, ask.key))

    @app.post("/api/next")
    def next_waiting() -> Response:
        with asked() as (ask, view):
            with choosing:
                if key := desk.next_waiting(view, ask.tab, after=ask.key):
                    desk.hold(view, ask.tab, ask.who, key)
            return _json(desk.work(view, ask.tab, key) if key else None)

    @app.post("/api/notebook")
    def notebook() -> Response:
        with asked() as (ask, view):
            return _json(desk.notebook(view, ask.key))

    @app.post("/api/mark")
    def mark() -> Response:
        with asked() as (ask, view):
            rubric = [item for item in view.question.rubric if (item.points, item.text) in ask.rubric]
            if len(rubric) < len(ask.rubric):
                raise UserError("The rubric has changed since this page was opened. Reload it.")
            saved = gradebook.set_mark(
                view.book,
                ask.assignment,
                desk.student(ask.key),
                ask.question,
                who=ask.who,
                points=ask.points,
                rubric=rubric,
                comment=ask.comment,
                revision=ask.revision,
                attempt=ask.attempt,
            )
            publisher.changed(ask.assignment)
            return _json({"revision": saved.revision, "score": desk.score(view, ask.key)})

    @app.post("/api/accept")
    def accept() -> Response:
        with asked() as (ask, view):
            student = desk.student(ask.key)
            gradebook.clear_review(view.book, ask.assignment, student, who=ask.who, attempt=ask.attempt)
            publisher.changed(ask.assignment)
            return _json(None)

    @app.post("/api/comments/<any(save, forget):action>")
    def comments(action: str) -> Response:
        with asked() as (ask, view):
            change = gradebook.save_comment if action == "save" else gradebook.forget_comment
            change(view.book, ask.assignment, ask.question, ask.comment)
            return _json(gradebook.saved_comments(view.book, ask.assignment, ask.question))

    return app


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value, enc_hook=str), status, mimetype="application/json")
