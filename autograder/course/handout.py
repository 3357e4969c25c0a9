"""Builds the notebook that students get, or the same notebook with answers filled in."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.source import Part
from autograder.model import Cell, Notebook, Question

PLACEHOLDER = "YOUR ANSWER HERE"
HOW_TO = """**How to work.** Replace each `YOUR CODE HERE` or `YOUR ANSWER HERE`, and keep the names that \
the questions ask for: the grader finds your answers by name. You may add cells, imports and functions."""
DATA = """

Keep {files} in the same folder as this notebook. In Colab, the next cell asks you to upload what it needs."""
HAND_IN = """## Ready to hand in?

Save the notebook, restart the kernel and run all cells. The cell below then repeats every self-check. \
Hand in the `.ipynb` file (in Colab: File, Download, Download .ipynb)."""
LONGEST_ID = 64  # that the notebook format allows a cell

# These find what is written below in a student's copy.
HEADING = re.compile(r"\*\*Question \d+: `(\w+)`\*\*(?: \([\d.e+-]+ points?\))?")
LABEL = re.compile(r"[*_]{0,3}Your answer to `?(\w+)`?[*_]{0,3}:?[*_]{0,3}", re.IGNORECASE)
LAST_CELL = re.compile(r"^ready_to_hand_in\(\s*[^,\n]+,([\w\s'\",()]*)", re.MULTILINE)


@dataclass(frozen=True)
class _Draft:
    """A cell that has no id yet."""

    role: str
    text: str
    question: str = ""


def answer_label(question: str) -> str:
    return f"**Your answer to `{question}`:**"


def answer_cell_id(question: str) -> str:
    return f"answer-{question}"[:LONGEST_ID]


def role(cell: Cell) -> str:
    """A handout cell's `Part.role`, or "prompt". A student's copy may have lost it, or may lie."""
    return _about(cell, "role")


def question_of(cell: Cell) -> str:
    return _about(cell, "question")


def _about(cell: Cell, key: str) -> str:
    about = cell.metadata.get("autograder")
    if not isinstance(about, dict):
        return ""
    return str(about.get(key, ""))


def build(
    name: str, parts: Sequence[Part], data: Sequence[str], answers: Mapping[str, str] | None = None
) -> Notebook:
    """Without `answers`, the handout. With them, the solved notebook, but for those questions."""
    drafts = []
    if parts[0].role == "text":  # the title stays on top
        drafts.append(_Draft("text", parts[0].blank))
        parts = parts[1:]
    drafts += _opening(data)
    asked: list[Question] = []
    for part in parts:
        if part.asks:
            asked.append(part.asks)
            drafts += _question(part, part.asks, len(asked), answers)
        else:
            drafts.append(_other(part, solved=answers is not None))
    drafts += _closing(f"{name}.ipynb", asked)
    return Notebook(f"{name}.ipynb", tuple(_cell(draft, number) for number, draft in enumerate(drafts, 1)))


def _opening(data: Sequence[str]) -> Iterator[_Draft]:
    how_to = HOW_TO
    set_up = Path(__file__).with_name("self_check.py").read_text("utf-8").strip()
    if data:
        how_to += DATA.format(files=" and ".join(f"`{file}`" for file in data))
        set_up += f"\n\n\nfetch_data({', '.join(map(json.dumps, data))})"
    yield _Draft("text", how_to)
    yield _Draft("check", set_up)


def _question(
    part: Part, question: Question, number: int, answers: Mapping[str, str] | None
) -> Iterator[_Draft]:
    unit = "point" if question.points == 1 else "points"
    heading = f"**Question {number}: `{question.id}`** ({question.points:g} {unit})"
    if question.written:
        text = PLACEHOLDER if answers is None else answers.get(question.id, part.solved)
        yield _Draft("prompt", f"{heading}\n\n{part.blank}", question.id)
        yield _Draft("written", f"{answer_label(question.id)}\n\n{text}", question.id)
    else:
        code = part.blank if answers is None else answers.get(question.id, part.solved)
        yield _Draft("text", heading)
        yield _Draft("question", code, question.id)


def _other(part: Part, *, solved: bool) -> _Draft:
    if part.role == "check" and part.question:
        body = textwrap.indent(part.blank, "    ")
        return _Draft("check", f'@self_check("{part.question.id}")\ndef _():\n{body}', part.question.id)
    return _Draft(part.role, part.solved if solved else part.blank)


def _closing(file: str, asked: Sequence[Question]) -> Iterator[_Draft]:
    coding = tuple(question.id for question in asked if not question.written)
    written = tuple(question.id for question in asked if question.written)
    yield _Draft("text", HAND_IN)
    yield _Draft("check", f"ready_to_hand_in(\n    {file!r},\n    {coding},\n    {written},\n)")


def _cell(draft: _Draft, number: int) -> Cell:
    about = {"role": draft.role}
    if draft.question:
        about["question"] = draft.question
    cell_id = f"cell-{number}"
    if draft.role in ("question", "written") and draft.question.isascii():
        cell_id = answer_cell_id(draft.question)
    is_text = draft.role in ("text", "prompt", "written")
    return Cell("markdown" if is_text else "code", draft.text, cell_id, {"autograder": about})
