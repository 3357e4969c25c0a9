"""Files that lie among several students' notebooks with nobody's name on them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.intake import recognise
from autograder.intake.files import File, stem
from autograder.intake.layout import Bundle, Layout
from autograder.model import Assignment, Note, Submission
from autograder.notebooks.read import Unreadable

_IMPORT = re.compile(r"^[ \t]*(?:from|%run)[ \t]+(\w+)|^[ \t]*import[ \t]+([\w., \t]+)", re.MULTILINE)
_NEVER_WORK = re.compile(r"\.([ct]sv|xlsx?|toml|ya?ml|ini|cfg|np[yz]|parquet|pkl|joblib|db|log)")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".rar", ".7z")  # somebody's work, even under a name like "hw1"


class Loose:
    """A loose module goes to whoever imports it, unless it answers questions: it is then somebody's work."""

    def __init__(self, layout: Layout, parts: Sequence[recognise.Part]) -> None:
        self._layout = layout
        self._asked = {name for part in parts for name in part.asked}
        self._is_one_students = layout.is_whole_folder and len(layout.bundles) == 1
        self._claimed: set[tuple[str, ...]] = set()
        self._is_work: dict[tuple[str, ...], bool] = {}
        self._files = {
            folder: {"/".join(file.path[len(folder) :]): file for file in files if file.name}
            for folder, files in layout.loose.items()
        }

    def share(self, submission: Submission, assignment: Assignment, notebook: File) -> Submission:
        """The submission with the loose files that its code needs, or a note on why it cannot have them."""
        if not (loose := self._files.get(notebook.path[:-1])):
            return submission
        files, notes = dict(submission.files), list(submission.notes)
        code = "\n".join(cell.source for n in submission.notebooks for cell in n.cells if cell.kind == "code")
        needed = _mentioned(code)
        for name in needed:  # grows as modules mention more
            file = loose.get(name)
            if not file or file is notebook or name in files or name in assignment.files:
                continue
            try:
                if self._answers(file) if file.suffix == ".py" else not self._is_one_students:
                    raise Unreadable(f"{name} lies loose in the same folder, and may be somebody else's.")
                files[name] = file.read()
            except Unreadable as cause:
                notes.append(Note(f"{cause} The notebook ran without it.", review=True))
                continue
            self._claimed.add(file.path)
            notes.append(Note(f"{name}, found beside the notebook, was there when it ran."))
            if file.suffix == ".py":
                needed += [
                    more for more in _mentioned(files[name].decode(errors="replace")) if more not in needed
                ]
        return replace(submission, files=files, notes=tuple(notes))

    def unclaimed(self) -> Iterator[Bundle]:
        """Once every notebook has had its turn: loose files that may be all that a student handed in."""
        bundles: dict[str, Bundle] = {}
        for loose in self._files.values() if self._layout.is_whole_folder else ():
            for name, file in loose.items():
                is_named = not (_NEVER_WORK.fullmatch(file.suffix) or self._layout.is_common(stem(name)))
                could_be_work = is_named or file.suffix in _DOCUMENTS
                if "/" not in name and (file.refusal or could_be_work or self._answers(file)):
                    bundles.setdefault(stem(name), Bundle(stem(name))).files.append(file)
        # Scripts that answer questions go first, since they may claim modules too.
        for bundle in sorted(bundles.values(), key=lambda b: not any(map(self._answers, b.files))):
            if not all(file.path in self._claimed for file in bundle.files):
                yield bundle

    def _answers(self, file: File) -> bool:
        if file.path not in self._is_work:
            self._is_work[file.path] = False
            with suppress(Unreadable):
                if file.suffix == ".py":
                    text = file.read().decode(errors="replace")
                    self._is_work[file.path] = not self._asked.isdisjoint(
                        re.findall(r"(?m)^(?:def +)?(\w+) *[(=]", text)
                    )
        return self._is_work[file.path]


def _mentioned(code: str) -> list[str]:
    """The modules that the code imports, and its quoted text that could be a file's name."""
    modules = (word for match in _IMPORT.findall(code) for word in re.findall(r"\w+", " ".join(match)))
    quoted = re.findall(r"""["'](?:\./)?([^"'\n]{1,200}\.\w{1,8})["']""", code)
    return list(dict.fromkeys([*(f"{module}.py" for module in modules), *quoted]))
