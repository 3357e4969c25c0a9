"""Works out whose each file is, from names alone.

Each entry of the class's folder is read in the first of these ways that fits it:

1. The roster lists its name.
2. An LMS named it: see downloads.py.
3. The roster lists an id within its name.
4. It is a folder or a zip that holds students: see folders.py. Its entries are read in the same way.
5. It is a file, a zip or a folder that is named after its student.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from autograder.errors import UserError
from autograder.intake import canvas, downloads, folders
from autograder.intake.entries import Entry, entries
from autograder.intake.files import MAX_FOLDER_DEPTH, NOTEBOOK_OR_ZIP, File, stem
from autograder.intake.folders import Reading
from autograder.intake.inside import MOST_DRAFTS, Folder, Kind, Name, listed_name, look_into, name_of
from autograder.intake.label import Label
from autograder.intake.naming import Naming, original
from autograder.model import Note

# By the name that --layout takes.
DESCRIPTIONS = {
    "canvas": "a Canvas download",
    "moodle": "a Moodle download",
    "blackboard": "a Blackboard download",
    "brightspace": "a Brightspace download",
    "nbgrader": "nbgrader's submitted folder",
    "files": "a file for each student",
    "folders": "a folder for each student",
    "sections": "folders that each hold students",
    "student": "one student's work",
}


@dataclass(slots=True)
class Bundle:
    """All that one student handed in."""

    student: str
    files: list[File] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    other_reading: str = ""  # of their folder, to be told if the submission comes up for review


class Layout:
    """Fills `bundles` by student, and `loose` by folder with the files there that are nobody's by name."""

    def __init__(self, naming: Naming, chosen: str | None = None) -> None:
        self.naming = naming
        self.bundles: dict[str, Bundle] = {}
        self.loose: dict[tuple[str, ...], list[File]] = defaultdict(list)
        self.is_whole_folder = True  # and not one file picked from it
        self._chosen = chosen
        self._found: Counter[str] = Counter()  # students' entries, by the name of their layout
        self._unsure: list[Folder] = []

    @property
    def description(self) -> str:
        """A phrase for the layouts that were found, the commonest first."""
        phrases = {name: DESCRIPTIONS[name] for name, _ in self._found.most_common()}
        if "files" in phrases and "folders" in phrases:
            del phrases["folders"]
            phrases["files"] = "a file or a folder for each student"
        return " and ".join(phrases.values()) or DESCRIPTIONS["files"]  # loose scripts are found later

    def add_folder(self, files: list[File]) -> None:
        """Add the folder that the instructor gave, whose name is the first part of each path."""
        root = Entry(files[0].path[0], files[0].path[0], files, depth=0)
        if self._is_one_students(root, _is_one_students_folder):
            self._add(root.stem, files, "student")
        else:
            self._add_whole_class(root)

    def add_zip(self, files: list[File]) -> None:
        """Add the entries of the zip that the instructor gave."""
        root = Entry(files[0].path[0], stem(files[0].path[0]), files, depth=0)
        if self._is_one_students(root, _is_one_students_zip):
            own = replace(root, files=[replace(file, trusted=False) for file in files])
            self._add_named(own, self.naming.listed_ids([root.stem]), "student")
        else:
            self._add_whole_class(root)

    def add_file(self, file: File, beside: list[File]) -> None:
        """Add the single file that the instructor gave. What lies beside it may be anybody's."""
        self.is_whole_folder = False
        folder = file.path[0]
        [entry] = entries([file], depth=1)
        listed = self.naming.listed_ids([entry.stem])
        if label := self._label_among(entry, beside):
            self._add_labelled(entry, label)
        elif not listed and self._is_in_own_folder(entry, folder):
            self._add(folder, [file], "student")
        else:
            self._add_named(entry, listed, "student")
        others = {stem(other.name) for other in beside if other.suffix in NOTEBOOK_OR_ZIP}
        for other in beside:
            name = stem(other.name)
            if name == entry.stem or not (name in others or self.naming.roster.lists(name)):
                self.loose[(folder,)].append(other)

    def has_work(self) -> bool:
        """Whether anything at all is named like a notebook, or could hold one."""
        files = [file for bundle in self.bundles.values() for file in bundle.files]
        if self.is_whole_folder:
            files += [file for loose in self.loose.values() for file in loose]
        return any(file.suffix in (*NOTEBOOK_OR_ZIP, ".py") or file.refusal for file in files)

    def _is_one_students(self, root: Entry, by_names: Callable[[Entry, Naming], bool]) -> bool:
        if self._chosen:
            return self._chosen == "student"
        roster = self.naming.roster
        if not roster.lists(root.stem):
            return by_names(root, self.naming)
        listed = look_into(root, self.naming).having(Kind.LISTED)
        return all(roster.with_id(name.text) == roster.with_id(root.stem) for name in listed)

    def _is_in_own_folder(self, entry: Entry, folder: str) -> bool:
        if self.naming.roster.lists(folder):
            return True
        return self.naming.looks_like_an_id(folder) and self.naming.is_general(entry.stem)

    def _add_whole_class(self, root: Entry) -> None:
        self._add_class(root, self._chosen)
        self._give_out_by_stem()
        if self._chosen in downloads.SYSTEMS and self._chosen not in self._found:
            raise UserError(f"No name in {root.name} is as in {DESCRIPTIONS[self._chosen]}. Check --layout.")
        # Only a doubt about the whole class stops it. One about some students sends them to review.
        if folders.concerns_the_class(self._unsure, others=max(0, len(self.bundles) - len(self._unsure))):
            raise _two_readings(max(self._unsure, key=lambda folder: len(folder.names)))
        if len(self.bundles) == 1:
            _refuse_doubtful_canvas_names(*self.bundles.values())

    def _add_class(self, folder: Entry, layout: str | None, outside: Sequence[Name] = ()) -> None:
        """Add the students in a folder or a zip. `outside` has those in the folders around it."""
        inside = folder.open()
        labels = self._labels(inside)
        students = list(outside)
        for entry in inside:
            if label := labels.get(entry.name):
                self._add_labelled(entry, label)
                students.append(Name(label.student, Kind.LMS, entry))
        inside = [entry for entry in inside if entry.name not in labels]
        listed = self.naming.listed_ids([entry.stem for entry in inside])
        if not layout and _is_nbgraders(folder, inside):
            layout = "nbgrader"

        named, unknown = self._students_and_folders(inside, listed)
        readings, students = folders.read(unknown, students + named, layout)
        if self._chosen == "sections":
            readings = folders.settled_as_sections(readings, students)

        groups = [each for each in readings if readings[each] is Reading.STUDENTS]
        for each in groups:
            self._add_class(each.entry, _layout_within(each, layout), students)
        looked_through = {each.entry for each in groups}
        for entry in inside:
            if entry not in looked_through:
                self._add_entry(entry, listed, layout)
        for each, reading in readings.items():
            self._note_other_reading(each, reading)

    def _students_and_folders(
        self, inside: Sequence[Entry], listed: dict[str, str]
    ) -> tuple[list[Name], list[Folder]]:
        """Split the work into what is plainly a student's, and the folders and zips that need a look."""
        students, unknown = [], []
        for entry in inside:
            if entry.stem in listed:
                students.append(listed_name(entry, listed[entry.stem], self.naming))
            elif entry.is_work and (entry.is_folder or entry.is_zip) and entry.depth <= MAX_FOLDER_DEPTH:
                unknown.append(look_into(entry, self.naming))
            elif entry.is_work or (entry.is_script and self.naming.is_an_answer(entry.files[0])):
                students += name_of(entry, self.naming)
        return students, unknown

    def _add_entry(self, entry: Entry, listed: dict[str, str], layout: str | None) -> None:
        """Add an entry that holds no other students' notebooks. It is one student's, or it lies loose."""
        is_folder_of_others = entry.is_folder and self.naming.is_for_a_class(entry.name)
        if entry.is_work or self.naming.roster.lists(entry.stem):
            self._add_named(entry, listed, _layout_of(entry, layout))
        elif is_folder_of_others:
            self._add_class(entry, layout)  # late/s4.pdf is a student, though it has no notebook
        elif entry.is_folder and not self.naming.is_general(entry.name):
            self._add_named(entry, listed, _layout_of(entry, layout))
        else:
            self.loose[entry.files[0].path[: entry.depth]] += entry.files

    def _note_other_reading(self, folder: Folder, reading: Reading) -> None:
        if reading is Reading.STUDENTS or not folder.names:
            return
        bundle = self.bundles[self._student_named(folder.entry.stem)]
        if reading is Reading.DOUBT:
            bundle.notes.append(Note(_other_reading(folder), review=True))
        elif reading is Reading.DRAFTS or (len(folder.names) > 1 and not folder.shape):
            bundle.other_reading = _other_reading(folder)
        if reading is not Reading.STUDENT:
            self._unsure.append(folder)

    def _labels(self, inside: Sequence[Entry]) -> dict[str, Label]:
        if self._chosen in downloads.SYSTEMS:
            return downloads.labels(inside, self.naming, only=self._chosen)
        if self._chosen in (None, "sections"):
            return downloads.labels(inside, self.naming)
        return {}

    def _label_among(self, entry: Entry, beside: list[File]) -> Label | None:
        """Label one entry. The rest of its download, if that is beside it, helps to read its name."""
        if not self._labels([entry]):
            return None
        return self._labels([entry, *entries(beside, depth=1)]).get(entry.name)

    def _add_labelled(self, entry: Entry, label: Label) -> None:
        files = [_labelled(file, entry.depth, label) for file in entry.files]
        self._add(label.student, files, label.system)

    def _add_named(self, entry: Entry, listed: dict[str, str], layout: str) -> None:
        student = listed.get(entry.stem) or self._student_named(entry.stem)
        bundle = self._add(student, entry.files, layout)
        if student != entry.stem:
            bundle.notes.append(Note(f'"{entry.stem}" was taken to be the work of {student}.'))

    def _student_named(self, name: str) -> str:
        """Read "s17 (1)" as a second copy from s17, but "hw" and "hw (1)" as two people."""
        return name if self.naming.is_general(name) else original(name)

    def _add(self, student: str, files: list[File], layout: str) -> Bundle:
        self._found[layout] += 1
        bundle = self.bundles.setdefault(student, Bundle(student))
        bundle.files += files
        return bundle

    def _give_out_by_stem(self) -> None:
        """Give s17.csv and s17.pdf to the student who has s17.ipynb."""
        for folder, files in self.loose.items():
            self.loose[folder] = []
            for file in files:
                name = stem(file.path[len(folder)])
                if owner := self.bundles.get(name) or self.bundles.get(original(name)):
                    owner.files.append(file)
                else:
                    self.loose[folder].append(file)


def _is_one_students_folder(root: Entry, naming: Naming) -> bool:
    """Whether PATH is like s17/ with hw.ipynb in it, and not like cs101/ with cs101_one.ipynb."""
    if not naming.looks_like_an_id(root.stem):
        return False
    words = {naming.own_words(entry.stem) for entry in root.open() if entry.is_work}
    return words <= {"", naming.own_words(root.stem)} and not look_into(root, naming).names


def _is_one_students_zip(root: Entry, naming: Naming) -> bool:
    """Whether PATH is a zip that one student made. In doubt, it is a class."""
    if naming.is_general(root.stem) or naming.is_for_a_class(root.stem):
        return False
    readings, _ = folders.read([look_into(root, naming)], students=[], layout=None)
    [(folder, reading)] = readings.items()
    if (
        reading is Reading.DOUBT and len(folder.subfolders) == len(folder.names) == 1
    ):  # one.zip, made of the folder project/
        return len(look_into(folder.names[0].entry, naming).names) <= 1
    if reading is not Reading.STUDENTS and folder.shape:
        return len(folder.names) <= MOST_DRAFTS
    return reading is Reading.STUDENT


def _layout_within(folder: Folder, layout: str | None) -> str | None:
    """A layout passes through wrappers, but says nothing of how one section's students handed in."""
    if layout == "nbgrader" or (layout == "sections" and not folder.has_a_class_name):
        return None
    return layout


def _layout_of(entry: Entry, layout: str | None) -> str:
    if not entry.is_folder:
        return "files"
    return "nbgrader" if layout == "nbgrader" else "folders"


def _is_nbgraders(folder: Entry, inside: Sequence[Entry]) -> bool:
    return folder.name == "submitted" and all(entry.is_folder for entry in inside if entry.is_work)


def _labelled(file: File, depth: int, label: Label) -> File:
    """Put the file under the student's own name for it, in a folder that stands for the attempt."""
    below = file.path[depth + 1 :]
    if label.file:
        below = (label.file, *below)
    path = (*file.path[:depth], label.attempt, *(below or [""]))
    return replace(file, path=path, label=label, trusted=False)


def _some_names(folder: Folder) -> str:
    names = ", ".join(name.text for name in folder.names[:3])
    return f"{names}, ..." if len(folder.names) > 3 else names


def _other_reading(folder: Folder) -> str:
    name = folder.entry.name
    return (
        f'"{name}" was taken to be one student\'s, but may hold the work of others '
        f"({_some_names(folder)}). To settle it, grade with --roster or --layout."
    )


def _two_readings(folder: Folder) -> UserError:
    return UserError(
        f'"{folder.entry.name}" could be one student (--layout folders), or could '
        f"hold the students {_some_names(folder)} (--layout sections). "
        "Give one of those options, or list the students with --roster."
    )


def _refuse_doubtful_canvas_names(bundle: Bundle) -> None:
    labels = [file.label for file in bundle.files if file.label]
    if labels and labels[0].doubt == canvas.MAY_BE_SEVERAL_PEOPLE:
        raise UserError(
            f'"{labels[0].origin}" and the names like it could be a Canvas download of one student, '
            f"{bundle.student} (--layout canvas), or a file for each student (--layout files). "
            "Give one of those options, or list the students with --roster."
        )
