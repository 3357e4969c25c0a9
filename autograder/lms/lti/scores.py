"""Marks back to the LMS. A mark is unsent while it differs from the record of what was sent."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Standing, number
from autograder.lms import http
from autograder.lms.lti.connector import Connector
from autograder.lms.lti.links import READ, Link

EDITED = "Edited in the LMS, so left alone"


@dataclass(frozen=True)
class Score:
    given: float
    maximum: float
    final: bool
    attempt: int | None


@dataclass(frozen=True)
class Sent:
    score: Score | None = None  # the last that arrived
    ours: tuple[float, ...] = ()  # shares of the maximum that the LMS may show; any other is a person's edit
    at: float = 0
    final: bool = False  # a final score may be there, which a provisional one would wipe
    trouble: str = ""


class LmsResult(msgspec.Struct, frozen=True, rename="camel"):
    """One student's mark, as the LMS reports it."""

    user_id: str | int | None = None
    result_score: float | None = None
    result_maximum: float | None = None


def record(book: Gradebook, link: Link, student: str) -> Sent:
    return book.get(link.assignment, f"score {student}", Sent, Sent())


def due(link: Link, standing: Standing, sent: Sent) -> Score | None:
    """The score that the LMS should be sent now, if any."""
    # Canvas applies its own late policy to whatever it is sent.
    given = standing.raw_score if link.canvas else standing.score
    if given is None or not standing.max_score or not link.takes_marks:
        return None
    score = Score(given, standing.max_score, standing.status == "graded", standing.attempt)
    return None if score == sent.score or (sent.final and not score.final) else score


def deliver(book: Gradebook, link: Link, lms: Connector, standing: Standing, overwrite: bool = False) -> None:
    """Send one student's score if it is due, and read it back."""
    student = standing.student
    sent = record(book, link, student)
    score = due(link, standing, sent)
    if score is None or (sent.trouble == EDITED and not overwrite):
        return
    try:
        before = _shown(link, lms, student)
        share = score.given / score.maximum
        if before is not None and not overwrite and not any(_same(before, x) for x in (share, *sent.ours)):
            sent = replace(sent, trouble=EDITED)
            return
        # Moodle refuses a score unless it is later than the last in whole seconds.
        time.sleep(min(1, max(0, sent.at + 1 - time.time())))
        ours = (share,) if before is None else (share, before)
        sent = replace(sent, ours=ours, at=time.time(), final=score.final, trouble="")
        book.put(link.assignment, f"score {student}", sent)  # first, in case the answer never comes
        media = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        lms.call(link, "POST", _service(link, "scores"), media, _message(link, standing, score, sent))
        after = _shown(link, lms, student)
        if READ in link.scopes and score.final and after is None:
            raise http.Refused("The LMS took the score, but does not show it.")
        differs = after is not None and not _same(after, share)
        trouble = (
            f"The LMS shows {number(round(after * score.maximum, 2))}"
            if after is not None and differs
            else ""
        )
        sent = Sent(score, () if after is None else (after,), time.time(), score.final, trouble)
    except UserError as error:
        sent = replace(sent, trouble=f"Will be tried again: {error}")
        raise
    finally:
        book.put(link.assignment, f"score {student}", sent)


def _message(link: Link, standing: Standing, score: Score, sent: Sent) -> dict[str, object]:
    message: dict[str, object] = {
        "userId": standing.student,
        "scoreGiven": score.given,
        "scoreMaximum": score.maximum,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded" if score.final else "PendingManual",
        "timestamp": datetime.fromtimestamp(sent.at, UTC).isoformat(timespec="milliseconds"),
    }
    # Without these, a regrade would be dated today and look like a late hand-in.
    submitted_at = None
    if standing.submitted_at:
        submitted_at = standing.submitted_at.isoformat(timespec="milliseconds")
        message["submission"] = {"submittedAt": submitted_at}
    if link.canvas:
        new = sent.score is None or sent.score.attempt != score.attempt
        extension = {"new_submission": new, "submitted_at": submitted_at}
        message["https://canvas.instructure.com/lti/submission"] = extension
    return message


def _shown(link: Link, lms: Connector, student: str) -> float | None:
    """The student's mark in the LMS, as a share of the maximum."""
    if READ not in link.scopes:
        return None
    url = _service(link, "results", user_id=student)
    while url:
        response = lms.call(link, "GET", url, {"Accept": "application/vnd.ims.lis.v2.resultcontainer+json"})
        for result in http.parse(response, list[LmsResult]):
            if str(result.user_id) == student and result.result_score is not None:
                return result.result_score / (result.result_maximum or 1)
        url = response.links.get("next", {}).get("url", "")
    return None


def _service(link: Link, name: str, **query: str) -> str:
    parts = urlsplit(link.line_item)
    path = f"{parts.path.rstrip('/')}/{name}"
    return parts._replace(path=path, query=urlencode([*parse_qsl(parts.query), *query.items()])).geturl()


def _same(a: float, b: float) -> bool:
    return abs(a - b) < 1e-3  # an LMS rounds what it rescales
