"""Sorts each student's files into assignments, one student at a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from autograder.errors import UserError
from autograder.files.tables import key
from autograder.intake import choose, contents, recognise
from autograder.intake.contents import Contents
from autograder.intake.files import File, Refused, stem
from autograder.intake.layout import Bundle, Layout
from autograder.intake.loose import Loose
from autograder.model import Assignment, Note, Submission
from autograder.notebooks.read import Unreadable

_SAMPLE = 7  # files read ahead to learn which assignment an LMS's download is for


class Batch:
    """The submissions under one path. Only the files of the student in hand are in memory."""

    def __init__(self, layout: Layout, wanted: Sequence[Assignment], others: Collection[str] = ()) -> None:
        self._layout = layout
        self._wanted = {assignment.name: assignment for assignment in wanted}
        self._only = wanted[0].name if len(wanted) == 1 else ""
        self._parts = recognise.parts(wanted)
        self._names = {key(name): name for name in (*others, *self._wanted)}
        self._loose = Loose(layout, self._parts)
        self._seen: Counter[str] = Counter()
        self._downloads: dict[tuple[str, ...], str] = {}

    def __iter__(self) -> Iterator[Submission]:
        undecided = []
        for bundle in self._bundles():
            found = self._submissions_of(bundle, self._only)
            if found is None:
                undecided.append(bundle)
            else:
                self._seen.update(submission.assignment for submission in found)
                yield from found
        if undecided and not self._seen:
            first = self._submissions_of(undecided[0], next(iter(self._wanted))) or []
            cause = first[0].unreadable or f"{first[0].origin} looks like none of them."
            raise UserError(f"Cannot tell which assignment this is. {cause} Name it with --assignment.")
        for bundle in undecided:
            yield from self._submissions_of(bundle, self._seen.most_common(1)[0][0]) or []

    def _bundles(self) -> Iterator[Bundle]:
        bundles = list(self._layout.bundles.values())
        # In nbgrader's submitted/<student>/<assignment>/, the other assignments' folders are not this one's.
        filed = any(self._filed_under(file) in self._wanted for bundle in bundles for file in bundle.files)
        for bundle in bundles:
            files = self._without_other_assignments(bundle) if filed else bundle.files
            if any(file.name for file in files) or len(files) == len(bundle.files):
                yield replace(bundle, files=files)
        yield from self._loose.unclaimed()

    def _filed_under(self, file: File) -> str:
        """The assignment that the nearest folder above this file is named after."""
        return next(filter(None, (self._names.get(key(part)) for part in file.path[-2:0:-1])), "")

    def _without_other_assignments(self, bundle: Bundle) -> list[File]:
        stamped = {file.path[:-1] for file in bundle.files if file.name == choose.TIMESTAMP}

        def is_elsewhere(file: File) -> bool:
            if not file.trusted:  # the student named these folders
                return False
            if name := self._filed_under(file):
                return name not in self._wanted
            if bundle.student not in file.path[:-2]:
                return False
            place = file.path.index(bundle.student)
            return file.path[place - 1] == "submitted" or file.path[: place + 2] in stamped

        return [file for file in bundle.files if not is_elsewhere(file)]

    def _submissions_of(self, bundle: Bundle, fallback: str) -> list[Submission] | None:
        """None if nothing says which assignment it is, and there is no `fallback` yet."""
        files, notes = _latest_attempts(bundle.files)
        try:
            opened = contents.open_all(files, self._parts)
        except Refused as refusal:
            culprit = next((file for file in files if file.refusal or file.link), files[0])
            names = {self._filed_under(file) for file in files} & {*self._wanted}
            if not (names := names or {self._guess(culprit) or fallback} - {""}):
                return None
            cause = str(refusal)
            return [
                choose.unreadable(bundle.student, self._wanted[n], cause, culprit, files)
                for n in sorted(names)
            ]
        opened.files = opened.files or files
        groups = self._by_assignment(opened, fallback)
        if "" in groups:
            return None
        found = []
        for name, group in groups.items():
            submission = choose.submission(bundle.student, self._wanted[name], group, self._parts)
            if not submission.unreadable:
                submission = self._loose.share(submission, self._wanted[name], group.copies[0].file)
            found.append(replace(submission, notes=(*bundle.notes, *notes, *submission.notes)))
        return found

    def _by_assignment(self, opened: Contents, fallback: str) -> dict[str, Contents]:
        if self._only:
            return {self._only: opened}
        has_work = any(copy.work and copy.part for copy in opened.copies)
        placed = {}
        for copy in opened.copies:
            # Whoever zips the whole course folder has not handed in its other, blank handouts.
            if copy.work or copy.file.trusted or not has_work:
                placed[copy] = self._handed_in_for(copy.file) or (copy.part and copy.part.assignment.name)
        guesses = [self._guess(file) for file, _ in opened.broken]
        clues = chain(
            placed.values(), guesses, map(self._handed_in_for, opened.files), map(self._named, opened.files)
        )
        default = next((name for name in clues if name and name in self._wanted), fallback)
        groups: dict[str, Contents] = defaultdict(lambda: Contents(opened.files))
        for copy in opened.copies:
            name = placed.get(copy) or ""
            groups[name if name in self._wanted else default].copies.append(copy)
        for broken, guess in zip(opened.broken, guesses, strict=True):
            groups[guess or default].broken.append(broken)
        return groups or {default: opened}

    def _handed_in_for(self, file: File) -> str:
        """What the LMS or the instructor's folders say. A wrong upload must not replace other work."""
        return self._download_for(file) if file.label else self._filed_under(file) if file.trusted else ""

    def _named(self, file: File) -> str:
        """The assignment that the file or a folder above it is named after."""
        names = [
            self._names.get(key(stem(file.name))),
            self._filed_under(file),
            self._names.get(key(stem(file.path[0]))),
        ]
        return next((name for name in names if name and name in self._wanted), "")

    def _guess(self, file: File) -> str:
        """The assignment of a file that cannot be read: by its name, or by the functions left in it."""
        if self._only or (name := self._handed_in_for(file) or self._named(file)):
            return self._only or name
        with suppress(Unreadable):
            if file.suffix in (".ipynb", ".py"):
                defined = {name.decode() for name in re.findall(rb"def (\w+)\(", file.read())}
                best = max(self._parts, key=lambda part: len(part.asked & defined))
                return best.assignment.name if len(best.asked & defined) > 1 else ""
        return ""

    def _download_for(self, file: File) -> str:
        """The assignment that most of the LMS download with this file in it is for."""
        place = _download(file)
        if place not in self._downloads:
            every = (other for bundle in self._layout.bundles.values() for other in bundle.files)
            sample = (
                f for f in every if f.label and f.suffix in (".ipynb", ".zip") and _download(f) == place
            )
            votes: Counter[str] = Counter()
            for other in islice(sample, _SAMPLE):
                with suppress(Refused):
                    copies = contents.open_all([other], self._parts).copies
                    votes.update({copy.part.assignment.name for copy in copies if copy.part and copy.work})
            most = (name for name, count in votes.items() if count > 0.6 * votes.total())
            self._downloads[place] = next(most, "")
        return self._downloads[place]


def _download(file: File) -> tuple[str, ...]:
    """What the files of one LMS assignment have in common."""
    assert file.label
    return (*file.path[: file.path.index(file.label.attempt)], file.label.task)


def _latest_attempts(files: list[File]) -> tuple[list[File], list[Note]]:
    """Blackboard and Brightspace download every attempt. The last one with a notebook in it counts."""
    attempts = defaultdict(list)
    for file in files:
        if file.label and file.label.time:
            attempts[file.label.task].append((file.label.time, file.suffix in (".ipynb", ".zip")))
    counted, notes = {}, []
    for task, found in attempts.items():
        times = {time for time, _ in found}
        counted[task] = last = max([time for time, is_notebook in found if is_notebook] or times)
        if last < max(times):
            text = f"The last attempt has no notebook, so that of {last:%Y-%m-%d %H:%M} was marked."
            notes.append(Note(text, review=True))
        elif len(times) > 1:
            notes.append(Note(f"The last of {len(times)} attempts was marked, from {last:%Y-%m-%d %H:%M}."))
    return [
        f for f in files if not (f.label and f.label.time) or f.label.time == counted[f.label.task]
    ], notes
