"""What is kept of an otter assignment, in `Assignment.spec`."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class Spec:
    tests: dict[str, Test]  # by the file's stem, which is what `grader.check` is given
    seeding: str  # code to run before every cell
    plugins: tuple[str, ...]  # that could change a mark, and are not run
