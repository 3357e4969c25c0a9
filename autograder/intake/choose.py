"""Makes a Submission from what one student handed in for one assignment, noting every choice."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from autograder.files import tables
from autograder.intake import recognise
from autograder.intake.contents import Contents, Copy
from autograder.intake.files import File, stem
from autograder.model import Assignment, LmsDetails, Note, Submission
from autograder.notebooks import read as notebook
from autograder.notebooks.read import Unreadable

TIMESTAMP = "timestamp.txt"
_NOT_FOR_CODE = (".pdf", ".html", ".htm", ".doc", ".docx")


def submission(
    student: str, assignment: Assignment, contents: Contents, parts: Sequence[recognise.Part]
) -> Submission:
    own_parts = [part for part in parts if part.assignment is assignment]
    notes: list[Note] = []
    chosen = _choose(contents, own_parts, notes)
    if not chosen or contents.broken and not any(copy.work for copy in chosen):
        file, cause = contents.broken[0] if contents.broken else _no_notebook(contents.files)
        return unreadable(student, assignment, cause, file, contents.files)
    notes += [Note(f"{cause} It was left out.", review=True) for _, cause in contents.broken]
    for copy in chosen:
        notes += _repairs(copy)
    first = chosen[0].file
    for file in contents.files:
        if file.suffix == ".py" and file is not first and stem(file.name) in (student, stem(first.name)):
            notes.append(Note(f"{first.name} was marked, and not {file.name}."))
    files = _beside(chosen, contents, assignment, notes)
    notebooks = tuple(copy.notebook for copy in chosen)
    return _stamped(
        Submission(student, assignment.name, notebooks, files, tuple(notes)), first, contents.files
    )


def unreadable(
    student: str, assignment: Assignment, cause: str, file: File, files: Sequence[File]
) -> Submission:
    return _stamped(Submission(student, assignment.name, unreadable=cause), file, files)


def _no_notebook(files: Sequence[File]) -> tuple[File, str]:
    files = sorted(files, key=lambda file: (not file.name, file.name == TIMESTAMP, file.suffix == ".zip"))
    if not files or files[0].name in ("", TIMESTAMP):
        return files[0] if files else File(("",)), "No notebook was handed in: there are no files."
    try:
        if files[0].suffix != ".zip":
            notebook.read(files[0].name, files[0].read())
    except Unreadable as cause:
        return files[0], str(cause)
    return files[0], f"There is no notebook in {files[0].name}."


def _choose(contents: Contents, parts: Sequence[recognise.Part], notes: list[Note]) -> list[Copy]:
    """The copy to mark for each of the assignment's handouts."""
    if len(parts) == 1:
        part = parts[0]
        fitting = [copy for copy in contents.copies if copy.part is part]
        if not any(copy.work for copy in fitting):  # the work may be in a notebook that was not recognised
            fitting += [copy for copy in contents.copies if not copy.part and copy.work]
        chosen = [_best(fitting or contents.copies, notes)] if contents.copies else []
        if chosen and chosen[0].part is not part and (chosen[0].part or part.name):
            notes.append(_misfit(chosen[0], part.assignment))
        considered = fitting or contents.copies
    else:
        chosen, considered = [], []
        for part in parts:
            fitting = [copy for copy in contents.copies if _part_of(copy, parts) is part]
            considered += fitting
            if not fitting:
                notes.append(Note(f"{part.name} was not handed in.", review=True))
                continue
            copy = _best(fitting, notes)
            if copy.notebook.name != part.name:
                notes.append(Note(f"{copy.file.name} was marked as {part.name}."))
            chosen.append(replace(copy, notebook=replace(copy.notebook, name=part.name)))
        if contents.copies and not chosen:
            copy = _best(considered := contents.copies, notes)
            notes.append(_misfit(copy, parts[0].assignment))
            chosen = [replace(copy, notebook=replace(copy.notebook, name=parts[0].name))]
    others = [
        copy.file.name for copy in contents.copies if copy not in considered and copy.file.suffix != ".py"
    ]
    if others:
        notes.append(Note(f"Not marked, as not part of this assignment: {', '.join(others)}."))
    return chosen


def _part_of(copy: Copy, parts: Sequence[recognise.Part]) -> recognise.Part | None:
    """Handouts of one assignment can be much alike, so a file's name counts for more than its content."""
    return next((part for part in parts if recognise.same_name(copy.file.name, part)), copy.part)


def _best(copies: Sequence[Copy], notes: list[Note]) -> Copy:
    """The copy with the most work in it."""
    best = max(copies, key=lambda copy: (bool(copy.work), len(copy.work), copy.file.path))
    for other in copies:
        if other is best:
            continue
        marked, left = _apart(best.file, other.file)
        if _sources(other) == _sources(best):
            notes.append(Note(f"{marked} was marked; {left} is the same."))
        elif not other.work:
            notes.append(Note(f"{marked} was marked; {left} is the blank handout."))
        else:
            text = f"Two different copies: {marked} was marked, as it has more work in it, and not {left}."
            notes.append(Note(text, review=True))
    return best


def _sources(copy: Copy) -> list[tuple[str, str]]:
    return [(cell.kind, cell.source.strip()) for cell in copy.notebook.cells if cell.source.strip()]


def _apart(one: File, other: File) -> tuple[str, str]:
    """Names that tell two files apart."""
    return (one.name, other.name) if one.name != other.name else (_origin(one), _origin(other))


def _misfit(copy: Copy, assignment: Assignment) -> Note:
    if copy.part:
        likeness = f"looks like the notebook of another assignment, {copy.part.assignment.name}"
    else:
        likeness = f"does not look like {assignment.name}, and may be another assignment's notebook"
    return Note(f"{copy.file.name} {likeness}. It was marked as {assignment.name}.", review=True)


def _repairs(copy: Copy) -> Iterator[Note]:
    name = copy.file.name
    if copy.file.suffix == ".py":
        yield Note(f"{name} is a script, and was split into cells.")
    elif not name.endswith(".ipynb"):
        yield Note(f"{name} was read as a notebook, despite its ending.")
    for position, cell in enumerate(copy.notebook.cells, 1):
        if "<<<<<<<" in cell.source and notebook.CONFLICT.search(cell.source):
            yield Note(f"Cell {position} of {name} has merge conflict markers.", review=True)


def _beside(
    chosen: Sequence[Copy], contents: Contents, assignment: Assignment, notes: list[Note]
) -> dict[str, bytes]:
    """The student's other files in the notebook's folder and below it."""
    folder = chosen[0].file.path[:-1]
    taken = {copy.file.path for copy in contents.copies if copy.part} | {copy.file.path for copy in chosen}
    taken |= {file.path for file, _ in contents.broken}
    taken |= {file.path[:end] for file in contents.files for end in range(len(file.path))}  # opened zips
    found: dict[str, bytes] = {}
    for file in contents.files:
        inner = file.path[len(folder) :]
        if file.path[: len(folder)] != folder or file.path in taken or file.name == TIMESTAMP:
            continue
        if file.suffix in _NOT_FOR_CODE or any(part.lower().endswith(".zip") for part in inner[:-1]):
            continue
        name = "/".join(inner)
        try:
            if "\0" in name or max(len(part.encode()) for part in inner) > 255 or len(name.encode()) > 1000:
                raise Unreadable(f"{name[:80]!r} is not a usable file name.")
            data = file.read()
        except Unreadable as cause:
            notes.append(Note(f"{cause} It was left out.", review=True))
            continue
        if name not in assignment.files:
            found[name] = data
        elif data.splitlines() != assignment.files[name].splitlines():
            notes.append(Note(f"The assignment's own {name} was used, and not the one handed in."))
        if file.label and file.label.system == "canvas":
            first_name = re.sub(r"-(\d+|[0-9a-f-]{36})(?=\.\w+$)", "", name)
            if first_name != name and first_name not in found and first_name not in assignment.files:
                found[first_name] = data
                notes.append(Note(f"{name} is also there as {first_name}: Canvas renames a second upload."))
    return found


def _stamped(plain: Submission, file: File, files: Sequence[File]) -> Submission:
    """The submission with where it came from, and when."""
    time, doubt = (file.label.time, file.label.doubt) if file.label else _timestamp(file, files)
    notes = (*plain.notes, Note(doubt, review=True)) if doubt else plain.notes
    lms = file.label.details() if file.label else LmsDetails()
    return replace(plain, origin=_origin(file), submitted_at=time, lms=lms, notes=notes)


def _timestamp(beside: File, files: Sequence[File]) -> tuple[datetime | None, str]:
    """The time in the outermost timestamp file above this one: the student could have written any other."""
    stamps = [
        file
        for file in files
        if file.name == TIMESTAMP and file.trusted and beside.path[: len(file.path) - 1] == file.path[:-1]
    ]
    if not stamps:
        return None, ""
    try:
        text = min(stamps, key=lambda file: len(file.path)).read()[:200].decode("utf-8-sig", "replace")
        return tables.moment(text), ""
    except (ValueError, Unreadable) as problem:
        return None, f"The hand-in time in {TIMESTAMP} was not used: {problem}"


def _origin(file: File) -> str:
    if not file.label:
        return "/".join(file.path[1:]).rstrip("/") or file.path[0]
    return file.label.origin if file.name in ("", file.label.file) else f"{file.label.origin}/{file.name}"
