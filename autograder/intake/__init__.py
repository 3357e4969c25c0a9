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

__all__ = ["collect", "notebook", "receive"]


def collect(
    path: Path,
    assignments: Sequence[Assignment],
    roster: Roster | None = None,
    others: Collection[str] = (),
) -> Iterator[Submission]:
    """The submissions under `path`, each read only when it is asked for.

    The `roster` settles doubtful names. `others` names the course's other assignments,
    whose folders are skipped and not taken for students.
    """
    names = [name for a in assignments for name in (a.name, *(stem(handout.name) for handout in a.handouts))]
    layout = Layout([*names, *others], [id for person in (roster or Roster()).people for id in person.ids])
    try:
        _lay_out(Path(os.path.abspath(path)), layout)
    except FileNotFoundError:
        raise UserError(f"There is no file or folder {path}. Check the path.") from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except notebook.Unreadable as cause:
        raise UserError(f"{cause} Download it again, or unpack it and give the folder.") from None
    if not layout.has_work():
        raise UserError(f"There are no notebooks in {path}. Give a notebook, a folder of them or a zip.")
    return iter(Batch(layout, assignments, others))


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
