"""What is asked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from autograder.model.notebook import Notebook
from autograder.model.result import Result
from autograder.model.submission import Submission

if TYPE_CHECKING:
    from autograder.sandbox.launcher import Launcher


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class Question:
    id: str
    points: float
    written: bool = False  # marked by a person
    prompt: str = ""
    model_answer: str = ""  # for markers only
    rubric: tuple[RubricItem, ...] = ()


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # one cell or one check, counting CPU time and sleep
    total_seconds: float = 200  # one submission
    memory_mb: int = 2048
    file_mb: int = 100  # everything in the scratch folder
    output_kb: int = 64  # text kept from one cell
    processes: int = 64  # processes and threads alive at once


@dataclass(frozen=True)
class Scale:
    """How the questions' points become a total. By default they are added up."""

    out_of: float | None = None  # what the total is scaled to
    pass_share: float | None = None  # this share of the points earns all of them, and less earns none

    def total(self, earned: float, possible: float) -> float:
        if self.pass_share is not None:
            passed = earned >= self.pass_share * possible - 1e-5  # each question's score was rounded
            earned = possible if passed else 0
        if self.out_of and possible:
            earned = earned * self.out_of / possible
        return round(earned, 4)


@dataclass(frozen=True, kw_only=True)
class Outline:
    """An assignment without the means to mark it. This much is kept in the gradebook."""

    name: str
    title: str
    questions: tuple[Question, ...]
    handouts: tuple[Notebook, ...]  # the starter notebooks, where the format has them
    version: str  # a digest of all that can change a mark: checks, data, settings, libraries
    scale: Scale = Scale()

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def max_score(self) -> float:
        return round(self.scale.out_of or self.points, 4)


@dataclass(frozen=True)
class MarkOptions:
    """What the audit varies. Only our own format is audited, so the others take no notice."""

    seed: int | None = None  # of the hidden inputs, in place of the assignment's
    only: str = ""  # the one question to mark


class Marker(Protocol):
    def __call__(self, submission: Submission, launcher: "Launcher", options: MarkOptions, /) -> Result:
        """Mark one submission, whose code runs in the launcher's sandboxes."""


@runtime_checkable
class Checks(Protocol):
    """What marks an assignment. Each format has one frozen dataclass of this kind, with its own data."""

    def serve(self, assignment: "Assignment", use: Callable[[Marker], None]) -> None:
        """Load what the whole class shares, then call `use` with the marker, which works until it returns."""

    def for_class(self, assignment: "Assignment", sample: Iterable[Submission]) -> "Assignment":
        """Make the assignment ready for a class that handed in work like this."""
        return assignment

    def solution(self) -> tuple[str, ...]:
        """Give code cells that earn full marks, where the format keeps them."""
        return ()

    def course_files(self, assignment: "Assignment") -> dict[str, bytes]:
        """Give the files that `serve` needs on disk, by their paths within the course."""
        return {}

    def modules(self, assignment: "Assignment") -> tuple[str, ...]:
        """Name the modules that `serve` needs, besides this package's own requirements."""
        return ()


@dataclass(frozen=True)
class NoChecks(Checks):
    """For an assignment whose results are made up, as in a benchmark of the pages."""

    def serve(self, assignment: "Assignment", use: Callable[[Marker], None]) -> None:
        raise ValueError(f"{assignment.name} has no checks")


@dataclass(frozen=True, kw_only=True)
class Assignment(Outline):
    """An assignment in any format: ours, nbgrader's or otter's."""

    source: Path  # the private folder or zip that it was read from
    checks: Checks = NoChecks()
    files: dict[str, bytes] = field(default_factory=dict)  # put in every scratch folder, by relative path
    imports: tuple[str, ...] = ()  # modules for the warm parent to load
    preloads: tuple[str, ...] = ()  # more of them, which may be missing
    limits: Limits = Limits()
    python: str = ""  # the interpreter for students' code, if not this one
    private: tuple[Path, ...] = ()  # must stay unreadable, even if inside Python's own folders
    siblings: tuple[str, ...] = ()  # the names of the course's other assignments
    earlier_handouts: tuple[Notebook, ...] = ()  # released before the present ones: students may hold them
    renamed: dict[str, str] = field(default_factory=dict)  # a question's former id -> its id today
