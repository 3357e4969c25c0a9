"""Sorts each student's files into assignments, one student at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from autograder.errors import UserError
from autograder.files.tables import key
from autograder.files.text import decode
from autograder.intake import attempts, contents, recognise, submission
from autograder.intake.contents import Contents, Copy, Damaged
from autograder.intake.files import NOTEBOOK_OR_ZIP, File, Refused, stem
from autograder.intake.layout import Bundle, Layout
from autograder.intake.loose import Loose
from autograder.model import Note, Submission
from autograder.notebooks.names import definitions
from autograder.notebooks.read import Unreadable

_SAMPLE = 7  # files read ahead to learn which assignment an LMS's download is for
_MAJORITY = 0.6  # the share of them that must agree


class Batch:
    """The submissions under one path. Only the files of the student in hand are in memory.

    A method that finds an assignment gives its name, or "" if nothing says which it is.
    """

    def __init__(self, layout: Layout, parts: Sequence[recognise.Part], others: Collection[str] = ()) -> None:
        self._layout = layout
        self._wanted = {part.assignment.name: part.assignment for part in parts}
        self._only = parts[0].assignment.name if len(self._wanted) == 1 else ""
        self._parts = parts
        self._names = {key(name): name for name in (*others, *self._wanted)}
        self._loose = Loose(layout)
        self._downloads: dict[tuple[str, ...], str] = {}

    def __iter__(self) -> Iterator[Submission]:
        seen: Counter[str] = Counter()
        undecided = []
        for bundle in self._bundles():
            found = self._submissions_of(bundle, fallback=self._only)
            if not found:
                undecided.append(bundle)
            seen.update(each.assignment for each in found)
            yield from found
        if undecided and not seen:
            raise self._no_clue(undecided[0])
        for bundle in undecided:
            [(commonest, _)] = seen.most_common(1)
            yield from self._submissions_of(bundle, fallback=commonest)

    def _no_clue(self, bundle: Bundle) -> UserError:
        first = self._submissions_of(bundle, fallback=next(iter(self._wanted)))[0]
        cause = first.unreadable or f"{first.origin} looks like none of them."
        return UserError(f"Cannot tell which assignment this is. {cause} Name it with --assignment.")

    def _bundles(self) -> Iterator[Bundle]:
        bundles = list(self._layout.bundles.values())
        files = (file for bundle in bundles for file in bundle.files)
        if any(self._filed_under(file) in self._wanted for file in files):
            yield from self._without_other_assignments(bundles)
        else:
            yield from bundles
        yield from self._loose.unclaimed()

    def _without_other_assignments(self, bundles: Iterable[Bundle]) -> Iterator[Bundle]:
        """Leave out other assignments' folders, as in submitted/s17/ps2/, and students with no other."""
        for bundle in bundles:
            stamped = {file.path[:-1] for file in bundle.files if file.name == submission.TIMESTAMP}
            kept = [file for file in bundle.files if not self._is_elsewhere(file, bundle.student, stamped)]
            if len(kept) == len(bundle.files):
                yield bundle
            elif any(file.name for file in kept):
                yield replace(bundle, files=kept)

    def _is_elsewhere(self, file: File, student: str, stamped: Collection[tuple[str, ...]]) -> bool:
        """Whether the file is in another assignment's folder. `stamped` has the folders with a timestamp."""
        if not file.trusted:  # the student named these folders
            return False
        if name := self._filed_under(file):
            return name not in self._wanted
        if student not in file.path[:-2]:
            return False
        place = file.path.index(student)
        return file.path[place - 1] == "submitted" or file.path[: place + 2] in stamped

    def _submissions_of(self, bundle: Bundle, fallback: str) -> list[Submission]:
        """Make a student's submissions, or none if they need a `fallback` assignment and it is ""."""
        files, notes = attempts.latest(bundle.files)
        try:
            opened = contents.open_all(files, self._parts)
        except Refused as refusal:
            found = self._refused(bundle.student, files, str(refusal), fallback)
            return [_with_other_reading(each, bundle) for each in found]
        opened.files = opened.files or files  # an empty folder, which still says where it was
        groups = self._by_assignment(opened, fallback)
        if "" in groups:
            return []
        found = []
        for name, group in groups.items():
            made = submission.build(bundle.student, self._wanted[name], group, self._parts)
            if not made.unreadable:
                made = self._loose.share(made, self._wanted[name], group.copies[0].file)
            if bundle.notes or notes:
                made = replace(made, notes=(*bundle.notes, *notes, *made.notes))
            found.append(_with_other_reading(made, bundle))
        return found

    def _refused(self, student: str, files: list[File], cause: str, fallback: str) -> list[Submission]:
        culprit = next((file for file in files if file.refusal or file.link), files[0])
        names = {self._filed_under(file) for file in files}.intersection(self._wanted)
        if not names:
            names = {self._guess(culprit) or fallback} - {""}
        damaged = Damaged(culprit, cause)
        return [submission.unreadable(student, self._wanted[name], damaged, files) for name in sorted(names)]

    def _by_assignment(self, opened: Contents, fallback: str) -> dict[str, Contents]:
        if self._only:
            return {self._only: opened}
        placed = self._place(opened.copies)
        guesses = [self._guess(damaged.file) for damaged in opened.damaged]
        clues = chain(
            placed.values(),
            guesses,
            map(self._handed_in_for, opened.files),
            map(self._named_after, opened.files),
        )
        default = self._first_wanted(clues) or fallback
        groups: dict[str, Contents] = defaultdict(lambda: Contents(opened.files))
        for copy in opened.copies:
            groups[self._first_wanted([placed.get(copy)]) or default].copies.append(copy)
        for damaged, guess in zip(opened.damaged, guesses, strict=True):
            groups[self._first_wanted([guess]) or default].damaged.append(damaged)
        return groups or {default: opened}

    def _place(self, copies: Sequence[Copy]) -> dict[Copy, str]:
        """Find the assignment of each copy that was handed in for its own sake."""
        has_work = any(copy.work and copy.part for copy in copies)
        placed = {}
        for copy in copies:
            if has_work and not copy.work and not copy.file.trusted:
                continue  # whoever zips the whole course folder has not handed in its other, blank handouts
            if name := self._handed_in_for(copy.file):
                placed[copy] = name
            elif copy.part:
                placed[copy] = copy.part.assignment.name
        return placed

    def _first_wanted(self, names: Iterable[str | None]) -> str:
        return next((name for name in names if name and name in self._wanted), "")

    def _filed_under(self, file: File) -> str:
        """Find the assignment, wanted or not, that the nearest folder above this file is named after."""
        for folder in reversed(file.path[1:-1]):
            if name := self._names.get(key(folder)):
                return name
        return ""

    def _handed_in_for(self, file: File) -> str:
        """Find what the LMS or the instructor's folders say. A wrong upload must not replace other work."""
        if file.label:
            return self._download_for(file)
        return self._filed_under(file) if file.trusted else ""

    def _named_after(self, file: File) -> str:
        """Find the assignment that the file, or a folder above it, is named after."""
        own = self._names.get(key(stem(file.name)))
        outermost = self._names.get(key(stem(file.path[0])))
        return self._first_wanted([own, self._filed_under(file), outermost])

    def _guess(self, file: File) -> str:
        """Find the assignment of a file that cannot be read: by its name, or by the functions left in it."""
        if self._only:
            return self._only
        if name := self._first_wanted([self._handed_in_for(file), self._named_after(file)]):
            return name
        if file.suffix not in (".ipynb", ".py"):
            return ""
        try:
            text = decode(file.read())
        except Unreadable:
            return ""
        # In a notebook's JSON, a line of code starts after a quote or an escaped line end.
        defined = definitions(text.replace("\\n", "\n").replace('"', "\n")).functions
        best = max(self._parts, key=lambda part: len(part.asked & defined))
        return best.assignment.name if len(best.asked & defined) > 1 else ""

    def _download_for(self, file: File) -> str:
        """Find the assignment that most of the LMS download with this file in it is for."""
        download = _download(file)
        if download not in self._downloads:
            votes = self._sample(download)
            agreed = [name for name, count in votes.items() if count > _MAJORITY * votes.total()]
            self._downloads[download] = self._first_wanted(agreed)
        return self._downloads[download]

    def _sample(self, download: tuple[str, ...]) -> Counter[str]:
        """Count the assignments that a download's first few notebooks answer."""
        files = (file for bundle in self._layout.bundles.values() for file in bundle.files if file.label)
        notebooks = (file for file in files if file.suffix in NOTEBOOK_OR_ZIP and _download(file) == download)
        votes: Counter[str] = Counter()
        for file in islice(notebooks, _SAMPLE):
            with suppress(Refused):
                copies = contents.open_all([file], self._parts).copies
                votes.update({copy.part.assignment.name for copy in copies if copy.part and copy.work})
        return votes


def _download(file: File) -> tuple[str, ...]:
    """What the files of one LMS assignment have in common."""
    assert file.label
    folder = file.path[: file.path.index(file.label.attempt)]
    return (*folder, file.label.task)


def _with_other_reading(made: Submission, bundle: Bundle) -> Submission:
    """Add that the student's folder may hold other students, if what is in it needs a person anyway."""
    needs_a_person = made.unreadable or any(note.review for note in made.notes)
    if not bundle.other_reading or not needs_a_person:
        return made
    return replace(made, notes=(*made.notes, Note(bundle.other_reading, review=True)))
