"""A course in our own format: a folder with solutions/<name>/ for each assignment."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.course import handout, known, points, settings, source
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
    earlier_handouts: tuple[Notebook, ...] = ()

    @property
    def handout_folder(self) -> Path:
        return self.folder.parents[1] / "assignments" / self.folder.name

    def notebook(self, answers: Mapping[str, str] | None = None) -> Notebook:
        """The handout, or with `answers` the solved notebook with those in place of the reference's."""
        return handout.build(self.folder.name, self.parts, list(self.data), answers)

    def files(self, answers: Mapping[str, str] | None = None) -> dict[str, bytes]:
        """That notebook and its data, by relative path."""
        notebook = self.notebook(answers)
        return {notebook.name: dumps(notebook), **self.data}


def bundled() -> Path:
    """A wheel carries the course inside the package. A checkout has it beside."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def find(folder: Path | None) -> Path:
    if folder and not (folder / "solutions").is_dir():
        raise UserError(
            f"{folder} is not a course: it has no solutions/ folder. `autograder init` starts one."
        )
    return (folder or (Path() if Path("solutions").is_dir() else bundled())).resolve()


def folders(course: Path, name: str | None = None) -> list[Path]:
    found = {path.parent.name: path.parent for path in sorted(course.glob("solutions/*/assignment.toml"))}
    if not found:
        raise UserError(f"{course / 'solutions'} holds no assignment. `autograder new NAME` starts one.")
    if name and name not in found:
        close = difflib.get_close_matches(name.lower(), found, 1)
        advice = f"Did you mean {close[0]}?" if close else f"The course has {', '.join(found)}."
        raise UserError(f"There is no assignment called {name!r}. {advice}")
    return [found[name]] if name else list(found.values())


def read(folder: Path) -> Material:
    chosen = settings.read(folder)
    checks = points.declared(folder)
    parts = source.read(folder, checks)
    data = {}
    for name in chosen.data:
        paths = [
            place / name for place in (folder, folder.parents[1] / "datasets") if (place / name).is_file()
        ]
        if not paths or ".." in Path(name).parts or Path(name).is_absolute():
            raise settings.fault(folder, name, f"{name} is not a file in this folder or in datasets/.")
        data[name] = paths[0].read_bytes()
    return Material(folder, chosen, parts, known.read(folder, {check.question for check in checks}), data)
