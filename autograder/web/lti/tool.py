"""How the LTI tool was set up."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.lms.lti import links
from autograder.lms.lti.settings import Settings
from autograder.model import Assignment


@dataclass(frozen=True)
class Tool:
    settings: Settings
    root: Path  # holds the key and the gradebooks
    assignments: Mapping[str, Assignment]  # those on offer, by name
    has_handouts: bool  # whether the course's format says which files students get

    @property
    def launch_url(self) -> str:
        return f"{self.settings.url}/launch"

    def locate(self, key: str) -> links.Located | None:
        """Find the link with this key, unless its assignment is not on offer."""
        return links.locate(self.root, key, self.assignments)
