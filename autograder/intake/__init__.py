"""From a notebook, a folder or a zip to one Submission for each student and assignment.

files lists what is there; layout, with names, says whose each file is; batch takes one student at a time,
has contents read their notebooks and recognise place them, and has choose pick what to mark.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from autograder.errors import UserError
from autograder.intake.batch import Batch
from autograder.intake.files import File, named, stem, unzip, walk
from autograder.intake.layout import MAX_CLASS_FILES, Bundle, Layout
from autograder.model import Assignment, Roster, Submission
from autograder.notebooks import read as notebook

__all__ = ["LAYOUTS", "Found", "collect", "notebook", "receive"]

LAYOUTS = ("canvas", "moodle", "blackboard", "brightspace", "files", "folders", "sections", "student")


class Found(Iterator[Submission]):
    """The submissions under one path, each read only when it is asked for."""

    def __init__(self, layout: str, submissions: Iterator[Submission]) -> None:
        self.layout = layout  # a phrase, such as "a folder for each student"
        self._submissions = submissions

    def __next__(self) -> Submission:
        return next(self._submissions)


def collect(
    path: Path,
    assignments: Sequence[Assignment],
    roster: Roster | None = None,
    others: Collection[str] = (),
    layout: str | None = None,
) -> Found:
    """The submissions under `path`, each read only when it is asked for.

    The `roster` settles doubtful names. `others` names the course's other assignments,
    whose folders are skipped and not taken for students.
    """
    if layout is not None and layout not in LAYOUTS:
        raise UserError(f'There is no layout "{layout}". Give --layout one of: {", ".join(LAYOUTS)}.')
    names = [name for a in assignments for name in (a.name, *(stem(handout.name) for handout in a.handouts))]
    laid_out = Layout([*names, *others], [id for person in (roster or Roster()).people for id in person.ids])
    try:
        _lay_out(Path(os.path.abspath(path)), laid_out)
    except FileNotFoundError:
        raise UserError(f"There is no file or folder {path}. Check the path.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except notebook.Unreadable as cause:
        raise UserError(f"{cause} Download it again, or unpack it and give the folder.") from None
    if not laid_out.has_work():
        raise UserError(f"There are no notebooks in {path}. Give a notebook, a folder of them or a zip.")
    return Found("a file or a folder for each student", iter(Batch(laid_out, assignments, others)))


def receive(student: str, files: Mapping[str, bytes], assignment: Assignment) -> Submission:
    """One student's upload, by file name."""
    folder = File(("upload",), trusted=False)
    held = [named(folder, name, len(data), partial(bytes, data)) for name, data in files.items()]
    layout = Layout((), ())
    layout.bundles[student] = Bundle(notebook.clean(student), held or [File(("upload", ""))])
    return next(iter(Batch(layout, [assignment])))


def _lay_out(path: Path, layout: Layout) -> None:
    size = path.stat().st_size
    name = notebook.clean(path.name)
    if path.is_dir():
        layout.add_root(list(walk(path, (name,))), zipped=False)
    elif not path.is_file():
        return
    elif path.suffix.lower() == ".zip":
        archive = File((name,), size, path)
        if files := unzip(archive, MAX_CLASS_FILES):
            layout.add_root(files, zipped=True)
    else:
        folder = notebook.clean(path.parent.name)
        beside = [file for file in walk(path.parent, (folder,), depth=0) if file.name != name]
        layout.add_one(File((folder, name), size, path), beside)
