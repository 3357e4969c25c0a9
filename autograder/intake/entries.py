"""Sees a list of files as one folder's entries: its files, its zips and its subfolders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.intake.files import NOTEBOOK_OR_ZIP, File, stem, unzip

_MOST_FILES = 5000  # in a zip that is looked into, among others
_DATA = re.compile(r"(?i)data(sets?)?(\.zip)?")


@dataclass(eq=False, slots=True)
class Entry:
    name: str
    stem: str  # a file's name without its ending, or a folder's whole name
    files: list[File]  # the file itself, or all that is below the folder
    depth: int  # where `name` is in each file's path

    @property
    def is_folder(self) -> bool:
        return len(self.files[0].path) > self.depth + 1

    @property
    def is_zip(self) -> bool:
        return not self.is_folder and self.files[0].suffix == ".zip"

    @property
    def is_script(self) -> bool:
        return not self.is_folder and self.files[0].suffix == ".py"

    @property
    def has_a_notebook(self) -> bool:
        """Whether it is or holds a notebook, or a zip that may hold one."""
        return any(file.suffix in NOTEBOOK_OR_ZIP for file in self.files)

    @property
    def is_work(self) -> bool:
        """Whether it is a notebook, a zip, or a folder with one of them or a script in it."""
        if _DATA.fullmatch(self.name):
            return False
        suffixes = (*NOTEBOOK_OR_ZIP, ".py") if self.is_folder else NOTEBOOK_OR_ZIP
        return any(file.suffix in suffixes for file in self.files)

    def open(self) -> list["Entry"]:
        """List the entries of this folder or zip. Raises Unreadable for a zip that cannot be opened."""
        files = self.files if self.is_folder else unzip(self.files[0], _MOST_FILES)
        return entries(files, self.depth + 1)


def entries(files: Sequence[File], depth: int) -> list[Entry]:
    """Group files by the name at this depth of their paths. A zip can hold one name twice."""
    by_name = defaultdict(list)
    for file in files:
        if len(file.path) > depth and file.path[depth]:
            by_name[file.path[depth]].append(file)
    found = []
    for name, held in sorted(by_name.items()):
        is_folder = len(held[0].path) > depth + 1
        found.append(Entry(name, name if is_folder else stem(name), held, depth))
    return found
