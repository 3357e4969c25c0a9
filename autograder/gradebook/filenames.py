"""Names for feedback pages that are safe, and distinct on any system, whatever the students' ids."""

import unicodedata
from collections.abc import Iterable

from autograder.gradebook.database import digest

_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))}


def clashing(students: Iterable[str]) -> set[str]:
    """The ids that would be the same file as an earlier one on macOS or Windows."""
    first: dict[str, str] = {}
    return {s for s in students if first.setdefault(unicodedata.normalize("NFC", s).casefold(), s) != s}


def page_name(student: str, clashes: bool) -> str:
    """The id itself where that can be a file's name, and else what is safe of it with a digest of it all."""
    stem = "".join(c if c.isprintable() and c not in '/\\:*?"<>|~' else "_" for c in student).lstrip(". ")
    stem = stem.encode()[:200].decode(errors="ignore")
    if not stem or stem.partition(".")[0].strip().lower() in _DEVICES:
        stem = f"_{stem}"
    return f"{stem}.html" if stem == student and not clashes else f"{stem}~{digest(student)[:12]}.html"
