"""What the gradebook knows of each assignment over time: its handouts, and its questions' former ids."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import fields, replace

from autograder.errors import UserError
from autograder.gradebook import rosters
from autograder.gradebook.encoding import decode, digest, encode
from autograder.gradebook.store import Gradebook
from autograder.model import Assignment, Notebook, Outline

_TABLES_BY_QUESTION = ("marks", "awards", "comments")


def register(book: Gradebook, assignment: Assignment) -> Assignment:
    """Store the assignment as it now is. Give it back with its past, ready to be graded with."""
    name, ids = assignment.name, [question.id for question in assignment.questions]
    with book.transaction():
        if name in book.assignments():
            _refuse_reused_ids(book, assignment)
            _carry_marks_over(book, name, ids)
        else:
            _add(book, name)
        for notebook in (*assignment.earlier_handouts, *assignment.handouts):
            keep_handout(book, name, notebook)
        assignment = _with_its_past(book, assignment)
        outline = Outline(**{field.name: getattr(assignment, field.name) for field in fields(Outline)})
        book.write(
            "UPDATE assignments SET version = ?1, outline = ?2 WHERE name = ?3 AND outline != ?2",
            *(outline.version, encode(outline), name),
        )
    return assignment


def keep_handout(book: Gradebook, name: str, notebook: Notebook) -> None:
    book.write(
        "INSERT OR IGNORE INTO handouts VALUES (?, ?, ?)", name, _text_digest(notebook), encode(notebook)
    )


def other_names(book: Gradebook, name: str) -> list[str]:
    return book.column("SELECT name FROM other_names WHERE assignment = ? ORDER BY rowid DESC", name)


def add_other_name(book: Gradebook, name: str, other: str) -> None:
    book.write("INSERT OR IGNORE INTO other_names VALUES (?, ?)", name, other)


def refuse_if_renamed(book: Gradebook, assignment: Assignment, works: Sequence[str]) -> None:
    """Stop if this work has hand marks under an assignment that the course no longer has."""
    names = book.assignments()
    if assignment.name in names:
        return
    for old in names:
        is_another = old in assignment.siblings and assignment.name not in other_names(book, old)
        if is_another or not book.row("SELECT 1 FROM marks WHERE assignment = ?", old):
            continue
        seen = set(book.column("SELECT work FROM attempts WHERE assignment = ? AND unreadable = ''", old))
        if 2 * len(seen.intersection(works)) > len(set(works)):
            raise renamed_assignment(book, old, assignment.name)


def renamed_assignment(book: Gradebook, old: str, new: str) -> UserError:
    command = shlex.join(["autograder", "rename-assignment", old, new, "--out", str(book.out)])
    return UserError(
        f"{new} looks like {old}, whose marks are in {book.out}. If it was renamed, run `{command}`, "
        "and then this command again. Otherwise use another folder, with --out."
    )


def rename_assignment(book: Gradebook, old: str, new: str, who: str) -> None:
    """Carry all that an assignment has, and its published files, over to a new name."""
    if not new or new.startswith(".") or "/" in new:
        raise UserError(f"{new!r} cannot name an assignment.")
    with book.transaction():
        outline = replace(book.assignment(old), name=new)
        if new in book.assignments() or (book.out / new).exists():
            raise UserError(f"{book.out} already has {new}, and two assignments cannot be merged.")
        book.write("UPDATE assignments SET name = ?, outline = ? WHERE name = ?", new, encode(outline), old)
        for link in book.column("SELECT assignment FROM other_names WHERE name = ?", old):
            add_other_name(book, link, new)  # a second LTI link to it
        add_other_name(book, new, old)
        book.log(new, "rename", f"the assignment {old} is now called {new}", who=who)
    if (book.out / old).is_dir():
        (book.out / old).rename(book.out / new)


def rename_question(book: Gradebook, name: str, old: str, new: str, who: str) -> None:
    """Note that a question has a new id or, if `new` is empty, is dropped. It holds from the next grading."""
    with book.transaction():
        ids = _ids(book.assignment(name))
        if old == new:
            raise UserError("The new id is the same as the old one.")
        if old not in ids and new not in ids:
            raise UserError(f"{name} has no question {old!r}. Its questions are: {', '.join(ids)}.")
        if old in ids and new in ids:
            raise UserError(f"{name} has both {old} and {new}, and two questions cannot be merged.")
        book.write("REPLACE INTO renamed_questions VALUES (?, ?, ?)", name, old, new)
        book.log(name, "rename", f"{old} is now called {new}" if new else f"{old} is dropped", who=who)
        if new in ids:
            _move_marks(book, name, old, new)


def _add(book: Gradebook, name: str) -> None:
    grades = book.out / name / "grades.csv"
    if grades.exists():
        raise book.behind(grades, f"has nothing of {name}")
    book.write("INSERT INTO assignments VALUES (?, '', '')", name)
    rosters.start_with_class_roster(book, name)


def _refuse_reused_ids(book: Gradebook, assignment: Outline) -> None:
    """Stop if a marked question has moved to another id, and either id has been another question's."""
    before = {question.id: question.prompt for question in book.assignment(assignment.name).questions}
    after = {question.id: question.prompt for question in assignment.questions}
    for old, prompt in before.items():
        if not prompt or after.get(old) == prompt:
            continue
        new = next((id for id, text in after.items() if text == prompt and before.get(id) != prompt), None)
        if new and (old in after or new in before) and _has_hand_marks(book, assignment.name, old):
            raise UserError(
                f"The question that was {old} is now {new}, and {old if old in after else new} has been "
                "another one's id. Students' notebooks have the old ids, so answers and marks would change "
                "places, and nothing was graded. Give each question its old id, or one that none has had."
            )


def _carry_marks_over(book: Gradebook, name: str, ids: Collection[str]) -> None:
    """Move the marks of renamed questions. Stop if one with hand marks is gone, and nobody said why."""
    before, renamed = _ids(book.assignment(name)), _renamed(book, name, ids)
    for id in set(ids) - set(before):  # it is back, so what was said when it went no longer holds
        book.write("DELETE FROM renamed_questions WHERE assignment = ? AND old = ?", name, id)
    for old in before:
        if old in ids:
            continue
        if renamed.get(old):
            _move_marks(book, name, old, renamed[old])
        elif old not in renamed and _has_hand_marks(book, name, old):
            raise UserError(_vanished(book, name, old, ids))


def _renamed(book: Gradebook, name: str, ids: Collection[str]) -> dict[str, str]:
    """Each former id with the one of `ids` that it has become, or with "" if its question was dropped."""
    steps = dict(book.rows("SELECT old, new FROM renamed_questions WHERE assignment = ? ORDER BY old", name))
    found = {}
    for old in steps:
        id = old
        for _ in steps:  # a question may have been renamed more than once
            id = id if id in ids else steps.get(id, id)
        if old not in ids and (id in ids or id == ""):
            found[old] = id
    return found


def _has_hand_marks(book: Gradebook, name: str, question: str) -> bool:
    which = "WHERE assignment = ? AND question = ?"
    return any(book.row(f"SELECT 1 FROM {table} {which}", name, question) for table in ("marks", "awards"))


def _move_marks(book: Gradebook, name: str, old: str, new: str) -> None:
    for table in _TABLES_BY_QUESTION:
        book.write(
            f"UPDATE OR IGNORE {table} SET question = ? WHERE assignment = ? AND question = ?", new, name, old
        )


def _vanished(book: Gradebook, name: str, old: str, ids: Collection[str]) -> str:
    added = [id for id in ids if id not in _ids(book.assignment(name))]
    where = ["--assignment", name, "--out", str(book.out)]
    rename = shlex.join(
        ["autograder", "rename-question", old, added[0] if len(added) == 1 else "NEW", *where]
    )
    drop = shlex.join(["autograder", "drop-question", old, *where])
    return (
        f"{old} has hand marks, but {name} no longer has that question, so nothing was graded. If you "
        f"renamed it, run `{rename}`. If you took it out, run `{drop}`. Then grade again."
    )


def _with_its_past(book: Gradebook, assignment: Assignment) -> Assignment:
    """Earlier handouts and former ids can change a mark, so they are part of the version."""
    name = assignment.name
    present = {_text_digest(notebook) for notebook in assignment.handouts}
    rows = book.rows("SELECT digest, notebook FROM handouts WHERE assignment = ? ORDER BY rowid", name)
    earlier = {key: decode(notebook, Notebook) for key, notebook in rows if key not in present}
    renamed = {old: new for old, new in _renamed(book, name, _ids(assignment)).items() if new}
    if not earlier and not renamed:
        return assignment
    version = f"{assignment.version}+{digest((sorted(earlier), renamed))[:8]}"
    return replace(assignment, version=version, earlier_handouts=tuple(earlier.values()), renamed=renamed)


def _text_digest(notebook: Notebook) -> str:
    return digest([(cell.kind, cell.source) for cell in notebook.cells])


def _ids(assignment: Outline) -> list[str]:
    return [question.id for question in assignment.questions]
