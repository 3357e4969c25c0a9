"""Tells a folder or zip that holds students from one that is a student's.

The names inside it decide. Those that say neither what the work is nor whose folder this is could be other
students', and are called its occupants.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from autograder.intake import downloads
from autograder.intake.contents import MAX_NOTEBOOKS
from autograder.intake.entries import Entry
from autograder.intake.naming import Naming, is_otter_export
from autograder.notebooks.read import Unreadable

_MOST_DRAFTS = 3  # that one student is expected to keep under names that say nothing


class Evidence(Enum):
    """Why a name could be a student's."""

    ROSTER = "the roster lists it"
    LMS = "an LMS wrote it"
    ID = "it looks like an id"
    NONE = "it means nothing else"


@dataclass(frozen=True, slots=True)
class Occupant:
    name: str
    evidence: Evidence
    is_folder: bool = False


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder or a zip that the roster does not list."""

    entry: Entry
    has_id: bool  # its own name looks like an id
    occupants: list[Occupant]

    def having(self, *evidence: Evidence) -> list[Occupant]:
        return [occupant for occupant in self.occupants if occupant.evidence in evidence]

    @property
    def holds_ids(self) -> bool:
        return 2 * len(self.having(Evidence.NONE)) < len(self.occupants)

    @property
    def holds_several(self) -> bool:
        return len(self.occupants) > 1

    @property
    def holds_many(self) -> bool:
        return len(self.occupants) > _MOST_DRAFTS

    @property
    def holds_folders(self) -> bool:
        subfolders = sum(occupant.is_folder for occupant in self.occupants)
        return subfolders > max(1, len(self.occupants) / 2)


@dataclass
class Division:
    """What the folders and zips that lie side by side are. Any not named here is plainly one student's."""

    classes: list[Folder] = field(default_factory=list)  # they hold students, and are looked through
    doubtful: list[Folder] = field(default_factory=list)  # a student's, but the one occupant may be another
    crowded: list[Folder] = field(default_factory=list)  # a student's, unless the notebooks say otherwise
    ambiguous: list[Folder] = field(default_factory=list)  # could be either, and nothing else is there
    students: list[Occupant] = field(default_factory=list)  # who are plainly there, outside the `classes`


def look_into(entry: Entry, naming: Naming) -> Folder:
    has_id = naming.looks_like_an_id(entry.stem)
    if entry.is_zip and is_otter_export(entry.stem):
        return Folder(entry, has_id, [])
    return Folder(entry, has_id, _occupants(entry, entry.stem, naming))


def is_one_students_folder(root: Entry, naming: Naming) -> bool:
    """Whether the folder that the instructor gave is one student's. In doubt, it is a class."""
    if naming.roster.lists(root.stem):
        return _holds_nobody_else(root, naming)
    if not naming.looks_like_an_id(root.stem):
        return False
    names = {naming.own_words(entry.stem) for entry in root.open() if entry.is_work}
    has_other_names = bool(names - {"", naming.own_words(root.stem)})
    return not has_other_names and not look_into(root, naming).occupants


def is_one_students_zip(root: Entry, naming: Naming) -> bool:
    """Whether the zip that the instructor gave is one student's. In doubt, it is a class."""
    if naming.roster.lists(root.stem):
        return _holds_nobody_else(root, naming)
    if naming.is_general(root.stem) or naming.is_for_a_class(root.stem):
        return False
    folder = look_into(root, naming)
    return not _holds_a_class(folder) and not _could_be_either(folder)


def _holds_nobody_else(root: Entry, naming: Naming) -> bool:
    owner = naming.roster.with_id(root.stem)
    listed = look_into(root, naming).having(Evidence.ROSTER)
    return all(naming.roster.with_id(occupant.name) == owner for occupant in listed)


def is_named_for_a_class(folder: Folder, naming: Naming) -> bool:
    """Whether the folder is called `late` or `penguins`, or as the one around it is, and holds anyone."""
    if not folder.occupants:
        return False
    entry = folder.entry
    around = entry.files[0].path[: entry.depth][-1:]
    is_repeated = entry.stem in around or f"{entry.stem}.zip" in around
    return is_repeated or naming.is_general(entry.stem) or naming.is_for_a_class(entry.stem)


def divide(folders: Sequence[Folder], beside: Sequence[Occupant], naming: Naming) -> Division:
    """Sort the folders that lie side by side. `beside` has the students who are plainly there as well."""
    classes, rest = [], []
    for folder in folders:
        if _holds_listed_students(folder, naming) or is_named_for_a_class(folder, naming):
            classes.append(folder)
        else:
            rest.append(folder)
    rest = _without_shared_names(rest)
    in_classes = [occupant for folder in classes for occupant in folder.occupants]
    occupied = [folder for folder in rest if folder.occupants]
    if not beside and not in_classes and len(occupied) == len(rest):
        if _are_classes(occupied):
            return Division(classes + occupied)
        if all(map(_could_be_either, occupied)):
            return Division(classes, ambiguous=occupied)
    plain = [_as_student(folder) for folder in rest if folder.has_id or not folder.holds_several]
    division = Division(classes, students=[*beside, *plain])
    if occupied:
        _sort_among_students(division, occupied, _Class(division.students + in_classes, naming))
    return division


def _are_classes(folders: Sequence[Folder]) -> bool:
    """Whether folders with nothing beside them all hold students."""
    if len(folders) > 1 and not any(folder.holds_several for folder in folders):
        return False  # there is a folder for each student, whichever name is theirs
    return all(map(_holds_a_class, folders))


def _holds_a_class(folder: Folder) -> bool:
    if len(folder.occupants) > MAX_NOTEBOOKS or folder.having(Evidence.LMS):
        return True
    if folder.holds_many and folder.holds_folders:
        return True
    if folder.has_id:  # cs101/ and s17/ look alike, so only ids inside tell them apart
        return folder.holds_ids and folder.holds_several
    if folder.having(Evidence.ROSTER):
        return True
    return folder.holds_ids or folder.holds_many or folder.holds_folders


def _could_be_either(folder: Folder) -> bool:
    return folder.holds_many if folder.has_id else folder.holds_several


def _holds_listed_students(folder: Folder, naming: Naming) -> bool:
    listed = folder.having(Evidence.ROSTER)
    if not folder.has_id:
        return bool(listed)
    # s9/ is a student who has left the roster, whatever they call their notebook.
    own_shape = naming.shape(folder.entry.stem)
    return any(naming.shape(occupant.name) != own_shape for occupant in listed)


def _without_shared_names(folders: list[Folder]) -> list[Folder]:
    """Leave out the names that most of the folders hold, which are names for the work."""
    uses = Counter(name for folder in folders for name in {each.name for each in folder.occupants})
    shared = {name for name, count in uses.items() if count > max(1, len(folders) / 2)}
    if not shared:
        return folders
    return [
        replace(folder, occupants=[each for each in folder.occupants if each.name not in shared])
        for folder in folders
    ]


def _as_student(folder: Folder) -> Occupant:
    evidence = Evidence.ID if folder.has_id else Evidence.NONE
    return Occupant(folder.entry.stem, evidence, is_folder=True)


class _Class:
    """How the students who are plainly there have handed in."""

    def __init__(self, students: Sequence[Occupant], naming: Naming) -> None:
        self.size = len(students)
        self.folders = sum(student.is_folder for student in students)
        self._ids = [each.name for each in students if each.evidence in (Evidence.ROSTER, Evidence.ID)]
        self._naming = naming
        self._by_shape: dict[str, set[str]] = defaultdict(set)
        for id in self._ids:
            self._by_shape[naming.shape(id)].add(id)

    def has_ids_like(self, name: str) -> bool:
        """Whether some other id has this one's shape."""
        return any(id != name for id in self._by_shape[self._naming.shape(name)])

    def could_include(self, occupant: Occupant) -> bool:
        """Whether the occupant is named and filed as most of the class is."""
        others = self.size - 1  # but for the folder that holds this occupant
        if occupant.evidence is Evidence.ID and 2 * len(self._ids) > others:
            return True
        has_mostly_files = 2 * (self.size - self.folders) > others
        return has_mostly_files and not occupant.is_folder


def _sort_among_students(division: Division, folders: Sequence[Folder], students: _Class) -> None:
    """Add each folder to the division. An odd one may come up for review, but stops nobody."""
    for folder in folders:
        if folder.has_id:
            if folder.having(Evidence.ROSTER):
                division.doubtful.append(folder)
            elif folder.holds_several and len(folder.occupants) > students.size:
                division.crowded.append(folder)
        elif _is_part_of_the_class(folder, students):
            division.classes.append(folder)
        elif folder.holds_several:
            division.crowded.append(folder)
        elif _has_one_notebook(folder) and students.could_include(folder.occupants[0]):
            division.doubtful.append(folder)


def _is_part_of_the_class(folder: Folder, students: _Class) -> bool:
    if len(folder.having(Evidence.LMS)) > 1:
        return True
    if any(students.has_ids_like(occupant.name) for occupant in folder.having(Evidence.ID)):
        return True
    # A stray file beside a class's folder must not turn that folder into one student.
    if len(folder.occupants) <= max(1, students.size):
        return False
    if students.folders:
        return folder.holds_many and (folder.holds_ids or folder.holds_folders)
    return _holds_a_class(folder)


def _has_one_notebook(folder: Folder) -> bool:
    return sum(file.suffix == ".ipynb" for file in folder.entry.files) == 1


def _occupants(entry: Entry, owner: str, naming: Naming) -> list[Occupant]:
    """Find the names inside the entry, at any depth, that could be students other than its `owner`."""
    try:
        inside = entry.open()
    except Unreadable:
        return []  # it is then one student's, who is told the cause
    labels = downloads.labels(inside, naming)
    found = [Occupant(label.student, Evidence.LMS) for label in labels.values()]
    work = _work([each for each in inside if each.name not in labels])
    listed = naming.listed_ids([each.stem for each in work])
    for each in work:
        if each.stem in listed:
            found.append(Occupant(listed[each.stem], Evidence.ROSTER, each.is_folder))
        elif each.is_folder or _is_class_zip(each, naming):
            found += _in_subfolder(each, owner, naming, is_alone=len(work) == 1)
        else:
            found += _by_name(each, owner, naming)
    if len(found) <= _MOST_DRAFTS and any(_is_assignment_folder(each, naming) for each in work):
        # Beside s17/penguins/, s17/essay/ is another piece of work.
        found = [each for each in found if not (each.is_folder and each.evidence is Evidence.NONE)]
    return list({occupant.name: occupant for occupant in found}.values())


def _work(inside: Sequence[Entry]) -> list[Entry]:
    """The entries that could be somebody's work. A script counts only where there is nothing else."""
    work = [entry for entry in inside if entry.is_work]
    return work or [entry for entry in inside if entry.files[0].suffix == ".py"]


def _is_class_zip(entry: Entry, naming: Naming) -> bool:
    """Whether this is download/submissions.zip or the like. A zip in a zip waits until that is a class."""
    is_in_a_zip = any(part.lower().endswith(".zip") for part in entry.files[0].path[1 : entry.depth])
    return entry.is_zip and naming.is_for_a_class(entry.stem) and not is_in_a_zip


def _is_assignment_folder(entry: Entry, naming: Naming) -> bool:
    if not entry.is_folder or not naming.is_title(entry.name):
        return False
    return all(naming.is_general(each.stem) for each in entry.open() if each.is_work)


def _in_subfolder(entry: Entry, owner: str, naming: Naming, *, is_alone: bool) -> list[Occupant]:
    itself = _by_name(entry, owner, naming)
    if not itself or naming.is_for_a_class(entry.stem):
        return _occupants(entry, owner, naming)
    if not is_alone and not naming.roster:
        return itself
    inner = look_into(entry, naming)
    is_wrapper = is_alone and (_holds_a_class(inner) or _could_be_either(inner))
    return inner.occupants if is_wrapper or _holds_listed_students(inner, naming) else itself


def _by_name(entry: Entry, owner: str, naming: Naming) -> list[Occupant]:
    """Give the entry as an occupant, unless it is named after the work or after its folder's owner."""
    words = naming.own_words(entry.stem).split()
    owners = naming.own_words(owner).split()
    is_owners = bool(owners) and set(owners) <= set(words)
    name = " ".join(word for word in words if word not in owners) if is_owners else " ".join(words)
    if not name:
        return []
    is_counter = re.fullmatch(r"\d\d?", name) and not entry.is_folder  # as in s17_2.ipynb
    id = name if is_owners else entry.stem
    if naming.has_an_id(id) and not is_counter:
        return [Occupant(id, Evidence.ID, entry.is_folder)]
    return [] if is_owners else [Occupant(name, Evidence.NONE, entry.is_folder)]
