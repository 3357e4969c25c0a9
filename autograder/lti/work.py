"""One link's pages: the handout, the upload and the feedback for students, and the class for staff."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from flask import (
    Blueprint,
    Response,
    abort,
    flash,
    redirect,
    render_template,
    request,
    send_file,
    session,
    url_for,
)

from autograder import gradebook, intake
from autograder.gradebook import Gradebook, Standing
from autograder.lti import links, scores
from autograder.lti.links import Link
from autograder.lti.tool import AGAIN, check_form, role_in, tool, user
from autograder.model import LmsDetails, Submission
from autograder.notebooks.write import dumps
from autograder.reports.publish import publish_student

routes = Blueprint("work", __name__, url_prefix="/link/<folder>")


class Declined(Exception):
    """Why an upload was not taken."""


@routes.get("/")
def home(folder: str) -> str:
    with _opened(folder) as (book, link):
        role, name = role_in(folder), link.assignment
        queue = tool().workers.queue(book, link)
        page = {"link": link, "assignment": tool().assignments[name], "role": role, "queue": queue}
        if role == "staff":
            tool().workers.sender.wake(folder)
            rows = [(each, _delivery(book, link, each)) for each in gradebook.standings(book, name)]
            return render_template("class.html", rows=rows, out=book.out.resolve(), **page)
        used = len(book.attempts(name, user()))
        standing = gradebook.standing(book, name, user()) if used else None
        return render_template("student.html", used=used, standing=standing, **page)


@routes.get("/handout")
def handout(folder: str) -> Response:
    with _opened(folder) as (_, link):
        assignment = tool().assignments[link.assignment] if tool().handouts else abort(404)
    files = {notebook.name: dumps(notebook) for notebook in assignment.handouts} | assignment.files
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(f"{link.assignment}/{path}", content)
    data.seek(0)
    return send_file(data, as_attachment=True, download_name=f"{link.assignment}.zip")


@routes.post("/upload")
def upload(folder: str) -> Any:
    now = datetime.now(UTC)
    with _opened(folder, "student") as (book, link):
        check_form()
        files = {file.filename: file.read() for file in request.files.getlist("files") if file.filename}
        submission = intake.receive(user(), files, tool().assignments[link.assignment])
        lms = LmsDetails("lti", session["name"])
        try:
            _accept(book, link, replace(submission, submitted_at=now, lms=lms))
        except Declined as reason:
            flash(f"Not accepted, and no attempt was used. {reason}")
    tool().workers.marker.wake(folder)
    return redirect(url_for(".home", folder=folder), 303)


@routes.get("/feedback")
def feedback(folder: str) -> Response:
    with _opened(folder, "student") as (book, link):
        if not book.attempts(link.assignment, user()):
            abort(404, "You have not handed anything in yet.")
        page = publish_student(book, link.assignment, user()).read_bytes()
    # The page shows what a student wrote, so it gets no scripts and none of this site's rights.
    return Response(page, headers={"Content-Security-Policy": "sandbox allow-popups"})


@routes.post("/overwrite")
def overwrite(folder: str) -> Any:
    with _opened(folder, "staff"):
        check_form()
        tool().workers.overwrite[folder, request.form["student"]] = True
    return redirect(url_for(".home", folder=folder), 303)


@contextmanager
def _opened(folder: str, role: str | None = None) -> Iterator[tuple[Gradebook, Link]]:
    if role_in(folder) != role and role:
        abort(403, f"This page is only for the course's {'students' if role == 'student' else role}.")
    with Gradebook(tool().out / folder, create=False) as book:
        link = links.stored(book)
        if link is None or link.assignment not in tool().assignments:
            abort(404, AGAIN)
        yield book, link


def _accept(book: Gradebook, link: Link, submission: Submission) -> None:
    if submission.unreadable:
        raise Declined(submission.unreadable)
    # One transaction, so that uploads side by side cannot pass the limit. Raising undoes the hand-in.
    with book.transaction(durable=True):
        earlier = book.attempts(link.assignment, submission.student)
        if len(earlier) >= link.attempts:
            raise Declined("You have no attempts left.")
        attempt = book.hand_in(submission)
        if any(each.id == attempt and each.counts for each in earlier):
            raise Declined("It is the same as the work that already counts.")


def _delivery(book: Gradebook, link: Link, standing: Standing) -> str:
    sent = scores.record(book, link, standing.student)
    if sent.trouble or scores.due(link, standing, sent):
        return sent.trouble or "Sending"
    if sent.score is None:
        return "Nothing sent"
    return f"{gradebook.number(sent.score.given)}, {'final' if sent.score.final else 'provisional'}"
