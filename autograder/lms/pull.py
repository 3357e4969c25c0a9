"""From an assignment's address in Canvas or Moodle to its submissions."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder import intake
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.intake.files import MAX_MB
from autograder.lms import http
from autograder.lms.canvas import Canvas
from autograder.lms.moodle import Moodle
from autograder.lms.site import Row, Site, whole
from autograder.model import Assignment, LmsDetails, Submission

PULLED = "pulled"  # the gradebook's key for a Pulled


@dataclass(frozen=True)
class Pulled:
    url: str
    versions: dict[str, str]  # each student's Row.version, as last downloaded


def connect(url: str) -> Site:
    """Open the assignment that a browser shows at `url`."""
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    if found := re.match(r"https?://[\w.:-]+/courses/(\d+)/assignments/(\d+)", url):
        return Canvas(http.origin(http.encrypted(url)), found[1], found[2], _token("CANVAS_TOKEN"))
    if found := re.match(r"(https?://[\w.:-]+[^?]*)/mod/assign/view\.php\?(?:.*&)?id=(\d+)", url):
        return Moodle(http.encrypted(found[1]), found[2], _token("MOODLE_TOKEN"))
    raise UserError(
        "That is not the address of an assignment. Copy it from the browser: Canvas's ends like "
        "/courses/5/assignments/301, and Moodle's like /mod/assign/view.php?id=77."
    )


class Pull:
    """Takes the LMS's class list as the roster, and finds what was handed in since the last pull."""

    def __init__(self, book: Gradebook, assignment: Assignment, site: Site) -> None:
        self._book, self._assignment, self._site = book, assignment, site
        name = assignment.name
        self._pulled = pulled = book.get(name, PULLED, Pulled, Pulled(site.url, {}))
        if pulled.url != site.url:
            raise UserError(f"{book.out} holds {name} from {pulled.url}. Give each class its own --out.")
        rows = site.rows()
        book.register(assignment)
        book.set_roster(name, [row.person for row in rows])
        book.put(name, PULLED, pulled)
        self.new = [row for row in rows if row.version not in ("", pulled.versions.get(row.person.id))]

    def download(self, progress: Callable[[int, int], None]) -> list[str]:
        """Hand in what is new, and give a line for each download that the LMS refused."""
        failed = []
        try:
            for done, row in enumerate(self.new, 1):
                try:
                    self._book.hand_in(self._submission(row))
                    self._pulled.versions[row.person.id] = row.version
                except http.Refused as error:
                    failed.append(f"{row.person.id}: {error}")
                progress(done, len(self.new))
        finally:
            self._book.put(self._assignment.name, PULLED, self._pulled)
        return failed

    def _submission(self, row: Row) -> Submission:
        person = row.person
        if sum(file.size for file in row.files) > MAX_MB * 2**20:
            cause = f"The files come to more than {MAX_MB} MB."
            submission = Submission(person.id, self._assignment.name, unreadable=cause)
        else:
            files = {file.name: whole(self._site, file) for file in row.files}
            submission = intake.receive(person.id, files, self._assignment)
        lms = LmsDetails(person.system, person.name)
        return replace(submission, submitted_at=row.submitted_at, lms=lms)


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"Put your access token, and nothing else, in the environment variable {variable}.")
    return token
