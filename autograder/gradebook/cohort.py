"""Who is in the class, and whose submission counts for whom: hand-ins joined to the roster and the teams."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache

from autograder.errors import UserError
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import decode, read_time
from autograder.gradebook.rules import Ids, Rules
from autograder.model import LmsDetails, Person, Roster


@dataclass(slots=True)
class Member:
    """Someone who handed in, or was expected to."""

    student: str
    attempt: int | None = None
    work: str = ""  # the attempt's digest
    readable: bool = False
    origin: str = ""
    submitted_at: datetime | None = None
    lms: LmsDetails = LmsDetails()
    person: Person | None = None
    team: str = ""
    is_team: bool = False  # a hand-in under a team's name, which is no student
    extensions: list[datetime | float] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def load_cohort(book: Gradebook, name: str, rules: Rules) -> "Cohort":
    rows = book.db.execute(
        "SELECT e.student, attempt, digest, unreadable, origin, e.submitted_at, lms FROM entries e "
        "JOIN attempts a ON a.id = attempt WHERE e.assignment = ? ORDER BY e.id",
        (name,),
    )
    return _joined(tuple(rows), book.roster(name), rules)


class Cohort:
    """Never changed once it is made, as threads share it."""

    def __init__(self, rows: Iterable[tuple], people: tuple[Person, ...], rules: Rules) -> None:
        self.rules, self.people = rules, people
        self.warnings = list(rules.warnings)
        self.members = {
            student: Member(
                student, attempt, work, not unreadable, origin, read_time(time), decode(lms, LmsDetails)
            )
            for student, attempt, work, unreadable, origin, time, lms in rows
        }
        self._roster = Roster(self.people)
        self._by_person: dict[str, Member] = {}
        self._teams: dict[str, list[Member]] = defaultdict(list)
        if self.people:
            self._join_roster()
            self._join_roster_teams()
        self._join_teams()
        self._read_times()

    def get(self, student: str) -> Member:
        if member := self._find(student):
            return member
        raise UserError(f"There is no student {student!r}. The ids are in grades.csv.")

    def _find_any(self, ids: Ids) -> Member | None:
        return next(filter(None, map(self._find, ids)), None)

    def _find(self, student: str) -> Member | None:
        """The member meant by an id that someone typed."""
        if student in self.members:
            return self.members[student]
        if person := self._roster.with_id(student):
            return self._by_person[person.id]
        person = self._spellings.with_id(student)
        return self.members[person.id] if person else None

    @cached_property
    def _spellings(self) -> Roster:
        """The members as a roster, for its way with letter case, accents and leading zeros."""
        members = self.members.values()
        return Roster(Person(m.student, aliases=(m.origin, m.origin.rpartition("/")[2])) for m in members)

    def team_of(self, member: Member) -> list[Member]:
        return self._teams[member.team] if member.team else [member]

    def owner(self, member: Member) -> Member:
        """Whose hand-in counts: in a team, whoever first handed in the latest work that can be read."""
        if not member.team:
            return member
        team = self.team_of(member)
        rivals = [m for m in team if m.readable] or [m for m in team if m.attempt] or team
        timed = all(m.submitted_at for m in rivals)
        rivals = sorted(rivals, key=lambda m: (self._clock(m.submitted_at) if timed else 0, m.attempt or 0))
        return next(m for m in rivals if m.work == rivals[-1].work)

    def doubts(self, member: Member) -> list[str]:
        """Reasons for review that come from who handed in."""
        team, owner = self.team_of(member), self.owner(member)
        doubts = [doubt for mate in team for doubt in mate.doubts]
        rivals = [mate for mate in team if mate.attempt]
        if len({m.work for m in rivals}) > 1 and not all(m.submitted_at and m.readable for m in rivals):
            doubts.append(f"The team handed in different work. What {owner.student} handed in counts.")
        return doubts

    def mark_holders(self, member: Member) -> set[str]:
        """Every id under which a hand mark for this member may have been filed."""
        holders = set()
        for mate in self.team_of(member):
            holders.add(mate.student)
            if mate.person and mate.person.id not in self.members:  # their id while they were missing
                holders.add(mate.person.id)
        return holders

    def _clock(self, time: datetime | None) -> float:
        deadline = self.rules.deadline
        return (deadline.local(time) if deadline else time).timestamp() if time else 0

    def _join_roster(self) -> None:
        groups = []
        for member in self.members.values():
            if member.lms.system == "moodle" and (people := self._roster.group(member.lms.name)):
                groups.append((member, people))
            elif person := self._roster.find(member.student, member.lms):
                member.person = person
                first = self._by_person.setdefault(member.person.id, member)
                if first is not member:
                    for one, other in (first, member), (member, first):
                        one.doubts.append(f"The same person on the roster also handed in as {other.student}.")
        for person in self.people:
            if person.id not in self._by_person:
                # An id of another kind, such as a group's, can be spelled like this person's.
                student = f"{person.id} (roster)" if person.id in self.members else person.id
                self._by_person[person.id] = self.members[student] = Member(student, person=person)
        for group, people in groups:
            group.is_team = True
            for member in group, *(self._by_person[person.id] for person in people):
                member.team = group.lms.name or group.student

    def _join_roster_teams(self) -> None:
        teams: dict[str, list[Member]] = defaultdict(list)
        declared = {member.student for ids, _ in self.rules.teams if (member := self._find_any(ids))}
        for member in self.members.values():
            if member.person and member.person.team and not member.team and member.student not in declared:
                teams[member.person.team].append(member)
        apart = []
        for team, members in teams.items():
            # An LMS says whether this assignment is team work. A class list does not.
            from_lms = all(member.person and member.person.system for member in members)
            if from_lms or len({member.work for member in members if member.attempt}) < 2:
                for member in members:
                    member.team = team
            else:
                apart.append(team)
        if apart:
            self.warnings.append(
                f"In the roster's teams {', '.join(apart)}, members handed in different work and keep their "
                "own marks. To give a team one mark, list it in teams.csv."
            )

    def _join_teams(self) -> None:
        for ids, team in self.rules.teams:
            student, member = ids[0], self._find_any(ids)
            if member is None and not self.people:
                member = self.members[student] = Member(student)
            if member is None:
                self.warnings.append(f"teams.csv names {student}, who is not on the roster.")
            else:
                member.team = team
        for team in dict.fromkeys(team for _, team in self.rules.teams):
            member = self._find(team)
            # A team called 7 must not take over the work of the student whose id is 7.
            if member and not (member.team or member.person or team.isdecimal()):
                member.team, member.is_team = team, True
        for member in self.members.values():
            if member.team:
                self._teams[member.team].append(member)

    def _read_times(self) -> None:
        for ids, time in sorted(self.rules.timestamps, key=lambda row: self._clock(row[1])):
            for member in self._named(ids, "timestamps.csv"):
                member.submitted_at = time
        extensions: list[tuple[Ids, datetime | float]] = [*self.rules.extended_to, *self.rules.extended_by]
        for ids, extension in extensions:
            for member in self._named(ids, "extensions.csv"):
                member.extensions.append(extension)

    def _named(self, ids: Ids, file: str) -> list[Member]:
        if member := self._find_any(ids):
            return [member]
        student = ids[0]
        if student not in self._teams:
            self.warnings.append(f"{file} names {student}, who matches no submission and nobody on a roster.")
        return self._teams.get(student, [])


# The marking page asks about the same class at every key press.
_joined = lru_cache(maxsize=2)(Cohort)
