"""Builds the notebook that students get, or the same notebook with answers filled in."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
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


def answer_label(question: str) -> str:
    return f"**Your answer to `{question}`:**"


def role(cell: Cell) -> str:
    """A handout cell's `Part.role`, or "prompt". Of a student's cell this says nothing reliable."""
    return cell.metadata["autograder"]["role"]


def question_of(cell: Cell) -> str:
    return cell.metadata["autograder"].get("question", "")


def build(
    name: str, parts: Sequence[Part], data: Sequence[str], answers: Mapping[str, str] | None = None
) -> Notebook:
    """Without `answers`, the handout. With them, the solved notebook, but for those questions."""
    cells = []
    for number, (kind, text, question) in enumerate(_cells(name, parts, data, answers), 1):
        about = {"role": kind, "question": question} if question else {"role": kind}
        is_text = kind in ("text", "prompt", "written")
        cell_id = (
            f"answer-{question}"[:64]
            if kind in ("question", "written") and question.isascii()
            else f"cell-{number}"
        )
        cells.append(Cell("markdown" if is_text else "code", text, cell_id, {"autograder": about}))
    return Notebook(f"{name}.ipynb", tuple(cells))


def _cells(
    name: str, parts: Sequence[Part], data: Sequence[str], answers: Mapping[str, str] | None
) -> Iterator[tuple[str, str, str]]:
    if parts[0].role == "text":
        yield "text", parts[0].blank, ""
        parts = parts[1:]
    yield "text", HOW_TO + (DATA.format(files=" and ".join(f"`{file}`" for file in data)) if data else ""), ""
    set_up = Path(__file__).with_name("self_check.py").read_text("utf-8").strip()
    yield "check", set_up + (f"\n\n\nfetch_data({json.dumps(list(data))[1:-1]})" if data else ""), ""

    asked: list[Question] = []
    for part in parts:
        question = part.question.id if part.question else ""
        text = part.blank if answers is None else answers.get(question, part.solved)
        if part.role == "check":
            yield (
                "check",
                f'@self_check("{question}")\ndef _():\n{textwrap.indent(part.blank, "    ")}',
                question,
            )
        elif part.question:
            asked.append(part.question)
            points = f"{part.question.points:g} point{'s' * (part.question.points != 1)}"
            heading = f"**Question {len(asked)}: `{question}`** ({points})"
            if part.role == "written":
                yield "prompt", f"{heading}\n\n{part.blank}", question
                text = f"{answer_label(question)}\n\n{PLACEHOLDER if answers is None else text}"
            else:
                yield "text", heading, ""
            yield part.role, text, question
        else:
            yield part.role, text, ""

    coding, written = (tuple(q.id for q in asked if q.written == kind) for kind in (False, True))
    yield "text", HAND_IN, ""
    yield "check", f"ready_to_hand_in(\n    {name + '.ipynb'!r},\n    {coding},\n    {written},\n)", ""
