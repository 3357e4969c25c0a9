"""The one rule for sending a mark, by file, API or LTI. What differs between them is data, in `Terms`."""

from dataclasses import dataclass
from typing import Literal

from autograder.gradebook import Standing
from autograder.lms.ledger import Offer, Sent


@dataclass(frozen=True)
class Terms:
    """How one LMS, reached by one route, treats one student's mark."""

    maximum: float = 0  # what it is out of there. With 0, it is not scaled
    decimals: int = 2
    capped: bool = False  # it skips a mark above the maximum, and says nothing
    deducts: Literal["no", "yes", "unknown"] = "no"  # whether it takes its own late penalty off
    provisional: bool = False  # it can be told that a mark is not final
    shows_clearing: bool = True  # no mark, where it had one, means that a person cleared it
    tolerance: float = 0  # how far its rounding may move a mark


@dataclass(frozen=True)
class Held:
    """Why no mark is sent."""

    reason: str


def offer(standing: Standing | None, terms: Terms, autograded_only: bool = False) -> Offer | Held:
    """What this student's mark is in the LMS's terms, or why it has to stay here.

    Late work is penalised once: an LMS that deducts is sent the score before our penalty.
    """
    if standing is None or standing.score is None or standing.raw_score is None:
        return Held(f"no score ({standing.status if standing else 'missing'})")
    if standing.status == "review" and not terms.provisional:
        return Held("waiting for review (see `autograder accept`)")
    if standing.waiting and not terms.provisional and not autograded_only:
        return Held("written answers wait for a marker (--autograded-only sends the rest)")
    if standing.penalty and terms.deducts == "unknown":
        lms = standing.lms.system.title()
        return Held(f"late, and {lms} may deduct a second time (send by API, or override the total)")
    mark = standing.raw_score if terms.deducts == "yes" else standing.score
    maximum = terms.maximum or standing.max_score
    if standing.max_score:
        mark = mark * maximum / standing.max_score
    if terms.capped:
        mark = min(max(mark, 0), maximum)
    return Offer(round(mark, terms.decimals), maximum, standing.status == "graded", standing.attempt)


def is_edit(shown: float | None, ours: float, sent: Sent, terms: Terms) -> bool:
    """Whether what the LMS shows is a person's doing: it is neither today's mark nor one that we sent."""
    if shown is None:
        return terms.shows_clearing and None not in sent.ours
    return not any(mark is not None and abs(mark - shown) <= terms.tolerance for mark in (ours, *sent.ours))
