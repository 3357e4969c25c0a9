"""Reads the names that Canvas, Moodle, Blackboard and Brightspace give to downloaded files.

Only the part that the LMS wrote says whose a file is. The student chose the rest.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from autograder.files.text import decode
from autograder.intake import blackboard, canvas
from autograder.intake.entries import Entry
from autograder.intake.label import Label
from autograder.intake.naming import Naming
from autograder.notebooks.read import Unreadable

_PATTERNS = {  # the most distinctive first
    "moodle": re.compile(
        r"(?P<name>[^_]*)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
    ),
    "blackboard": blackboard.PATTERN,
    "brightspace": re.compile(
        r"(?P<id>\d+)-(?P<task>\d+) - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<file>.+))?"
    ),
    "canvas": canvas.PATTERN,
}
SYSTEMS = tuple(_PATTERNS)

_BRIGHTSPACE_TIME = re.compile(
    r"(?P<date>.+?),? (?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[ap])\.?m\.?)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LONGEST_NAME = 400  # the patterns take too long on a longer one
_LARGEST_RECEIPT = 1 << 20


def labels(entries: Sequence[Entry], naming: Naming, only: str | None = None) -> dict[str, Label]:
    """Label those of one folder's entries that an LMS named. `only` is the LMS, if that is known."""
    names = [entry.name[:_LONGEST_NAME] for entry in entries if not naming.roster.lists(entry.stem)]
    matches = {}
    for system in [only] if only else SYSTEMS:
        if matched := [match for match in map(_PATTERNS[system].fullmatch, names) if match]:
            matches[system] = matched
    found: dict[str, Label] = {}
    # A student can make a name look like a second LMS's too, so the one that explains most goes first.
    for system in sorted(matches, key=lambda system: -len(matches[system])):
        unread = [match for match in matches[system] if match.string not in found]
        read = _read(system, unread, entries, naming)
        if system == "canvas" and not only:
            read = canvas.believed(read, naming)
        found |= {label.origin: label for label in read}
    return found


def _read(
    system: str, matches: Sequence[re.Match[str]], entries: Sequence[Entry], naming: Naming
) -> list[Label]:
    if system == "canvas":
        return [canvas.label(match, naming.roster) for match in matches]
    if system == "blackboard":
        return blackboard.labels(matches, _receipts(matches, entries), naming)
    if system == "moodle":
        return [_moodle(match) for match in matches]
    return _with_namesakes([_brightspace(match) for match in matches])


def _receipts(matches: Sequence[re.Match[str]], entries: Sequence[Entry]) -> dict[str, str]:
    names = {match.string for match in matches if not match["file"]}
    texts = {}
    for entry in entries:
        if entry.name in names and entry.files[0].size < _LARGEST_RECEIPT:
            with suppress(Unreadable):
                texts[entry.name] = decode(entry.files[0].read())
    return texts


def _moodle(match: re.Match[str]) -> Label:
    label = Label("moodle", match["id"], match.string, match["file"] or "", name=match["name"])
    if match["id"]:
        return label
    doubt = "Moodle files the work of everyone who has no group under this one name."
    return replace(label, student=match["name"] or match.string, doubt=doubt)


def _brightspace(match: re.Match[str]) -> Label:
    time = _brightspace_time(match["time"])
    return Label(
        "brightspace",
        student=match["id"],
        origin=match.string,
        file=match["file"] or "",
        name=match["name"],
        task=match["task"],
        time=time,
        doubt="" if time else f'The hand-in time "{match["time"]}" could not be read.',
    )


def _with_namesakes(labels: Sequence[Label]) -> list[Label]:
    people = {(label.name, label.student) for label in labels}
    bearers = Counter(name for name, _ in people)
    return [replace(label, namesake=True) if bearers[label.name] > 1 else label for label in labels]


def _brightspace_time(text: str) -> datetime | None:
    """Read a time such as "Mar 2, 2026 115 PM", which strptime would take for five past eleven."""
    parts = _BRIGHTSPACE_TIME.fullmatch(text.lower())
    if not parts:
        return None
    day = re.search(r"\d+", parts["date"])
    month = parts["date"].strip("0123456789. ")[:3]
    if not day or month not in _MONTHS:
        return None
    hour = int(parts["hour"])
    if parts["half"]:
        hour %= 12
    if parts["half"] == "p":
        hour += 12
    try:
        return datetime(int(parts["year"]), _MONTHS.index(month) + 1, int(day[0]), hour, int(parts["minute"]))
    except (ValueError, OverflowError):
        return None
