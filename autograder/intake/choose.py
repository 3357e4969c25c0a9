"""Picks the copy to mark for each of an assignment's notebooks, and notes every choice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.intake import canvas
from autograder.intake.contents import Contents, Copy, Damaged
from autograder.intake.files import File, stem
from autograder.intake.naming import original
from autograder.intake.recognise import Part
from autograder.model import Assignment, Note


@dataclass
class Choice:
    copies: list[Copy] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def choose(contents: Contents, parts: Sequence[Part]) -> Choice:
    """Pick a copy for each of the `parts`, which are one assignment's."""
    choice = Choice()
    if not contents.copies:
        return choice
    if len(parts) == 1:
        considered = _choose_one(contents.copies, parts[0], choice)
    else:
        considered = _choose_several(contents.copies, parts, choice)
    others = [copy for copy in contents.copies if copy not in considered and copy.file.suffix != ".py"]
    if others:
        names = ", ".join(copy.file.name for copy in others)
        is_meant = any(_replaces(other.file, copy.file) for other in others for copy in choice.copies)
        choice.notes.append(Note(f"Not marked, as not part of this assignment: {names}.", review=is_meant))
    choice.notes += [_left_out(damaged, choice.copies) for damaged in contents.damaged]
    return choice


def _choose_one(copies: list[Copy], part: Part, choice: Choice) -> list[Copy]:
    """Add the copy for an assignment's only notebook to the choice. Returns those that were considered."""
    fitting = [copy for copy in copies if copy.part is part]
    if not any(copy.work for copy in fitting):  # the work may be in a notebook that was not recognised
        fitting += [copy for copy in copies if not copy.part and copy.work]
    considered = fitting or copies
    best = _best(considered, choice.notes)
    choice.copies.append(best)
    has_handout = bool(part.name)  # without one, there is nothing that a notebook should look like
    if best.part is not part and (best.part or has_handout):
        choice.notes.append(_misfit(best, part.assignment))
    return considered


def _choose_several(copies: list[Copy], parts: Sequence[Part], choice: Choice) -> list[Copy]:
    """Add a copy for each notebook to the choice. Returns those that were considered."""
    considered = []
    for part in parts:
        fitting = [copy for copy in copies if _part_of(copy, parts) is part]
        considered += fitting
        if not fitting:
            choice.notes.append(Note(f"{part.name} was not handed in.", review=True))
            continue
        best = _best(fitting, choice.notes)
        if best.notebook.name != part.name:
            choice.notes.append(Note(f"{best.file.name} was marked as {part.name}."))
        choice.copies.append(_named_as(best, part))
    if considered:
        return considered
    best = _best(copies, choice.notes)
    choice.notes.append(_misfit(best, parts[0].assignment))
    choice.copies.append(_named_as(best, parts[0]))
    return copies


def _named_as(copy: Copy, part: Part) -> Copy:
    return replace(copy, notebook=replace(copy.notebook, name=part.name))


def _part_of(copy: Copy, parts: Sequence[Part]) -> Part | None:
    """Find a copy's handout. Those of one assignment can be much alike, so its name counts for most."""
    names = [copy.file.name]
    if copy.file.upload:
        names.append(canvas.first_name(copy.file.name))
    return next((part for name in names for part in parts if part.is_named(name)), copy.part)


def _best(copies: Sequence[Copy], notes: list[Note]) -> Copy:
    """Pick the last upload with any work in it or, where that is not known, the copy with the most work."""
    are_uploads = all(copy.file.upload for copy in copies)

    def merit(copy: Copy) -> tuple[bool, int, int, tuple[str, ...]]:
        upload = copy.file.upload if are_uploads else 0
        return bool(copy.work), upload, len(copy.work), copy.file.path

    best = max(copies, key=merit)
    for other in copies:
        if other is best:
            continue
        if are_uploads and other.file.upload != best.file.upload:
            notes.append(_why_not_the_upload(other, best))
        else:
            notes.append(_why_not_the_copy(other, best))
    return best


def _why_not_the_copy(other: Copy, best: Copy) -> Note:
    marked, left = _names_apart(best.file, other.file)
    if _sources(other) == _sources(best):
        return Note(f"{marked} was marked; {left} is the same.")
    if not other.work:
        return Note(f"{marked} was marked; {left} is the blank handout.")
    text = f"Two different copies: {marked} was marked, as it has more work in it, and not {left}."
    return Note(text, review=True)


def _why_not_the_upload(other: Copy, best: Copy) -> Note:
    marked, left = _names_apart(best.file, other.file)
    is_same = _sources(other) == _sources(best)
    if not is_same and _replaces(other.file, best.file):
        return Note(f"The last upload, {left}, is the blank handout, so {marked} was marked.", review=True)
    if is_same or not other.work:
        return _why_not_the_copy(other, best)
    if _replaces(best.file, other.file) and not _seems_later(other.file, best.file):
        return Note(f"{marked} was marked, as it was uploaded after {left}.")
    # Files with different names may have been handed in together, in any order.
    text = f"Two different copies: {marked} was marked, as it was uploaded later, and not {left}."
    return Note(text, review=True)


def _replaces(file: File, earlier: File) -> bool:
    """Whether the file is a later upload to Canvas under the same name."""
    return file.upload > earlier.upload > 0 and _uploaded_as(file) == _uploaded_as(earlier)


def _uploaded_as(file: File) -> str:
    assert file.label
    return original(stem(canvas.first_name(file.label.file))).casefold()


def _seems_later(file: File, other: File) -> bool:
    """Whether only this file was late. An old upload can be handed in again, and keeps its number."""
    assert file.label and other.label
    return file.label.late and not other.label.late


def _left_out(damaged: Damaged, chosen: Sequence[Copy]) -> Note:
    if any(_replaces(copy.file, damaged.file) for copy in chosen):
        return Note(f"{damaged.cause} A later upload replaced it.")
    return Note(f"{damaged.cause} It was left out.", review=True)


def _sources(copy: Copy) -> list[tuple[str, str]]:
    return [(cell.kind, cell.source.strip()) for cell in copy.notebook.cells if cell.source.strip()]


def _names_apart(one: File, other: File) -> tuple[str, str]:
    if one.name != other.name:
        return one.name, other.name
    return one.origin, other.origin


def _misfit(copy: Copy, assignment: Assignment) -> Note:
    if copy.part:
        likeness = f"looks like the notebook of another assignment, {copy.part.assignment.name}"
    else:
        likeness = f"does not look like {assignment.name}, and may be another assignment's notebook"
    return Note(f"{copy.file.name} {likeness}. It was marked as {assignment.name}.", review=True)
