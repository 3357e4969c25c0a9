"""The three formats of assignment: ours, nbgrader's and otter-grader's."""

from collections.abc import Iterable

from autograder.model import Assignment, Submission


def for_class(assignment: Assignment, sample: Iterable[Submission]) -> Assignment:
    """The assignment, made ready for a class that handed in work like this."""
    from autograder.formats import imports

    return imports.from_class(assignment, sample) if assignment.spec else assignment
