"""Works out whose each file is, from names alone.

A folder or zip is either one student's or a class of them. In doubt it is one student's: two students
taken for one come up for review as different copies, where one taken for two would pass unnoticed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from autograder.intake import names
from autograder.intake.files import MAX_FOLDER_DEPTH, File, stem, unzip
from autograder.model import Note
from autograder.notebooks.read import Unreadable

MAX_CLASS_FILES = 200_000
_FEW = 30  # among more entries than this, only a zip named like a download is opened to look for a class

# Words that name a piece of work or a collection, and never a person.
_COMMON_WORDS = """
    hw homework assignment assignments exercise exercises lab ps pset problem problems task part project
    notebook notebooks untitled main work code src solution solutions solved answer answers handout starter
    template blank original final finished done completed draft old new copy backup version v attempt try
    first second my of the test scratch submission submissions submitted handin handins upload uploads inbox
    download downloads export archive batch all class course students late week ipynb files folder
    data dataset datasets images img figures plots results output readme index notes requirements config
    timestamp roster gradebook grades
"""
_GROUPING = re.compile(r"(?i)(section|cohort|tutorial|class|gradebook)[\W_].*|.* download .*")
_COPY = re.compile(r"(?i)(?:copy of )?(.+?)(?: ?\(\d{1,2}\)| - copy| copy(?: \d)?|-copy\d+)*", re.DOTALL)
_NUMBERED = re.compile(r"[A-Za-z]{0,10}[-_]?\d+")
_OTTER_TIME = re.compile(r"_\d{4}_\d\d_\d\dT[\d_]+$")
_DATA = re.compile(r"(?i)data(sets?)?(\.zip)?")
_WORK = (".ipynb", ".zip")

Children = dict[str, list[File]]


@dataclass(slots=True)
class Bundle:
    """All that one student handed in."""

    student: str
    files: list[File] = field(default_factory=list)
    notes: tuple[Note, ...] = ()


class Layout:
    """Fills `bundles` by student, and `loose` by folder with the files there that are nobody's by name."""

    def __init__(self, work_names: Iterable[str], known_ids: Collection[str]) -> None:
        self.bundles: dict[str, Bundle] = {}
        self.loose: dict[tuple[str, ...], list[File]] = defaultdict(list)
        self.is_whole_folder = True  # and not one file picked from it
        self._known = frozenset(known_ids)
        words = sorted({*_COMMON_WORDS.split(), *map(_spaced, work_names)} - {""}, key=len, reverse=True)
        self._common = re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})(?: ?\d\d?[a-z]?)?\b")

    def add_root(self, files: list[File], zipped: bool) -> None:
        """Everything under the path that the instructor gave, whose name is the first part of each path."""
        name = stem(files[0].path[0]) if zipped else files[0].path[0]
        inside = self._named_inside(files, 1, name)
        if zipped:
            is_class = len(inside) > 1 or self._is_collection(name) or self._wraps(name, inside, alone=True)
        else:
            # cs101/ with two names in it is a small class, and s17/ with hw.ipynb is one student.
            others = {self._core(stem(f.path[1])) for f in files if f.suffix in _WORK} - {
                "",
                self._core(name),
            }
            is_class = bool(inside) or not (name in self._known or self._is_numbered(name) and not others)
        if is_class:
            self._add_class(files, 1)
            self._claim_by_stem()
        else:
            self._add(name, [replace(file, trusted=not zipped) for file in files])

    def add_one(self, file: File, beside: list[File]) -> None:
        """A single file that the instructor gave. What lies beside it may be anybody's."""
        folder, self.is_whole_folder = file.path[0], False
        if self.is_common(stem(file.name)) and (folder in self._known or self._is_numbered(folder)):
            self._add(folder, [file])
        elif label := self._labels({file.name: [file]}).get(file.name):
            self._add(label.student, [_labelled(file, 1, label)])
        else:
            self._add_named(stem(file.name), [file])
        others = {stem(other.name) for other in beside if other.suffix in _WORK} | self._known
        others -= {stem(file.name)}
        self.loose[(folder,)] = [other for other in beside if stem(other.name) not in others]

    def has_work(self) -> bool:
        """Whether anything at all is named like a notebook, or could hold one."""
        held = [bundle.files for bundle in self.bundles.values()]
        held += self.loose.values() if self.is_whole_folder else []
        return any(file.suffix in (*_WORK, ".py") or file.refusal for files in held for file in files)

    def is_common(self, name: str) -> bool:
        """Whether this names the work ("hw2 final") or a collection, and so no student."""
        return name not in self._known and not self._core(name)

    def _core(self, name: str) -> str:
        name = _OTTER_TIME.sub("", _original(name))
        return " ".join(self._common.sub("", _spaced(name)).split())

    def _is_numbered(self, name: str) -> bool:
        return bool(_NUMBERED.fullmatch(name)) and not self.is_common(name)

    def _add(self, student: str, files: list[File], note: str = "") -> None:
        bundle = self.bundles.setdefault(student, Bundle(student))
        bundle.files += files
        if note:
            bundle.notes += (Note(note),)

    def _add_class(self, files: list[File], depth: int) -> None:
        children = _children(files, depth)
        for name, label in self._labels(children).items():
            self._add(label.student, [_labelled(file, depth, label) for file in children.pop(name)])
        for name, inner in self._classes(children, depth).items():
            del children[name]
            self._add_class(inner, depth + 1)
        others = []
        for name, held in children.items():
            if _is_work(held, depth) and not _DATA.fullmatch(name):
                self._add_named(name if _is_folder(held, depth) else stem(name), held)
            else:
                others.append((name, held))
        for name, held in others:
            is_folder = _is_folder(held, depth)
            student = name if is_folder else stem(name)
            if (is_folder and not self.is_common(name)) or student in self._known:
                self._add_named(student, held)
            else:
                self.loose[held[0].path[:depth]] += held

    def _claim_by_stem(self) -> None:
        """s17.csv and s17.pdf go with s17.ipynb."""
        for folder, files in self.loose.items():
            self.loose[folder] = []
            for file in files:
                name = stem(file.path[len(folder)])
                owner = self.bundles.get(name) or self.bundles.get(_original(name))
                (owner.files if owner else self.loose[folder]).append(file)

    def _add_named(self, name: str, files: list[File]) -> None:
        student = name
        if name not in self._known and not self.is_common(name):  # "hw (1)" and "hw (2)" are two people
            student = _original(name)
            if student not in self._known:
                ids = [word for word in re.split(r"[\s_-]+", student) if word in self._known]
                if len(ids) == 1 and self._core(student) == _spaced(ids[0]):
                    student = ids[0]
        self._add(student, files, f'"{name}" was taken to be the work of {student}.' * (student != name))

    def _labels(self, children: Children) -> dict[str, names.Label]:
        found = {
            name: label
            for name, label in names.labels(children, self._known).items()
            # hw_1_2_final.ipynb has the shape of a Canvas name, but nobody is called "hw".
            if label.system != "canvas" or label.student in self._known or not self._is_title(label.name)
        }
        receipts = {}
        for name, label in found.items():
            if label.system == "blackboard" and not label.file and children[name][0].size < 1 << 20:
                with suppress(Unreadable):
                    receipts[name] = children[name][0].read().decode(errors="replace")
        return names.with_receipts(found, receipts) if receipts else found

    def _is_title(self, name: str) -> bool:
        return bool(name) and self.is_common(name)

    def _classes(self, children: Children, depth: int) -> Children:
        """Those folders and zips that hold several students, or wrap a folder that does."""
        work = {name: held for name, held in children.items() if _is_work(held, depth)}
        most_files = MAX_CLASS_FILES if len(work) <= 3 else 5000
        own, inside = {}, {}
        for name, held in work.items() if depth <= MAX_FOLDER_DEPTH else ():
            is_folder = _is_folder(held, depth)
            own[name] = name if is_folder else stem(name)
            is_collection = self._is_collection(own[name])
            # Under nbgrader's submitted/, every folder is a student's.
            if own[name] in self._known or (held[0].path[depth - 1] == "submitted" and is_folder):
                continue
            if is_folder or (held[0].suffix == ".zip" and (is_collection or len(work) <= _FEW)):
                with suppress(Unreadable):  # it is then one student's, who is told the cause
                    inside[name] = self._named_inside(_opened(held, depth, most_files), depth + 1, own[name])
        seen = Counter(student for students in inside.values() for student in students)
        # A name that recurs in several folders is that of a piece of work, unless an LMS wrote it.
        counts = {
            name: sum(seen[student] == 1 or certain for student, certain in students.items())
            for name, students in inside.items()
        }
        beside = len(work) - sum(count > 1 for count in counts.values())
        return {
            name: _opened(work[name], depth, most_files)  # again, so that students' zips never pile up
            for name in inside
            if (counts[name] > 2 * beside + 1 and not (beside and self._is_numbered(own[name])))
            or self._wraps(own[name], inside[name], alone=len(work) == 1)
        }

    def _is_collection(self, name: str) -> bool:
        return name not in self._known and (self.is_common(name) or bool(_GROUPING.fullmatch(name)))

    def _wraps(self, name: str, inside: dict[str, bool], alone: bool) -> bool:
        """Whether a folder is a class even if it holds only one student."""
        if self._is_collection(name):
            return bool(inside)
        if name in self._known or not alone:
            return False
        numbered = any(map(self._is_numbered, inside)) and not self._is_numbered(name)
        return numbered or any(inside.values())

    def _named_inside(self, files: list[File], depth: int, own_name: str) -> dict[str, bool]:
        """The students that a folder seems to hold, each with whether an LMS or the roster vouches for it."""
        children = _children(files, depth)
        labels = self._labels(children)
        found = {label.student: True for label in labels.values()}
        own = set(self._core(own_name).split())
        work = {name: held for name, held in children.items() if any(f.suffix in _WORK for f in held)}
        looks_personal = self._is_numbered(own_name)
        for name, held in work.items():
            if name in labels:
                continue
            is_folder = _is_folder(held, depth)
            name = name if is_folder else stem(name)
            core = self._core(name)
            if name in self._known:
                found[name] = True
            elif is_folder and (self._is_collection(name) or set(core.split()) == own):
                found |= (deeper := self._named_inside(held, depth + 1, own_name))
                looks_personal |= not deeper and not self._is_collection(own_name)
            elif core and not (own and own <= set(core.split())):
                deeper = self._named_inside(held, depth + 1, name) if is_folder and len(work) == 1 else {}
                found |= deeper if len(deeper) > 1 else {core.replace(" ", ""): False}
            elif not core:
                looks_personal = not self._is_collection(own_name)
        # In s17/, or beside hw.ipynb, a few other names are drafts unless they look like ids.
        like_ids = any(found.values()) or any(map(self._is_numbered, found))
        return {} if looks_personal and len(found) < 4 and not like_ids else found


def _children(files: list[File], depth: int) -> Children:
    """A folder's entries by name. A zip can hold one name twice."""
    children: Children = defaultdict(list)
    for file in files:
        if len(file.path) > depth and (name := file.path[depth]):
            children[name].append(file)
    return dict(sorted(children.items()))


def _is_folder(held: list[File], depth: int) -> bool:
    return len(held[0].path) > depth + 1


def _opened(held: list[File], depth: int, most_files: int) -> list[File]:
    return held if _is_folder(held, depth) else unzip(held[0], most_files)


def _is_work(held: list[File], depth: int) -> bool:
    """A notebook, a zip, or a folder with one of them or a script in it."""
    return any(file.suffix in _WORK or file.suffix == ".py" and len(file.path) > depth + 1 for file in held)


def _labelled(file: File, depth: int, label: names.Label) -> File:
    """The file under the student's own name for it, in a folder that stands for the attempt."""
    inner = (label.file, *file.path[depth + 1 :]) if label.file else file.path[depth + 1 :] or ("",)
    return replace(file, path=(*file.path[:depth], label.attempt, *inner), label=label, trusted=False)


def _original(name: str) -> str:
    """The name without what browsers and file managers add to a second copy."""
    match = _COPY.fullmatch(name) if len(name) < 300 else None
    return match[1] if match else name


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name
