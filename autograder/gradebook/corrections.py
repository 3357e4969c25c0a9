"""Ways for an instructor to put things right. Each is recorded in the history, and each can be undone."""

from collections.abc import Sequence

from autograder.errors import UserError
from autograder.gradebook import rosters, students
from autograder.gradebook.attempts import Entry
from autograder.gradebook.cohort import load_cohort
from autograder.gradebook.encoding import now
from autograder.gradebook.members import Member
from autograder.gradebook.store import Gradebook
from autograder.gradebook.totals import awarded
from autograder.model import LmsDetails
from autograder.model.roster import names_only_the_work


def team_entries(book: Gradebook, name: str, student: str) -> list[Entry]:
    """The attempts of the student whom a typed id means, and of each team-mate who has any."""
    with book.transaction(read_only=True):
        cohort = load_cohort(book, name)
        entries = [Entry.load(book, name, record) for record in cohort.records_of(cohort.get(student))]
    return [entry for entry in entries if entry.attempts]


def choose_attempt(book: Gradebook, name: str, student: str, attempt: int | None, *, who: str) -> None:
    """Make this attempt count, whatever is handed in later. With None, let the latest count again."""
    with book.transaction():
        entries = team_entries(book, name, student)
        if attempt is None:
            _clear_choice([entry for entry in entries if entry.chosen], student, who)
            return
        by_id = {each.id: (entry, each) for entry in entries for each in entry.attempts}
        if attempt not in by_id:
            ids = ", ".join(map(str, by_id)) or "none"
            raise UserError(f"{student} has no attempt {attempt}. Their attempts are: {ids}.")
        for entry in entries:
            book.write(
                "UPDATE entries SET chosen = 0 WHERE assignment = ? AND student = ?", name, entry.student
            )
        entry, wanted = by_id[attempt]
        entry.log("choice", f"attempt {attempt} is chosen to count", who)
        entry.count(wanted, chosen=True)


def join(book: Gradebook, names: Sequence[str], other: str, student: str, *, who: str) -> list[str]:
    """Give `student` all the work and marks of the id `other`. Returns the assignments in which it did."""
    joined = []
    with book.transaction():
        target = _record(book, names, student)
        _record(book, names, other)
        for name in names:
            cohort = load_cohort(book, name)
            source, kept = cohort.find(other), cohort.find(student)
            if source is None or source.record is None or source is kept:
                continue
            if kept and source.person and kept.person and source.person != kept.person:
                raise UserError(
                    f"{source.id} and {kept.id} are two people on the roster. If they worked together, list "
                    "them in teams.csv. Otherwise correct the roster."
                )
            _join_in(book, name, source, kept or Member(student, target), who)
            joined.append(name)
        if not joined:
            raise UserError(f"{other} and {student} are already one student.")
    return joined


def separate(book: Gradebook, names: Sequence[str], alias: str, *, who: str) -> list[str]:
    """Make the work that came under this id a student's of its own. Returns the assignments that had any."""
    holding = "SELECT DISTINCT student FROM attempts WHERE assignment = ? AND alias = ?"
    with book.transaction():
        holders = {name: found for name in names if (found := book.column(holding, name, alias))}
        if not holders:
            raise UserError(
                f"Nothing was handed in as {alias!r}. `autograder attempts` shows those ids, "
                "and `autograder move` gives one attempt to someone else."
            )
        target = students.add_student(book)
        for name, (holder, *others) in holders.items():
            entry = Entry.load(book, name, holder)
            if others or _is_their_own_id(book, entry, alias):
                raise UserError(
                    f"{alias} is a student's own id in {name}. For one attempt, use `autograder move`."
                )
            _separate_in(book, entry, alias, target, who)
    return list(holders)


def move_attempt(
    book: Gradebook, name: str, attempt: int, student: str, *, who: str, new: bool = False
) -> None:
    """Give one attempt, with its hand marks, to another student, who is known unless they are `new`."""
    with book.transaction():
        holder = book.value("SELECT student FROM attempts WHERE assignment = ? AND id = ?", name, attempt)
        if holder is None:
            raise UserError(f"{name} has no attempt {attempt}. `autograder attempts` shows a student's.")
        known = load_cohort(book, name).find(student)
        if known is None and not new:
            raise UserError(f"There is no student {student!r}. Check the id, or add --new to make one.")
        member = known or Member(student, None)
        if member.record == holder:
            raise UserError(f"Attempt {attempt} is already {member.id}'s.")
        target, source = member.record or students.add_student(book), Entry.load(book, name, holder)
        students.add_alias(book, name, member.id, target, LmsDetails())
        source.log("student", f"attempt {attempt} is {member.id}'s", who)
        book.log(
            name,
            "student",
            f"attempt {attempt} came from {source.shown_as}",
            student=target,
            shown_as=member.id,
            who=who,
        )
        students.move_attempts(book, source, [attempt], target, member.id)


def set_removed(book: Gradebook, names: Sequence[str], student: str, removed: bool, *, who: str) -> list[str]:
    """Take a student out of every list, or put them back. Nothing of theirs is deleted.

    The student is looked for in the assignments `names`. Returns all the assignments that they are in.
    """
    with book.transaction():
        record = _record(book, names, student)
        removed_at = book.row("SELECT removed_at FROM students WHERE id = ?", record)
        if removed_at is None:
            raise UserError(f"Only teams.csv names {student}. Take them out of that file.")
        if bool(removed_at[0]) == removed:
            raise UserError(f"{student} is already removed." if removed else f"{student} was not removed.")
        book.write("UPDATE students SET removed_at = ? WHERE id = ?", now() if removed else None, record)
        text = "removed from the class" if removed else "back in the class"
        changed = []
        for name in book.assignments():
            for member in load_cohort(book, name).members.values():
                if member.record == record:
                    book.log(name, "student", text, student=member.record, shown_as=member.id, who=who)
                    changed.append(name)
    return changed


def set_awarded(book: Gradebook, name: str, question: str, given: bool, *, who: str) -> None:
    """Give full marks for a question to everyone whose work can be read, or take that back."""
    with book.transaction():
        ids = [each.id for each in book.assignment(name).questions]
        if question not in ids:
            raise UserError(f"{name} has no question {question!r}. Its questions are: {', '.join(ids)}.")
        if given == (question in awarded(book, name)):
            raise UserError(
                f"The class already has {question}." if given else f"The class was not given {question}."
            )
        if given:
            book.write("INSERT INTO awards VALUES (?, ?)", name, question)
        else:
            book.write("DELETE FROM awards WHERE assignment = ? AND question = ?", name, question)
        text = f"everyone gets full marks for {question}" if given else f"{question} is marked as usual again"
        book.log(name, "award", text, who=who, question=question)


def expire_results(book: Gradebook, name: str, ids: Sequence[str], *, who: str) -> None:
    """Have these students, or with no ids everyone, graded again although nothing has changed."""
    expire = "UPDATE results SET expired = 1 WHERE id IN (SELECT result FROM attempts WHERE assignment = ?"
    with book.transaction():
        if not ids:
            book.write(f"{expire})", name)
            book.log(name, "request", "everyone is to be graded again", who=who)
        cohort = load_cohort(book, name)
        for member in map(cohort.get, ids):
            for record in cohort.records_of(member):
                book.write(f"{expire} AND student = ?)", name, record)
            book.log(
                name, "request", "to be graded again", student=member.record, shown_as=member.id, who=who
            )


def _clear_choice(chosen: Sequence[Entry], student: str, who: str) -> None:
    if not chosen:
        raise UserError(f"No attempt of {student}'s was chosen, so the latest already counts.")
    for entry in chosen:
        latest = entry.latest()
        entry.log("choice", f"the latest counts again, which is attempt {latest.id}", who)
        entry.count(latest)


def _join_in(book: Gradebook, name: str, source: Member, kept: Member, who: str) -> None:
    assert source.record
    target = kept.record or students.add_student(book)
    for id, alias in students.aliases(book, name).items():
        if alias.student != source.record:
            continue
        which = "WHERE assignment = ? AND alias = ?"
        book.write(f"UPDATE attempts SET placed = 1 {which} AND student = ?", name, id, source.record)
        if not alias.lms.system and names_only_the_work(id, book.assignments()):
            book.write(f"DELETE FROM aliases {which}", name, id)  # the next Untitled3 may be anyone's
        else:
            book.write(f"UPDATE aliases SET by_hand = 1 {which}", name, id)
    if not (source.attempt and kept.attempt):  # otherwise the merge says so, before it picks an attempt
        book.log(
            name, "student", f"{source.id} is the same student", student=target, shown_as=kept.id, who=who
        )
    students.merge(book, name, source.record, target, who)
    shown_as = kept.id
    if kept.person and not kept.attempt:
        shown_as = kept.person.id  # without the "(roster)" that told the two apart
    students.show_as(book, name, target, shown_as)


def _is_their_own_id(book: Gradebook, entry: Entry, alias: str) -> bool:
    if person := rosters.listed(book, entry.name).get(entry.student):
        return person.id == alias
    return entry.shown_as == alias and all(attempt.alias == alias for attempt in entry.attempts)


def _separate_in(book: Gradebook, entry: Entry, alias: str, target: int, who: str) -> None:
    name = entry.name
    entry.log("student", f"the work handed in as {alias} is someone else's", who)
    students.add_alias(book, name, alias, target, LmsDetails())
    give = "UPDATE aliases SET student = ?, by_hand = 1 WHERE assignment = ? AND alias = ?"
    book.write(give, target, name, alias)
    attempts = [attempt.id for attempt in entry.attempts if attempt.alias == alias]
    students.move_attempts(book, entry, attempts, target, alias)
    Entry.load(book, name, target).log("student", "is now a student of their own", who)


def _record(book: Gradebook, names: Sequence[str], student: str) -> int | None:
    """The one student whom this id means in all of these assignments that know it."""
    found = {name: member for name in names if (member := load_cohort(book, name).find(student))}
    if not found:
        raise UserError(f"There is no student {student!r}. The ids are in grades.csv.")
    records = {member.record for member in found.values() if member.record}
    if len(records) > 1:
        raise UserError(
            f"{student} may be different people in {' and '.join(found)}. Say which with --assignment."
        )
    return records.pop() if records else None
