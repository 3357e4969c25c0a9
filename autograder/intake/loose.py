"""Files that lie among several students' notebooks with nobody's name on them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.files.text import decode
from autograder.intake.files import File, stem
from autograder.intake.layout import Bundle, Layout
from autograder.intake.recognise import code_of
from autograder.model import Assignment, Note, Submission
from autograder.notebooks.read import Unreadable

_IMPORT = re.compile(r"^[ \t]*(?:from|%run)[ \t]+(\w+)|^[ \t]*import[ \t]+([\w., \t]+)", re.MULTILINE)
_QUOTED_FILE = re.compile(r"""["'](?:\./)?([^"'\n]{1,200}\.\w{1,8})["']""")
_NEVER_WORK = re.compile(r"\.([ct]sv|xlsx?|toml|ya?ml|ini|cfg|np[yz]|parquet|pkl|joblib|db|log)")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".rar", ".7z")  # somebody's work, even under a name like "hw1"


class Loose:
    """A loose module goes to whoever imports it, unless it answers questions: it is then somebody's work."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._answers = layout.naming.is_an_answer
        self._is_one_students = layout.is_whole_folder and len(layout.bundles) == 1
        self._claimed: set[tuple[str, ...]] = set()
        self._files = {
            folder: {"/".join(file.path[len(folder) :]): file for file in files if file.name}
            for folder, files in layout.loose.items()
        }

    def share(self, submission: Submission, assignment: Assignment, notebook: File) -> Submission:
        """Add the loose files that the submission's code needs, or a note on why it cannot have them."""
        loose = self._files.get(notebook.path[:-1])
        if not loose:
            return submission
        files, notes = dict(submission.files), list(submission.notes)
        needed = _mentioned("\n".join(map(code_of, submission.notebooks)))
        for name in needed:  # grows as modules mention more
            file = loose.get(name)
            if not file or file is notebook or name in files or name in assignment.files:
                continue
            try:
                files[name] = self._claim(name, file)
            except Unreadable as cause:
                notes.append(Note(f"{cause} The notebook ran without it.", review=True))
                continue
            notes.append(Note(f"{name}, found beside the notebook, was there when it ran."))
            if file.suffix == ".py":
                needed += [more for more in _mentioned(decode(files[name])) if more not in needed]
        return replace(submission, files=files, notes=tuple(notes))

    def unclaimed(self) -> Iterator[Bundle]:
        """Give the loose files that may be all that a student handed in. Call it after every `share`."""
        if not self._layout.is_whole_folder:
            return
        bundles: dict[str, Bundle] = {}
        for loose in self._files.values():
            for name, file in loose.items():
                if "/" not in name and self._could_be_work(file):
                    bundles.setdefault(stem(name), Bundle(stem(name))).files.append(file)
        # Scripts that answer questions go first, since they may claim modules too.
        for bundle in sorted(bundles.values(), key=lambda each: not any(map(self._answers, each.files))):
            if not all(file.path in self._claimed for file in bundle.files):
                yield bundle

    def _claim(self, name: str, file: File) -> bytes:
        may_share = not self._answers(file) if file.suffix == ".py" else self._is_one_students
        if not may_share:
            raise Unreadable(f"{name} lies loose in the same folder, and may be somebody else's.")
        data = file.read()
        self._claimed.add(file.path)
        return data

    def _could_be_work(self, file: File) -> bool:
        if file.refusal or file.suffix in _DOCUMENTS or self._answers(file):
            return True
        return not _NEVER_WORK.fullmatch(file.suffix) and not self._layout.naming.is_general(stem(file.name))


def _mentioned(code: str) -> list[str]:
    """List the modules that the code imports, and its quoted text that could be a file's name."""
    modules = [word for match in _IMPORT.findall(code) for word in re.findall(r"\w+", " ".join(match))]
    names = [f"{module}.py" for module in modules] + _QUOTED_FILE.findall(code)
    return list(dict.fromkeys(names))
