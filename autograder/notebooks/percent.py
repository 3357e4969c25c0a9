"""Reads percent scripts, whose cells start at `# %%`, as jupytext, VS Code, Spyder and PyCharm write them.

jupytext reads them too, but takes over a second to import, which is longer than grading a notebook takes.
"""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from autograder.notebooks.lines import COMMENT_OR_STRING

Kind = Literal["code", "markdown", "raw"]

_HEADER = re.compile(r"(?:#!.*\n)?(?:#.*coding[:=].*\n)?(?:# ---\n(?:#.*\n)*?# ---\n\n?)?")
_MARKER = re.compile(r"\s*#\s*(?:%%+\s(.*)|%%|<codecell>\s*|In\[[\d ]*\]:?\s*)")
_COMMENT_OR_STRING = re.compile(COMMENT_OR_STRING, re.VERBOSE)
_COMMENTED_MAGIC = re.compile(
    r"(\s*)# ?((?:# ?)*(?:%{1,3}[a-zA-Z]|[!?] *[a-zA-Z.~$\\/{]|\w+ *= *[%!][a-zA-Z]).*)"
)
_QUOTED_TEXT = re.compile(r"[rR]?(\"{3}|'{3})\n?(.*?)\n?\1", re.DOTALL)
_SETTING = re.compile(r"\s([\w.-]+) *=")
_FENCE = re.compile(r"# ?(?:```|~~~)[^`]*$")


@dataclass(frozen=True)
class Block:
    """One cell of a script."""

    marker: str  # the line that starts it; empty for what comes before the first
    line: int  # the number of the first line after the marker
    text: str  # as it stands in the file
    kind: Kind
    source: str  # as it would stand in a notebook
    metadata: dict[str, Any]


def has_markers(script: str) -> bool:
    return re.search(r"(?m)^# ?%%(?:\s|$)", script) is not None


def header(script: str) -> str:
    """The lines at the top that are about the file, and belong to no cell."""
    found = _HEADER.match(script)
    assert found  # every part of the pattern is optional
    return found[0]


def uncommented(text: str) -> str:
    return re.sub(r"(?m)^# ?", "", text)


def blocks(script: str) -> Iterator[Block]:
    """The cells of a script whose lines end in a line feed. Some may be empty."""
    lines = script.removesuffix("\n").split("\n")
    quoted = _lines_in_strings(script) | _lines_in_fences(lines)
    marker, start = "", header(script).count("\n")
    for number in range(start, len(lines)):
        if number not in quoted and _MARKER.fullmatch(lines[number]):
            yield _block(marker, start + 1, lines[start:number])
            marker, start = lines[number], number + 1
    yield _block(marker, start + 1, lines[start:])


def _lines_in_strings(code: str) -> set[int]:
    """The numbers, from 0, of the lines that begin inside a string."""
    inside: set[int] = set()
    line = position = 0
    for found in _COMMENT_OR_STRING.finditer(code):
        if found["long"]:
            line += code.count("\n", position, found.start())
            position = found.start()
            inside.update(range(line + 1, line + 1 + found[0].count("\n")))
    return inside


def _lines_in_fences(lines: list[str]) -> set[int]:
    """The numbers of the lines in a Markdown code block, where Mermaid's comments look like markers."""
    inside: set[int] = set()
    opened = None
    for number, line in enumerate(lines):
        if not line.startswith("#"):
            opened = None
        elif _FENCE.match(line) and opened is None:
            opened = number
        elif _FENCE.match(line) and opened is not None:
            inside.update(range(opened, number))
            opened = None
    return inside


def _block(marker: str, line: int, lines: list[str]) -> Block:
    text = "\n".join(_without_gap(lines))
    kind, metadata = _options(marker)
    if kind != "code":
        source = _prose(text)
    elif metadata.get("language", "python") != "python":
        magic = f"%%{metadata.pop('language')} {metadata.pop('magic_args', '')}"
        source = f"{magic.strip()}\n{uncommented(text)}"
    else:
        source = _with_magics(text)
    return Block(marker, line, text, kind, source, metadata)


def _without_gap(lines: list[str]) -> list[str]:
    """Drop the empty line, or the two that PEP 8 asks for, between this cell and the next."""
    blank = [not line.strip() for line in lines[-3:]]
    if blank == [False, True, True]:
        return lines[:-2]
    if lines[-1:] == [""]:
        return lines[:-1]
    return lines


def _options(marker: str) -> tuple[Kind, dict[str, Any]]:
    """Read a marker such as `# %% A title [markdown] tags=["demo"]`."""
    found = _MARKER.fullmatch(marker)
    if not found or not found[1]:
        return "code", {}
    title, metadata = _title_and_metadata(found[1])
    if "[markdown]" in title or "[md]" in title or title == "md":
        return "markdown", metadata
    if "[raw]" in title or title == "raw" or not _runs_in_notebooks(metadata):
        return "raw", metadata
    if title:
        metadata["title"] = title
    return "code", metadata


def _title_and_metadata(options: str) -> tuple[str, dict[str, Any]]:
    """After the title comes either one JSON object or any number of `key=value`."""
    title, brace, rest = options.partition("{")
    if brace and "=" not in title:
        metadata = _value(brace + rest)
        return title.strip(), metadata if isinstance(metadata, dict) else {}
    title, *settings = _SETTING.split(" " + options)
    return title.strip(), dict(zip(settings[::2], map(_value, settings[1::2]), strict=True))


def _value(text: str) -> Any:
    """A value written as JSON or as Python, or else None."""
    for load in (json.loads, ast.literal_eval):
        try:
            return load(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _runs_in_notebooks(metadata: dict[str, Any]) -> bool:
    """jupytext can keep a cell for some formats only, by `active="py"` or the tag `active-py`."""
    formats = re.search(r"'active-([\w-]*)'", str(metadata.get("tags")))
    if formats:
        return "ipynb" in formats[1]
    return "ipynb" in str(metadata.get("active", "ipynb"))


def _prose(text: str) -> str:
    quoted = _QUOTED_TEXT.fullmatch(text.strip())
    if quoted:
        return quoted[2]
    return uncommented(text)


def _with_magics(code: str) -> str:
    """Restore the magics, which a script holds as comments."""
    lines = code.split("\n")
    quoted = _lines_in_strings(code)
    continued = False
    for number, line in enumerate(lines):
        magic = _COMMENTED_MAGIC.fullmatch(line)
        if continued:
            lines[number] = uncommented(line)
        elif magic and number not in quoted:
            lines[number] = magic[1] + magic[2]
        continued = lines[number] != line and line.endswith("\\")
    return "\n".join(lines)
