"""Names for feedback pages that are safe, and distinct on any system, whatever the students' ids."""

import unicodedata
from collections.abc import Iterable

from autograder.gradebook.encoding import digest

_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))}


def clashing(students: Iterable[str]) -> set[str]:
    """The ids that would be the same file as an earlier one on macOS or Windows."""
    first: dict[str, str] = {}
    clashes = set()
    for student in students:
        file = unicodedata.normalize("NFC", student).casefold()
        if first.setdefault(file, student) != student:
            clashes.add(student)
    return clashes


def page_name(student: str, clashes: bool) -> str:
    """The id itself where that can be a file's name, and else what is safe of it with a digest of it all."""
    stem = "".join(c if c.isprintable() and c not in '/\\:*?"<>|~' else "_" for c in student).lstrip(". ")
    stem = stem.encode()[:200].decode(errors="ignore")
    if not stem or stem.partition(".")[0].strip().lower() in _DEVICES:
        stem = f"_{stem}"
    if stem == student and not clashes:
        return f"{stem}.html"
    return f"{stem}~{digest(student)[:12]}.html"
