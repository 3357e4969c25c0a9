"""Files submissions under their students. Whose an id is gets decided here, once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.gradebook import assignments, one_class, rosters, students
from autograder.gradebook.attempts import Entry
from autograder.gradebook.encoding import decode, encode, now, storable
from autograder.gradebook.store import Gradebook
from autograder.gradebook.works import Arrival, renew_reading, storing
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
        self._namesakes = students.brightspace_numbers(book)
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
            student = (
                self._placed_with(arrival)
                or self._known_student(arrival.submission)
                or self._join_new_id(arrival, in_batch)
            )
            renew_reading(self._book, self._name, student, arrival)
            attempts.append(Entry.load(self._book, self._name, student).add(arrival, received_at))
        return attempts

    def _placed_with(self, arrival: Arrival) -> int | None:
        """The student to whom a person gave this very file."""
        return self._book.value(
            "SELECT student FROM attempts INDEXED BY attempts_placed "
            "WHERE placed AND work = ? AND assignment = ? AND (alias = ? OR origin = ?)",
            *(arrival.work, self._name, arrival.submission.student, storable(arrival.submission.origin)),
        )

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
        book, name, submission = self._book, self._name, arrival.submission
        id = submission.student
        person = self._roster.find(id, students.with_namesakes(id, submission.lms, self._namesakes))
        misread = self._under_another_id(arrival, in_batch)
        if (
            misread
            and not person
            and not submission.lms.system
            and any(note.review for note in submission.notes)
        ):
            return misread.student  # today's reading is the doubtful one
        if person:
            student = self._student_of[person]
        else:
            student = students.in_another_assignment(book, id, submission.lms) or students.add_student(book)
        students.add_alias(book, name, id, student, submission.lms)
        if misread and misread.student != student:
            self._take_over(misread, arrival, student)
        if misread or (person and person.id == id):
            students.show_as(book, name, student, id)
        return student

    def _under_another_id(self, arrival: Arrival, in_batch: set[str]) -> Entry | None:
        """The student to whom this very file was given, when another id was read out of its path.

        Without a roster, `extension/s4.ipynb` may have been taken for the work of a student `extension`.
        A listed student gives a file up only if an LMS named it.
        """
        submission = arrival.submission
        rows = self._book.rows(
            "SELECT student, alias FROM attempts INDEXED BY attempts_by_work "
            "WHERE work = ? AND assignment = ? AND origin = ?",
            *(arrival.work, self._name, storable(submission.origin)),
        )
        for student, alias in rows:
            if submission.student not in submission.origin or alias not in submission.origin:
                continue
            if submission.lms.system or (alias not in in_batch and student not in self._listed):
                return Entry.load(self._book, self._name, student)
        return None

    def _take_over(self, misread: Entry, arrival: Arrival, student: int) -> None:
        """Give the student this file's attempt and its marks, and all the rest of an id that was nobody's."""
        id, origin = arrival.submission.student, storable(arrival.submission.origin)
        if misread.student not in self._listed and all(each.origin == origin for each in misread.attempts):
            students.merge(self._book, self._name, misread.student, student)
            return
        same = [each.id for each in misread.attempts if (each.work, each.origin) == (arrival.work, origin)]
        misread.log("student", f"{origin} is {id}'s")
        students.move_attempts(self._book, misread, same, student, id)
        for attempt in same:
            self._book.write("UPDATE attempts SET alias = ?, placed = 0 WHERE id = ?", id, attempt)
