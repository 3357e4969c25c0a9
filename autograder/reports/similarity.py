"""Finds work that looks alike, for a person to read. Nothing here reaches a mark.

Work is reduced to fingerprints: hashes of short runs of tokens, with the student's own names, comments and
layout taken out. Fingerprints found in the handout or in many students' work are dropped, so each of the rest
joins only a few students, and the cost grows with the class instead of with its pairs.
"""

import builtins
import keyword
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, compress
from zlib import crc32

from autograder.reports.markup import PYTHON_STRING

LONGEST = 60_000  # characters compared of one student's work
SHARE = 0.6  # of the shorter one's uncommon fingerprints

_KEPT = frozenset(keyword.kwlist)
_CALLS = frozenset(f"{name}(" for name in dir(builtins))
_REMARK_OR_STRING = re.compile(rf"#.*|{PYTHON_STRING}")
_TOKEN = re.compile(r"\.?\w+\(?|\S")

Line = tuple[int, ...]


@dataclass(frozen=True)
class Kind:
    code: bool
    run: int  # tokens in a fingerprint
    one_in: int  # code is long, so a fixed sample of its fingerprints stands for all
    least: int  # fewer shared fingerprints than this can be chance
    plenty: int  # this many are worth a look, however much else differs


CODE = Kind(code=True, run=16, one_in=4, least=18, plenty=75)
PROSE = Kind(code=False, run=5, one_in=1, least=20, plenty=60)


@dataclass(frozen=True)
class Match:
    """Two students, or a group whose work is the same throughout."""

    students: tuple[int, ...]
    share: float
    shared: int


class Index:
    """One part of an assignment (its code, or one written question) across the class."""

    def __init__(self, kind: Kind, starter: Iterable[str]) -> None:
        self.kind = kind
        lines = [line for text in starter for line in self._lines(text)]
        self._starter_lines = set(lines)
        self._starter = set(self._runs(chain.from_iterable(lines)))
        self._first: dict[int, int] = {}
        self._copies: dict[int, list[int]] = {}  # the first student with some work -> all who have it
        # (fingerprints, whose), tallied a bucket at a time: one dict of them all takes far more memory.
        self._buckets = [(array("q"), array("I")) for _ in range(251)]

    def add(self, student: int, text: str) -> None:
        prints = self._fingerprints(text)
        if len(prints) < self.kind.least:
            return
        first = self._first.setdefault(hash(prints), student)
        self._copies.setdefault(first, []).append(student)
        if first == student:
            for fingerprint in prints:
                fingerprints, students = self._buckets[fingerprint % len(self._buckets)]
                fingerprints.append(fingerprint)
                students.append(student)

    def matches(self) -> list[Match]:
        """Most alike first."""
        many = min(10, max(3, len(self._copies) // 5))
        uncommon, partners = self._tally(many)
        found = [
            Match(tuple(students), 1.0, uncommon[first])
            for first, students in self._copies.items()
            if len(students) > 1 and uncommon[first] >= self._enough(len(students), many)
        ]
        for a, b, shared in _overlaps(partners, self.kind.least):
            share = shared / min(uncommon[a], uncommon[b])
            size = len(self._copies[a]) + len(self._copies[b])
            if shared >= self.kind.plenty or (share >= SHARE and shared >= self._enough(size, many)):
                found.append(Match((a, b), share, shared))
        return sorted(found, key=lambda match: (-match.share * match.shared, match.students))

    def compare(self, text: str, other: str) -> list[tuple[str, bool]]:
        """The lines of `text` (of prose, its words), and whether `other` shares each."""
        theirs = set(self._runs(self._own_tokens(other)))
        if self.kind.code:
            pieces = text[:LONGEST].split("\n")
            lines = [() if line in self._starter_lines else line for line in self._lines(text)]
        else:
            pieces = text[:LONGEST].split()
            lines = [_words(word) for word in pieces]
        matched: set[int] = set()
        for start, fingerprint in enumerate(self._runs(chain.from_iterable(lines))):
            if fingerprint in theirs and fingerprint not in self._starter:
                matched.update(range(start, start + self.kind.run))
        marked, start = [], 0
        for piece, line in zip(pieces, lines, strict=True):
            marked.append((piece, 2 * len(matched.intersection(range(start, start + len(line)))) > len(line)))
            start += len(line)
        return marked

    def _tally(self, many: int) -> tuple[Counter[int], Mapping[int, Iterable[int]]]:
        """How many uncommon fingerprints each student has, and the earlier students who have each of them."""
        uncommon: Counter[int] = Counter()
        partners = {student: array("I") for student in self._copies}
        for fingerprints, students in self._buckets:
            counts = Counter(fingerprints)
            uncommon.update(compress(students, [counts[each] <= many for each in fingerprints]))
            earlier: dict[int, tuple[int, ...]] = {}
            for fingerprint, student in zip(fingerprints, students, strict=True):
                if 1 < counts[fingerprint] <= many:
                    others = earlier.get(fingerprint, ())
                    partners[student].extend(others)
                    earlier[fingerprint] = (*others, student)
        return uncommon, partners

    def _enough(self, students: int, many: int) -> int:
        """What many students share is the obvious answer, unless it is long."""
        return self.kind.least if students <= many else self.kind.plenty

    def _fingerprints(self, text: str) -> frozenset[int]:
        one_in = self.kind.one_in
        return (
            frozenset([run for run in self._runs(self._own_tokens(text)) if run % one_in == 0])
            - self._starter
        )

    def _own_tokens(self, text: str) -> Iterable[int]:
        return chain.from_iterable(line for line in self._lines(text) if line not in self._starter_lines)

    def _runs(self, tokens: Iterable[int]) -> Iterator[int]:
        # Unlike that of a string, the hash of a tuple of integers is the same in every process.
        row = list(tokens)
        return map(hash, zip(*(row[start:] for start in range(self.kind.run)), strict=False))

    def _lines(self, text: str) -> Sequence[Line]:
        if not self.kind.code:
            return [_words(line) for line in text[:LONGEST].split("\n")]
        return [_tokens(line) for line in _REMARK_OR_STRING.sub(_blank, text[:LONGEST]).split("\n")]


def _overlaps(partners: Mapping[int, Iterable[int]], least: int) -> Iterator[tuple[int, int, int]]:
    """Each pair that shares enough fingerprints. One student at a time, to hold no table of pairs."""
    for student, others in partners.items():
        yield from ((other, student, shared) for other, shared in Counter(others).items() if shared >= least)


def _blank(match: re.Match[str]) -> str:
    """A short string becomes one token. Comments and docstrings become nothing, but keep their lines."""
    text = match[0]
    return "\n" * text.count("\n") if text.startswith(("#", '"""', "'''")) else '"'


@lru_cache(maxsize=8192)
def _tokens(line: str) -> Line:
    return tuple(map(_token, _TOKEN.findall(line)))


@lru_cache(maxsize=8192)
def _token(token: str) -> int:
    """Any name that the student was free to choose is the same token."""
    name = token.removesuffix("(")
    if name.isidentifier() and name not in _KEPT and token not in _CALLS:
        token = "name" + token[len(name) :]
    return crc32(token.encode())


def _words(text: str) -> Line:
    return tuple(map(crc32, map(str.encode, re.findall(r"\w+", text.casefold()))))
