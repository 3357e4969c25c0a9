"""Makes a Submission from what one student handed in for one assignment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.files import tables
from autograder.files.text import decode
from autograder.intake import canvas
from autograder.intake.choose import choose
from autograder.intake.contents import Contents, Copy, Damaged
from autograder.intake.files import File, stem
from autograder.intake.recognise import Part, code_of
from autograder.model import Assignment, LmsDetails, Note, Submission
from autograder.notebooks import read as notebook
from autograder.notebooks.read import Unreadable

TIMESTAMP = "timestamp.txt"
_NOT_FOR_CODE = (".pdf", ".html", ".htm", ".doc", ".docx")
_LONGEST_NAME = 255  # bytes, as file systems allow
_LONGEST_PATH = 1000


def build(student: str, assignment: Assignment, contents: Contents, parts: Sequence[Part]) -> Submission:
    choice = choose(contents, [part for part in parts if part.assignment is assignment])
    chosen, notes = choice.copies, choice.notes
    if contents.damaged and not any(copy.work for copy in chosen):
        last = max(contents.damaged, key=lambda damaged: damaged.file.upload)
        return unreadable(student, assignment, last, contents.files)
    if not chosen:
        return unreadable(student, assignment, _no_notebook(contents.files), contents.files)
    for copy in chosen:
        notes += _repairs(copy)
    first = chosen[0].file
    for file in contents.files:
        if file.suffix == ".py" and file is not first and stem(file.name) in (student, stem(first.name)):
            notes.append(Note(f"{first.name} was marked, and not {file.name}."))
    files = _other_files(chosen, contents, assignment, notes)
    notebooks = tuple(copy.notebook for copy in chosen)
    plain = Submission(student, assignment.name, notebooks, files, tuple(notes))
    return _with_origin(plain, [copy.file for copy in chosen], contents.files)


def unreadable(student: str, assignment: Assignment, damaged: Damaged, files: Sequence[File]) -> Submission:
    plain = Submission(student, assignment.name, unreadable=damaged.cause)
    return _with_origin(plain, [damaged.file], files)


def _no_notebook(files: Sequence[File]) -> Damaged:
    """Say why none of these files is a notebook, by the one that was most likely meant as one."""

    def unlikeliness(file: File) -> tuple[bool, bool, bool]:
        return not file.name, file.name == TIMESTAMP, file.suffix == ".zip"

    file = min(files, key=unlikeliness, default=File(("",)))
    if file.name in ("", TIMESTAMP):
        return Damaged(file, "No notebook was handed in: there are no files.")
    try:
        if file.suffix != ".zip":
            notebook.read(file.name, file.read())
    except Unreadable as cause:
        return Damaged(file, str(cause))
    return Damaged(file, f"There is no notebook in {file.name}.")


def _repairs(copy: Copy) -> Iterator[Note]:
    name = copy.file.name
    if copy.file.suffix == ".py":
        yield Note(f"{name} is a script, and was split into cells.")
    elif not name.endswith(".ipynb"):
        yield Note(f"{name} was read as a notebook, despite its ending.")
    for position, cell in enumerate(copy.notebook.cells, 1):
        if "<<<<<<<" in cell.source and notebook.CONFLICT.search(cell.source):
            yield Note(f"Cell {position} of {name} has merge conflict markers.", review=True)


def _other_files(
    chosen: Sequence[Copy], contents: Contents, assignment: Assignment, notes: list[Note]
) -> dict[str, bytes]:
    """Read the files that the student's code may use, by their paths from the notebook's folder."""
    found: dict[str, bytes] = {}
    for name, file in sorted(_beside(chosen, contents), key=lambda each: each[1].upload):
        try:
            _check_name(name)
            data = file.read()
        except Unreadable as cause:
            notes.append(Note(f"{cause} It was left out.", review=True))
            continue
        if name not in assignment.files:
            found[name] = data
        elif data.splitlines() != assignment.files[name].splitlines():
            notes.append(Note(f"The assignment's own {name} was used, and not the one handed in."))
        first_name = canvas.first_name(name)
        if not file.upload or first_name == name or first_name in assignment.files:
            continue
        # Code that names data-1.csv means a second file, and not a new version of data.csv.
        if first_name not in found or not any(name in code_of(copy.notebook) for copy in chosen):
            found[first_name] = data
            notes.append(Note(f"{name} is also there as {first_name}: Canvas renames a second upload."))
    return found


def _beside(chosen: Sequence[Copy], contents: Contents) -> Iterator[tuple[str, File]]:
    """List the files in the notebook's folder and below it, but for notebooks, documents and open zips."""
    folder = chosen[0].file.path[:-1]
    notebooks = {copy.file.path for copy in contents.copies if copy.part}
    notebooks |= {copy.file.path for copy in chosen}
    notebooks |= {damaged.file.path for damaged in contents.damaged}
    containers = {file.path[:end] for file in contents.files for end in range(len(file.path))}
    for file in contents.files:
        if file.path[: len(folder)] != folder or file.path in notebooks or file.path in containers:
            continue
        inner = file.path[len(folder) :]
        is_in_a_zip = any(part.lower().endswith(".zip") for part in inner[:-1])
        if not is_in_a_zip and file.name != TIMESTAMP and file.suffix not in _NOT_FOR_CODE:
            yield "/".join(inner), file


def _check_name(name: str) -> None:
    longest = max(len(part.encode()) for part in name.split("/"))
    if "\0" in name or longest > _LONGEST_NAME or len(name.encode()) > _LONGEST_PATH:
        raise Unreadable(f"{name[:80]!r} is not a usable file name.")


def _with_origin(plain: Submission, marked: Sequence[File], files: Sequence[File]) -> Submission:
    """Add where the `marked` files came from, and when. Of several uploads, the last says when."""
    last = max(marked, key=lambda file: file.upload)
    if last.label:
        time, doubt, lms = last.label.time, last.label.doubt, last.label.details()
    else:
        time, doubt = _timestamp(last, files)
        lms = LmsDetails()
    notes = plain.notes
    if doubt:
        notes += (Note(doubt, review=True),)
    return replace(plain, origin=marked[0].origin, submitted_at=time, lms=lms, notes=notes)


def _timestamp(marked: File, files: Sequence[File]) -> tuple[datetime | None, str]:
    """Read the time of a file, or say why not.

    The outermost timestamp file above it counts, since the student could have written any other.
    """
    stamps = [file for file in files if file.name == TIMESTAMP and file.trusted]
    above = [stamp for stamp in stamps if marked.path[: len(stamp.path) - 1] == stamp.path[:-1]]
    if not above:
        return None, ""
    outermost = min(above, key=lambda stamp: len(stamp.path))
    try:
        return tables.moment(decode(outermost.read())[:200]), ""
    except (ValueError, Unreadable) as problem:
        return None, f"The hand-in time in {TIMESTAMP} was not used: {problem}"
