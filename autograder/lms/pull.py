"""From an assignment's address in Canvas or Moodle to its submissions."""

import os
import re
from dataclasses import replace

from autograder import gradebook, intake
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.grading.loop import Progress
from autograder.intake.files import MAX_MB
from autograder.lms import http
from autograder.lms.canvas import Canvas
from autograder.lms.moodle import Moodle
from autograder.lms.site import Row, Site, whole
from autograder.model import Assignment, LmsDetails, Roster, Submission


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


def address(book: Gradebook, name: str) -> str | None:
    """Where this assignment is pulled from, if it is."""
    return book.value("SELECT url FROM pulls WHERE assignment = ?", name)


def downloaded(book: Gradebook, name: str) -> dict[str, str]:
    """Each student's Row.version, as last downloaded."""
    return dict(book.rows("SELECT alias, version FROM downloads WHERE assignment = ?", name))


class Pull:
    """Takes the LMS's class list as the roster, and finds what was handed in since the last pull."""

    def __init__(self, book: Gradebook, assignment: Assignment, site: Site, same_class: bool) -> None:
        self._book, self._site = book, site
        name = assignment.name
        for other in book.assignments():
            url = address(book, other)
            if url and other == name and url != site.url:
                raise UserError(f"{book.out} holds {name} from {url}. Give each class its own --out.")
            if url == site.url and other != name:
                raise gradebook.renamed_assignment(book, other, name)
        rows = site.rows()
        with book.transaction():
            self.assignment = gradebook.register(book, assignment)
            if rows:
                gradebook.take_roster(
                    book, name, Roster((row.person for row in rows), pulled=True), same_class
                )
            book.write("INSERT OR IGNORE INTO pulls VALUES (?, ?)", name, site.url)
        versions = downloaded(book, name)
        self.new = [row for row in rows if row.version not in ("", versions.get(row.person.id))]

    def download(self, progress: Progress) -> list[str]:
        """Hand in what is new, and give a line for each download that the LMS refused."""
        failed = []
        filing = gradebook.Filing(self._book, self.assignment.name)
        for done, row in enumerate(self.new, 1):
            try:
                submission = self._submission(row)
            except http.Refused as error:
                failed.append(f"{row.person.id}: {error}")
            else:
                with self._book.transaction():
                    filing.hand_in(submission)
                    values = self.assignment.name, row.person.id, row.version
                    self._book.write("REPLACE INTO downloads VALUES (?, ?, ?)", *values)
            progress(done, len(self.new))
        return failed

    def _submission(self, row: Row) -> Submission:
        person = row.person
        if sum(file.size for file in row.files) > MAX_MB * 2**20:
            cause = f"The files come to more than {MAX_MB} MB."
            submission = Submission(person.id, self.assignment.name, unreadable=cause)
        else:
            files = {file.name: whole(self._site, file) for file in row.files}
            submission = intake.receive(person.id, files, self.assignment)
        lms = LmsDetails(person.system, person.name)
        return replace(submission, submitted_at=row.submitted_at, lms=lms)


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"Put your access token, and nothing else, in the environment variable {variable}.")
    return token
