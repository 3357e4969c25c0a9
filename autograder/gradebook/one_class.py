"""A results folder holds one class. This tells when a roster or a batch of work is another's.

Taking next term's class for this one would give its students the marks, and show them the notebooks, of
whoever had their ids before. So a likely sign is enough for a refusal, which the instructor can overrule.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from autograder.errors import UserError
from autograder.gradebook import rosters, students
from autograder.gradebook.encoding import read_time
from autograder.gradebook.store import Gradebook
from autograder.gradebook.works import Arrival
from autograder.model import LmsDetails, Person, Roster
from autograder.model.identity import is_someone_else, lasting_ids, same_name

FEW = 3  # fewer students than this say nothing about a class
BETWEEN_TERMS = timedelta(days=120)


class AnotherClass(UserError):
    def __init__(self, book: Gradebook, sign: str) -> None:
        super().__init__(
            f"This looks like another class than the one in {book.out}: {sign}. A results folder holds one "
            "class, so use another folder, with --out. If it is the same class, add --same-class."
        )
        self.sign = sign


def keep_samples_apart(book: Gradebook, sample: bool) -> None:
    """Refuse to mix the sample class with a real one."""
    if bool(book.value("SELECT is_sample FROM class")) == sample:
        return
    if book.assignments():
        held = "real results" if sample else "the sample class"
        raise UserError(f"{book.out} holds {held}. Choose another folder with --out.")
    book.write("UPDATE class SET is_sample = ?", sample)


def check_roster(book: Gradebook, name: str, roster: Roster) -> None:
    """Raise AnotherClass if this roster, given for this assignment, does not fit those before it."""
    sign = _lost_column(book, name, roster)
    if not sign and not rosters.is_in_use(book, name, roster):
        sign = _reused_id(book, name, roster) or _other_people(book, name, roster)
    if sign:
        raise AnotherClass(book, sign)


def check_work(book: Gradebook, name: str, arrivals: Sequence[Arrival], given: Roster | None) -> None:
    """Raise AnotherClass if this work does not fit what the assignment has. Call it before `use_roster`."""
    aliases = students.aliases(book, name)
    if not aliases:
        return
    sign = _reused_number(arrivals, aliases)
    remembered = rosters.roster_of(rosters.listed(book, name))
    if given and not remembered:
        sign = sign or _unlisted_class(arrivals, aliases, given)
    if remembered and not given:
        sign = sign or _strangers(arrivals, aliases, remembered)
    names_agree = given and remembered and all(person.name for person in given.people)
    if not names_agree:
        sign = sign or _a_term_later(book, name, arrivals)
    if sign:
        raise AnotherClass(book, sign)


# Signs in a roster. Each gives the words for it, or "".


def _lost_column(book: Gradebook, name: str, roster: Roster) -> str:
    """A sheet may leave out other assignments' columns, so there the sign is the title with a new id."""
    for other, column, title, seen in book.rows(
        "SELECT assignment, column_id, column_title, column_ids FROM sheets"
    ):
        new_titles = [each for id, each in roster.columns.items() if id not in seen.split()]
        is_replaced = bool(new_titles) if other == name else title in new_titles
        if (
            column
            and column not in roster.columns
            and is_replaced
            and _has_system(book, other, roster.system)
        ):
            return f"{other}'s marks went in the LMS's column {column}, which this sheet has replaced"
    return ""


def _has_system(book: Gradebook, name: str, system: str) -> bool:
    return any(person.system == system for person in rosters.listed(book, name).values())


def _reused_id(book: Gradebook, name: str, roster: Roster) -> str:
    for other in book.assignments():
        for listing in rosters.listings(book, other):
            before = listing.person
            after = _holder(before, roster, same_assignment=other == name)
            if after and is_someone_else(before, after):
                return f"{before.id} was {_described(before)}, and is now {_described(after)}"
    return ""


def _holder(before: Person, roster: Roster, same_assignment: bool) -> Person | None:
    """Who has this person's id on the new roster."""
    if rosters.number_alike(before.system, roster.system, same_assignment) and before.id in roster.by_id:
        return roster.by_id[before.id]
    for id in lasting_ids(before):
        # One kind of number may equal another by chance, and two people may share an address.
        if not id.isdigit() and (id == before.id or "@" not in id):
            return roster.with_id(id)
    return None


def _described(person: Person) -> str:
    return person.name or next(id for id in person.ids if "@" in id)


def _other_people(book: Gradebook, name: str, roster: Roster) -> str:
    """Rosters of different kinds, and anonymous worksheets, may have nothing to compare."""
    earlier = {
        student
        for other in book.assignments()
        for student, person in rosters.listed(book, other).items()
        if person.system == roster.system and (other == name or lasting_ids(person))
    }
    if not earlier:
        return ""
    with_work = students.aliases(book, name)
    known = rosters.known_students(book, name, roster)
    familiar = [person for person in roster.people if person in known or person.id in with_work]
    staying = earlier & {student for records in known.values() for student in records}
    if _is_minority(len(familiar), len(roster.people)) and _is_minority(len(staying), len(earlier)):
        return f"the roster has {len(staying)} of its {len(earlier)} students, among {len(roster.people)}"
    return ""


# Signs in a batch of work.


def _reused_number(arrivals: Sequence[Arrival], aliases: dict[str, students.Alias]) -> str:
    for arrival in arrivals:
        id, after = arrival.submission.student, arrival.submission.lms
        before = aliases[id].lms if id in aliases else LmsDetails()
        # A download has "Participant", or a name run together, where it does not spell a person's out.
        spelled_out = " " in before.name and " " in after.name
        if (
            spelled_out
            and before.system == after.system == "moodle"
            and not same_name(before.name, after.name)
        ):
            return f"{id} was {before.name}, and is now {after.name}"
    return ""


def _unlisted_class(arrivals: Sequence[Arrival], aliases: dict[str, students.Alias], roster: Roster) -> str:
    """The first roster, with work from new students, where those who handed in before are mostly absent."""
    handing_in = {arrival.submission.student for arrival in arrivals}
    within = roster.ids_within(list(aliases))
    staying = [
        id for id, alias in aliases.items() if id in handing_in or roster.find(within.get(id, id), alias.lms)
    ]
    if len(aliases) >= FEW and handing_in - aliases.keys() and _is_minority(len(staying), len(aliases)):
        return f"the roster has {len(staying)} of the {len(aliases)} students who handed in before"
    return ""


def _strangers(arrivals: Sequence[Arrival], aliases: dict[str, students.Alias], roster: Roster) -> str:
    strangers = [
        submission
        for submission in (arrival.submission for arrival in arrivals)
        if submission.student not in aliases
        and not roster.find(submission.student, submission.lms)
        and not roster.group(submission.lms.name)
    ]
    if len(strangers) >= FEW and 2 * len(strangers) > max(len(arrivals), len(roster.people)):
        return f"{len(strangers)} of these {len(arrivals)} students are not on its roster"
    return ""


def _a_term_later(book: Gradebook, name: str, arrivals: Sequence[Arrival]) -> str:
    rows = book.rows("SELECT alias, work, received_at FROM attempts WHERE assignment = ? ORDER BY id", name)
    seen = {(alias, work) for alias, work, _ in rows}
    last_heard = {alias: received_at for alias, _, received_at in rows}
    for arrival in arrivals:
        id = arrival.submission.student
        last = None if (id, arrival.work) in seen else read_time(last_heard.get(id))
        if last and datetime.now(UTC) - last > BETWEEN_TERMS:
            return f"{id} has new work for {name}, for the first time since {last:%Y-%m-%d}"
    return ""


def _is_minority(part: int, whole: int) -> bool:
    return 2 * part < whole
