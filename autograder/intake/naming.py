"""What the name that a person gave to a file or a folder says: whose it is, or only what it is."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from autograder.files.text import decode
from autograder.intake.files import File
from autograder.model import Roster
from autograder.model.roster import ABOUT_THE_WORK
from autograder.notebooks.names import definitions
from autograder.notebooks.read import Unreadable

# Names that are no student's, unless the roster lists them. Each may have a number after it.
_A_CLASS = (
    "submissions?|submitted|handins?|uploads?|downloads?|inbox|export|archive|batch|all|class|course|students"
    "|files|folder|late|extensions?|resubmissions?|resubmitted"
)
_NOT_WORK = (
    "data|datasets?|images|img|figures|plots|results|output|readme|index|notes|requirements|config|timestamp"
    "|roster|gradebook|grades"
)

_CLASS_NAME = re.compile(
    rf"(?i)(?:{_A_CLASS})[\W\d_]*|(?:section|cohort|tutorial|class|gradebook)[\W\d_].*|.* download .*"
)
_COPY = re.compile(r"(?i)(?:copy of )?(.+?)(?: ?\(\d{1,2}\)| - copy| copy(?: \d)?|-copy\d+)*", re.DOTALL)
_LONGEST_NAME = 300  # _COPY takes too long on a longer one
_ID = re.compile(r"[A-Za-z]{0,10}[-_]?\d+")
_EMAIL_ADDRESS = re.compile(r"[^@\s]+@[a-z0-9.-]+", re.IGNORECASE)
_OTTER_TIME = re.compile(r"_\d{4}_\d\d_\d\dT[\d_]+$")
_WORD = re.compile(r"[^\W_]+")


class Naming:
    """Reads names in the light of the roster and of what the course's assignments are called."""

    def __init__(self, roster: Roster, titles: Iterable[str] = (), asked: Iterable[str] = ()) -> None:
        self.roster = roster
        self._asked = frozenset(asked)  # the names that answers define
        self._is_an_answer: dict[tuple[str, ...], bool] = {}
        self._titles = {_spaced(title) for title in titles if title}
        longest_first = sorted(self._titles, key=len, reverse=True)
        general = "|".join([*map(re.escape, longest_first), ABOUT_THE_WORK, _A_CLASS, _NOT_WORK])
        self._general_word = re.compile(rf"\b(?:{general})(?: ?\d\d?[a-z]?)?\b")
        self.own_words = cache(self._own_words)

    def listed_ids(self, names: Collection[str]) -> dict[str, str]:
        """For those of one folder's names that hold a listed id, that id as it is typed."""
        if not self.roster:
            return {}
        whole = {name: name if self.roster.lists(name) else original(name) for name in names}
        found = {name: id for name, id in whole.items() if self.roster.lists(id)}
        within = self.roster.ids_within(set(whole.values()), self._titles)
        return {name: within[text] for name, text in whole.items() if text in within} | found

    def is_title(self, name: str) -> bool:
        """Whether this is the name of an assignment or of a handout."""
        return _spaced(name) in self._titles

    def is_an_answer(self, file: File) -> bool:
        """Whether this is a script that defines something that a question asks for, and so is no helper."""
        if file.suffix != ".py":
            return False
        if file.path not in self._is_an_answer:
            self._is_an_answer[file.path] = bool(self._asked & _defined_in(file))
        return self._is_an_answer[file.path]

    def is_general(self, name: str) -> bool:
        """Whether this says only what a thing is ("hw2 final", "late"), and so names no student."""
        return not self.own_words(name) and not self.roster.lists(name)

    def is_for_a_class(self, name: str) -> bool:
        """Whether this is what people call a class's folder, or a part of it: "download", "section-b"."""
        return bool(_CLASS_NAME.fullmatch(name)) and not self.roster.lists(name)

    def looks_like_an_id(self, name: str) -> bool:
        """Whether this is shaped like s17 or an e-mail address. A course's code, such as cs101, is too."""
        if _EMAIL_ADDRESS.fullmatch(name):
            return True
        return bool(
            _ID.fullmatch(original(name)) and self.own_words(name) and not _CLASS_NAME.fullmatch(name)
        )

    def has_an_id(self, name: str) -> bool:
        """Whether this looks like an id, perhaps with words about the work: s17_final."""
        return self.looks_like_an_id(name) or self.looks_like_an_id(self.own_words(name))

    def shape(self, id: str) -> str:
        """What ids of one kind have in common: s17 and s4 both give "s#"."""
        if _EMAIL_ADDRESS.fullmatch(id):
            return "@"
        return re.sub(r"\d+", "#", self.own_words(id))

    def _own_words(self, name: str) -> str:
        """The words that could say whose this is: "s17" of "S17_penguins_final (1)"."""
        words = _spaced(_OTTER_TIME.sub("", original(name)))
        return " ".join(self._general_word.sub("", words).split())


def original(name: str) -> str:
    """The name without what browsers and file managers add to a second copy."""
    if len(name) < _LONGEST_NAME and (match := _COPY.fullmatch(name)):
        return match[1]
    return name


def is_otter_export(name: str) -> bool:
    return bool(_OTTER_TIME.search(name))


def _defined_in(script: File) -> frozenset[str]:
    try:
        return definitions(decode(script.read())).names
    except Unreadable:
        return frozenset()


def _spaced(name: str) -> str:
    return " ".join(_WORD.findall(name.casefold())) or name
