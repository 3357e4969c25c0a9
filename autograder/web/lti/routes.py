"""One link's pages: the handout, the upload and the feedback for students, and the class for staff."""

import io
import zipfile
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from flask import (
    Blueprint,
    Response,
    abort,
    flash,
    get_flashed_messages,
    redirect,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from autograder import gradebook, intake
from autograder.gradebook import Gradebook, Standing
from autograder.lms.lti import scores
from autograder.lms.lti.links import Link
from autograder.model import Assignment, LmsDetails, Submission
from autograder.notebooks.write import dumps
from autograder.reports.publish import publish_student
from autograder.web import responses, signin
from autograder.web.app import refusal
from autograder.web.lti import cookie
from autograder.web.lti.jobs import Jobs
from autograder.web.lti.signin import current_assignment, current_link
from autograder.web.lti.tool import Tool

MAX_UPLOAD_MB = 25
TOO_LARGE = f"An upload may have {MAX_UPLOAD_MB} MB at most. Clear large outputs. No attempt was used."


class Declined(Exception):
    """Why an upload was not taken."""


@dataclass(frozen=True)
class ClassRow:
    standing: Standing
    in_lms: str


class LinkPages:
    def __init__(self, tool: Tool, jobs: Jobs) -> None:
        self._tool = tool
        self._jobs = jobs

    def blueprint(self) -> Blueprint:
        routes = Blueprint("link", __name__, url_prefix="/link/<key>")
        routes.add_url_rule("/", view_func=self.home)
        routes.add_url_rule("/handout", view_func=self.handout)
        routes.add_url_rule("/upload", view_func=self.upload, methods=["POST"])
        routes.add_url_rule("/feedback", view_func=self.feedback)
        routes.add_url_rule("/overwrite", view_func=self.overwrite, methods=["POST"])
        routes.register_error_handler(413, lambda error: refusal(TOO_LARGE, 413))
        return routes

    def home(self) -> Response:
        visitor = signin.visitor()
        with Gradebook(visitor.results, create=False) as book:
            if visitor.role == "staff":
                return self._class_page(book, current_link())
            return self._student_page(book, current_link())

    def handout(self) -> Response:
        if not self._tool.has_handouts:
            abort(404)
        assignment = current_assignment()
        return send_file(_zip_handout(assignment), as_attachment=True, download_name=f"{assignment.name}.zip")

    def upload(self) -> ResponseReturnValue:
        now = datetime.now(UTC)
        student = signin.require("student")
        cookie.check_form()
        files = {file.filename: file.read() for file in request.files.getlist("files") if file.filename}
        submission = intake.receive(student.id, files, current_assignment())
        submission = replace(submission, submitted_at=now, lms=LmsDetails("lti", student.name))
        with Gradebook(student.results, create=False) as book:
            try:
                _hand_in(book, current_link(), submission)
            except Declined as reason:
                flash(f"Not accepted, and no attempt was used. {reason}")
        self._jobs.grade_soon(current_link())
        return _back_home()

    def feedback(self) -> Response:
        student = signin.require("student")
        name = current_link().assignment
        with Gradebook(student.results, create=False) as book:
            if not gradebook.entry_under(book, name, student.id).attempts:
                abort(404, "You have not handed anything in yet.")
            html = publish_student(book, name, student.id).read_bytes()
        # The page shows what a student wrote, so it gets no scripts and none of this site's rights.
        return Response(html, headers={"Content-Security-Policy": "sandbox allow-popups"})

    def overwrite(self) -> ResponseReturnValue:
        signin.require("staff")
        cookie.check_form()
        self._jobs.overwrite_soon(current_link(), request.form["student"])
        return _back_home()

    def _class_page(self, book: Gradebook, link: Link) -> Response:
        self._jobs.send_soon(link)
        queue = self._jobs.queue(book, link)
        standings = gradebook.standings(book, link.assignment)
        return self._page(
            "class.html",
            rows=[ClassRow(standing, _in_lms(book, link, standing)) for standing in standings],
            queue=queue,
            stoppage=self._jobs.stoppage(link),
            edited=scores.EDITED,
        )

    def _student_page(self, book: Gradebook, link: Link) -> Response:
        student = signin.visitor().id
        # The queue is read first, so that work graded in between is not shown as having no mark.
        queue = self._jobs.queue(book, link)
        used = len(gradebook.entry_under(book, link.assignment, student).attempts)
        standing = gradebook.standing(book, link.assignment, student) if used else None
        return self._page(
            "student.html",
            standing=standing,
            being_marked=standing is not None and standing.attempt in queue,
            attempts_left=link.attempts - used,
            max_upload_mb=MAX_UPLOAD_MB,
        )

    def _page(self, template: str, **values: object) -> Response:
        return responses.page(
            template,
            200,
            link=current_link(),
            assignment=current_assignment(),
            visitor=signin.visitor(),
            has_handouts=self._tool.has_handouts,
            form_token=cookie.form_token(),
            messages=get_flashed_messages(),
            **values,
        )


def _back_home() -> ResponseReturnValue:
    return redirect(url_for(".home", key=current_link().key), 303)


def _zip_handout(assignment: Assignment) -> io.BytesIO:
    notebooks = {notebook.name: dumps(notebook) for notebook in assignment.handouts}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in (notebooks | assignment.files).items():
            archive.writestr(f"{assignment.name}/{path}", content)
    data.seek(0)
    return data


def _hand_in(book: Gradebook, link: Link, submission: Submission) -> None:
    """Store an upload as an attempt, or raise Declined and store nothing."""
    if submission.unreadable:
        raise Declined(submission.unreadable)
    # One transaction, so that uploads side by side cannot pass the limit. Raising undoes the hand-in.
    with book.transaction():
        earlier = gradebook.entry_under(book, link.assignment, submission.student)
        if len(earlier.attempts) >= link.attempts:
            raise Declined("You have no attempts left.")
        attempt = gradebook.hand_in(book, submission)
        if earlier.counted and earlier.counted.id == attempt:
            raise Declined("It is the same as the work that already counts.")


def _in_lms(book: Gradebook, link: Link, standing: Standing) -> str:
    """Say, for staff, how far this student's score has got."""
    sent = scores.ledger_of(book, link).read(standing.student)
    if sent.trouble:
        return sent.trouble
    if scores.due(link, standing, sent):
        return "Sending"
    if sent.offer is None:
        return "Nothing sent"
    kind = "final" if sent.offer.final else "provisional"
    return f"{gradebook.number(sent.offer.mark)}, {kind}"
