"""Stand-ins for Canvas and Moodle, served over HTTP on loopback. They page, throttle and fail as those do."""

import itertools
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "7~sample-token-0123456789"
DUE = datetime(2026, 3, 2, 12, tzinfo=UTC)
ON_TIME = datetime(2026, 3, 2, 9, 15, tzinfo=UTC)


class Quiet(WSGIRequestHandler):
    def log(self, *args):
        pass


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=Quiet)
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()


@dataclass
class Student:
    files: dict[str, bytes] = field(default_factory=dict)
    at: datetime = ON_TIME
    name: str = "Sample Student"  # all are namesakes, so that only ids can tell them apart
    attempt: int = 1
    group: int = 0
    draft: bool = False
    excused: bool = False
    locked: bool = False  # a save is answered as usual and not stored
    broken: bool = False  # a download gives an error page with status 200
    entered: float | None = None
    comments: list[str] = field(default_factory=list)
    feedback: list[tuple[str, bytes]] = field(default_factory=list)


class Lms:
    def __init__(self, students):
        self.reset(students)
        self.app = Flask(__name__)
        self.app.before_request(self.throttled)

    def reset(self, students):
        self.students = students
        self.settings = {}  # laid over the assignment's own
        self.late_policy = False  # a tenth of the maximum
        self.throttle = iter(())  # a status for each coming request, or None to let it through
        self.cut_at = 0  # this write is stored, and the connection then drops before the answer
        self.writes = self.downloads = 0
        self.next_host = ""  # where Canvas says that the next page is
        self.forbidden = ""  # a Moodle function that answers with a warning and nothing else

    def throttled(self):
        if status := next(self.throttle, None):
            return (
                "403 Forbidden (Rate Limit Exceeded)" if status == 403 else "",
                status,
                {"Retry-After": "0"},
            )

    def written(self):
        self.writes += 1
        if self.writes == self.cut_at:
            request.environ["werkzeug.socket"].shutdown(2)

    def shown(self, user):
        """The mark in the LMS's own gradebook."""
        student = self.students[user]
        return None if student.entered is None else student.entered - self.deducted(student)

    def deducted(self, student):
        return min(2, student.entered or 0) if self.late_policy and student.at > DUE else 0

    def file(self, user, name):
        self.downloads += 1
        student = self.students[user]
        return b'{"error": "no"}' if student.broken else (student.files | dict(student.feedback))[name]


class Canvas(Lms):
    path, prefix = "/courses/5/assignments/301", ""

    def __init__(self, students):
        super().__init__(students)
        self.storage = Flask(__name__)  # another host, which must never see the token
        self.storage_url = ""
        self.tokens_at_storage = []
        self.uploads, self.numbers = {}, itertools.count(50001)
        api = "/api/v1" + self.path
        self.app.before_request(self.authorise)
        self.app.get(api)(self.assignment)
        self.app.get("/api/v1/courses/5/late_policy")(self.policy)
        self.app.get(api + "/submissions")(self.listing)
        self.app.put(api + "/submissions/<int:user>")(self.grade)
        self.app.post(api + "/submissions/<int:user>/comments/files")(self.slot)
        self.app.get("/api/v1/files/<int:number>")(self.confirm)
        self.app.get("/files/<int:user>/<name>")(self.to_storage)
        self.storage.before_request(self.watch)
        self.storage.get("/<int:user>/<name>")(self.file)
        self.storage.post("/upload")(self.store)

    def authorise(self):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return {"errors": [{"message": "Invalid access token."}]}, 401

    def watch(self):
        self.tokens_at_storage += request.headers.getlist("Authorization")

    def assignment(self):
        return {"id": 301, "name": "Homework 1", "points_possible": 20.0, "published": True} | self.settings

    def policy(self):
        return (
            {"late_policy": {"late_submission_deduction_enabled": True}} if self.late_policy else abort(404)
        )

    def listing(self):
        page, users = request.args.get("page", 0, int), list(self.students)
        include = request.args.getlist("include[]")
        response = jsonify([self.submission(user, include) for user in users[2 * page : 2 * page + 2]])
        if 2 * page + 2 < len(users):
            query = "".join(f"&include[]={each}" for each in include)
            host = self.next_host or request.host_url.rstrip("/")
            response.headers["link"] = f'<{host}{request.path}?page={page + 1}{query}>; rel="next"'
        return response

    def submission(self, user, include=()):
        student = self.students[user]
        handed_in = bool(student.files) and not student.draft
        found = {
            "user_id": user,
            "attempt": student.attempt if handed_in else None,
            "submitted_at": student.at.strftime("%Y-%m-%dT%H:%M:%SZ") if handed_in else None,
            "late": student.at > DUE,
            "excused": student.excused or None,
            "score": self.shown(user),
            "points_deducted": self.deducted(student) or None,
        }
        if handed_in:
            found["attachments"] = [
                {
                    "id": 1,
                    "display_name": name,
                    "size": len(data),
                    "url": f"{request.host_url}files/{user}/{name}",
                }
                for name, data in student.files.items()
            ]
        extras = {
            "user": {"name": student.name, "sis_user_id": None, "login_id": f"login{user}"},
            "group": {"id": student.group or None},
            "submission_comments": [{"author_id": 900, "comment": text} for text in student.comments],
        }
        return found | {key: extras[key] for key in include}

    def grade(self, user):
        student = self.students[user]
        together = student.group and not self.settings.get("grade_group_students_individually")
        for each in self.students.values():
            if (each is student or (together and each.group == student.group)) and not each.locked:
                each.entered, each.excused = float(request.form["submission[posted_grade]"]), False
        if text := request.form.get("comment[text_comment]"):
            student.comments.append(text)
            student.feedback += [
                self.uploads[int(each)] for each in request.form.getlist("comment[file_ids][]")
            ]
        self.written()
        return self.submission(user)

    def slot(self, user):
        params = {"key": next(self.numbers), "back": request.host_url}
        return {"upload_url": f"{self.storage_url}/upload", "upload_params": params}

    def store(self):
        number, file = int(request.form["key"]), request.files["file"]
        self.uploads[-number] = (file.filename, file.read())
        location = f"{request.form['back']}api/v1/files/{number}"
        return redirect(location, 303) if number % 2 else ("", 201, {"Location": location})

    def confirm(self, number):
        self.uploads[number] = self.uploads.pop(-number)
        return {"id": number}

    def to_storage(self, user, name):
        return redirect(f"{self.storage_url}/{user}/{name}")


class Moodle(Lms):
    path, prefix = "/moodle/mod/assign/view.php?id=77", "user-"

    def __init__(self, students):
        super().__init__(students)
        self.drafts = {}
        self.app.post("/moodle/webservice/rest/server.php")(self.call)
        self.app.post("/moodle/webservice/upload.php")(self.upload)
        self.app.get("/moodle/webservice/pluginfile.php/<int:user>/<name>")(self.download)

    def call(self):
        form = request.form
        if form["wstoken"] != TOKEN:
            return {"exception": "moodle_exception", "errorcode": "invalidtoken", "message": "Invalid token"}
        assert form["moodlewsrestformat"] == "json"
        function = form["wsfunction"].removeprefix("mod_assign_")
        if function == self.forbidden:
            return {"assignments": [], "warnings": [{"warningcode": "1", "message": "No access rights"}]}
        ids = {form.get(key) for key in ("assignid", "assignmentid", "assignmentids[0]")}
        assert function == "get_assignments" or "9" in ids
        return jsonify(getattr(self, function)(form))

    def get_assignments(self, form):
        configs = [{"subtype": "assignfeedback", "plugin": "file", "name": "enabled", "value": "1"}]
        ours = {"id": 9, "cmid": 77, "name": "Homework 1", "grade": 20, "duedate": int(DUE.timestamp())}
        ours |= {
            "teamsubmission": 0,
            "gradepenalty": int(self.late_policy),
            "configs": configs,
        } | self.settings
        return {"courses": [{"assignments": [ours | {"id": 77, "cmid": 9}, ours]}], "warnings": []}

    def list_participants(self, form):
        assert {"groupid", "filter"} <= form.keys()
        return [
            {"id": user, "fullname": each.name, "email": f"{user}@example.edu"}
            | ({"groupid": each.group} if each.group else {})
            for user, each in self.students.items()
        ]

    def get_submissions(self, form):
        found = {
            (each.group, 0 if each.group else user): {
                "userid": 0 if each.group else user,
                "groupid": each.group,
                "attemptnumber": each.attempt - 1,
                "status": "draft" if each.draft else "submitted",
                "timemodified": int(each.at.timestamp()),
                "plugins": [self.plugin(user, each.files.items())],
            }
            for user, each in self.students.items()
            if each.files
        }
        return self.listed("submissions", list(found.values()))

    def get_grades(self, form):
        marks = {user: each.entered for user, each in self.students.items() if each.entered is not None}
        marks |= {user: -1 for user, each in self.students.items() if each.comments and user not in marks}
        return self.listed(
            "grades", [{"userid": user, "grade": f"{mark:.5f}"} for user, mark in marks.items()]
        )

    def listed(self, key, items):
        if not items:
            return {"assignments": [], "warnings": [{"warningcode": "3", "message": "None found"}]}
        return {"assignments": [{"assignmentid": 9, key: items}], "warnings": []}

    def get_submission_status(self, form):
        user = int(form["userid"])
        student = self.students[user]
        if not student.comments and not student.feedback:
            return {"warnings": []}
        comments = {
            "type": "comments",
            "editorfields": [{"text": text, "format": 1} for text in student.comments],
        }
        return {"feedback": {"plugins": [comments, self.plugin(user, student.feedback)]}}

    def plugin(self, user, files):
        root = f"{request.host_url}moodle/webservice/pluginfile.php/{user}"
        files = [
            {"filename": name, "filepath": "/", "filesize": len(data), "fileurl": f"{root}/{name}"}
            for name, data in files
        ]
        return {"type": "file", "fileareas": [{"files": files}]}

    def save_grade(self, form):
        assert {"attemptnumber", "addattempt", "workflowstate"} <= form.keys()
        student = self.students[int(form["userid"])]
        team = [each for each in self.students.values() if student.group and each.group == student.group]
        for each in team if team and form["applytoall"] == "1" else [student]:
            if not each.locked and float(form["grade"]) <= 20:
                each.entered = float(form["grade"])
            comment = form.get("plugindata[assignfeedbackcomments_editor][text]")
            each.comments = [comment] if comment else []
            each.feedback = self.drafts[int(form["plugindata[files_filemanager]"])]
        self.written()

    def upload(self):
        assert request.form["token"] == TOKEN
        draft, file = int(request.form["itemid"]) or len(self.drafts) + 1, request.files["file"]
        self.drafts.setdefault(draft, []).append((file.filename, file.read()))
        return [{"itemid": draft}]

    def download(self, user, name):
        return self.file(user, name) if request.args.get("token") == TOKEN else {"errorcode": "invalidtoken"}
