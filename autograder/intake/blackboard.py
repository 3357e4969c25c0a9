"""Blackboard's names, such as HW 1_sone_attempt_2026-03-02-09-15-00_hw.ipynb, and its receipts.

The head, before "_attempt", is a title and a username, and both may hold underscores. A listed ending proves
nothing: HW 1_c_lee ends in `lee`. So the title ends at the first underscore, unless something shows that it
goes on, and a mistake gives a username that matches nobody.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.label import Label
from autograder.intake.naming import Naming

PATTERN = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_RECEIPT_NAME = re.compile(r"(?i)\W*Name: *(?P<name>.*?) *\((?P<username>[^()]+)\)\s*$")
_RECEIPT_FILE = re.compile(r"(?i)Original filename: *([^\r\n]{1,255})\s+Filename: *(.+)")
_UNSAFE_NAME = re.compile(r"[/\\\0]|^\.")
_LONGEST_PARTICLE = 3  # letters, as in c_lee or van_lee
_MOST_WITH_ONE_PARTICLE = 3  # students who make up a whole download


@dataclass
class _Receipts:
    usernames: dict[str, str] = field(default_factory=dict)  # by head
    names: dict[str, str] = field(default_factory=dict)  # by head
    files: dict[str, str] = field(default_factory=dict)  # the student's names for files, by Blackboard's


def labels(matches: Sequence[re.Match[str]], receipts: Mapping[str, str], naming: Naming) -> list[Label]:
    """Label one folder's names. `receipts` has the text of each receipt, by its name."""
    read = _read_receipts(matches, receipts)
    titles = _Titles({match["head"] for match in matches}, read.usernames, naming)
    return [_label(match, titles, read) for match in matches]


class _Titles:
    """Finds where the title ends in each of one folder's heads."""

    def __init__(self, heads: Collection[str], usernames: Mapping[str, str], naming: Naming) -> None:
        self._naming = naming
        self._usernames = usernames
        self._on_receipts = {head.removesuffix(f"_{username}") for head, username in usernames.items()}
        self._heads_with = Counter(title for head in heads for title, _ in _splits(head))

    def split(self, head: str) -> tuple[str, str]:
        """Give the head's username, and any doubt about it."""
        if head in self._usernames:
            return self._usernames[head], ""
        splits = _splits(head)
        for title, username in splits:
            if title in self._on_receipts:
                return username, ""
        for place, (title, username) in enumerate(splits[:-1]):
            if self._naming.roster.lists(username):
                return username, ""
            if not self._goes_on(title, splits[place + 1 :]):
                return username, self._doubt(title, username)
        return (splits[-1][1] if splits else head), ""

    def _goes_on(self, title: str, longer: Sequence[tuple[str, str]]) -> bool:
        """Whether the word after this title is a part of it, and not the start of the username."""
        if any(" " in each[len(title) :] or self._naming.is_title(each) for each, _ in longer):
            return True  # a username has no spaces
        next_title = longer[0][0]
        word = next_title[len(title) + 1 :]
        sharers = self._heads_with[next_title]
        if word.isdigit():
            return True
        if sharers < self._heads_with[title]:
            return False
        if len(word) <= _LONGEST_PARTICLE:
            return sharers > _MOST_WITH_ONE_PARTICLE
        return sharers > 1 or self._naming.is_general(word)

    def _doubt(self, title: str, username: str) -> str:
        first, _, rest = username.partition("_")
        if self._heads_with[f"{title}_{first}"] < self._heads_with[title]:
            return ""  # other students' names show where the title ends
        return (
            f'The username in this Blackboard name may be "{username}" or "{rest}". '
            "To settle it, grade the whole download, with its .txt receipts."
        )


def _splits(head: str) -> list[tuple[str, str]]:
    """Every way to cut a head into a title and a username, the shortest title first."""
    places = [place for place in range(1, len(head) - 1) if head[place] == "_"]
    return [(head[:place], head[place + 1 :]) for place in places]


def _label(match: re.Match[str], titles: _Titles, receipts: _Receipts) -> Label:
    head = match["head"]
    username, doubt = titles.split(head)
    try:
        time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        time, doubt = None, f'The hand-in time "{match["time"]}" is not a date.'
    file = ""
    if match["file"]:
        file = receipts.files.get(match.string) or match["file"]
    return Label(
        "blackboard",
        student=username,
        origin=match.string,
        file=file,
        name=receipts.names.get(head, ""),
        task=head.removesuffix(username),
        time=time,
        doubt=doubt,
    )


def _read_receipts(matches: Sequence[re.Match[str]], texts: Mapping[str, str]) -> _Receipts:
    found = _Receipts()
    for match in matches:
        head, text = match["head"], texts.get(match.string, "")
        # Students write the lines further down, so only the first says who they are.
        person = _RECEIPT_NAME.match(text.partition("\n")[0][:400])
        if person and head.endswith("_" + person["username"]):
            found.usernames[head] = person["username"]
            found.names[head] = person["name"]
        for own, saved in _RECEIPT_FILE.findall(text):
            if saved.startswith(match.string.removesuffix(".txt")) and not _UNSAFE_NAME.search(own):
                found.files[saved.strip()] = own.strip()
    return found
