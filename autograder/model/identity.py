"""Tells whether rows of two rosters are the same person."""

import unicodedata
from difflib import SequenceMatcher

from autograder.model.roster import Roster
from autograder.model.student import Person, loose, words

_LIKE_A_TYPO = 0.8  # how alike two spellings of one word are, from 0 to 1


def is_someone_else(before: Person, after: Person) -> bool:
    """Whether two rows that share an id are plainly different people."""
    addresses, new_addresses = _addresses(before), _addresses(after)
    if not before.name or not after.name:
        return bool(addresses and new_addresses) and addresses.isdisjoint(new_addresses)
    if same_name(before.name, after.name):
        return False
    # People do change their names. But an address that is made from the id says no more than the id does.
    return all(loose(before.id) in address for address in addresses & new_addresses)


def same_name(one: str, other: str) -> bool:
    """Whether two names differ by no more than their order, a middle name or a typo."""
    shorter, longer = sorted((words(one), words(other)), key=len)
    if "".join(shorter) == "".join(longer):
        return True
    return all(any(_same_word(word, each) for each in longer) for word in shorter)


def lasting_ids(person: Person) -> list[str]:
    """The person's ids, without Moodle's participant number, which holds for one assignment only."""
    if person.system != "moodle":
        return list(person.ids)
    return [id for id in person.aliases if "@" in id or not id.endswith(person.id)]


def counterpart(person: Person, earlier: Roster, same_ids: bool) -> Person | None:
    """The earlier roster's row for this person. `same_ids` says that the two number people alike."""
    if same_ids and (found := earlier.by_id.get(person.id)):
        return found
    for id in lasting_ids(person):
        found = earlier.with_id(id)
        if found and loose(id) in map(loose, lasting_ids(found)) and _may_be_one(found, person):
            return found
    found = None if same_ids else earlier.with_name(person.name)
    if found and _addresses(found) and _addresses(person):
        return None  # namesakes, or the addresses would have matched
    return found


def _may_be_one(before: Person, after: Person) -> bool:
    """With another main id and another name, a shared address or login is not enough."""
    if before.name and after.name:
        return same_name(before.name, after.name)
    return not is_someone_else(before, after)


def _addresses(person: Person) -> set[str]:
    return {loose(id) for id in person.ids if "@" in id}


def _same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    one, other = _unaccented(one), _unaccented(other)
    return one.isalpha() and other.isalpha() and SequenceMatcher(None, one, other).ratio() >= _LIKE_A_TYPO


def _unaccented(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )
