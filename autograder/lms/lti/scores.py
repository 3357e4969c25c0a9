"""Marks back to the LMS. A mark is unsent while it differs from the record of what was sent."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Standing, number
from autograder.lms import http, rule
from autograder.lms.ledger import Ledger, Offer, Sent
from autograder.lms.lti.connector import Connector
from autograder.lms.lti.links import READ, Link

EDITED = "Edited in the LMS, so left alone"
_ROUNDING = 1e-3  # of the maximum: an LMS rounds what it rescales


class LmsResult(msgspec.Struct, frozen=True, rename="camel"):
    """One student's mark, as the LMS reports it."""

    user_id: str | int | None = None
    result_score: float | None = None
    result_maximum: float | None = None


def ledger_of(book: Gradebook, link: Link) -> Ledger:
    return Ledger(book, link.assignment, "lti")


def due(link: Link, standing: Standing, sent: Sent) -> Offer | None:
    """The score that the LMS should be sent now, if any."""
    offer = rule.offer(standing, _terms(link))
    if isinstance(offer, rule.Held) or not offer.maximum or not link.takes_marks or offer == sent.offer:
        return None
    if sent.final and not offer.final:
        return None
    return offer


def deliver(ledger: Ledger, link: Link, lms: Connector, standing: Standing, overwrite: bool = False) -> None:
    """Send one student's score if it is due, and read it back."""
    user = standing.student
    sent = ledger.read(user)
    offer = due(link, standing, sent)
    if offer is None or (sent.trouble == EDITED and not overwrite):
        return
    try:
        share, shown = offer.mark / offer.maximum, _shown(link, lms, user)
        if rule.is_edit(shown, share, sent, _terms(link)) and not overwrite:
            ledger.write(user, replace(sent, trouble=EDITED))
            return
        # Moodle refuses a score unless it is later than the last in whole seconds.
        time.sleep(min(1, max(0, sent.at + 1 - time.time())))
        sent = replace(sent, ours=(share, shown), at=time.time(), final=offer.final, trouble="")
        ledger.write(user, sent)  # first, in case the answer never comes
        media = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        lms.call(link, "POST", _service(link, "scores"), media, _message(link, standing, offer, sent))
        ledger.write(user, _read_back(link, lms, user, offer))
    except UserError as error:
        ledger.write(user, replace(sent, trouble=f"Will be tried again: {error}"))
        raise


def _terms(link: Link) -> rule.Terms:
    """The LMS scales a score itself, and reports it as a share of the maximum."""
    deducts: Literal["yes", "no"] = "yes" if link.canvas else "no"  # Canvas applies its late policy to all
    return rule.Terms(
        decimals=4, deducts=deducts, provisional=True, shows_clearing=False, tolerance=_ROUNDING
    )


def _read_back(link: Link, lms: Connector, user: str, offer: Offer) -> Sent:
    shown = _shown(link, lms, user)
    if shown is None and READ in link.scopes and offer.final:
        raise http.Refused("The LMS took the score, but does not show it.")
    trouble = ""
    if shown is not None and abs(shown - offer.mark / offer.maximum) > _ROUNDING:
        trouble = f"The LMS shows {number(round(shown * offer.maximum, 2))}"
    return Sent(offer, ours=(shown,), at=time.time(), final=offer.final, trouble=trouble)


def _message(link: Link, standing: Standing, offer: Offer, sent: Sent) -> dict[str, object]:
    message: dict[str, object] = {
        "userId": standing.student,
        "scoreGiven": offer.mark,
        "scoreMaximum": offer.maximum,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded" if offer.final else "PendingManual",
        "timestamp": datetime.fromtimestamp(sent.at, UTC).isoformat(timespec="milliseconds"),
    }
    # Without these, a regrade would be dated today and look like a late hand-in.
    submitted_at = None
    if standing.submitted_at:
        submitted_at = standing.submitted_at.isoformat(timespec="milliseconds")
        message["submission"] = {"submittedAt": submitted_at}
    if link.canvas:
        new = sent.offer is None or sent.offer.attempt != offer.attempt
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
