"""A course in our own format: a folder with solutions/<name>/ for each assignment."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import handout, known, points, released, settings, source
from autograder.errors import UserError
from autograder.model import Notebook
from autograder.notebooks.write import dumps


@dataclass(frozen=True)
class Material:
    """Everything that the instructor wrote for one assignment."""

    folder: Path
    settings: settings.Settings
    parts: list[source.Part]
    known: list[known.Known]
    data: dict[str, bytes]
    earlier_handouts: tuple[Notebook, ...] = ()  # students may still hold them

    @property
    def handout_folder(self) -> Path:
        return self.folder.parents[1] / "assignments" / self.folder.name

    @property
    def handout_file(self) -> Path:
        return self.handout_folder / f"{self.folder.name}.ipynb"

    @property
    def coding_questions(self) -> dict[str, source.Part]:
        return {part.asks.id: part for part in self.parts if part.asks and not part.asks.written}

    def notebook(self, answers: Mapping[str, str] | None = None) -> Notebook:
        """The handout, or with `answers` the solved notebook with those in place of the reference's."""
        return handout.build(self.folder.name, self.parts, list(self.data), answers)

    def files(self, answers: Mapping[str, str] | None = None) -> dict[str, bytes]:
        """That notebook and its data, by relative path."""
        notebook = self.notebook(answers)
        return {notebook.name: dumps(notebook), **self.data}


def bundled() -> Path:
    """The course that comes with the grader. A wheel carries it inside the package, and a checkout beside."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def find(folder: Path | None) -> Path:
    """The course in `folder`. Without one, the course in the working folder, or else the bundled one."""
    if folder is None:
        folder = Path() if Path("solutions").is_dir() else bundled()
    elif not (folder / "solutions").is_dir():
        raise UserError(
            f"{folder} is not a course: it has no solutions/ folder. `autograder init` starts one."
        )
    return folder.resolve()


def folders(course: Path, name: str | None = None) -> list[Path]:
    """The folder in solutions/ of each assignment, or of the one with this name."""
    found = {path.parent.name: path.parent for path in sorted(course.glob("solutions/*/assignment.toml"))}
    if not found:
        raise UserError(f"{course / 'solutions'} holds no assignment. `autograder new NAME` starts one.")
    if not name:
        return list(found.values())
    if name not in found:
        close = difflib.get_close_matches(name.lower(), found, 1)
        advice = f"Did you mean {close[0]}?" if close else f"The course has {', '.join(found)}."
        raise UserError(f"There is no assignment called {name!r}. {advice}")
    return [found[name]]


def read(folder: Path) -> Material:
    chosen = settings.read(folder)
    checks = points.declared(folder)
    parts = source.read(folder, checks)
    data = {name: _data_file(folder, name).read_bytes() for name in chosen.data}
    answers = known.read(folder, {check.question for check in checks})
    material = Material(folder, chosen, parts, answers, data)
    earlier = released.earlier(folder, material.handout_file, material.notebook())
    return replace(material, earlier_handouts=earlier)


def _data_file(folder: Path, name: str) -> Path:
    leads_outside = ".." in Path(name).parts or Path(name).is_absolute()
    for place in (folder, folder.parents[1] / "datasets"):
        if (place / name).is_file() and not leads_outside:
            return place / name
    raise settings.fault(folder, name, f"{name} is not a file in this folder or in datasets/.")
