"""Marks back to the LMS. A mark is unsent while it differs from the record of what was sent."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pylti1p3.exception import LtiServiceException
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Standing, number
from autograder.lms import http
from autograder.lti.links import READ, WRITE, Link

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


class Connector(ServiceConnector):
    """One registration's access. The library's own cache would share a token between schools."""

    def __init__(self, registration: Registration) -> None:
        super().__init__(registration, http.Session())
        self._tokens: dict[str, tuple[str, float]] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expiry = self._tokens.get(scope_key, (None, 0))
        return token if time.monotonic() < expiry - 60 else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in)

    def call(self, link: Link, method: str, url: str, headers: dict[str, str], body: Any = None) -> Any:
        for _ in range(2):
            try:
                token = self.get_access_token([scope for scope in (WRITE, READ) if scope in link.scopes])
            except LtiServiceException as error:
                status = error.response.status_code
                raise UserError(f"The LMS gave no access token ({status}). Check the registration.") from None
            response = self._requests_session.request(
                method,
                http.same_site(http.encrypted(url), link.line_item),
                headers={"Authorization": f"Bearer {token}", **headers},
                json=body,
                allow_redirects=False,
            )
            if response.status_code != 401:
                break
            self._tokens.clear()
        return http.accepted(response)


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


def _message(link: Link, standing: Standing, score: Score, sent: Sent) -> dict[str, Any]:
    message: dict[str, Any] = {
        "userId": standing.student,
        "scoreGiven": score.given,
        "scoreMaximum": score.maximum,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded" if score.final else "PendingManual",
        "timestamp": datetime.fromtimestamp(sent.at, UTC).isoformat(timespec="milliseconds"),
    }
    # Without these, a regrade would be dated today and look like a late hand-in.
    when = (
        {"submittedAt": standing.submitted_at.isoformat(timespec="milliseconds")}
        if standing.submitted_at
        else {}
    )
    if when:
        message["submission"] = when
    if link.canvas:
        new = sent.score is None or sent.score.attempt != score.attempt
        extension = {"new_submission": new, "submitted_at": when.get("submittedAt")}
        message["https://canvas.instructure.com/lti/submission"] = extension
    return message


def _shown(link: Link, lms: Connector, student: str) -> float | None:
    """The student's mark in the LMS, as a share of the maximum."""
    url = _service(link, "results", user_id=student) if READ in link.scopes else ""
    while url:
        response = lms.call(link, "GET", url, {"Accept": "application/vnd.ims.lis.v2.resultcontainer+json"})
        for result in http.parse(response, list[dict[str, Any]]):
            if str(result.get("userId")) == student and result.get("resultScore") is not None:
                return float(result["resultScore"]) / float(result.get("resultMaximum") or 1)
        url = response.links.get("next", {}).get("url", "")
    return None


def _service(link: Link, name: str, **query: str) -> str:
    parts = urlsplit(link.line_item)
    path = f"{parts.path.rstrip('/')}/{name}"
    return parts._replace(path=path, query=urlencode([*parse_qsl(parts.query), *query.items()])).geturl()


def _same(a: float, b: float) -> bool:
    return abs(a - b) < 1e-3  # an LMS rounds what it rescales
