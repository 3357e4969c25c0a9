"""Finds written answers in a notebook, whatever became of its metadata."""

import re

from autograder.checks.plan import tidy
from autograder.course.handout import PLACEHOLDER, question_of, role
from autograder.model import Cell, Notebook, QuestionResult

LABEL = re.compile(r"[*_]{0,3}Your answer to `?(\w+)`?[*_]{0,3}:?[*_]{0,3}", re.IGNORECASE)
HEADING = re.compile(r"\*\*Question \d+: `(\w+)`\*\*")


def answer(question: str, notebook: Notebook, handout: Notebook) -> QuestionResult:
    """The student's own text from the question's prompt or answer cell, up to the handout's next cell."""
    given = {tidy(cell.source) for cell in handout.cells}
    prompt, slot = (cell for cell in handout.cells if question_of(cell) == question)
    assert role(prompt) == "prompt"
    texts: list[str] = []
    attachments: dict[str, str] = {}
    within = False
    for cell in notebook.cells:
        about = _about(cell)
        if question in about or not about and cell.id == slot.id:
            within = True
        elif about or tidy(cell.source) in given:
            within = False
        if within and (cell.kind != "code" or question in about or cell.id == slot.id):
            text = tidy(cell.source).replace(tidy(prompt.source), "")
            text = LABEL.sub("", text).replace(PLACEHOLDER, "").strip()
            if text and text not in texts:
                texts.append(text)
                attachments |= cell.attachments
    if not texts:
        return QuestionResult(question, "blank", 0)
    return QuestionResult(question, "written", None, answer="\n\n".join(texts), attachments=attachments)


def _about(cell: Cell) -> list[str]:
    return LABEL.findall(cell.source) + HEADING.findall(cell.source)
