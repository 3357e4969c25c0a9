"""Who is in the class, and which of them a submission belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.tables import key


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # other ids: student number, login, e-mail address
    team: str = ""  # from a class list or an LMS's API: people who share one mark
    system: str = ""  # the LMS whose sheet lists them, if any
    group: str = ""  # from Moodle's worksheet: the name on their group's download


class Roster:
    """Joins on ids. A name only confirms an id, except where Brightspace gives nothing else."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in people:
            keys = {("id", person.id), ("group", _words(person.group)), ("name", _words(person.name))}
            for known in (person.id, *person.aliases):
                keys |= {("exact", known), ("loose", _loose(known))}
            for entry in keys:
                self._index[entry].append(person)

    def find(self, student: str, lms: Mapping[str, str] | None = None) -> tuple[Person, ...]:
        """The one person meant, or a Moodle group's members. Empty if nobody fits, or more than one might."""
        lms = lms or {}
        system, name = lms.get("system", ""), lms.get("name", "")
        if system == "moodle" and (members := self._all("group", _words(name))):
            return tuple(members)
        if system in ("", "blackboard"):  # a file's stem or a username, which any kind of id may match
            return self._by_any_id(student)
        id = lms.get("id", student)
        if system == "canvas" and (own := [p for p in self._all("id", id) if p.system == system]):
            return tuple(own)
        # Other numbers are the LMS's own, and may equal a different student's number of another kind.
        fits = [person for person in self._all("exact", id) if _confirms(person, system, id, name)]
        if len(fits) == 1:
            return tuple(fits)
        if system == "brightspace":
            login, _, rest = name.partition(" ")
            if fits := [p for p in self._by_any_id(login) if not p.name or _words(p.name) == _words(rest)]:
                return tuple(fits)
            namesakes = self._all("name", _words(name))
            return tuple(namesakes) if len(namesakes) == 1 and "namesake" not in lms else ()
        return self._by_any_id(lms.get("email", ""))

    def _all(self, kind: str, value: str) -> list[Person]:
        return self._index.get((kind, value), []) if value else []

    def _by_any_id(self, id: str) -> tuple[Person, ...]:
        fits = self._all("exact", id) or self._all("loose", _loose(id))
        return tuple(fits) if len(fits) == 1 else ()


def same_name(person: Person, name: str) -> bool:
    """Whether a file name spells this person's name, in any order and with or without spaces."""
    letters = _words(name).replace(" ", "")
    return all(word in letters for word in _words(person.name).split())


def _confirms(person: Person, system: str, id: str, name: str) -> bool:
    if person.system not in ("", system) or person.system == "canvas":
        return False
    if system == "moodle":  # the number may be a group's, and a class list never has participant numbers
        anonymous = key(name + id) in map(key, person.aliases)  # "Participant 4501"
        if person.system == system and (anonymous or not person.name):
            return person.id == id
        return bool(person.name) and same_name(person, name)
    return not name or same_name(person, name)


def _loose(id: str) -> str:
    """Spreadsheets drop a number's leading zeros, and macOS stores accents apart from their letters."""
    return id.lstrip("0") if id.isdigit() else unicodedata.normalize("NFKC", id).casefold()


def _words(name: str) -> str:
    return " ".join(sorted(re.findall(r"[^\W_]+", _loose(name))))
