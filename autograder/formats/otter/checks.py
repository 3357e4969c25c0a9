"""What is kept of an otter assignment, to mark it with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from autograder.formats import imports
from autograder.model import Assignment, Checks, Marker, Submission


@dataclass(frozen=True)
class Case:
    name: str
    points: float
    hidden: bool
    doctest: str  # empty for a @test_case function
    success_message: str
    failure_message: str


@dataclass(frozen=True)
class Test:
    """One file of tests/."""

    name: str
    cases: tuple[Case, ...]
    all_or_nothing: bool
    source: str  # empty for doctests
    needs: tuple[str, ...]  # the student's names that it reads
    builtins: tuple[str, ...]  # that it calls

    @property
    def has_hidden_case(self) -> bool:
        return any(case.hidden for case in self.cases)


@dataclass(frozen=True)
class OtterChecks(Checks):
    tests: dict[str, Test]  # by the file's stem, which is what `grader.check` is given
    seeding: str  # code to run before every cell
    plugins: tuple[str, ...]  # that could change a mark, and are not run

    def serve(self, assignment: Assignment, use: Callable[[Marker], None]) -> None:
        from autograder.formats.otter import marker

        marker.serve(assignment, self, use)

    def for_class(self, assignment: Assignment, sample: Iterable[Submission]) -> Assignment:
        return imports.from_class(assignment, sample)

    def modules(self, assignment: Assignment) -> tuple[str, ...]:
        return ("otter",)
