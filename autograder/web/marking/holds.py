"""Which answer each marker has open.

A hold only steers other markers away. What stops overwriting is each mark's revision.
"""

import time
from dataclasses import dataclass

from autograder.web.marking.views import View

HOLD_SECONDS = 20  # that an open answer stays its marker's, after their page was last heard from


@dataclass(frozen=True)
class Hold:
    place: tuple[str, ...]
    key: str
    marker: str
    until: float


class Holds:
    def __init__(self) -> None:
        self._by_tab: dict[str, Hold] = {}

    def take(self, view: View, tab: str, marker: str, key: str) -> None:
        """Note that this browser tab now shows this student, and no other."""
        self._by_tab[tab] = Hold(_place(view), key, marker, time.monotonic() + HOLD_SECONDS)

    def of_others(self, view: View, tab: str) -> dict[str, str]:
        """Give the markers in other tabs on this question, by the key of the student that each has open."""
        now = time.monotonic()
        others = [hold for other, hold in self._by_tab.copy().items() if other != tab]
        return {hold.key: hold.marker for hold in others if hold.place == _place(view) and hold.until > now}


def _place(view: View) -> tuple[str, ...]:
    return str(view.book.out), view.assignment.name, view.question.id
