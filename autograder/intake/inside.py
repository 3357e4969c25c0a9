"""Lists the names inside a folder or zip that could be other students'."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from autograder.intake import downloads
from autograder.intake.entries import Entry
from autograder.intake.naming import Naming, is_otter_export
from autograder.notebooks.read import Unreadable

MOST_DRAFTS = 3  # that one student is expected to keep under names that say nothing


class Kind(Enum):
    LISTED = "the roster lists it"
    LMS = "an LMS wrote it"
    ID = "it looks like an id"
    OTHER = "it is not a word for the work"


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    kind: Kind
    entry: Entry
    shape: str = ""  # "s#" for an id such as s17


@dataclass(frozen=True, slots=True, eq=False)
class Folder:
    """A folder or a zip that the roster does not list."""

    entry: Entry
    shape: str  # of its own name, if that looks like an id
    has_a_class_name: bool
    has_own_work: bool  # under a name that is nobody else's, such as hw.ipynb
    names: list[Name]
    unshared: list[Name]  # those that no folder beside it holds too

    def having(self, kind: Kind) -> list[Name]:
        return [name for name in self.names if name.kind is kind]

    @property
    def ids(self) -> list[Name]:
        return [name for name in self.unshared if name.kind is not Kind.OTHER]

    @property
    def subfolders(self) -> list[Name]:
        return [name for name in self.unshared if name.entry.is_folder]

    @property
    def looks_like_a_class(self) -> bool:
        """Whether it holds two ids, two people's folders, or more names than a student has drafts."""
        if len(self.ids) > 1 or len(self.unshared) > MOST_DRAFTS:
            return True
        return len(self.subfolders) > 1 and not self.has_own_work

    def as_student(self) -> Name:
        # Neither group1/s1.ipynb nor s1/fig1.ipynb shows what the class's ids look like.
        if self.shape and not self.ids:
            return Name(self.entry.stem, Kind.ID, self.entry, self.shape)
        return Name(self.entry.stem, Kind.OTHER, self.entry)


def look_into(entry: Entry, naming: Naming, owner: str = "") -> Folder:
    """Find the names in the entry, at any depth, that are neither the work's nor its `owner`'s."""
    owner = owner or entry.stem
    inside = _open(entry)
    labels = downloads.labels(inside, naming)
    listed = naming.listed_ids([each.stem for each in inside])
    found = [Name(labels[each.name].student, Kind.LMS, each) for each in inside if each.name in labels]
    has_own_work = False
    for each in _work([each for each in inside if each.name not in labels], naming):
        if each.stem in listed:
            names = [listed_name(each, listed[each.stem], naming)]
        elif each.is_folder or _is_class_zip(each, naming):
            names = _in_subfolder(each, owner, naming)
        else:
            names = name_of(each, naming, owner)
        found += names
        has_own_work |= not names and not each.is_script
    found = list({name.text: name for name in found}.values())
    shape = naming.shape(entry.stem) if naming.looks_like_an_id(entry.stem) else ""
    has_a_class_name = bool(found) and _has_a_class_name(entry, naming)
    return Folder(entry, shape, has_a_class_name, has_own_work, found, found)


def listed_name(entry: Entry, id: str, naming: Naming) -> Name:
    shape = naming.shape(id) if naming.looks_like_an_id(id) else ""
    return Name(id, Kind.LISTED, entry, shape)


def name_of(entry: Entry, naming: Naming, owner: str = "") -> list[Name]:
    """Give the entry's name, or nothing if it is named after the work or after its folder's `owner`."""
    words = naming.own_words(entry.stem).split()
    owners = naming.own_words(owner).split()
    is_owners = bool(owners) and set(owners) <= set(words)
    text = " ".join(word for word in words if word not in owners) if is_owners else " ".join(words)
    is_counter = re.fullmatch(r"\d\d?", text) and not entry.is_folder  # as in s17_2.ipynb
    id = text if is_owners else entry.stem
    if text and naming.has_an_id(id) and not is_counter:
        return [Name(id, Kind.ID, entry, naming.shape(id))]
    return [Name(text, Kind.OTHER, entry)] if text and not is_owners else []


def _open(entry: Entry) -> list[Entry]:
    if entry.is_zip and is_otter_export(entry.stem):
        return []
    try:
        return entry.open()
    except Unreadable:
        return []  # it is then one student's, who is told the cause


def _work(inside: Sequence[Entry], naming: Naming) -> list[Entry]:
    """The entries that could be somebody's work. Beside a notebook, a helper module is nobody's."""
    work = [entry for entry in inside if entry.is_work or entry.is_script]
    if not any(entry.has_a_notebook for entry in work):
        return work
    return [entry for entry in work if entry.has_a_notebook or _is_somebodys_script(entry, naming)]


def _is_somebodys_script(entry: Entry, naming: Naming) -> bool:
    return naming.roster.lists(entry.stem) or any(map(naming.is_an_answer, entry.files))


def _in_subfolder(entry: Entry, owner: str, naming: Naming) -> list[Name]:
    """Give the subfolder's name or, if it only wraps students, theirs."""
    itself = name_of(entry, naming, owner)
    if not itself or naming.is_for_a_class(entry.stem):
        return look_into(entry, naming, owner).names
    inner = look_into(entry, naming)
    if inner.looks_like_a_class or inner.having(Kind.LISTED):
        return inner.names
    return itself


def _has_a_class_name(entry: Entry, naming: Naming) -> bool:
    """Whether it is called `late` or `penguins`, or as the folder or zip around it is."""
    around = entry.files[0].path[: entry.depth][-1:]
    is_repeated = entry.stem in around or f"{entry.stem}.zip" in around
    return is_repeated or naming.is_general(entry.stem) or naming.is_for_a_class(entry.stem)


def _is_class_zip(entry: Entry, naming: Naming) -> bool:
    """Whether this is download/submissions.zip or the like. A zip in a zip waits until that is a class."""
    is_in_a_zip = any(part.lower().endswith(".zip") for part in entry.files[0].path[1 : entry.depth])
    return entry.is_zip and naming.is_for_a_class(entry.stem) and not is_in_a_zip
