"""The source notebook, split into what students get and what stays private."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.course import cells
from autograder.course.points import Declared, parse
from autograder.errors import UserError
from autograder.model import Question, RubricItem
from autograder.notebooks.names import names

MARKER = re.compile(r"\s*### (BEGIN|END) (SOLUTION|RUBRIC)\s*")
RUBRIC_ITEM = re.compile(r"[-*] +(\d+(?:[.,]\d+)?) *: *(\S.*)")
Role = Literal["text", "provided", "demo", "exercise", "question", "check", "written"]


@dataclass(frozen=True)
class Part:
    """One cell of the source. An exercise has a solution but no checks."""

    role: Role
    solved: str  # without the markers
    blank: str  # as students get it
    where: str
    question: Question | None = None
    secret: tuple[int, ...] = ()  # the lines of `solved`, from 1, that are solution

    @property
    def asks(self) -> Question | None:
        """The question that is answered in this cell. A self-check only names one."""
        return None if self.role == "check" else self.question


@dataclass(frozen=True)
class _Region:
    """A run of a cell's lines."""

    kind: str  # "SOLUTION", "RUBRIC", or "" for what students see
    lines: list[str]


def read(folder: Path, checks: list[Declared]) -> list[Part]:
    points: dict[str, float] = {}
    for check in checks:
        points[check.question] = round(points.get(check.question, 0) + check.points, 6)
    parts = [_part(cell, points) for cell in cells.read(folder)]
    _require_matching_questions(parts, checks)
    if not any(part.asks for part in parts):
        raise UserError(f"{folder} has no question: nothing in a solution region is named by a check.")
    return parts


def _require_matching_questions(parts: list[Part], checks: list[Declared]) -> None:
    """Each question is asked once, and each check and self-check is of a coding question."""
    asked: set[str] = set()
    coding: set[str] = set()
    for part in parts:
        if not part.question:
            continue
        name = part.question.id
        if part.role == "check":
            if name not in coding:
                raise UserError(f"{part.where}: no coding question `{name}` comes before this self-check.")
        elif name in asked:
            raise UserError(f"{part.where}: there is already a question `{name}`.")
        asked.add(name)
        if part.role == "question":
            coding.add(name)
    for check in checks:
        if check.question not in coding:
            raise UserError(
                f"{check.where}: no cell of the notebook defines `{check.question}` in a solution region."
            )


def _part(cell: cells.SourceCell, points: dict[str, float]) -> Part:
    regions = list(_regions(cell))
    kinds = {region.kind for region in regions}
    if "written" in cell.metadata and cell.kind == "markdown":
        return _written(str(cell.metadata["written"]), regions, cell.where)
    has_model_answer = "SOLUTION" in kinds and cell.kind != "code"
    if "written" in cell.metadata or "RUBRIC" in kinds or has_model_answer:
        raise UserError(
            f'{cell.where}: a written question is a markdown cell with written="name" in its metadata.'
        )
    if cell.kind != "code":
        return Part("text", cell.source, cell.source, cell.where)
    parse(cell.source, cell.place, cell.line)
    if "SOLUTION" in kinds:
        return _to_solve(regions, points, cell.where)
    if "check" in cell.metadata:
        return Part("check", cell.source, cell.source, cell.where, Question(str(cell.metadata["check"]), 0))
    is_demo = "demo" in (cell.metadata.get("tags") or ())
    return Part("demo" if is_demo else "provided", cell.source, cell.source, cell.where)


def _to_solve(regions: list[_Region], points: dict[str, float], where: str) -> Part:
    """A coding question, or an exercise if it defines no name that a check marks."""
    solved = "\n".join(line for region in regions for line in region.lines)
    asked = [name for name in names(solved).binds if name in points]
    if len(asked) > 1:
        raise UserError(f"{where}: this cell defines {' and '.join(asked)}. Give each question its own cell.")
    kinds = [region.kind for region in regions for _ in region.lines]
    secret = tuple(number for number, kind in enumerate(kinds, 1) if kind == "SOLUTION")
    blank = "\n".join(_as_given(region, asked) for region in regions if region.lines)
    if not asked:
        return Part("exercise", solved, blank, where, secret=secret)
    return Part("question", solved, blank, where, Question(asked[0], points[asked[0]]), secret)


def _as_given(region: _Region, asked: list[str]) -> str:
    """A region of code as students get it, with a stub in place of a solution."""
    code = "\n".join(region.lines)
    if region.kind != "SOLUTION":
        return code
    first = next((line for line in region.lines if line.strip()), "")
    indent = first.removesuffix(first.lstrip())
    if indent:
        return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError"
    stubs = [f"{name} = ..." for name in asked if name in names(code).binds]
    return "\n".join(["# YOUR CODE HERE", *stubs])


def _written(name: str, regions: list[_Region], where: str) -> Part:
    def text(kind: str) -> str:
        return "\n".join(line for region in regions if region.kind == kind for line in region.lines).strip()

    if not name.isidentifier():
        raise UserError(f"{where}: the name `{name}` may hold only letters, digits and underscores.")
    rubric = []
    for entry in re.split(r"\n(?=[-*] )", text("RUBRIC")):
        item = RUBRIC_ITEM.fullmatch(" ".join(entry.split()))
        if not item:
            raise UserError(f"{where}: `{name}` needs a rubric, each item of it like `- 1: Says why ...`.")
        rubric.append(RubricItem(float(item[1].replace(",", ".")), item[2]))
    question = Question(
        name,
        points=sum(item.points for item in rubric),
        written=True,
        prompt=text(""),
        model_answer=text("SOLUTION"),
        rubric=tuple(rubric),
    )
    return Part("written", question.model_answer, question.prompt, where, question)


def _regions(cell: cells.SourceCell) -> Iterator[_Region]:
    """Split a cell at its markers. A bad marker is an error, because it would publish the answer."""
    region, opened = _Region("", []), 0
    for number, line in enumerate(cell.source.splitlines(), cell.line):
        where = f"{cell.place}, line {number}"
        marker = MARKER.fullmatch(line)
        if not marker and _looks_like_marker(line):
            raise UserError(f"{where}: `{line.strip()}` is not a marker. Write it like ### BEGIN SOLUTION.")
        if not marker:
            region.lines.append(line)
            continue
        edge, kind = marker.groups()
        if edge == "BEGIN" and region.kind:
            break
        if edge == "END" and kind != region.kind:
            raise UserError(f"{where}: END {kind} has no BEGIN {kind} before it.")
        yield region
        region, opened = _Region(kind if edge == "BEGIN" else "", []), number
    if region.kind:
        where = f"{cell.place}, line {opened}"
        raise UserError(f"{where}: BEGIN {region.kind} is not closed by ### END {region.kind}.")
    yield region


def _looks_like_marker(line: str) -> bool:
    if re.search(r"#\W*(BEGIN|END)[\W_]*(SOLUTION|RUBRIC|HIDDEN TESTS)", line):
        return True
    if len(line) >= 60 or re.search(r"[=(.]", line):  # code, or a sentence
        return False
    words = re.findall(r"[A-Z]+", line.upper())
    if len(words) == 1:
        return words[0] in ("BEGINSOLUTION", "ENDSOLUTION", "BEGINRUBRIC", "ENDRUBRIC")
    edges, nouns = ("BEGIN", "END", "START", "STOP"), ("SOLUTION", "RUBRIC")
    return len(words) == 2 and any(
        difflib.get_close_matches(edge, edges, 1, 0.65) and difflib.get_close_matches(noun, nouns, 1, 0.75)
        for edge, noun in (words, words[::-1])
    )
