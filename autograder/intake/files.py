"""Lists what a folder or zip holds, without reading it, unpacking it to disk or following a link."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from autograder.intake.label import Label
from autograder.notebooks.read import Unreadable, clean

MAX_MB = 100  # one submission, unpacked
MAX_FILES = 1000  # one submission
MAX_CLASS_FILES = 200_000
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 20
NOTEBOOK_OR_ZIP = (".ipynb", ".zip")

_CLUTTER = re.compile(
    r"(?i)\.(?!ipynb$).*|~\$.*|__MACOSX|__pycache__|__zip_filename__|Thumbs\.db|desktop\.ini"
    r"|venv|site-packages|node_modules"
)
_NOTEBOOK = re.compile(r"(?i)\.ipynb(?: ?\(\d+\)|-\d+)?(?:\.(?:txt|json|ipynb))*$")
_ENDING = re.compile(r"(?i)(\.tar)?\.[a-z0-9]{1,5}$")
_ABSOLUTE = re.compile(r"/.|[A-Za-z]:/")
_ZIP_INDEX_ENTRY = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip's entry
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class Refused(Unreadable):
    """Past a limit or pointing outside: the whole submission is refused, whatever else it holds."""


@dataclass(frozen=True, slots=True)
class File:
    path: tuple[str, ...]  # a zip counts as a folder. An empty last part stands for the folder itself
    size: int = 0
    source: Callable[[], bytes] | Path = bytes
    refusal: str = ""
    link: str = ""  # where it points, if it is a link
    label: Label | None = None  # what an LMS's name says of it
    trusted: bool = True  # False where the student chose every file, so that no timestamp is believed

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def suffix(self) -> str:
        """In lower case, and ".ipynb" for every way in which a browser or a mail program renames one."""
        return _suffix(self.path[-1])

    @property
    def origin(self) -> str:
        """Its name as it arrived."""
        if not self.label:
            return "/".join(self.path[1:]).rstrip("/") or self.path[0]
        if self.name in ("", self.label.file):
            return self.label.origin
        return f"{self.label.origin}/{self.name}"

    @property
    def upload(self) -> int:
        """A number that grows with each upload to Canvas, or 0 if the file is not from there."""
        if not self.label:
            return 0
        return self.label.sequence or 0

    def read(self) -> bytes:
        if self.refusal:
            raise Refused(self.refusal)
        if self.link:
            raise Refused(f"{self.name} is a link that points outside the submission.")
        if self.size > MAX_MB << 20:
            raise Refused(f"{self.name} is over the limit of {MAX_MB} MB for a submission.")
        try:
            return self.source.read_bytes() if isinstance(self.source, Path) else self.source()
        except _ZIP_ERRORS as error:
            cause = getattr(error, "strerror", None) or "the zip that holds it is damaged"
            raise Unreadable(f"{self.name} cannot be read: {cause}.") from None


def stem(name: str) -> str:
    """The name without its ending, unless it is all ending."""
    ending = _NOTEBOOK.search(name) or _ENDING.search(name)
    if not ending or ending.start() == 0:
        return name
    return name[: ending.start()]


@lru_cache(maxsize=1 << 16)
def _suffix(name: str) -> str:
    if _NOTEBOOK.search(name):
        return ".ipynb"
    return os.path.splitext(name)[1].lower()


def walk(folder: Path, path: tuple[str, ...] = (), depth: int = MAX_FOLDER_DEPTH) -> Iterator[File]:
    """List everything in a folder but clutter, down to `depth` folders below it."""
    try:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not _CLUTTER.fullmatch(entry.name)]
        statuses = [entry.stat(follow_symlinks=False) for entry in entries]
    except OSError as error:
        yield File((*path, ""), refusal=f"The folder {clean(folder.name)} cannot be read: {error.strerror}.")
        return
    if not entries:
        yield File((*path, ""))
    for entry, status in zip(entries, statuses, strict=True):
        here = (*path, clean(entry.name))
        if stat.S_ISREG(status.st_mode):
            yield File(here, status.st_size, folder / entry.name)
        elif stat.S_ISLNK(status.st_mode):
            yield File(here, link=clean(os.readlink(entry)))
        elif not stat.S_ISDIR(status.st_mode):
            yield File(here, refusal=f"{here[-1]} is a device or a pipe, not a file.")
        elif depth:
            yield from walk(folder / entry.name, here, depth - 1)
        else:
            yield File((*here, ""), refusal=f"Its folders are nested past the limit of {MAX_FOLDER_DEPTH}.")


def unzip(file: File, max_files: int) -> list[File]:
    """List the zip's entries, as if it were a folder."""
    content: Path | io.BytesIO
    if isinstance(file.source, Path) and file.size > MAX_MB << 20:
        content = file.source  # a whole class, which need not fit in memory
    else:
        data = file.read()
        # Counted before the index is parsed, which for millions of entries takes minutes. Clutter is free.
        if data.count(_ZIP_INDEX_ENTRY) > 20 * max_files:
            raise Refused(f"{file.name} is over the limit of {max_files:,} files.")
        content = io.BytesIO(data)
    try:
        archive = zipfile.ZipFile(content)
    except _ZIP_ERRORS:
        raise Unreadable(f"{file.name} is not a whole zip: it is empty, truncated or damaged.") from None
    return [_entry(file, archive, info) for info in archive.infolist()]


def _entry(outer: File, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 names without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    file = named(outer, name, info.file_size, partial(_extract, archive, info))
    if file.refusal or not file.name:
        return file
    if info.flag_bits & _ENCRYPTED:
        return replace(file, refusal=f"{outer.name} is protected by a password.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others expand unchecked
        return replace(
            file, refusal=f"{outer.name} uses an unusual kind of compression. Make an ordinary zip."
        )
    if stat.S_ISLNK(info.external_attr >> 16):
        return replace(file, link=_link_target(archive, info))
    return file


def _link_target(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
    """Read where a link points. One that cannot be read counts as pointing outside."""
    try:
        return _extract(archive, info, most=4096).decode() or "/"
    except _ZIP_ERRORS:
        return "/"


def named(outer: File, name: str, size: int, read: Callable[[], bytes]) -> File:
    """Make a file inside `outer`, under a relative name that somebody else chose."""
    name = clean(name).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    climbs_out = ".." in name.split("/")
    for place, part in enumerate(parts):
        if _CLUTTER.fullmatch(part) and not climbs_out:
            return File((*outer.path, *parts[:place], ""), label=outer.label)  # its folder is still there
    refusal = ""
    if climbs_out or _ABSOLUTE.match(name):
        refusal = f"The entry {name[:200]} points outside the submission."
    elif len(parts) > MAX_FOLDER_DEPTH:
        refusal = f"Its folders are nested past the limit of {MAX_FOLDER_DEPTH}."
    if not parts or name.endswith("/"):
        parts.append("")
    return File((*outer.path, *parts), size, read, refusal, label=outer.label, trusted=outer.trusted)


def _extract(archive: zipfile.ZipFile, info: zipfile.ZipInfo, most: int | None = None) -> bytes:
    with archive.open(info) as entry:
        return entry.read(most or info.file_size)  # never more than it declared, which has been checked
