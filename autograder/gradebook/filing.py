"""Files submissions under their students. Whose an id is gets decided here, once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.gradebook import assignments, one_class, rosters, students
from autograder.gradebook.attempts import Entry
from autograder.gradebook.encoding import decode, encode, now, storable
from autograder.gradebook.store import Gradebook
from autograder.gradebook.works import Arrival, storing
from autograder.model import Assignment, LmsDetails, Roster, Submission


def receive(
    book: Gradebook,
    offered: Sequence[Assignment],
    submissions: Iterable[Submission],
    roster: Roster | None = None,
    same_class: bool = False,
) -> list[Assignment]:
    """File a class's submissions, all or none. Give the assignments that they were for, as registered.

    `same_class` overrules the signs that the roster or the work is another class's.
    """
    met = []
    with storing(book, submissions) as arrivals, book.transaction():
        by_assignment = defaultdict(list)
        for arrival in arrivals:
            by_assignment[arrival.submission.assignment].append(arrival)
        for assignment in offered:
            name = assignment.name
            if name not in by_assignment:
                continue
            assignments.refuse_if_renamed(book, assignment, [each.work for each in by_assignment[name]])
            met.append(assignments.register(book, assignment))
            if not same_class:
                one_class.check_work(book, name, by_assignment[name], roster)
            if roster:
                take_roster(book, name, roster, same_class)
            Filing(book, name).file(by_assignment[name])
    return met


def take_roster(book: Gradebook, name: str, roster: Roster, same_class: bool = False) -> None:
    """Make this the assignment's roster, unless it looks like another class's."""
    with book.transaction():
        if not same_class:
            one_class.check_roster(book, name, roster)
        rosters.use_roster(book, name, roster)


def hand_in(book: Gradebook, submission: Submission) -> int:
    """File one submission for an assignment that is registered, and give its attempt."""
    with book.transaction():
        return Filing(book, submission.assignment).hand_in(submission)


class Filing:
    """Files work for one assignment, by its roster as it was when this was made."""

    def __init__(self, book: Gradebook, name: str) -> None:
        self._book, self._name = book, name
        self._listed = rosters.ever_listed(book, name)
        self._roster = rosters.roster_of(self._listed)
        self._student_of = {person: student for student, person in self._listed.items()}

    def hand_in(self, submission: Submission) -> int:
        """Store and file one submission, and give its attempt."""
        with self._book.transaction(), storing(self._book, [submission]) as arrivals:
            return self.file(arrivals)[0]

    def file(self, arrivals: Sequence[Arrival]) -> list[int]:
        """File work that came together, as part of the open transaction."""
        received_at = now()
        in_batch = {arrival.submission.student for arrival in arrivals}
        attempts = []
        for arrival in arrivals:
            student = self._known_student(arrival.submission) or self._join_new_id(arrival, in_batch)
            attempts.append(Entry.load(self._book, self._name, student).add(arrival, received_at))
        return attempts

    def _known_student(self, submission: Submission) -> int | None:
        """The student whose work has come under this id before."""
        which = "WHERE assignment = ? AND alias = ?"
        row = self._book.row(f"SELECT student, lms FROM aliases {which}", self._name, submission.student)
        if row is None:
            return None
        student, details = row
        if submission.lms.system and decode(details, LmsDetails) != submission.lms:
            values = encode(submission.lms), self._name, submission.student
            self._book.write(f"UPDATE aliases SET lms = ? {which}", *values)
        return student

    def _join_new_id(self, arrival: Arrival, in_batch: set[str]) -> int:
        book, name, id = self._book, self._name, arrival.submission.student
        person = self._roster.find(id, arrival.submission.lms)
        if person:
            student = self._student_of[person]
        else:
            student = students.in_another_assignment(
                book, id, arrival.submission.lms
            ) or students.add_student(book)
        students.add_alias(book, name, id, student, arrival.submission.lms)
        misread = self._misread_owner(arrival, in_batch)
        if misread and misread != student:
            students.merge(book, name, misread, student)
        if misread or (person and person.id == id):
            students.show_as(book, name, student, id)
        return student

    def _misread_owner(self, arrival: Arrival, in_batch: set[str]) -> int | None:
        """The unlisted student to whom this very file was given, when its path was read another way.

        Without a roster, `extension/s4.ipynb` may have been taken for the work of a student `extension`.
        """
        id, origin = arrival.submission.student, arrival.submission.origin
        rows = self._book.rows(
            "SELECT student, alias FROM attempts a INDEXED BY attempts_by_work WHERE work = ?1 "
            "AND assignment = ?2 AND origin = ?3 AND NOT EXISTS "
            "(SELECT 1 FROM attempts WHERE assignment = ?2 AND student = a.student AND origin != ?3)",
            *(arrival.work, self._name, storable(origin)),
        )
        for student, alias in rows:
            if id in origin and alias in origin and alias not in in_batch and student not in self._listed:
                return student
        return None
