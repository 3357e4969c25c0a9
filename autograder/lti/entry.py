"""The ways in from an LMS: login, launch, and an instructor's choice of assignment."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.lineitem import LineItem

from autograder.gradebook import Gradebook
from autograder.lti import launch, links
from autograder.lti.tool import AGAIN, admit, check_form, sign_in, tool
from autograder.model import Assignment

LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
routes = Blueprint("entry", __name__)


@routes.get("/jwks")
def keys() -> Any:
    return tool().known.get_jwks()


@routes.route("/login", methods=["GET", "POST"])
def login() -> Any:
    try:
        return launch.login(tool().known, tool().nonces, f"{tool().settings.url}/launch")
    except (OIDCException, ToolConfException) as error:
        abort(400, f"This LMS is not registered with the grader ({error}). Tell your instructor.")


@routes.post("/launch")
def arrive() -> Any:
    try:
        message = launch.verify(tool().known, tool().nonces)
    except (LtiException, ToolConfException) as error:
        advice = (
            "If your browser blocks cookies in frames, the instructor can set the link to open a new tab."
        )
        abort(403, f"The launch was refused ({error}). {AGAIN} {advice}")
    registration = links.registration(message)
    sign_in(links.digest(*registration), message.claims["sub"], message.claims.get("name") or "")
    if message.is_deep_link_launch():
        if message.role != "staff":
            abort(403, "Only the course's instructors can link an assignment.")
        asked = {key: message.claims[LINKING].get(key) for key in ("deep_link_return_url", "data")}
        session["linking"] = [*registration, asked]
        return render_template(
            "choose.html", assignments=tool().assignments, attempts=tool().settings.attempts
        )
    if not message.is_resource_launch():
        abort(400, "The grader does not handle this kind of launch.")
    link = links.of(message, tool().settings.attempts)
    assignment = _assignment(link.assignment)
    with Gradebook(tool().out / link.folder) as book:
        book.register(assignment)
        links.store(book, link)
    admit(link.folder, message.role)
    return redirect(url_for("work.home", folder=link.folder), 303)


@routes.post("/choose")
def choose() -> Any:
    check_form()
    issuer, client_id, deployment, asked = session.get("linking") or abort(403, AGAIN)
    assignment, attempts = _assignment(request.form["assignment"]), links.attempts(request.form["attempts"])
    column = LineItem().set_score_maximum(
        assignment.scale.out_of or sum(question.points for question in assignment.questions)
    )
    resource = DeepLinkResource().set_title(assignment.title).set_url(f"{tool().settings.url}/launch")
    resource.set_lineitem(column).set_custom_params(
        {"assignment": assignment.name, "attempts": str(attempts)}
    )
    answer = DeepLink(tool().known.find_registration_by_params(issuer, client_id), deployment, asked)
    del session["linking"]
    return render_template(
        "return.html", url=asked["deep_link_return_url"], jwt=answer.get_response_jwt([resource])
    )


def _assignment(name: str) -> Assignment:
    if name not in tool().assignments:
        names = ", ".join(tool().assignments)
        advice = f"The instructor must link one, or set the custom parameter assignment to one of: {names}."
        abort(404, f"This link names no assignment that the grader has. {advice}")
    return tool().assignments[name]
