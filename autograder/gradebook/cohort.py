"""Whose submission counts for whom, and when it was due: the students joined to the class's rules."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache

from autograder.errors import UserError
from autograder.gradebook.filenames import clashing
from autograder.gradebook.members import Member, Rows
from autograder.gradebook.order import Order
from autograder.gradebook.rules import Ids, Rules, stored_rules
from autograder.gradebook.store import Gradebook
from autograder.gradebook.zones import zone
from autograder.model import Person, Roster


def load_cohort(book: Gradebook, name: str) -> "Cohort":
    with book.transaction(read_only=True):
        return _cached(Rows.read(book, name), stored_rules(book, name), book.timezone())


class Cohort:
    """Never changed once it is made, as threads share it."""

    def __init__(self, rows: Rows, rules: Rules, timezone: str) -> None:
        self.rules = rules
        self.deadline = rules.deadline
        if self.deadline:
            timezone = self.deadline.timezone or timezone
            self.deadline = replace(self.deadline, timezone=timezone)
        self.warnings = list(rules.warnings)
        self.members = {member.id: member for member in rows.members()}
        self._order = Order(zone(timezone))
        self._aliases = dict(rows.aliases)
        self._by_record = {member.record: member for member in self.members.values()}
        self._by_person = {member.person: member for member in self.members.values() if member.person}
        self.roster = Roster(self._by_person)
        self._teams: dict[str, list[Member]] = defaultdict(list)
        self._join_moodle_groups()
        self._join_roster_teams()
        self._join_declared_teams()
        self._apply_times()

    def get(self, id: str) -> Member:
        """The member meant by an id that someone typed."""
        if member := self.find(id):
            return member
        raise UserError(f"There is no student {id!r}. The ids are in grades.csv.")

    def find(self, id: str) -> Member | None:
        if id in self.members and self.members[id].is_team and id in self.roster.by_id:
            return self._by_person[self.roster.by_id[id]]  # Moodle numbers groups and participants apart
        if id in self.members:
            return self.members[id]
        if id in self._aliases and self._aliases[id] in self._by_record:
            return self._by_record[self._aliases[id]]
        if person := self.roster.with_id(id):
            return self._by_person[person]
        spelled = self._spellings.with_id(id)
        return self.members[spelled.id] if spelled else None

    def team_of(self, member: Member) -> list[Member]:
        return self._teams[member.team] if member.team else [member]

    def records_of(self, member: Member) -> list[int]:
        """The students under whom this member's marks and history may be filed: theirs and their team's."""
        return [mate.record for mate in self.team_of(member) if mate.record]

    def owner(self, member: Member) -> Member:
        """Whose hand-in counts: in a team, the chosen one, or the first with the latest readable work."""
        if not member.team:
            return member
        team = self.team_of(member)
        if chosen := [mate for mate in team if mate.chosen]:
            return chosen[0]
        rivals = (
            [mate for mate in team if mate.is_readable] or [mate for mate in team if mate.attempt] or team
        )
        rivals = sorted(rivals, key=lambda mate: mate.attempt.id if mate.attempt else 0)
        if all(mate.submitted_at for mate in rivals):
            rivals.sort(key=lambda mate: self._seconds(mate.submitted_at))
        return next(mate for mate in rivals if mate.work == rivals[-1].work)

    def doubts(self, member: Member) -> list[str]:
        """Reasons for review that come from who handed in."""
        team = self.team_of(member)
        doubts = [doubt for mate in team for doubt in mate.doubts]
        rivals = [mate for mate in team if mate.attempt]
        is_settled = any(mate.chosen for mate in rivals) or all(
            mate.submitted_at and mate.is_readable for mate in rivals
        )
        if len({mate.work for mate in rivals}) > 1 and not is_settled:
            doubts.append(
                f"The team handed in different work. What {self.owner(member).id} handed in counts."
            )
        return doubts

    @cached_property
    def clashes(self) -> set[str]:
        """The ids that would share a feedback file with an earlier one."""
        return clashing(self.members)

    @cached_property
    def _spellings(self) -> Roster:
        """The members with their files' names, as a roster, for its way with case, accents and zeros."""
        people = []
        for member in self.members.values():
            origin = member.attempt.origin if member.attempt else ""
            people.append(Person(member.id, aliases=(origin, origin.rpartition("/")[2])))
        return Roster(people)

    def _find_any(self, ids: Ids) -> Member | None:
        return next(filter(None, map(self.find, ids)), None)

    def _seconds(self, time: datetime | None) -> float:
        return self._order.seconds(time) if time else 0

    def _join_moodle_groups(self) -> None:
        """A group's download is under the group's name, which the worksheet gives for each member."""
        for download in self.members.values():
            if download.person or download.lms.system != "moodle":
                continue
            for person in self.roster.group(download.lms.name):
                download.is_team = True
                download.team = self._by_person[person].team = download.lms.name

    def _join_roster_teams(self) -> None:
        declared = {self._find_any(ids) for ids, _ in self.rules.teams}
        teams: dict[str, list[Member]] = defaultdict(list)
        for person, member in self._by_person.items():
            if person.team and not member.team and member not in declared:
                teams[person.team].append(member)
        apart = []
        for team, members in teams.items():
            # An LMS says whether this assignment is team work. A class list does not.
            if self.roster.system or len({member.work for member in members if member.attempt}) < 2:
                for member in members:
                    member.team = team
            else:
                apart.append(team)
        if apart:
            self.warnings.append(
                f"In the roster's teams {', '.join(apart)}, members handed in different work and keep their "
                "own marks. To give a team one mark, list it in teams.csv."
            )

    def _join_declared_teams(self) -> None:
        for ids, team in self.rules.teams:
            member = self._find_any(ids)
            if member is None and not self.roster:
                member = self.members[ids[0]] = Member(ids[0], self._aliases.get(ids[0]))
            if member is None:
                self.warnings.append(f"teams.csv names {ids[0]}, who is not on the roster.")
            else:
                member.team = team
        for team in dict.fromkeys(team for _, team in self.rules.teams):
            member = self.find(team)
            # A team called 7 must not take over the work of the student whose id is 7.
            if member and not (member.team or member.person or team.isdecimal()):
                member.team, member.is_team = team, True
        for member in self.members.values():
            if member.team:
                self._teams[member.team].append(member)

    def _apply_times(self) -> None:
        for ids, time in sorted(self.rules.timestamps, key=lambda row: self._seconds(row[1])):
            for member in self._named(ids, "timestamps.csv"):
                member.submitted_at = time
        extensions: list[tuple[Ids, datetime | float]] = [*self.rules.extended_to, *self.rules.extended_by]
        for ids, extension in extensions:
            for member in self._named(ids, "extensions.csv"):
                member.extensions.append(extension)
        for ids, until in self.rules.extended_to:
            if self.deadline and self._seconds(until) < self._seconds(self.deadline.due):
                self.warnings.append(
                    f"The extension for {ids[0]} until {until:%Y-%m-%d %H:%M} "
                    "ends before the deadline: ignored."
                )

    def _named(self, ids: Ids, file: str) -> list[Member]:
        """The student, or the team, that a row of this file names."""
        if member := self._find_any(ids):
            return [member]
        if ids[0] not in self._teams:
            self.warnings.append(f"{file} names {ids[0]}, who matches no submission and nobody on a roster.")
        return self._teams.get(ids[0], [])


_cached = lru_cache(maxsize=2)(Cohort)  # the marking page asks about the same class at every key press
