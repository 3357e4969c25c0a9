"""Opens one student's files, within the limits, and reads the notebooks among them."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from autograder.intake import recognise
from autograder.intake.files import MAX_FILES, MAX_MB, MAX_ZIP_DEPTH, File, Refused, unzip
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


@dataclass
class Contents:
    files: list[File] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    broken: list[tuple[File, str]] = field(default_factory=list)  # with the cause


def open_all(files: Sequence[File], parts: Sequence[recognise.Part]) -> Contents:
    """Raises Refused for a submission that is past a limit or points outside itself."""
    contents = Contents()
    _unpack(files, contents, 0)
    _drop_links(contents)
    for file in _at_most([file for file in contents.files if file.suffix == ".ipynb"]):
        try:
            contents.copies.append(read(file, parts))
        except Unreadable as cause:
            contents.broken.append((file, str(cause)))
    if not any(copy.work and copy.part for copy in contents.copies):
        _try_other_files(contents, parts)
    return contents


def read(file: File, parts: Sequence[recognise.Part]) -> Copy:
    found = notebook.read(file.name, file.read())
    lines = recognise.lines(found)
    part = recognise.recognise(found, lines, parts)
    return Copy(file, found, part, lines - part.lines if part else lines)


def _try_other_files(contents: Contents, parts: Sequence[recognise.Part]) -> None:
    """With no finished notebook, the work may be an exported script, or a notebook that lost its ending."""
    others = [file for file in contents.files if file.suffix in (".py", *_MAYBE_RENAMED)]
    had_notebook = bool(contents.copies or contents.broken)
    for file in sorted(others, key=lambda file: file.suffix != ".py")[:MAX_NOTEBOOKS]:
        with suppress(Unreadable):
            copy = read(file, parts)
            if copy.part or not had_notebook:
                contents.copies.append(copy)


def _unpack(files: Sequence[File], contents: Contents, depth: int, spent: int = 0) -> int:
    """Adds the files, with zips opened, and returns how many bytes they come to so far."""
    spent += sum(file.size for file in files)
    if spent > MAX_MB << 20:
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
        if depth == MAX_ZIP_DEPTH:
            raise Refused(f"{file.name} is past the limit of {MAX_ZIP_DEPTH} zips nested in one another.")
        try:
            inner = unzip(replace(file, trusted=False), MAX_FILES)
        except Refused:
            raise
        except Unreadable as cause:
            contents.broken.append((file, str(cause)))
            continue
        is_data = len(files) > 1 and not any(
            f.suffix in (".ipynb", ".py", ".zip") or f.refusal for f in inner
        )
        if not is_data:  # a zip of data stays whole, for the student's code to open
            spent = _unpack(inner, contents, depth + 1, spent)
    return spent


def _drop_links(contents: Contents) -> None:
    """No link is followed. One to another of the student's own files does no harm."""
    if links := [file for file in contents.files if file.link]:
        contents.files = [file for file in contents.files if not file.link]
        own = ["/".join(file.path) + "/" for file in contents.files]
        for file in links:
            target = posixpath.normpath(posixpath.join(*file.path[:-1], file.link)) + "/"
            holds_the_link = "/".join(file.path).startswith(target)
            if holds_the_link or not any(path.startswith(target) for path in own):
                raise Refused(f"{file.name} is a link that points outside the submission.")


def _at_most(notebooks: list[File]) -> list[File]:
    if len(notebooks) > MAX_NOTEBOOKS:
        raise Refused(f"The submission is over the limit of {MAX_NOTEBOOKS} notebooks.")
    return notebooks
