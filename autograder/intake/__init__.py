"""From a notebook, a folder or a zip to one Submission for each student and assignment.

files.py lists what is there, and layout.py says whose each file is, by the rules in folders.py. batch.py then
takes one student at a time: contents.py reads their notebooks, recognise.py finds the assignment of each,
choose.py picks what to mark, and submission.py adds the other files and the time.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from autograder.errors import UserError
from autograder.intake import recognise
from autograder.intake.batch import Batch
from autograder.intake.files import MAX_CLASS_FILES, File, named, stem, unzip, walk
from autograder.intake.layout import DESCRIPTIONS, Bundle, Layout
from autograder.intake.naming import Naming
from autograder.model import Assignment, Roster, Submission
from autograder.notebooks import read as notebook

__all__ = ["LAYOUTS", "Found", "collect", "notebook", "receive"]

LAYOUTS = tuple(DESCRIPTIONS)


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
    """Find the submissions under `path`. Raises UserError at once if they can be read in two ways.

    The `roster` says which names are students'. `others` names the course's other assignments, whose
    folders are skipped and not taken for students. `layout` is one of LAYOUTS, or None to find it out.
    """
    if layout is not None and layout not in LAYOUTS:
        raise UserError(f'There is no layout "{layout}". Give --layout one of: {", ".join(LAYOUTS)}.')
    titles = [*others, *(assignment.name for assignment in assignments)]
    titles += [stem(handout.name) for assignment in assignments for handout in assignment.handouts]
    parts = recognise.parts(assignments)
    asked = [name for part in parts for name in part.asked]
    found = Layout(Naming(roster or Roster(), titles, asked), layout)
    try:
        _add_path(Path(os.path.abspath(path)), found)
    except FileNotFoundError:
        raise UserError(f"There is no file or folder {path}. Check the path.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except notebook.Unreadable as cause:
        raise UserError(f"{cause} Download it again, or unpack it and give the folder.") from None
    if not found.has_work():
        raise UserError(f"There are no notebooks in {path}. Give a notebook, a folder of them or a zip.")
    return Found(found.description, iter(Batch(found, parts, others)))


def receive(student: str, files: Mapping[str, bytes], assignment: Assignment) -> Submission:
    """Read one student's upload, which is given by file name."""
    folder = File(("upload",), trusted=False)
    held = [named(folder, name, len(data), partial(bytes, data)) for name, data in files.items()]
    layout = Layout(Naming(Roster()))
    layout.bundles[student] = Bundle(notebook.clean(student), held or [File(("upload", ""))])
    return next(iter(Batch(layout, recognise.parts([assignment]))))


def _add_path(path: Path, layout: Layout) -> None:
    size = path.stat().st_size
    name = notebook.clean(path.name)
    if path.is_dir():
        layout.add_folder(list(walk(path, (name,))))
    elif not path.is_file():
        return
    elif path.suffix.lower() == ".zip":
        if files := unzip(File((name,), size, path), MAX_CLASS_FILES):
            layout.add_zip(files)
    else:
        folder = notebook.clean(path.parent.name)
        beside = [file for file in walk(path.parent, (folder,), depth=0) if file.name != name]
        layout.add_file(File((folder, name), size, path), beside)
