"""An assignment's checks in our own format: pytest files in its folder, and a reference to compare with."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.formats import imports
from autograder.formats.native.dependencies import CourseFiles
from autograder.model import Assignment, Checks, Marker


@dataclass(frozen=True)
class NativeChecks(Checks):
    reference: tuple[str, ...]  # the solved notebook's code cells
    seed: int  # of the hidden inputs
    import_path: tuple[str, ...] = ()  # the course's own folders that Python imports from, relative to it

    def serve(self, assignment: Assignment, use: Callable[[Marker], None]) -> None:
        from autograder.formats.native import marker

        marker.serve(assignment, use)

    def solution(self) -> tuple[str, ...]:
        return self.reference

    def course_files(self, assignment: Assignment) -> dict[str, bytes]:
        return CourseFiles(assignment.source.parents[1]).contents(assignment.source.name)

    def modules(self, assignment: Assignment) -> tuple[str, ...]:
        code = CourseFiles(assignment.source.parents[1]).code(assignment.source.name)
        helpers = [name.rpartition("/")[2] for name in code]
        return imports.needed(list(code.values()), [*helpers, *assignment.files])


def checks_of(assignment: Assignment) -> NativeChecks:
    """Give the checks of an assignment that is known to be in our format."""
    assert isinstance(assignment.checks, NativeChecks)
    return assignment.checks
