"""The source notebook, split into what students get and what stays private."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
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


def read(folder: Path, checks: list[Declared]) -> list[Part]:
    points: dict[str, float] = {}
    for check in checks:
        points[check.question] = round(points.get(check.question, 0) + check.points, 6)
    parts = [_part(cell, points) for cell in cells.read(folder)]

    questions: dict[str, Question] = {}
    for part in parts:
        if part.question and part.role != "check":
            if part.question.id in questions:
                raise UserError(f"{part.where}: there is already a question `{part.question.id}`.")
            questions[part.question.id] = part.question
        elif part.question and part.question.id not in points.keys() & questions.keys():
            raise UserError(
                f"{part.where}: no coding question `{part.question.id}` comes before this self-check."
            )
    for check in checks:
        if check.question not in questions or questions[check.question].written:
            raise UserError(
                f"{check.where}: no cell of the notebook defines `{check.question}` in a solution region."
            )
    if not questions:
        raise UserError(f"{folder} has no question: nothing in a solution region is named by a check.")
    return parts


def _part(cell: cells.SourceCell, points: dict[str, float]) -> Part:
    place, line = cell.place, cell.line
    where = f"{place}, line {line}"
    regions = list(_regions(cell.source, place, line))
    kinds = {kind for kind, _ in regions}
    if "written" in cell.metadata and cell.kind == "markdown":
        return _written(str(cell.metadata["written"]), regions, where)
    if "written" in cell.metadata or "RUBRIC" in kinds or "SOLUTION" in kinds and cell.kind != "code":
        raise UserError(
            f'{where}: a written question is a markdown cell with written="name" in its metadata.'
        )
    if cell.kind != "code":
        return Part("text", cell.source, cell.source, where)
    parse(cell.source, place, line)
    if "SOLUTION" not in kinds:
        part = Part(
            "demo" if "demo" in cell.metadata.get("tags", ()) else "provided", cell.source, cell.source, where
        )
        return (
            replace(part, role="check", question=Question(str(cell.metadata["check"]), 0))
            if "check" in cell.metadata
            else part
        )

    lines = [(kind, text) for kind, body in regions for text in body]
    solved = "\n".join(text for _, text in lines)
    secret = tuple(n for n, (kind, _) in enumerate(lines, 1) if kind)
    asked = [name for name in names(solved).binds if name in points]
    if len(asked) > 1:
        raise UserError(f"{where}: this cell defines {' and '.join(asked)}. Give each question its own cell.")
    blank = "\n".join(_stub(body, asked) if kind else "\n".join(body) for kind, body in regions if body)
    if not asked:
        return Part("exercise", solved, blank, where, secret=secret)
    return Part("question", solved, blank, where, Question(asked[0], points[asked[0]]), secret)


def _stub(body: list[str], asked: list[str]) -> str:
    first = next((line for line in body if line.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    if indent:
        return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError"
    bound = names("\n".join(body)).binds
    return "\n".join(["# YOUR CODE HERE", *(f"{name} = ..." for name in asked if name in bound)])


def _written(name: str, regions: list[tuple[str, list[str]]], where: str) -> Part:
    def text(wanted: str) -> str:
        return "\n".join(line for kind, body in regions if kind == wanted for line in body).strip()

    if not name.isidentifier():
        raise UserError(f"{where}: the name `{name}` may hold only letters, digits and underscores.")
    items = [
        RUBRIC_ITEM.fullmatch(" ".join(item.split())) for item in re.split(r"\n(?=[-*] )", text("RUBRIC"))
    ]
    rubric = tuple(RubricItem(float(item[1].replace(",", ".")), item[2]) for item in items if item)
    if len(rubric) < len(items):
        raise UserError(f"{where}: `{name}` needs a rubric, each item of it like `- 1: Says why ...`.")
    question = Question(name, sum(item.points for item in rubric), True, text(""), text("SOLUTION"), rubric)
    return Part("written", question.model_answer, question.prompt, where, question)


def _regions(source: str, place: str, first_line: int) -> Iterator[tuple[str, list[str]]]:
    """Runs of lines, each with its kind of region or "". A bad marker would publish the answer."""
    kind, opened = "", 0
    body: list[str] = []
    for number, line in enumerate(source.splitlines(), first_line):
        marker = MARKER.fullmatch(line)
        if not marker and _looks_like_marker(line):
            raise UserError(
                f"{place}, line {number}: `{line.strip()}` is not a marker. Write it like ### BEGIN SOLUTION."
            )
        if not marker:
            body.append(line)
            continue
        if marker[1] == "BEGIN" and kind:
            break
        if marker[1] == "END" and marker[2] != kind:
            raise UserError(f"{place}, line {number}: END {marker[2]} has no BEGIN {marker[2]} before it.")
        yield kind, body
        kind, body, opened = marker[2] if marker[1] == "BEGIN" else "", [], number
    if kind:
        raise UserError(f"{place}, line {opened}: BEGIN {kind} is not closed by ### END {kind}.")
    yield "", body


def _looks_like_marker(line: str) -> bool:
    if re.search(r"#\W*(BEGIN|END)[\W_]*(SOLUTION|RUBRIC|HIDDEN TESTS)", line):
        return True
    words = re.findall(r"[A-Z]+", line.upper()) if len(line) < 60 and not re.search(r"[=(.]", line) else []
    if len(words) == 1:
        return words[0] in ("BEGINSOLUTION", "ENDSOLUTION", "BEGINRUBRIC", "ENDRUBRIC")
    edges, nouns = ("BEGIN", "END", "START", "STOP"), ("SOLUTION", "RUBRIC")
    return len(words) == 2 and any(
        difflib.get_close_matches(edge, edges, 1, 0.65) and difflib.get_close_matches(noun, nouns, 1, 0.75)
        for edge, noun in (words, words[::-1])
    )
