"""Opens one student's files, within the limits, and reads the notebooks among them."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from autograder.intake import recognise
from autograder.intake.files import MAX_FILES, MAX_MB, MAX_ZIP_DEPTH, NOTEBOOK_OR_ZIP, File, Refused, unzip
from autograder.model import Notebook
from autograder.notebooks import read as notebook
from autograder.notebooks.read import Unreadable

MAX_NOTEBOOKS = 50
_MAYBE_RENAMED = ("", ".txt", ".json")


@dataclass(frozen=True, eq=False)
class Copy:
    """A notebook or script that could be the one to mark."""

    file: File
    notebook: Notebook
    part: recognise.Part | None
    work: frozenset[str]  # the lines that are not the handout's


@dataclass(frozen=True)
class Damaged:
    """A file that was meant to be marked, and cannot be read."""

    file: File
    cause: str


@dataclass
class Contents:
    files: list[File] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    damaged: list[Damaged] = field(default_factory=list)


def open_all(files: Sequence[File], parts: Sequence[recognise.Part]) -> Contents:
    """Open the zips and read the notebooks. Raises Refused past a limit, or if anything points outside."""
    contents = Contents()
    _unpack(files, contents, depth=0, size=0)
    _drop_links(contents)
    notebooks = [file for file in contents.files if file.suffix == ".ipynb"]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise Refused(f"The submission is over the limit of {MAX_NOTEBOOKS} notebooks.")
    for file in notebooks:
        try:
            contents.copies.append(_read(file, parts))
        except Unreadable as cause:
            contents.damaged.append(Damaged(file, str(cause)))
    if not any(copy.work and copy.part for copy in contents.copies):
        _try_other_files(contents, parts)
    return contents


def _read(file: File, parts: Sequence[recognise.Part]) -> Copy:
    found = notebook.read(file.name, file.read())
    lines = recognise.lines(found)
    part = recognise.recognise(found, lines, parts)
    work = lines - part.lines if part else lines
    return Copy(file, found, part, work)


def _try_other_files(contents: Contents, parts: Sequence[recognise.Part]) -> None:
    """Look for the work in an exported script, or in a notebook that lost its ending."""
    scripts = [file for file in contents.files if file.suffix == ".py"]
    renamed = [file for file in contents.files if file.suffix in _MAYBE_RENAMED]
    had_notebook = bool(contents.copies or contents.damaged)
    for file in (scripts + renamed)[:MAX_NOTEBOOKS]:
        with suppress(Unreadable):
            copy = _read(file, parts)
            if copy.part or not had_notebook:
                contents.copies.append(copy)


def _unpack(files: Sequence[File], contents: Contents, depth: int, size: int) -> int:
    """Add the files, with zips opened. `size` is the bytes so far, and the new total is returned."""
    size += sum(file.size for file in files)
    if size > MAX_MB << 20:
        raise Refused(f"The submission is over the limit of {MAX_MB} MB, once unpacked.")
    if len(contents.files) + sum(bool(file.name) for file in files) > MAX_FILES:
        raise Refused(f"The submission is over the limit of {MAX_FILES:,} files.")
    for file in files:
        if file.refusal:
            raise Refused(file.refusal)
        if file.name:
            contents.files.append(file)
        if file.suffix != ".zip" or file.link:
            continue
        inner = _unzip(file, contents, depth)
        # Beside other files, a zip of data stays whole, for the student's code to open.
        if len(files) == 1 or any(map(_could_be_work, inner)):
            size = _unpack(inner, contents, depth + 1, size)
    return size


def _unzip(file: File, contents: Contents, depth: int) -> list[File]:
    if depth == MAX_ZIP_DEPTH:
        raise Refused(f"{file.name} is past the limit of {MAX_ZIP_DEPTH} zips nested in one another.")
    try:
        return unzip(replace(file, trusted=False), MAX_FILES)
    except Refused:
        raise
    except Unreadable as cause:
        contents.damaged.append(Damaged(file, str(cause)))
        return []


def _could_be_work(file: File) -> bool:
    return file.suffix in (*NOTEBOOK_OR_ZIP, ".py") or bool(file.refusal)


def _drop_links(contents: Contents) -> None:
    """Leave out links, which are never followed. One to another of the student's own files does no harm."""
    links = [file for file in contents.files if file.link]
    if not links:
        return
    contents.files = [file for file in contents.files if not file.link]
    own = ["/".join(file.path) + "/" for file in contents.files]
    for file in links:
        target = posixpath.normpath(posixpath.join(*file.path[:-1], file.link)) + "/"
        holds_the_link = "/".join(file.path).startswith(target)
        if holds_the_link or not any(path.startswith(target) for path in own):
            raise Refused(f"{file.name} is a link that points outside the submission.")
