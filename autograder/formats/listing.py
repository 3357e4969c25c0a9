"""Lists the files of a course's folder, through any links in it."""

import fnmatch
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# What Python, editors and file managers leave behind.
LITTER = """
__pycache__ *.pyc .*_cache .ipynb_checkpoints .git .idea .vscode .DS_Store ._* Thumbs.db desktop.ini
*~ #*# .#* .*.sw? *.swp *.bak *.orig .~* ~$* .nfs*
"""
_LITTER = re.compile("|".join(map(fnmatch.translate, LITTER.split())))


def is_litter(name: str) -> bool:
    return _LITTER.match(name) is not None


@dataclass
class Listing:
    """Paths are relative to the course, and are text because a data set may have very many."""

    files: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files and folders
    link_targets: set[Path] = field(default_factory=set)


def walk(course: Path, start: str, skip: Callable[[str], bool]) -> Listing:
    """List the file or folder `start`, without the paths within it that `skip` picks.

    A link that leads nowhere is left out. So is one to a folder above it, which would never end.
    """
    listing = Listing()

    def visit(name: str, above: list[Path]) -> None:
        path = course / name
        if not os.path.exists(path):
            return
        real = path.resolve()
        if any(folder.is_relative_to(real) for folder in above):
            return
        if path.is_symlink():
            listing.link_targets.add(real)
        if path.is_file():
            listing.files.append(name)
        for entry in _entries(path):
            inner = f"{name}/{entry.name}"
            if skip(inner):
                listing.skipped.append(inner)
            elif entry.is_file(follow_symlinks=False):
                listing.files.append(inner)
            else:
                visit(inner, [*above, real])

    visit(start, [(course / folder).resolve() for folder in Path(start).parents])
    return listing


def _entries(path: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (NotADirectoryError, PermissionError):
        return []
