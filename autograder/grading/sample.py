"""Hands in the sample class."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder import course, intake
from autograder.course.sample import USUAL_SIZE, notebooks
from autograder.formats import native
from autograder.model import Assignment, Submission
from autograder.notebooks.write import dumps


def hand_in(folder: Path, name: str | None, python: str) -> tuple[list[Assignment], Iterator[Submission]]:
    """The assignments that have a sample class, and its submissions as intake reads them."""
    folders = course.folders(folder, name)
    folders = [each for each in folders if course.settings.read(each).sample] or folders
    materials = [course.read(each) for each in folders]
    # A version of its own each time, so that the sample is really graded on every run.
    assignments = [
        replace(a, version=f"{a.version}-{time.time_ns()}")
        for m in materials
        for a in [native.assignment(m, python)]
    ]
    submissions = (
        intake.receive(student, {f"{student}.ipynb": dumps(notebook)}, assignment)
        for material, assignment in zip(materials, assignments, strict=True)
        for student, notebook in notebooks(material, material.settings.sample or USUAL_SIZE)
    )
    return assignments, submissions
