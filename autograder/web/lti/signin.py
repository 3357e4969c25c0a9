"""Signing in from an LMS: the login, the launch, and an instructor's choice of assignment."""

from typing import NoReturn

from flask import Blueprint, Flask, Response, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.tool_config import ToolConfDict

from autograder.lms.lti import launch, linking, links
from autograder.lms.lti.launch import Launch
from autograder.model import Assignment
from autograder.web import responses
from autograder.web.app import refusal
from autograder.web.lti import cookie, verify
from autograder.web.lti.cookie import LAUNCH_AGAIN
from autograder.web.lti.tool import Tool
from autograder.web.signin import Role, Visitor

BLOCKED_COOKIES = (
    "If your browser blocks cookies in frames, the instructor can set the link to open a new tab."
)


class LtiSignIn:
    """A launch gives a role in one link, and so on the pages whose address holds that link's `<key>`."""

    in_frame = True

    def __init__(self, tool: Tool, registrations: ToolConfDict, cookie_secret: bytes) -> None:
        self._tool = tool
        self._registrations = registrations
        self._cookie_secret = cookie_secret
        self._nonces = verify.Nonces()

    def install(self, app: Flask) -> None:
        cookie.configure(app, self._cookie_secret)
        routes = Blueprint("entry", __name__)
        routes.add_url_rule("/jwks", view_func=self.public_keys)
        routes.add_url_rule("/login", view_func=self.login, methods=["GET", "POST"])
        routes.add_url_rule("/launch", view_func=self.launch, methods=["POST"])
        routes.add_url_rule("/choose", view_func=self.choose, methods=["POST"])
        routes.register_error_handler(links.BadLink, lambda error: refusal(str(error), 400))
        app.register_blueprint(routes)

    def identify(self) -> Visitor | None:
        if not request.view_args or "key" not in request.view_args:
            return None
        key = request.view_args.pop("key")  # pages ask `current_link` instead
        role = cookie.role_in(key)
        located = self._tool.locate(key)
        if located is None:
            abort(404, LAUNCH_AGAIN)
        g.located = located
        user = cookie.user()
        return Visitor(user.id, user.name, role, results=located.folder)

    def public_keys(self) -> Response:
        return responses.json(self._registrations.get_jwks())

    def login(self) -> ResponseReturnValue:
        try:
            return verify.login(self._registrations, self._nonces, self._tool.launch_url)
        except (OIDCException, ToolConfException) as error:
            abort(400, f"This LMS is not registered with the grader ({error}). Tell your instructor.")

    def launch(self) -> ResponseReturnValue:
        try:
            message = verify.launch(self._registrations, self._nonces)
        except (LtiException, ToolConfException) as error:
            abort(403, f"The launch was refused ({error}). {LAUNCH_AGAIN} {BLOCKED_COOKIES}")
        launched = launch.read(message.get_client_id(), message.get_launch_data())
        cookie.remember_user(launched)
        if message.is_deep_link_launch():
            return self._offer_assignments(launched)
        if message.is_resource_launch():
            return self._open_link(launched)
        abort(400, "The grader does not handle this kind of launch.")

    def choose(self) -> Response:
        cookie.check_form()
        dialog = cookie.dialog()
        assignment = self._assignment(request.form["assignment"])
        attempts = links.parse_attempts(request.form["attempts"])
        answer = linking.answer(dialog, self._registrations, self._tool.launch_url, assignment, attempts)
        cookie.forget_dialog()
        responses.allow_form_to_other_site()
        return responses.page("return.html", url=dialog.return_url, jwt=answer)

    def _offer_assignments(self, launched: Launch) -> Response:
        if _role(launched) != "staff":
            abort(403, "Only the course's instructors can link an assignment.")
        cookie.remember_dialog(linking.Dialog(launched.deployment, launched.return_url, launched.return_data))
        return responses.page("choose.html", tool=self._tool, form_token=cookie.form_token())

    def _open_link(self, launched: Launch) -> ResponseReturnValue:
        link = links.store(self._tool.root, launched, self._tool.settings.attempts, self._tool.assignments)
        if link is None:
            self._refuse_unknown_assignment()
        cookie.remember_role(link.key, _role(launched))
        return redirect(url_for("link.home", key=link.key), 303)

    def _assignment(self, name: str) -> Assignment:
        if name not in self._tool.assignments:
            self._refuse_unknown_assignment()
        return self._tool.assignments[name]

    def _refuse_unknown_assignment(self) -> NoReturn:
        names = ", ".join(self._tool.assignments)
        abort(
            404,
            "This link names no assignment that the grader has. "
            f"The instructor must link one, or set the custom parameter assignment to one of: {names}.",
        )


def current_link() -> links.Link:
    """Give the link that this request's address names."""
    return g.located.link


def current_assignment() -> Assignment:
    return g.located.assignment


def _role(launched: Launch) -> Role:
    if "Instructor" in launched.course_roles:
        return "staff"
    if "Learner" in launched.course_roles:
        return "student"
    return "guest"
