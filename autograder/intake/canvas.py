"""Canvas's names, such as onestudent_1001_50001_hw.ipynb: a name, a user's id, an upload's number, a file.

People's own names can have that shape too, as stat_301_20231234_hw.ipynb does.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.intake.files import stem
from autograder.intake.label import Label
from autograder.intake.naming import Naming
from autograder.model import Roster

_NOT_A_DATE = r"(?!(?:19|20)\d\d_\d\d?_)"  # otter's exports are named hw_2026_11_02T09_15_00.zip
PATTERN = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>(?i:late)_)?"
    rf"(?:(?P<anon>anon_[A-Za-z0-9]+)|(?<=_){_NOT_A_DATE}(?P<id>[1-9]\d*))_"
    r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.DOTALL,
)
_REPEAT = re.compile(r"-(\d+|[0-9a-f-]{36})(?=\.\w+$)")
_SHORTEST_ID = 3

MAY_BE_SEVERAL_PEOPLE = (
    "Several files were read as uploads to Canvas by this one student, but Canvas would have renamed the "
    "later ones. If they are different people's, grade with --roster or --layout files."
)


def label(match: re.Match[str], roster: Roster) -> Label:
    found = Label(
        "canvas",
        student=match["anon"] or match["id"],
        origin=match.string,
        file=match["file"] or match["entry"],
        name=match["name"] or "",
        late=bool(match["late"]),
        upload=match["upload"] or "",
    )
    # In team_4_1003_50011_hw.ipynb the first number belongs to the group's name.
    rest = re.match(r"([1-9]\d*)_(.+)", found.file)
    if not rest or match["anon"] or found.late or roster.lists(found.student):
        return found
    is_too_short = len(found.student) < _SHORTEST_ID <= min(len(found.upload), len(rest[1]))
    if is_too_short or roster.lists(found.upload):
        name = f"{found.name}_{found.student}"
        return replace(found, name=name, student=found.upload, upload=rest[1], file=rest[2])
    return found


def believed(labels: Sequence[Label], naming: Naming) -> list[Label]:
    """Keep those of one folder's labels that Canvas may have written, each with any doubt about it."""
    by_user = defaultdict(list)
    for each in labels:
        by_user[each.student].append(each)
    listed = sum(naming.roster.lists(each.upload) for each in labels)
    # One upload's number can equal a student's id by chance, but not half of them.
    ids_come_second = 2 * listed >= len(labels)
    kept = []
    for user, uploads in by_user.items():
        if len(by_user) == 1 and _are_several_peoples(uploads, naming):
            continue
        if naming.roster.lists(user):
            kept += uploads
        elif not _are_own_names(uploads, naming, ids_come_second=ids_come_second):
            kept += _with_doubt(uploads)
    return kept


def first_name(name: str) -> str:
    """The name that the student gave to a file. Canvas calls a second hw.ipynb hw-1.ipynb."""
    return _REPEAT.sub("", name)


def _are_several_peoples(uploads: Sequence[Label], naming: Naming) -> bool:
    """Whether the number that all these names share is a course's, since they name different people."""
    if len(uploads) < 2:
        return False
    if naming.roster.lists(uploads[0].student):
        return all(naming.roster.lists(each.upload) for each in uploads)
    ids = naming.listed_ids([stem(each.origin) for each in uploads])
    return _differ(ids.values()) or _differ(each.name for each in uploads)


def _are_own_names(uploads: Sequence[Label], naming: Naming, *, ids_come_second: bool) -> bool:
    """Whether a person, and not Canvas, wrote these names, whose first number is not a listed id."""
    name = uploads[0].name
    if name and naming.is_general(name):  # nobody is called "hw", as in hw_1_2_final.ipynb
        return True
    listed = [each.upload for each in uploads if naming.roster.lists(each.upload)]
    return _differ(listed) or (bool(listed) and ids_come_second)


def _with_doubt(uploads: list[Label]) -> list[Label]:
    if len({each.file for each in uploads}) == len({(each.file, each.upload) for each in uploads}):
        return uploads
    return [replace(each, doubt=MAY_BE_SEVERAL_PEOPLE) for each in uploads]


def _differ(values: Iterable[str]) -> bool:
    return len(set(values)) > 1
