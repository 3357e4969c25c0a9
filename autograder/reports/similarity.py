"""Finds work that looks alike, for a person to read. Nothing here reaches a mark.

Work is reduced to fingerprints: hashes of short runs of tokens, with the student's own names, comments and
layout taken out. Fingerprints found in the handout or in many students' work are dropped, so each of the rest
joins only a few students, and the cost grows with the class instead of with its pairs.

Code is split by two regular expressions, not by Pygments, which would make the report several times slower.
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
from typing import NamedTuple
from zlib import crc32

LONGEST = 60_000  # characters compared of one student's work
SHARE = 0.6  # of the shorter one's uncommon fingerprints
BUCKETS = 251

_KEPT = frozenset(keyword.kwlist)
_CALLS = frozenset(f"{name}(" for name in dir(builtins))
_COMMENT_OR_STRING = re.compile(
    r"""
      \#.*
    | "{3} [\s\S]*? (?:"{3}|\Z)
    | '{3} [\s\S]*? (?:'{3}|\Z)
    | " (?:\\.|[^"\\\n])* "?
    | ' (?:\\.|[^'\\\n])* '?
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(r"\.?\w+\(?|\S")

Line = tuple[int, ...]  # the hashes of its tokens


@dataclass(frozen=True)
class Kind:
    """How code, or prose, is compared."""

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
    shared: int  # fingerprints


class Piece(NamedTuple):
    """A line of code or a word of prose, and whether the other student has it too."""

    text: str
    shared: bool


class _Bucket:
    """Some of the class's fingerprints, each beside its owner. One dict of them all takes far more memory."""

    def __init__(self) -> None:
        self.fingerprints = array("q")
        self.students = array("I")


class Index:
    """One part of an assignment (its code, or one written question) across the class."""

    def __init__(self, kind: Kind, starter: Iterable[str]) -> None:
        self.kind = kind
        lines = [line for text in starter for line in self._lines(text)]
        self._starter_lines = set(lines)
        self._starter = set(self._runs(chain.from_iterable(lines)))
        self._first: dict[int, int] = {}  # a hash of some work -> the first student with it
        self._copies: dict[int, list[int]] = {}  # the first student with some work -> all who have it
        self._buckets = [_Bucket() for _ in range(BUCKETS)]

    def add(self, student: int, text: str) -> None:
        fingerprints = self._fingerprints(text)
        if len(fingerprints) < self.kind.least:
            return
        first = self._first.setdefault(hash(fingerprints), student)
        self._copies.setdefault(first, []).append(student)
        if first == student:
            for fingerprint in fingerprints:
                bucket = self._buckets[fingerprint % BUCKETS]
                bucket.fingerprints.append(fingerprint)
                bucket.students.append(student)

    def matches(self) -> list[Match]:
        """The groups with the same work and the pairs with similar work, most alike first."""
        uncommon, partners = self._tally()
        found = []
        for first, students in self._copies.items():
            if len(students) > 1 and uncommon[first] >= self._enough(len(students)):
                found.append(Match(tuple(students), 1.0, uncommon[first]))
        for one, other, shared in _overlaps(partners, self.kind.least):
            share = shared / min(uncommon[one], uncommon[other])
            group_size = len(self._copies[one]) + len(self._copies[other])
            mostly_alike = share >= SHARE and shared >= self._enough(group_size)
            if mostly_alike or shared >= self.kind.plenty:
                found.append(Match((one, other), share, shared))
        return sorted(found, key=lambda match: (-match.share * match.shared, match.students))

    def compare(self, text: str, other: str) -> list[Piece]:
        """Split `text` into pieces. A piece is shared if `other` has most of its tokens."""
        if self.kind.code:
            texts = text[:LONGEST].split("\n")
            lines = [() if line in self._starter_lines else line for line in self._lines(text)]
        else:
            texts = text[:LONGEST].split()
            lines = [_words(word) for word in texts]
        matched = self._shared_positions(chain.from_iterable(lines), other)
        pieces = []
        start = 0
        for piece, line in zip(texts, lines, strict=True):
            shared_tokens = matched.intersection(range(start, start + len(line)))
            pieces.append(Piece(piece, shared=len(shared_tokens) > len(line) / 2))
            start += len(line)
        return pieces

    def _shared_positions(self, tokens: Iterable[int], other: str) -> set[int]:
        """The positions of the tokens that are in a run which `other` has and the handout has not."""
        theirs = set(self._runs(self._own_tokens(other))) - self._starter
        positions: set[int] = set()
        for start, fingerprint in enumerate(self._runs(tokens)):
            if fingerprint in theirs:
                positions.update(range(start, start + self.kind.run))
        return positions

    def _tally(self) -> tuple[Counter[int], Mapping[int, Iterable[int]]]:
        """How many uncommon fingerprints each student has, and the earlier students who have each of them."""
        few = self._few()
        uncommon: Counter[int] = Counter()
        partners = {student: array("I") for student in self._copies}
        for bucket in self._buckets:
            counts = Counter(bucket.fingerprints)
            is_uncommon = [counts[fingerprint] <= few for fingerprint in bucket.fingerprints]
            uncommon.update(compress(bucket.students, is_uncommon))
            earlier: dict[int, tuple[int, ...]] = {}
            for fingerprint, student in zip(bucket.fingerprints, bucket.students, strict=True):
                if 1 < counts[fingerprint] <= few:
                    others = earlier.get(fingerprint, ())
                    partners[student].extend(others)
                    earlier[fingerprint] = (*others, student)
        return uncommon, partners

    def _few(self) -> int:
        """How many students may share a thing before it is common: a fifth of the class, from 3 to 10."""
        return min(10, max(3, len(self._copies) // 5))

    def _enough(self, group_size: int) -> int:
        """The fingerprints that a group must share. What many share is the obvious answer, unless long."""
        if group_size <= self._few():
            return self.kind.least
        return self.kind.plenty

    def _fingerprints(self, text: str) -> frozenset[int]:
        one_in = self.kind.one_in
        sample = [run for run in self._runs(self._own_tokens(text)) if run % one_in == 0]
        return frozenset(sample) - self._starter

    def _own_tokens(self, text: str) -> Iterable[int]:
        return chain.from_iterable(line for line in self._lines(text) if line not in self._starter_lines)

    def _runs(self, tokens: Iterable[int]) -> Iterator[int]:
        """Hash each run of tokens. Unlike a string's, an integer tuple's hash is the same in any process."""
        row = list(tokens)
        shifted = [row[start:] for start in range(self.kind.run)]
        return map(hash, zip(*shifted, strict=False))

    def _lines(self, text: str) -> Sequence[Line]:
        if not self.kind.code:
            return [_words(line) for line in text[:LONGEST].split("\n")]
        return [_tokens(line) for line in _COMMENT_OR_STRING.sub(_blank, text[:LONGEST]).split("\n")]


def _overlaps(partners: Mapping[int, Iterable[int]], least: int) -> Iterator[tuple[int, int, int]]:
    """Each pair that shares enough fingerprints. One student at a time, to hold no table of pairs."""
    for student, others in partners.items():
        for other, shared in Counter(others).items():
            if shared >= least:
                yield other, student, shared


def _blank(match: re.Match[str]) -> str:
    """A short string becomes one token. Comments and docstrings become nothing, but keep their lines."""
    text = match[0]
    if text.startswith(("#", '"""', "'''")):
        return "\n" * text.count("\n")
    return '"'


@lru_cache(maxsize=8192)
def _tokens(line: str) -> Line:
    return tuple(map(_token, _TOKEN.findall(line)))


@lru_cache(maxsize=8192)
def _token(token: str) -> int:
    """Hash a token. All names that the student was free to choose get the same hash."""
    name = token.removesuffix("(")
    if name.isidentifier() and name not in _KEPT and token not in _CALLS:
        token = "name" + token[len(name) :]
    return crc32(token.encode())


def _words(text: str) -> Line:
    words = re.findall(r"\w+", text.casefold())
    return tuple([crc32(word.encode()) for word in words])
