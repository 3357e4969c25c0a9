"""Marks submissions in our own format."""

from dataclasses import replace
from pathlib import Path

from autograder import course
from autograder.course.fingerprint import fingerprint, imports_of
from autograder.files.folders import files_in
from autograder.formats.native.checks import NativeChecks, checks_of
from autograder.model import Assignment

__all__ = ["assignment", "checks_of", "export", "load"]


def load(root: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    return [assignment(course.read(folder), python) for folder in course.folders(root, name)]


def export(material: course.Material) -> dict[str, bytes]:
    """Pack what marks the assignment, and no more. An export for a peer carries these files."""
    from autograder.formats import packing  # which imports all three formats

    return packing.pack(replace(assignment(material), handouts=(), earlier_handouts=(), version="1"))


def assignment(material: course.Material, python: str = "") -> Assignment:
    root = material.folder.parents[1]
    solved = [p.solved for p in material.parts if p.role in ("provided", "exercise", "question")]
    private = {f"solution/{name}": data for name, data in files_in(material.folder).items()}
    return Assignment(
        name=material.folder.name,
        title=material.settings.title,
        questions=tuple(p.question for p in material.parts if p.question and p.role != "check"),
        handouts=(material.notebook(),),
        version=fingerprint(private | material.data, python),
        source=material.folder,
        checks=NativeChecks(tuple(solved), material.settings.seed),
        files=material.data,
        imports=imports_of(solved, material.data),
        limits=material.settings.limits,
        python=python,
        private=(material.folder.parent,),
        siblings=tuple(each.name for each in course.folders(root) if each != material.folder),
        earlier_handouts=material.earlier_handouts,
    )
