"""Tells a folder or zip that holds students from one that is a student's.

The first of RULES to fit decides, and a folder that fits none is one student's. docs/submissions.md lists
them in the same order. Change both together.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from autograder.intake.inside import MOST_DRAFTS, Folder, Kind, Name
from autograder.model.roster import is_plainly_an_id


class Reading(Enum):
    STUDENT = "one student's"
    STUDENTS = "it holds students, and is looked through"
    DRAFTS = "one student's, who comes up for review if the copies differ"
    DOUBT = "one student's, who comes up for review"


@dataclass(frozen=True, slots=True)
class Beside:
    """What lies beside a folder, or beside the folders around it."""

    students: list[Name]  # whose files and folders are plainly their own
    names: set[str]  # of those students, and of those in the folders of students here
    shapes: set[str]  # of the ids among those names
    size: int  # the most people that `students` could be, if every draft were somebody else's
    is_empty: bool  # there is no other work at all


def is_named_for_a_class(folder: Folder, beside: Beside) -> bool:
    """late/one.ipynb, or penguins/one.ipynb."""
    return folder.has_a_class_name


def holds_a_listed_student(folder: Folder, beside: Beside) -> bool:
    """unwell/four.ipynb, with `four` on the roster. But s9/s2.ipynb may be from an s9 who has left it."""
    listed = folder.having(Kind.LISTED)
    return any(not folder.shape or name.shape != folder.shape for name in listed)


def holds_a_download(folder: Folder, beside: Beside) -> bool:
    """An LMS's names. Among students, one such name, or any in s17/, may be of the student's own choosing."""
    labelled = folder.having(Kind.LMS)
    if beside.is_empty:
        return bool(labelled)
    return len(labelled) > 1 and not folder.shape


def is_an_id_like_the_others(folder: Folder, beside: Beside) -> bool:
    """s2/ with anything in it, beside s1.ipynb."""
    if not folder.shape or folder.having(Kind.LISTED):
        return False
    return any(student.shape == folder.shape for student in beside.students)


def holds_an_id_like_the_others(folder: Folder, beside: Beside) -> bool:
    """unwell/s4.ipynb, beside s1.ipynb or beside nothing at all. But not ann/taxes1.ipynb by itself."""
    if folder.shape:
        return False
    if beside.is_empty and any(is_plainly_an_id(name.text) for name in folder.ids):
        return True
    return any(name.shape in beside.shapes for name in folder.ids)


def holds_most_of_the_class(folder: Folder, beside: Beside) -> bool:
    """fall/s1.ipynb, fall/s2.ipynb and fall/s3.ipynb, beside nothing but example.ipynb."""
    if folder.shape and not folder.ids and len(folder.subfolders) <= MOST_DRAFTS:
        return False  # cs101/ with people's names in it looks the same as s17/ with drafts
    # With fewer names than this, but more than are beside it, `concerns_the_class` has the command ask.
    return folder.looks_like_a_class and len(folder.unshared) > 2 * beside.size


def may_be_someone_elses(folder: Folder, beside: Beside) -> bool:
    """tuesday/carol/hw.ipynb, where no second copy would show that somebody was missed."""
    if any(name.text in beside.names or name.shape in beside.shapes for name in folder.unshared):
        return True
    if folder.shape or folder.has_own_work:
        return bool(folder.having(Kind.LISTED))
    return any(_could_be_a_student(name, folder, beside) for name in folder.unshared)


def holds_several_names(folder: Folder, beside: Beside) -> bool:
    """one/left.ipynb and one/right.ipynb. Two such names say nothing in s17/, or beside hw.ipynb."""
    if folder.shape or folder.has_own_work:
        return folder.looks_like_a_class
    return len(folder.unshared) > 1


def holds_names(folder: Folder, beside: Beside) -> bool:
    """monday/one.ipynb, or monday.zip with one.ipynb in it."""
    return bool(folder.names)


def is_a_folder_with_names(folder: Folder, beside: Beside) -> bool:
    """monday/one.ipynb, but not one.zip."""
    return folder.entry.is_folder and bool(folder.names)


def wraps_folders(folder: Folder, beside: Beside) -> bool:
    """fall/one/ and fall/two/, with nothing beside fall/."""
    return beside.is_empty and len(folder.subfolders) > 1


RULES = (
    (is_named_for_a_class, Reading.STUDENTS),
    (holds_a_listed_student, Reading.STUDENTS),
    (holds_a_download, Reading.STUDENTS),
    (is_an_id_like_the_others, Reading.STUDENT),
    (holds_an_id_like_the_others, Reading.STUDENTS),
    (holds_most_of_the_class, Reading.STUDENTS),
    (may_be_someone_elses, Reading.DOUBT),
    (holds_several_names, Reading.DRAFTS),
)

# Where --layout is given, these rules alone say which folders and zips are looked through.
_LOOKED_THROUGH = {
    "files": (is_named_for_a_class, holds_a_listed_student, is_a_folder_with_names),
    "folders": (is_named_for_a_class, holds_a_listed_student, wraps_folders),
    "nbgrader": (is_named_for_a_class,),
    "sections": (holds_names,),
}


def read(
    folders: Sequence[Folder], students: Sequence[Name], layout: str | None
) -> tuple[dict[Folder, Reading], list[Name]]:
    """Read folders that lie side by side with these students. Also gives all who are then plainly there."""
    folders = _without_shared_names(folders, groups=set())
    own = [folder for folder in folders if _is_plain(folder)]
    plain = [*students, *(folder.as_student() for folder in own)]
    size = len(students) + sum(max(1, len(folder.unshared)) for folder in own)
    beside = Beside(plain, set(), set(), size, is_empty=not students and len(folders) == 1)
    groups = {each for each in folders if each.has_a_class_name or holds_most_of_the_class(each, beside)}
    known = plain + [name for group in groups for name in group.names]
    folders = _without_shared_names(folders, groups)  # redo/s1.ipynb shares a student with fall/s1.ipynb
    shapes = {name.shape for name in known if name.shape}
    beside = replace(beside, names={name.text for name in known}, shapes=shapes)
    return {folder: _reading(folder, beside, layout) for folder in folders}, plain


def concerns_the_class(unsure: Sequence[Folder], others: int) -> bool:
    """Whether one of these folders may hold more students than all the `others`, and so is no odd one out."""
    return any(len(folder.unshared) > others for folder in unsure)


def settled_as_sections(readings: dict[Folder, Reading], students: Sequence[Name]) -> dict[Folder, Reading]:
    """Look through the folders that would otherwise stop the class."""
    unsure = [folder for folder in readings if readings[folder] in (Reading.DRAFTS, Reading.DOUBT)]
    others = {student.entry for student in students} - {folder.entry for folder in unsure}
    if not concerns_the_class(unsure, len(others)):
        return readings
    return readings | dict.fromkeys(unsure, Reading.STUDENTS)


def _reading(folder: Folder, beside: Beside, layout: str | None) -> Reading:
    if layout in _LOOKED_THROUGH:
        is_looked_through = any(fits(folder, beside) for fits in _LOOKED_THROUGH[layout])
        return Reading.STUDENTS if is_looked_through else Reading.STUDENT
    return next((reading for fits, reading in RULES if fits(folder, beside)), Reading.STUDENT)


def _without_shared_names(folders: Sequence[Folder], groups: set[Folder]) -> list[Folder]:
    """Set aside what two folders hold, as in one/ml.ipynb and two/ml.ipynb: it is what the work is called."""
    own = [folder for folder in folders if not folder.has_a_class_name and folder not in groups]
    uses = Counter(name.text for folder in own for name in folder.names)
    return [replace(each, unshared=[name for name in each.names if uses[name.text] < 2]) for each in folders]


def _is_plain(folder: Folder) -> bool:
    """Whether the folder, seen by itself, is most likely one student's."""
    if folder.has_a_class_name or folder.looks_like_a_class or folder.having(Kind.LISTED):
        return False
    return bool(folder.shape) or not folder.ids


def _could_be_a_student(name: Name, folder: Folder, beside: Beside) -> bool:
    if name.entry.is_folder:
        is_zipped_folder = folder.entry.is_zip and len(folder.names) == 1
        return len(name.text) > 1 and not is_zipped_folder  # a/ is nobody
    if len(folder.unshared) > 1:
        return name.entry.is_script  # which would go unmarked beside a notebook
    if name.kind is not Kind.OTHER and (beside.shapes or not beside.students):
        return True
    files = sum(not student.entry.is_folder for student in beside.students)
    return 2 * files >= len(beside.students) > 1  # unwell/four.ipynb, where students hand in files
