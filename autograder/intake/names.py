"""Reads the names that Canvas, Moodle, Blackboard and Brightspace give to downloaded files.

Only the part that the LMS wrote says whose a file is. The student chose the rest.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.model import LmsDetails

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NOT_A_DATE = r"(?!(?:19|20)\d\d_\d\d?_)"  # otter's exports are named hw_2026_11_02T09_15_00.zip
_PATTERNS = {  # the most distinctive first
    "moodle": re.compile(
        r"(?P<name>[^_]*)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
    ),
    "blackboard": re.compile(
        r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
    ),
    "brightspace": re.compile(
        r"(?P<id>\d+)-(?P<task>\d+) - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<file>.+))?"
    ),
    "canvas": re.compile(
        r"(?:(?P<name>.*?)_)??(?P<late>(?i:late)_)?"
        rf"(?:(?P<anon>anon_[A-Za-z0-9]+)|(?<=_){_NOT_A_DATE}(?P<id>[1-9]\d*))_"
        r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
        re.DOTALL,
    ),
}


@dataclass(frozen=True, slots=True)
class Label:
    system: str
    student: str
    origin: str  # the whole name
    file: str  # the student's own name for the file; "" for a folder or a receipt
    name: str = ""
    task: str = ""  # the LMS's name or number for the assignment
    time: datetime | None = None
    late: bool = False
    sequence: str = ""  # digits that grow with each upload, where there is no time
    doubt: str = ""  # what a person should check
    namesake: bool = False

    @property
    def attempt(self) -> str:
        """A folder name that the files of one attempt share."""
        return f"{self.student} {self.task} {self.time}"

    def details(self) -> LmsDetails:
        fits = 0 < len(self.sequence) < 19  # an SQLite integer
        return LmsDetails(
            self.system, self.name, int(self.sequence) if fits else None, self.late, self.namesake
        )


def labels(names: Collection[str], known_ids: Collection[str]) -> dict[str, Label]:
    """Those of one folder's names that an LMS wrote."""
    matches = {
        system: {name: match for name in names if (match := pattern.fullmatch(name[:400]))}
        for system, pattern in _PATTERNS.items()
    }
    heads = {match["head"] for match in matches["blackboard"].values()}
    title = os.path.commonprefix(list(heads)).rpartition("_")[0]
    found: dict[str, Label] = {}
    # A student can make a name look like a second LMS's too, so the one that explains most goes first.
    for system in sorted(matches, key=lambda system: -len(matches[system])):
        for name, match in matches[system].items():
            if name in found or _is_known(name, known_ids):
                continue
            if system == "canvas":
                found[name] = _canvas(match, known_ids)
            elif system == "blackboard":
                found[name] = _blackboard(match, title, known_ids)
            else:
                found[name] = _moodle(match) if system == "moodle" else _brightspace(match)
    bearers = Counter(name for name, _ in {(label.name, label.student) for label in found.values()})
    return {
        name: replace(label, namesake=True)
        if label.system == "brightspace" and bearers[label.name] > 1
        else label
        for name, label in found.items()
    }


def _is_known(name: str, known_ids: Collection[str]) -> bool:
    return name in known_ids or os.path.splitext(name)[0] in known_ids


def _canvas(match: re.Match[str], known_ids: Collection[str]) -> Label:
    name, student, file = match["name"] or "", match["anon"] or match["id"], match["file"] or match["entry"]
    attachment = match["attachment"] or ""
    # In team_4_1003_50011_hw.ipynb the first number belongs to the group's name.
    if match["id"] and match["file"] and not match["late"] and (rest := re.match(r"([1-9]\d*)_(.+)", file)):
        too_short = len(student) < 3 <= min(len(attachment), len(rest[1]))
        if (attachment in known_ids, too_short) > (student in known_ids, False):
            name, student, attachment, file = f"{name}_{student}", attachment, rest[1], rest[2]
    return Label("canvas", student, match.string, file, name, late=bool(match["late"]), sequence=attachment)


def _moodle(match: re.Match[str]) -> Label:
    doubt = "" if match["id"] else "Moodle files the work of everyone who has no group under this one name."
    student = match["id"] or match["name"] or match.string
    return Label("moodle", student, match.string, match["file"] or "", match["name"], doubt=doubt)


def _blackboard(match: re.Match[str], title: str, known_ids: Collection[str]) -> Label:
    """Both the title and the username may hold underscores. A receipt, where there is one, settles it."""
    head = match["head"]
    endings = [head[place + 1 :] for place, letter in enumerate(head[:-1]) if letter == "_"]
    guess = head[len(title) + 1 :] if title else endings[-1]
    student = next((ending for ending in endings if ending in known_ids), guess or head)
    time, doubt = None, f'The hand-in time "{match["time"]}" is not a date.'
    with suppress(ValueError):
        time, doubt = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"), ""
    task = head.removesuffix(student)
    return Label("blackboard", student, match.string, match["file"] or "", "", task, time, doubt=doubt)


def with_receipts(found: Mapping[str, Label], receipts: Mapping[str, str]) -> dict[str, Label]:
    """Blackboard's labels, given the username and the unmangled file names from each attempt's receipt."""
    people, originals = {}, {}
    for receipt, text in receipts.items():
        head = found[receipt].task + found[receipt].student
        # Students write the lines further down, so only the first says who they are.
        person = re.match(r"(?i)\W*Name: *(.*?) *\(([^()]+)\)\s*$", text.partition("\n")[0][:400])
        if person and head.endswith("_" + person[2]):
            people[head] = person
        for own, saved in re.findall(r"(?i)Original filename: *([^\r\n]{1,255})\s+Filename: *(.+)", text):
            if saved.startswith(receipt.removesuffix(".txt")) and not re.search(r"[/\\\0]|^\.", own):
                originals[saved.strip()] = own.strip()
    better = dict(found)
    for name, label in found.items():
        head = label.task + label.student
        if label.system == "blackboard" and (person := people.get(head)):
            label = replace(label, name=person[1], student=person[2], task=head.removesuffix(person[2]))
        better[name] = replace(label, file=originals[name]) if label.file and originals.get(name) else label
    return better


def _brightspace(match: re.Match[str]) -> Label:
    time = _brightspace_time(match["time"])
    doubt = "" if time else f'The hand-in time "{match["time"]}" could not be read.'
    file = match["file"] or ""
    return Label(
        "brightspace", match["id"], match.string, file, match["name"], match["task"], time, doubt=doubt
    )


def _brightspace_time(text: str) -> datetime | None:
    """The clock has no colon and no leading zero, so strptime would read "115 PM" as five past eleven."""
    parts = re.fullmatch(r"(.+?),? (\d{4}),? (\d\d?)[:_]?(\d\d)(?:\s?([ap])\.?m\.?)?", text.lower())
    if not parts or not (day := re.search(r"\d+", parts[1])):
        return None
    hour = int(parts[3]) % 12 + 12 * (parts[5] == "p") if parts[5] else int(parts[3])
    try:
        month = _MONTHS.index(parts[1].strip("0123456789. ")[:3]) + 1
        return datetime(int(parts[2]), month, int(day[0]), hour, int(parts[4]))
    except (ValueError, OverflowError):
        return None
