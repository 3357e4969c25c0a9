"""Finds the files of a course that an assignment's checks may read.

A course is taken in parts: each entry of solutions/, the whole of datasets/, and each module beside them.
An assignment uses its own folder, and any part that the code it uses names, in an import or in a path.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course import fingerprint, folders, released
from autograder.formats.listing import Listing, is_litter, walk

DATASETS = "datasets"

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t][^\n#(]*(?:\([^)]*)?", re.MULTILINE)
_IMPORT_CALL = re.compile(r"(?:import_module|__import__)\([^)]*")
_MODULE = re.compile(r"\b(?:solutions\.)?([\w-]+)[\w.]*")  # the first name of a.b.c
_PATH_PIECE = re.compile(r"""["'/]([^"'/\n]+)(?=["'/])""")
_FIXED_START = re.compile(r"([\w-]{2,})[{*]")  # of f"hw{number}" or "hw*"


@dataclass(frozen=True)
class Mentions:
    """The names by which some code could reach a file or a folder."""

    modules: set[str]
    path_pieces: set[str]
    starts: tuple[str, ...]  # of names that are completed as the code runs

    def include(self, part: str) -> bool:
        name = os.path.basename(part)
        if name.removesuffix(".py") in self.modules:
            return True
        return name in self.path_pieces or name.startswith(self.starts)


def mentions(code: str) -> Mentions:
    """Read them from the text. Parsing every check would double the time of a run with nothing to mark."""
    code = _COMMENT.sub("", code)
    importing = " ".join([*_IMPORT.findall(code), *_IMPORT_CALL.findall(code)])
    pieces = set(_PATH_PIECE.findall(code))
    starts = tuple(found[1] for piece in pieces if (found := _FIXED_START.match(piece)))
    return Mentions(set(_MODULE.findall(importing)), pieces, starts)


class CourseFiles:
    """A course's files as they are now. Each part is listed once, however many assignments ask."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.assignments = [folder.name for folder in folders(root)]
        self._own_folders = {f"solutions/{name}" for name in self.assignments}
        self._archives = {f"{folder}/{released.FOLDER}" for folder in self._own_folders}
        self._entries = {f"solutions/{name}" for name in os.listdir(root / "solutions")}
        self._shared = {part for part in self._entries - self._own_folders if not self._is_aside(part)}
        self._listings: dict[str, Listing] = {}
        self._digests: dict[str, bytes] = {}

    def digests(self, assignment: str) -> dict[str, bytes]:
        """Give a digest of each part that can change the assignment's marks.

        What is shared always counts, named or not: a needless regrade costs less than a stale mark.
        """
        parts = self._used(assignment) | self._shared | {DATASETS}
        for part in parts - self._digests.keys():
            self._digests[part] = fingerprint.of_files(self.root, self._listing(part).files)
        return {part: self._digests[part] for part in parts if self._listing(part).files}

    def contents(self, assignment: str) -> dict[str, bytes]:
        """Read what the checks need on another machine. datasets/ may be large, so it has to be named."""
        names = self._files(self._used(assignment) | self._shared)
        return {name: (self.root / name).read_bytes() for name in names}

    def code(self, assignment: str) -> dict[str, str]:
        """Read the Python files that the assignment uses."""
        return self._code(self._used(assignment))

    def private(self, assignment: str) -> tuple[Path, ...]:
        """Give the folders that students' code must not read, and wherever their links lead."""
        parts = self._used(assignment) | self._shared | self._own_folders | {DATASETS}
        targets = {target for part in parts for target in self._listing(part).link_targets}
        return (self.root / "solutions", self.root / DATASETS, *sorted(targets))

    def _used(self, assignment: str) -> set[str]:
        used: set[str] = set()
        within_reach = {*self._entries, *self._modules_beside(), DATASETS}
        for part in self._shared | {DATASETS}:
            within_reach.update(self._listing(part).skipped)
        texts: list[str] = []
        new = {f"solutions/{assignment}"}
        while new:
            used |= new
            for part in new:
                within_reach.update(self._listing(part).skipped)
            texts += self._code(new).values()
            named = mentions("\n".join(texts))
            new = {part for part in within_reach - used if named.include(part)}
        return used

    def _modules_beside(self) -> set[str]:
        """The Python files and packages at the top of the course. In a checkout, one is the grader itself."""
        files = {path.name for path in self.root.glob("*.py")}
        packages = {path.parent.name for path in self.root.glob("*/__init__.py")}
        return files | packages - {"autograder", "solutions"}

    def _is_aside(self, path: str) -> bool:
        """Is this hidden, litter, or the archive of earlier handouts? Then it counts only if it is named."""
        name = path.rpartition("/")[2]
        return name.startswith(".") or is_litter(name) or path in self._archives

    def _listing(self, part: str) -> Listing:
        if part not in self._listings:
            self._listings[part] = walk(self.root, part, self._is_aside)
        return self._listings[part]

    def _files(self, parts: set[str]) -> list[str]:
        return [name for part in sorted(parts) for name in self._listing(part).files]

    def _code(self, parts: set[str]) -> dict[str, str]:
        names = [name for name in self._files(parts) if name.endswith(".py")]
        return {name: (self.root / name).read_text("utf-8", errors="replace") for name in names}
