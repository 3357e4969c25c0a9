"""The roster: who is listed for each assignment, and joining a new list to the students who are known."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.gradebook import students
from autograder.gradebook.encoding import decode, encode
from autograder.gradebook.store import Gradebook
from autograder.model import Person, Roster
from autograder.model.identity import counterpart, is_someone_else

REMOVED = "SELECT id FROM students WHERE removed_at IS NOT NULL"


@dataclass(frozen=True)
class Listing:
    student: int
    person: Person
    dropped: bool  # only an earlier roster had them


def listings(book: Gradebook, name: str) -> list[Listing]:
    """Everyone who has been on this assignment's roster."""
    rows = book.rows(
        "SELECT student, person, dropped FROM listings WHERE assignment = ? ORDER BY rowid", name
    )
    return [Listing(student, decode(person, Person), bool(dropped)) for student, person, dropped in rows]


def listed(book: Gradebook, name: str) -> dict[int, Person]:
    """Who is on this assignment's roster now, by student."""
    return {each.student: each.person for each in listings(book, name) if not each.dropped}


def roster_of(people: dict[int, Person]) -> Roster:
    return Roster(dict.fromkeys(people.values()))


def ever_listed(book: Gradebook, name: str) -> dict[int, Person]:
    """The roster, and those who have left it. Their files must go on being read as they were."""
    everyone = listings(book, name)
    present = {each.student: each.person for each in everyone if not each.dropped}
    gone = {each.student: each.person for each in everyone if each.dropped}
    if not gone:
        return present
    roster = roster_of(present)
    return present | {student: person for student, person in gone.items() if _is_new_to(roster, person)}


def remembered_roster(book: Gradebook, names: Sequence[str], given: Roster | None = None) -> Roster:
    """Whom to look for in the files of these assignments: the `given` roster, and everyone listed before.

    An id that a person joined, separated or removed is there too, so that no other id is read out of it.
    """
    sources = [name for name in book.assignments() if name in names]
    if len(sources) < len(names) and (usual := book.value("SELECT roster_of FROM class")):
        sources.append(usual)
    people = {student: person for name in sources for student, person in ever_listed(book, name).items()}
    known = Roster(given.people) if given else roster_of(people)
    by_hand = book.column(f"SELECT DISTINCT alias FROM aliases WHERE by_hand OR student IN ({REMOVED})")
    others = dict.fromkeys([*people.values(), *map(Person, by_hand)]) if known else {}
    return Roster([*known.people, *(person for person in others if _is_new_to(known, person))])


def _is_new_to(roster: Roster, person: Person) -> bool:
    return not any(map(roster.lists, person.ids))


def start_with_class_roster(book: Gradebook, name: str) -> None:
    book.write(
        "INSERT INTO listings SELECT ?, student, person, dropped FROM listings, class "
        "WHERE assignment = roster_of ORDER BY listings.rowid",
        name,
    )


def use_roster(book: Gradebook, name: str, roster: Roster) -> None:
    """Make this the assignment's roster, and join the work that it explains to its students.

    A list that holds for the whole term is also the roster of assignments to come, and the others gain
    its newcomers.
    """
    with book.transaction():
        if not is_in_use(book, name, roster):
            list_people(book, name, roster)
        _join_unlisted(book, name)
        if roster.holds_all_term:
            _share(book, name, roster.system)
            book.write("UPDATE class SET roster_of = ?1 WHERE roster_of IS NOT ?1", name)


def is_in_use(book: Gradebook, name: str, roster: Roster) -> bool:
    return Counter(listed(book, name).values()) == Counter(roster.people)


def list_people(book: Gradebook, name: str, roster: Roster) -> None:
    """List exactly these people for this assignment, each under the record that they already have."""
    people, before = _records(book, name, roster), listed(book, name)
    for student, person in people.items():
        if student in before and before[student].team != person.team:
            text = f"the roster's team: {before[student].team or 'none'} -> {person.team or 'none'}"
            book.log(name, "student", text, student=student, shown_as=person.id)
    book.write("UPDATE listings SET dropped = 1 WHERE assignment = ?", name)
    _list(book, name, people)


def known_students(book: Gradebook, name: str, roster: Roster) -> dict[Person, list[int]]:
    """The records that earlier rosters have for these people, this assignment's first."""
    found: dict[Person, list[int]] = defaultdict(list)
    for other in sorted(book.assignments(), key=lambda other: other != name):
        earlier = listings(book, other)
        records = defaultdict(list)
        for listing in earlier:
            records[listing.person].append(listing.student)
        for person, row in counterparts(roster, earlier, same_assignment=other == name).items():
            found[person] += [student for student in records[row] if student not in found[person]]
    return dict(found)


def number_alike(system: str, other: str, same_assignment: bool) -> bool:
    """Whether a person has one main id on both kinds of roster. Moodle's changes with the assignment."""
    return system == other and (system != "moodle" or same_assignment)


def counterparts(roster: Roster, earlier: Sequence[Listing], same_assignment: bool) -> dict[Person, Person]:
    """The earlier row of each person who had one. No row stands for two people."""
    pairs: dict[Person, Person] = {}
    for system in dict.fromkeys(listing.person.system for listing in earlier):
        rows = Roster(dict.fromkeys(each.person for each in earlier if each.person.system == system))
        same_ids = number_alike(system, roster.system, same_assignment)
        claims = defaultdict(list)
        for person in roster.people:
            if row := counterpart(person, rows, same_ids):
                claims[row].append(person)
        for row, people in claims.items():
            if len(people) > 1:
                people = [person for person in people if same_ids and person.id == row.id]
            for person in people:
                pairs.setdefault(person, row)
    return pairs


def _records(book: Gradebook, name: str, roster: Roster) -> dict[int, Person]:
    """Each person's record. Several that turn out to be one person's are merged."""
    known = known_students(book, name, roster)
    claims = Counter(student for records in known.values() for student in records[1:])
    claims.update({records[0] for records in known.values()})
    people: dict[int, Person] = {}
    for person in roster.people:
        records = known.get(person, [])
        student = records[0] if records and records[0] not in people else students.add_student(book)
        for other in records[1:]:
            if claims[other] == 1:
                for assignment in book.assignments():
                    students.merge(book, assignment, other, student)
        people[student] = person
    return people


def _list(book: Gradebook, name: str, people: dict[int, Person]) -> None:
    rows = [(name, student, encode(person)) for student, person in people.items()]
    book.db.executemany("REPLACE INTO listings VALUES (?, ?, ?, 0)", rows)


def _share(book: Gradebook, name: str, system: str) -> None:
    """Bring the other assignments' rosters up to date. They lose nobody: who left may have work there."""
    people = listed(book, name)
    for other in book.assignments():
        theirs = listed(book, other)
        roster = roster_of(theirs)
        if other == name or (roster and (roster.system != system or not roster.holds_all_term)):
            continue
        holders = {person.id: student for student, person in theirs.items()}
        news = {}
        for student, person in people.items():
            # Today's teams are not those in which the earlier work was done.
            updated = replace(person, team=theirs[student].team if student in theirs else "")
            if theirs.get(student) != updated and holders.get(person.id, student) == student:
                news[student] = updated
        if news:
            _list(book, other, news)
            _join_unlisted(book, other)


def _join_unlisted(book: Gradebook, name: str) -> None:
    """Give each listed student the work that came, before this roster did, under an id that is theirs."""
    people = listed(book, name)
    roster, student_of = roster_of(people), {person: student for student, person in people.items()}
    formerly = {listing.student: listing.person for listing in listings(book, name) if listing.dropped}
    aliases = students.aliases(book, name)
    file_names = [id for id, alias in aliases.items() if not alias.lms.system]
    within = roster.ids_within(file_names, [name, book.assignment(name).title])
    namesakes = students.brightspace_numbers(book)
    removed = set(book.column(REMOVED))
    joined: set[int] = set()
    for id, alias in aliases.items():
        if alias.by_hand or alias.student in joined:
            continue
        typed = within.get(id, id)
        person = roster.find(typed, students.with_namesakes(id, alias.lms, namesakes))
        if alias.student in people:
            rivals = [person] if person else roster.brightspace_namesakes(alias.lms)
            if rival := next((each for each in rivals if student_of[each] != alias.student), None):
                _doubt_owner(book, name, alias.student, id, rival)
        elif alias.student in removed and typed != id:
            continue  # s01_old was taken out as a stray file, which does not make it s01's latest
        elif person and not is_someone_else(formerly.get(alias.student, person), person):
            joined.add(alias.student)
            students.merge(book, name, alias.student, student_of[person])
            if typed != id or typed == person.id:
                students.show_as(book, name, student_of[person], typed)


def _doubt_owner(book: Gradebook, name: str, student: int, alias: str, person: Person) -> None:
    doubt = (
        f"An earlier roster gave the id {alias} to this student, and by today's it may be {person.id}'s. "
        f"If that work is {person.id}'s, `autograder separate` takes it away, and `autograder join` moves it."
    )
    has_work = "EXISTS (SELECT 1 FROM attempts WHERE assignment = ?2 AND student = ?3 AND alias = ?4)"
    book.write(
        f"UPDATE entries SET doubt = ?1 WHERE assignment = ?2 AND student = ?3 AND {has_work}",
        *(doubt, name, student, alias),
    )
