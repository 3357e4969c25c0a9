"""One Moodle Assignment activity, through the REST web service."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypeVar

import requests
from msgspec import Struct

from autograder.errors import UserError
from autograder.lms import http
from autograder.lms.site import File, Row, whole
from autograder.model import Person

T = TypeVar("T")
PAGE = "autograder-feedback.html"
NOTHING_YET = "3"  # the warning code of an empty list of grades or submissions


class _Assignment(Struct):
    id: int
    cmid: int
    name: str
    grade: float
    duedate: int = 0
    teamsubmission: bool = False
    markingworkflow: bool = False
    gradepenalty: bool = False
    configs: list[dict[str, Any]] = []


class _Course(Struct):
    assignments: list[_Assignment]


class _Courses(Struct):
    courses: list[_Course]


class _Participant(Struct):
    id: int
    fullname: str = ""
    email: str = ""
    idnumber: str = ""
    groupid: int = 0


class _File(Struct):
    filename: str
    fileurl: str
    filesize: int
    filepath: str = "/"


class _Area(Struct):
    files: list[_File] = []


class _Editor(Struct):
    text: str
    format: int


class _Plugin(Struct):
    type: str
    fileareas: list[_Area] = []
    editorfields: list[_Editor] = []


class _Submission(Struct):
    userid: int
    groupid: int
    attemptnumber: int
    status: str
    timemodified: int
    plugins: list[_Plugin] = []


class _Grade(Struct):
    userid: int
    grade: str | None


class _Listing(Struct):
    submissions: list[_Submission] = []
    grades: list[_Grade] = []


class _Listings(Struct):
    assignments: list[_Listing]
    warnings: list[dict[str, Any]] = []


class _Feedback(Struct):
    plugins: list[_Plugin] = []


class _Status(Struct):
    feedback: _Feedback | None = None


class Moodle:
    hidden = False

    def __init__(self, root: str, module: str, token: str) -> None:
        self.url = f"{root}/mod/assign/view.php?id={module}"
        self._root, self._token = root, token
        self._session = http.Session()
        courses = self._call("get_assignments", _Courses, {}).courses
        # The number in the browser's address is not the one that the other calls take.
        found = [each for course in courses for each in course.assignments if each.cmid == int(module)]
        if not found:
            raise UserError(
                f"{self.url} is not in a course of the token's user. Check the address and the token."
            )
        self._about = about = found[0]
        self.title, self.maximum = about.name, about.grade
        settings = {(each["subtype"], each["plugin"], each["name"]): each["value"] for each in about.configs}
        self.obstacle = ""
        if about.grade <= 0:
            self.obstacle = "It takes no points. Set its grade type to Point."
        elif settings.get(("assignfeedback", "file", "enabled")) != "1":
            self.obstacle = "It would drop the feedback. Tick 'Feedback files' under its feedback types."
        elif about.markingworkflow:
            self.obstacle = (
                "Its marking workflow hides markers' comments, which a push would erase. "
                "Turn the workflow off, or use the grading worksheet."
            )

    def rows(self) -> list[Row]:
        everyone = {"assignid": self._about.id, "groupid": 0, "filter": "", "includeenrolments": 0}
        people = self._call("list_participants", list[_Participant], everyone)
        handed_in = {
            (each.userid, each.groupid): each
            for each in self._list("get_submissions").submissions
            if each.status == "submitted"
        }
        # Moodle writes -1 for "no grade".
        marks = {each.userid: float(each.grade or -1) for each in self._list("get_grades").grades}
        return [self._row(each, handed_in, marks.get(each.id, -1)) for each in people]

    def download(self, file: File) -> bytes:
        url = http.same_site(file.url, self.url)
        return http.accepted(self._session.get(url, params={"token": self._token})).content

    def send(self, row: Row, mark: float, page: bytes, version: str) -> None:
        # A save replaces the comment and every feedback file, so a marker's own are sent back with it.
        raw = {"moodlewssettingraw": "true", "moodlewssettingfileurl": "false"}
        status = self._call(
            "get_submission_status", _Status, {"assignid": self._about.id, "userid": row.user, **raw}
        )
        plugins = status.feedback.plugins if status.feedback else []
        comments = [field for each in plugins if each.type == "comments" for field in each.editorfields]
        comment = comments[0] if comments else _Editor("", 1)
        draft = self._upload(0, PAGE, page)
        for file in _files(plugins):
            if file.name != PAGE:
                self._upload(draft, file.name, whole(self, file))
        form = {
            "assignmentid": self._about.id,
            "userid": row.user,
            "grade": mark,
            "attemptnumber": -1,
            "addattempt": 0,
            "workflowstate": "",
            "applytoall": 0,  # the members of a team can have different marks
            "plugindata[assignfeedbackcomments_editor][text]": comment.text,
            "plugindata[assignfeedbackcomments_editor][format]": comment.format,
            "plugindata[files_filemanager]": draft,
        }
        self._call("save_grade", type(None), form)

    def _row(self, who: _Participant, handed_in: dict[tuple[int, int], _Submission], mark: float) -> Row:
        about = self._about
        found = handed_in.get((0, who.groupid) if about.teamsubmission else (who.id, 0))
        aliases = tuple(alias for alias in (who.email, who.idnumber) if alias)
        team = f"group-{who.groupid}" if about.teamsubmission else ""
        # The prefix keeps user ids apart from the participant ids that name students in Moodle's downloads.
        person = Person(f"user-{who.id}", who.fullname, aliases, team, "moodle-api")
        row = Row(person, str(who.id), mark=round(mark, 2) if mark >= 0 else None)
        if found is None:
            return row
        return replace(
            row,
            version=f"{found.attemptnumber} {found.timemodified}",
            attempt=found.attemptnumber,
            submitted_at=datetime.fromtimestamp(found.timemodified, UTC),
            files=_files(found.plugins),
            deducts=about.gradepenalty and 0 < about.duedate < found.timemodified,
        )

    def _list(self, function: str) -> _Listing:
        answer = self._call(function, _Listings, {"assignmentids[0]": self._about.id})
        for warning in answer.warnings:
            if warning.get("warningcode") != NOTHING_YET:
                raise http.Refused(f"Moodle refused mod_assign_{function}: {warning.get('message')}.")
        return answer.assignments[0] if answer.assignments else _Listing()

    def _upload(self, draft: int, name: str, data: bytes) -> int:
        folder, _, name = name.rpartition("/")
        path = f"/{folder}/" if folder else "/"
        form = {"token": self._token, "filearea": "draft", "itemid": draft, "filepath": path}
        response = self._post("upload.php", "the upload", data=form, files={"file": (name, data)})
        for entry in http.parse(response, list[dict[str, Any]]):
            if "itemid" in entry:
                return entry["itemid"]
        raise http.Refused(f"Moodle did not take the file {name}. Check its limit on the size of uploads.")

    def _call(self, function: str, kind: type[T], form: dict[str, Any]) -> T:
        name = f"mod_assign_{function}"
        form = {"wstoken": self._token, "wsfunction": name, "moodlewsrestformat": "json", **form}
        return http.parse(self._post("rest/server.php", name, data=form), kind)

    def _post(self, script: str, purpose: str, **options: Any) -> requests.Response:
        response = self._session.post(f"{self._root}/webservice/{script}", allow_redirects=False, **options)
        answer = http.parse(response, object)
        if isinstance(answer, dict) and "errorcode" in answer:  # errors come with status 200
            reason = str(answer.get("message") or answer.get("error")).replace(self._token, "...")
            raise http.Refused(f"Moodle refused {purpose} ({answer['errorcode']}): {reason}")
        return response


def _files(plugins: list[_Plugin]) -> tuple[File, ...]:
    areas = [area for plugin in plugins if plugin.type == "file" for area in plugin.fileareas]
    return tuple(
        File(each.filepath.lstrip("/") + each.filename, each.fileurl, each.filesize)
        for area in areas
        for each in area.files
    )
