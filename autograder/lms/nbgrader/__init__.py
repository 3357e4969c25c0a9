"""Writes our marks back to an nbgrader course, in a process apart, where nbgrader's own code runs."""

from collections.abc import Sequence
from pathlib import Path

from autograder.formats import tools
from autograder.gradebook import Standing
from autograder.model import Assignment


def write_back(course: Path, assignment: Assignment, standings: Sequence[Standing]) -> str:
    """Store the marks, and give a line that says so."""
    return tools.call("nbgrader", _store, course.resolve(), assignment, standings)


def _store(course: Path, assignment: Assignment, standings: Sequence[Standing]) -> str:
    from autograder.lms.nbgrader.gradebook import store

    return store(course, assignment, standings)
