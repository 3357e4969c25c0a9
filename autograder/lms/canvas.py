"""One Canvas assignment, through the REST API."""

from datetime import datetime
from typing import Any
from urllib.parse import urljoin

import requests
from msgspec import Struct

from autograder.lms import http
from autograder.lms.site import File, Row
from autograder.model import Person

COMMENT = "Your feedback is attached. Download it and open it in a browser. Version "


class _Assignment(Struct):
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    published: bool = True
    post_manually: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False


class _Item(Struct):
    id: int | None = None


class _User(Struct):
    name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None


class _Attachment(Struct):
    display_name: str
    url: str = ""
    size: int = 0


class _Comment(Struct):
    comment: str
    author_id: int | None = None


class _Submission(Struct):
    user_id: int
    attempt: int | None = None
    submitted_at: datetime | None = None
    score: float | None = None
    points_deducted: float | None = None
    late: bool = False
    excused: bool | None = None
    user: _User | None = None
    group: _Item | None = None
    attachments: list[_Attachment] = []
    submission_comments: list[_Comment] = []


class _Upload(Struct):
    upload_url: str
    upload_params: dict[str, Any]


class Canvas:
    def __init__(self, host: str, course: str, assignment: str, token: str) -> None:
        self.url = f"{host}/courses/{course}/assignments/{assignment}"
        self._course = f"{host}/api/v1/courses/{course}"
        self._api = f"{self._course}/assignments/{assignment}"
        self._token = token
        self._session = http.Session()
        about = http.parse(self._call("GET", self._api), _Assignment)
        self.title, self.maximum, self.hidden = about.name, about.points_possible or 0, about.post_manually
        self._as_groups = bool(about.group_category_id) and not about.grade_group_students_individually
        self.obstacle = ""
        if not about.published:
            self.obstacle = "It is not published. Publish it."
        elif about.grading_type in ("pass_fail", "not_graded") or self.maximum <= 0:
            self.obstacle = "It takes no points. Give it some, and display its grade as points."

    def rows(self) -> list[Row]:
        deducts = self._has_late_policy()
        extras = "&include[]=user&include[]=group&include[]=submission_comments"
        url = f"{self._api}/submissions?per_page=100{extras}"
        rows = []
        while url:
            response = self._call("GET", url)
            rows += [self._row(each, deducts) for each in http.parse(response, list[_Submission])]
            url = response.links.get("next", {}).get("url", "")
        return rows

    def download(self, file: File) -> bytes:
        # requests drops the token when a redirect leads to a storage host.
        auth = self._sign if http.origin(file.url) == http.origin(self.url) else None
        return http.accepted(self._session.get(file.url, auth=auth)).content

    def send(self, row: Row, mark: float, page: bytes, version: str) -> None:
        url = f"{self._api}/submissions/{row.user}"
        form: dict[str, Any] = {"submission[posted_grade]": mark, "prefer_points_over_scheme": "true"}
        comment = COMMENT + version
        # Canvas adds a comment each time it is sent one, so the comment itself records what has arrived.
        if [text for text in row.comments if text.startswith(COMMENT)][-1:] != [comment]:
            form["comment[text_comment]"] = comment
            form["comment[attempt]"] = row.attempt or None
            form["comment[file_ids][]"] = self._upload(url, page)
        http.accepted(self._call("PUT", url, data=form))

    def _upload(self, submission: str, page: bytes) -> int | None:
        about = {"name": "feedback.html", "size": len(page), "content_type": "text/html"}
        slot = http.parse(self._call("POST", f"{submission}/comments/files", data=about), _Upload)
        response = self._session.post(
            http.encrypted(slot.upload_url),
            data=slot.upload_params,
            files={"file": ("feedback.html", page, "text/html")},
            allow_redirects=False,
        )
        if response.status_code < 400 and "Location" in response.headers:
            response = self._call("GET", urljoin(slot.upload_url, response.headers["Location"]))
        return http.parse(response, _Item).id

    def _has_late_policy(self) -> bool:
        response = self._call("GET", f"{self._course}/late_policy")
        if response.status_code == 404:  # the course never had one
            return False
        policy = http.parse(response, dict[str, dict[str, Any]]).get("late_policy", {})
        return bool(policy.get("late_submission_deduction_enabled"))

    def _row(self, found: _Submission, deducts: bool) -> Row:
        user, about = str(found.user_id), found.user or _User()
        team = f"group-{found.group.id}" if self._as_groups and found.group and found.group.id else ""
        aliases = tuple(alias for alias in (about.sis_user_id, about.login_id) if alias)
        return Row(
            person=Person(user, about.name, aliases, team, "canvas"),
            user=user,
            version=f"{found.attempt} {found.submitted_at}" if found.submitted_at else "",
            attempt=found.attempt or 0,
            submitted_at=found.submitted_at,
            files=tuple(File(each.display_name, each.url, each.size) for each in found.attachments),
            mark=None if found.score is None else round(found.score + (found.points_deducted or 0), 2),
            excused=bool(found.excused),
            deducts=(deducts and found.late) or bool(found.points_deducted),
            shared=team,
            comments=tuple(
                each.comment for each in found.submission_comments if each.author_id != found.user_id
            ),
        )

    def _call(self, method: str, url: str, **options: Any) -> requests.Response:
        url = http.same_site(url, self.url)
        return self._session.request(method, url, auth=self._sign, allow_redirects=False, **options)

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request
