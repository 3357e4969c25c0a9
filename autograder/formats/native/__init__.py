"""Marks submissions in our own format."""

from pathlib import Path

from autograder import course
from autograder.course.fingerprint import fingerprint, imports_of
from autograder.files.folders import files_in
from autograder.model import Assignment


def load(root: Path, name: str | None = None, python: str = "") -> list[Assignment]:
    return [assignment(course.read(folder), python) for folder in course.folders(root, name)]


def assignment(material: course.Material, python: str = "") -> Assignment:
    solved = [p.solved for p in material.parts if p.role in ("provided", "exercise", "question")]
    private = {f"solution/{name}": data for name, data in files_in(material.folder).items()}
    return Assignment(
        name=material.folder.name,
        title=material.settings.title,
        questions=tuple(p.question for p in material.parts if p.question and p.role != "check"),
        handouts=(material.notebook(),),
        version=fingerprint(private | material.data, python),
        marker="autograder.formats.native.marker",
        source=material.folder,
        files=material.data,
        imports=imports_of(solved, material.data),
        limits=material.settings.limits,
        python=python,
        private=(material.folder.parent,),
        solution=tuple(solved),
        seed=material.settings.seed,
        earlier_handouts=material.earlier_handouts,
    )
