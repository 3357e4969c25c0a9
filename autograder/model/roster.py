"""Finds who on a roster is meant by an id, by a file's name, or by an LMS's download."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from autograder.model.student import Person, loose, words
from autograder.model.submission import LmsDetails

# What students call their work, or add to their id in a file's name. Each may have a number after it.
ABOUT_THE_WORK = (
    "hw|homework|assignments?|exercises?|lab|ps|pset|problems?|task|part|question|q|project|week|notebooks?"
    "|ipynb|untitled|main|work|code|src|solutions?|solved|answers?|handout|starter|template|blank|original"
    "|draft|final|finished|done|completed|old|new|copy|backup|version|v|attempt|try|test|scratch|my|of|the"
)
_ABOUT_THE_WORK = re.compile(rf"({ABOUT_THE_WORK}|set|submission|submitted|upload|late)(\d+[a-z]?)?")
_COURSE_CODE = re.compile(r"^[A-Za-z]+[ _-](?!(?:19|20)\d\d)\d{3,4}[ _-]+")  # stat_301_
_LIKE_A_STUDENT_NUMBER = re.compile(r"[a-z]{1,2}\d+|[a-z]+\d{2,}[a-z]*|\d{4,}[a-z]*")
_WORD = re.compile(r"[^\W_]+")
_A_PATTERN = 3  # files that share a word, for it to be the course's and not a given name
_MOST_WORDS = 30  # of a file's name


class Roster:
    """Joins on ids. A name only confirms an id, except where Brightspace gives nothing else."""

    def __init__(
        self, people: Iterable[Person] = (), columns: Mapping[str, str] | None = None, pulled: bool = False
    ) -> None:
        self.people = tuple(people)
        self.columns = dict(columns or {})  # the titles of its sheet's columns of marks, by the LMS's own ids
        self.pulled = pulled  # from an LMS's API, which lists only those who were set the one assignment
        self.by_id = {person.id: person for person in self.people}
        self._exact: dict[str, list[Person]] = defaultdict(list)
        self._loose: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            for id in set(person.ids):
                self._exact[id].append(person)
            for id in {loose(id) for id in person.ids}:
                self._loose[id].append(person)

    def __bool__(self) -> bool:
        return bool(self.people)

    @property
    def system(self) -> str:
        return self.people[0].system if self.people else ""

    @property
    def holds_all_term(self) -> bool:
        """Whether it suits any assignment. Moodle's numbers, and an LMS's teams, are one assignment's."""
        if self.pulled or self.system in ("moodle", "moodle-api"):
            return False
        return not any(person.system and person.team for person in self.people)

    def lists(self, id: str) -> bool:
        """Whether anyone has this id, in any letter case."""
        return bool(self._having(id))

    def with_id(self, id: str) -> Person | None:
        """The person who has this id, of whatever kind. None if nobody does, or more than one."""
        if id in self.by_id and not id.isdigit():  # one number may equal another student's of another kind
            return self.by_id[id]
        return _only(self._having(id))

    def with_name(self, name: str) -> Person | None:
        """The only person with this full name."""
        return _only(self._by_name.get(words(name), [])) if name else None

    def find(self, id: str, lms: LmsDetails) -> Person | None:
        """The one person who handed in under this id. None if nobody fits, or more than one might."""
        if lms.system in ("", "blackboard"):  # a file's name or a username, which any kind of id may match
            return self.with_id(id)
        if lms.system == "moodle" and (members := self.group(lms.name)):
            return _only(members)
        person = _only([each for each in self._exact.get(id, ()) if _has_lms_number(each, id, lms)])
        if person is None and lms.system == "brightspace":
            return self._by_brightspace_name(lms)
        return person

    def brightspace_namesakes(self, lms: LmsDetails) -> list[Person]:
        """Those whom the name in a Brightspace download fits, if it fits more than one."""
        people = self._by_name.get(words(lms.name), []) if lms.system == "brightspace" and lms.name else []
        return people if len(people) > 1 else []

    def group(self, name: str) -> list[Person]:
        """The members of the Moodle group with this name."""
        return self._by_group.get(words(name), []) if name else []

    def ids_within(self, names: Collection[str], titles: Iterable[str] = ()) -> dict[str, str]:
        """For each file's name that is one listed id with other words around it, that id as it is typed.

        `s17_penguins_final` and `stat_301_s17` hold the id `s17`. But `c_lee` may be someone other than
        `lee`, so an id that could be a name counts only if the other words are known to be about the work:
        they are usual ones, or are in `titles`, or are in most of these `names`.
        """
        uses = Counter(word for name in names for word in set(words(name)))
        most = max(_A_PATTERN, len(names) / 2)
        shared = {word for word, count in uses.items() if count >= most and len(word) > 1}
        known_words = shared | {word for title in titles for word in words(title)}
        found = {}
        for name in names:
            if self.lists(name):
                continue
            id = self._id_within(name, known_words) or self._id_within(
                _COURSE_CODE.sub("", name), known_words
            )
            # An address that is not listed may be anybody's, whatever comes before its @.
            if id and ("@" in id or "@" not in name):
                found[name] = id
        return found

    def _having(self, id: str) -> list[Person]:
        if not id:
            return []
        return self._exact.get(id) or self._loose.get(loose(id), [])

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], list[Person]]:
        found = defaultdict(list)
        for person in self.people:
            found[words(person.name)].append(person)
        return found

    @cached_property
    def _by_word_of_name(self) -> dict[str, set[Person]]:
        found = defaultdict(set)
        for person in self.people:
            for word in words(person.name):
                found[word].add(person)
        return found

    @cached_property
    def _by_group(self) -> dict[tuple[str, ...], list[Person]]:
        found = defaultdict(list)
        for person in self.people:
            if person.group:
                found[words(person.group)].append(person)
        return found

    def _by_brightspace_name(self, lms: LmsDetails) -> Person | None:
        """Some sites put the username before the name. Otherwise the name is all that there is."""
        first, _, rest = lms.name.partition(" ")
        person = self.with_id(first)
        if person and person.name and words(person.name) == words(rest):
            return person
        # With no name to compare, the first word may be a given name that is someone else's username.
        is_username = first.islower() or any(letter.isdigit() for letter in first)
        if person and not person.name and is_username and " " in rest and not rest.islower():
            return person
        return None if lms.namesake else self.with_name(lms.name)

    def _id_within(self, name: str, known_words: set[str]) -> str:
        spans = [word.span() for word in _WORD.finditer(name)][:_MOST_WORDS]
        found: dict[Person, str] = {}
        for first, (start, _) in enumerate(spans):
            for _, end in spans[first:]:  # an id may be several words, as an e-mail address is
                id, before, after = name[start:end], name[:start], name[end:]
                person = self.with_id(id)
                if person is None or self._is_in_anothers_name(id, person, name):
                    continue
                if _stands_alone(id, before, after, known_words | set(words(person.name))):
                    found.setdefault(person, id)
        return next(iter(found.values())) if len(found) == 1 else ""

    def _is_in_anothers_name(self, id: str, person: Person, file_name: str) -> bool:
        """Whether `lab1_lee` could as well be Mei Lee's as be from Al Lee, whose username is `lee`."""
        if not id.isalpha():
            return False
        said = set(words(id)) | (set(words(file_name)) & set(words(person.name)))
        fitting = set.intersection(*(self._by_word_of_name.get(word, set()) for word in said))
        return bool(fitting - {person})


def names_only_the_work(name: str, titles: Iterable[str]) -> bool:
    """Whether a file's name, such as `Untitled (2)` or `hw1_final`, says nothing of whose it is."""
    known_words = {word for title in titles for word in words(title)}
    return not name.isdigit() and all(_is_about_the_work(word, known_words) for word in words(name))


def is_plainly_an_id(name: str) -> bool:
    """Whether a name holds an address or a number such as `s17`, and not just a word such as `taxes1`."""
    return "@" in name or any(map(_LIKE_A_STUDENT_NUMBER.fullmatch, words(name)))


def _is_about_the_work(word: str, known_words: set[str]) -> bool:
    return word in known_words or word.isdigit() or bool(_ABOUT_THE_WORK.fullmatch(word))


def _only(people: list[Person]) -> Person | None:
    return people[0] if len(people) == 1 else None


def _has_lms_number(person: Person, number: str, lms: LmsDetails) -> bool:
    """Whether the person's id is the LMS's own number, and not a number of another kind that equals it."""
    if person.system not in ("", lms.system):
        return False
    if person.system in ("canvas", "moodle-api"):
        return person.id == number
    if lms.system != "moodle":
        return not lms.name or person.is_named_in(lms.name)
    # Moodle's number may be a group's, and a class list never has participant numbers.
    anonymous = _squeezed(lms.name + number) in map(_squeezed, person.aliases)  # "Participant 4501"
    if person.system == "moodle" and (anonymous or not person.name):
        return person.id == number
    return bool(person.name) and person.is_named_in(lms.name)


def _shape(word: str) -> str:
    return re.sub(r"\d", "0", word)


def _is_a_year(word: str) -> bool:
    return bool(re.fullmatch(r"20\d\d", word))


def _squeezed(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))


def _stands_alone(id: str, before: str, after: str, known_words: set[str]) -> bool:
    """Whether the id is a whole id in this name, and not a part of a longer one or a number of the work."""
    others = words(f"{before} {after}")
    if _LIKE_A_STUDENT_NUMBER.fullmatch(loose(id)):  # unless there is another like it, as in s09_with_s01
        return not any(_shape(word) == _shape(loose(id)) and not _is_a_year(word) for word in others)
    if id.isdigit() and _WORD.search(before) and (len(id) < 3 or loose(id) in known_words):
        return False  # the 1 of hw_1, or the 301 of stat_301
    return all(_is_about_the_work(word, known_words) for word in others)
