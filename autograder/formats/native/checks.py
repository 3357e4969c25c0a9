"""An assignment's checks in our own format: pytest files in its folder, and a reference to compare with."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.files.folders import files_in
from autograder.formats import imports
from autograder.model import Assignment, Checks, Marker


@dataclass(frozen=True)
class NativeChecks(Checks):
    reference: tuple[str, ...]  # the solved notebook's code cells
    seed: int  # of the hidden inputs

    def serve(self, assignment: Assignment, use: Callable[[Marker], None]) -> None:
        from autograder.formats.native import marker

        marker.serve(assignment, use)

    def solution(self) -> tuple[str, ...]:
        return self.reference

    def course_files(self, assignment: Assignment) -> dict[str, bytes]:
        folder = assignment.source
        return {f"solutions/{folder.name}/{name}": data for name, data in files_in(folder).items()}

    def modules(self, assignment: Assignment) -> tuple[str, ...]:
        files = self.course_files(assignment)
        code = [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
        return imports.needed(code, [*files, *assignment.files])


def checks_of(assignment: Assignment) -> NativeChecks:
    """Give the checks of an assignment that is known to be in our format."""
    assert isinstance(assignment.checks, NativeChecks)
    return assignment.checks
