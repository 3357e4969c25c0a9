"""What is kept of an nbgrader assignment, in `Assignment.spec`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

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


@dataclass(frozen=True)
class Spec:
    notebooks: dict[str, tuple[Master, ...]]  # by file name
    defaults: dict[str, bytes]  # support files that a student's own copy replaces
    harmless: str = ""  # a pattern for text on stderr that fails no test
    due: datetime | None = None  # only where the course has a late penalty
