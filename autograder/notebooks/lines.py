"""Splits code into logical lines, which can be compared however they were formatted."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.notebooks.names import LONGEST, try_parse

# A string that is never closed matches too, or the search for its end would be made again and again.
COMMENT_OR_STRING = r"""\#.*
    | (?P<long>\"{3}|'{3}) (?:\\[\s\S]|[\s\S])*? (?:(?P=long)|\Z)
    | "(?:\\.|[^"\n])*"?
    | '(?:\\.|[^'\n])*'?"""

_PUNCTUATION = re.compile(COMMENT_OR_STRING + r" | \\\n | [()\[\]{};\n]", re.VERBOSE)
_WORD = re.compile(COMMENT_OR_STRING + r" | \.?\w+", re.VERBOSE)
_DEFINITION = re.compile(r"(?:async +)?(?:def|class) +(\w+)")
_CLAUSE = re.compile(r"(?:elif|else|except|finally)\b")
_TAKES_WHOLE_LINE = re.compile(
    r"[ \t]*(?:[%!]|(?:if|elif|else|for|while|with|try|except|finally|def|class)\b)"
)

Key = tuple[tuple[str, ...], str]


@dataclass(frozen=True)
class Line:
    """A simple statement, or the header of a compound one."""

    text: str  # without its indentation
    number: int  # of its first line in the cell, from 1
    depth: int  # how many blocks it is in
    scope: tuple[str, ...]  # the functions and classes that it is part of
    meaning: str  # the same for any spacing, quotes and comments

    @property
    def key(self) -> Key:
        return self.scope, self.meaning

    @property
    def is_clause(self) -> bool:
        """Does it continue the compound statement above it?"""
        return _CLAUSE.match(self.text) is not None

    @property
    def tree(self) -> ast.Module | None:
        return _parse_alone(self.text)


def tidy(source: str) -> str:
    """A cell's text, without the white space that editors change."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


@lru_cache(maxsize=4096)
def logical_lines(source: str) -> tuple[Line, ...]:
    """The lines of a cell, without those that are empty or comments. The cell need not be valid."""
    if len(source) > LONGEST:
        return ()
    lines: list[Line] = []
    enclosing: list[tuple[int, tuple[str, ...]]] = []  # each open block's header: its indentation and scope
    for number, indent, text in _split(source):
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        scope = enclosing[-1][1] if enclosing else ()
        if definition := _DEFINITION.match(text):
            scope = (*scope, definition[1])
        lines.append(Line(text, number, len(enclosing), scope, _meaning(text)))
        enclosing.append((indent, scope))
    return tuple(lines)


def joined(lines: Iterable[Line]) -> str:
    """The code of these lines. Each keeps its number if there is room, since errors are reported by it."""
    written: list[str] = []
    for line in lines:
        written += [""] * (line.number - 1 - len(written))
        written += ("    " * line.depth + line.text).split("\n")
    return "\n".join(written)


def with_names(code: str, replacements: dict[str, str]) -> str:
    """The code with these names replaced, other than in strings, comments and attributes."""
    return _WORD.sub(lambda word: replacements.get(word[0], word[0]), code)


def _split(source: str) -> Iterator[tuple[int, int, str]]:
    """Each logical line's number, the width of its indentation, and its text."""
    start, number, indent = 0, 1, 0
    while start < len(source):
        end = _end_of_line(source, start)
        raw = source[start:end]
        if not source.endswith(";", 0, start):
            indent = len(raw) - len(raw.lstrip())
        text = raw.strip()
        if text and not text.startswith("#"):
            yield number, indent, text
        number += source.count("\n", start, end + 1)
        start = end + 1


def _end_of_line(source: str, start: int) -> int:
    brackets = 0
    endings = ["\n"]
    if not _TAKES_WHOLE_LINE.match(source, start):  # as the `if` does in `if a: b; c`
        endings.append(";")
    for found in _PUNCTUATION.finditer(source, start):
        mark = found[0]
        if mark in ("(", "[", "{"):
            brackets += 1
        elif mark in (")", "]", "}"):
            brackets -= 1
        elif brackets <= 0 and mark in endings:
            return found.start()
    return len(source)


def _parse_alone(text: str) -> ast.Module | None:
    return try_parse(text) or try_parse(f"{text}\n pass")


@lru_cache(maxsize=16384)
def _meaning(text: str) -> str:
    if text.startswith(("%", "!")):
        return text
    tree = _parse_alone(text)
    if tree:
        try:
            return ast.dump(tree)
        except (RecursionError, ValueError):
            return text
    # Such as `else:`, which means nothing alone.
    return "".join(text.partition("#")[0].replace("'", '"').split())
