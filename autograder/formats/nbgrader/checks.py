"""What is kept of an nbgrader assignment, to mark it with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.formats import imports
from autograder.model import Assignment, Checks, Marker, Submission

# "written" is an answer that is marked by hand. A "plain" cell is one that nbgrader does not track.
Role = Literal["plain", "locked", "answer", "test", "written", "task"]


@dataclass(frozen=True)
class Master:
    """A cell of the source notebook."""

    role: Role
    kind: str
    source: str  # with its hidden tests, but without its solution
    given: str  # as in the handout
    id: str = ""
    grade_id: str = ""
    question: str = ""
    points: float = 0

    @property
    def has_hidden_part(self) -> bool:
        return self.source != self.given


@dataclass(frozen=True)
class NbgraderChecks(Checks):
    notebooks: dict[str, tuple[Master, ...]]  # by file name
    defaults: dict[str, bytes]  # support files that a student's own copy replaces
    harmless: str = ""  # a pattern for text on stderr that fails no test
    due: datetime | None = None  # only where the course has a late penalty

    def serve(self, assignment: Assignment, use: Callable[[Marker], None]) -> None:
        from autograder.formats.nbgrader import marker

        marker.serve(assignment, self, use)

    def for_class(self, assignment: Assignment, sample: Iterable[Submission]) -> Assignment:
        return imports.from_class(assignment, sample)

    def modules(self, assignment: Assignment) -> tuple[str, ...]:
        return ("nbgrader",)

    def masters_of(self, notebook: str) -> tuple[Master, ...]:
        """Give the source's cells for the notebook with this file name, or else those of the first."""
        return self.notebooks.get(notebook) or next(iter(self.notebooks.values()))

    def graded_cells(self) -> dict[tuple[str, str], Master]:
        """Give the cells that carry points, by the notebook's name and the grade_id, as nbgrader has them."""
        return {
            (Path(file).stem, master.grade_id): master
            for file, masters in self.notebooks.items()
            for master in masters
            if master.question
        }
