"""A course in our own format."""

import sys
from dataclasses import replace
from pathlib import Path

from autograder import course
from autograder.course.fingerprint import fingerprint
from autograder.formats import imports
from autograder.formats.native.checks import NativeChecks, checks_of
from autograder.formats.native.dependencies import CourseFiles
from autograder.model import Assignment

__all__ = ["assignment", "checks_of", "export", "load"]


def load(root: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    """Read the named assignment of the course, or all of them."""
    files = CourseFiles(root)
    return [_assignment(course.read(folder), files, python) for folder in course.folders(root, name)]


def assignment(material: course.Material, python: str = "") -> Assignment:
    """Make an assignment of what has already been read."""
    return _assignment(material, CourseFiles(material.folder.parents[1]), python)


def export(material: course.Material) -> dict[str, bytes]:
    """Pack what marks the assignment, and no more. An export for a peer carries these files."""
    from autograder.formats import packing  # which imports all three formats

    return packing.pack(replace(assignment(material), handouts=(), earlier_handouts=(), version="1"))


def _assignment(material: course.Material, files: CourseFiles, python: str) -> Assignment:
    name = material.folder.name
    solved = [part.solved for part in material.parts if part.role in ("provided", "exercise", "question")]
    handed_out = {f"data/{file}": data for file, data in material.data.items()}
    settings = {"settings": repr(material.settings).encode()}
    return Assignment(
        name=name,
        title=material.settings.title,
        questions=tuple(part.question for part in material.parts if part.question and part.role != "check"),
        handouts=(material.notebook(),),
        version=fingerprint(files.digests(name) | handed_out | settings, python),
        source=material.folder,
        checks=NativeChecks(tuple(solved), material.settings.seed, _import_path(files.root)),
        files=material.data,
        imports=imports.needed(solved, material.data),
        limits=material.settings.limits,
        python=python,
        private=files.private(name),
        siblings=tuple(other for other in files.assignments if other != name),
        earlier_handouts=material.earlier_handouts,
    )


def _import_path(root: Path) -> tuple[str, ...]:
    """Find the course's own folders on Python's path, where a checkout or PYTHONPATH puts them."""
    on_path = {Path(entry).resolve() for entry in sys.path if entry}
    return tuple(folder for folder in (".", "solutions") if (root / folder).resolve() in on_path)
