"""Sends all of a link's scores that are due."""

import time

from pylti1p3.tool_config import ToolConfDict

from autograder.errors import UserError
from autograder.gradebook import Gradebook, read_rules, standings
from autograder.lms.http import Refused
from autograder.lms.lti import scores
from autograder.lms.lti.connector import Connector
from autograder.lms.lti.links import Link

RETRY_SECONDS = 15  # a score that failed is not sent again sooner


class Sender:
    def __init__(self, registrations: ToolConfDict) -> None:
        self._registrations = registrations
        self._connectors: dict[tuple[str, str], Connector] = {}  # by issuer and client id
        # Both by link key and student.
        self._may_overwrite: set[tuple[str, str]] = set()
        self._retry_at: dict[tuple[str, str], float] = {}

    def allow_overwrite(self, link: Link, student: str) -> None:
        """Let the student's next score replace a mark that was edited in the LMS."""
        self._may_overwrite.add((link.key, student))

    def send(self, book: Gradebook, link: Link) -> None:
        """Go through the class. A refusal skips one student, but an LMS that is down ends the round."""
        connector = self._connector(link)
        read_rules(book, link.assignment)
        for standing in standings(book, link.assignment):
            whose = link.key, standing.student
            if time.monotonic() < self._retry_at.get(whose, 0):
                continue
            overwrite = whose in self._may_overwrite
            if overwrite:
                self._may_overwrite.remove(whose)
            try:
                scores.deliver(scores.ledger_of(book, link), link, connector, standing, overwrite=overwrite)
            except UserError as error:
                self._retry_at[whose] = time.monotonic() + RETRY_SECONDS
                if not isinstance(error, Refused):
                    raise

    def _connector(self, link: Link) -> Connector:
        ids = link.issuer, link.client_id
        if ids not in self._connectors:
            self._connectors[ids] = Connector(self._registrations.find_registration_by_params(*ids))
        return self._connectors[ids]
