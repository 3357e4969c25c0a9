"""A student as a roster lists them, and ways to compare ids and names."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    """One row of a roster."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # other ids: student number, login, e-mail address
    team: str = ""  # from a class list or an LMS's API: people who share one mark
    system: str = ""  # the LMS whose sheet lists them, if any
    group: str = ""  # from Moodle's worksheet: the name on their group's download

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.aliases)

    def is_named_in(self, text: str) -> bool:
        """Whether the text spells this person's name, in any order and with or without spaces."""
        letters = "".join(words(text))
        return all(word in letters for word in words(self.name))


def loose(id: str) -> str:
    """An id without letter case, leading zeros, or the way that its accents are stored.

    Spreadsheets drop a number's leading zeros, and macOS stores accents apart from their letters.
    """
    if id.isdigit():
        return id.lstrip("0")
    return unicodedata.normalize("NFKC", id).casefold()


def words(name: str) -> tuple[str, ...]:
    """A name's words, sorted, so that "One, Student" equals "student one"."""
    return tuple(sorted(re.findall(r"[^\W_]+", loose(name))))
