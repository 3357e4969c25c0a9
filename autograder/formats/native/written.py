"""Finds written answers in a notebook, whatever became of its metadata."""

import re

from autograder.course.handout import PLACEHOLDER, question_of
from autograder.formats.native.plan import tidy
from autograder.model import Notebook, QuestionResult

LABEL = re.compile(r"[*_]{0,3}Your answer to `?(\w+)`?[*_]{0,3}:?[*_]{0,3}", re.IGNORECASE)
HEADING = re.compile(r"\*\*Question \d+: `(\w+)`\*\*")


def answer(question: str, notebook: Notebook, handout: Notebook) -> QuestionResult:
    """The student's own text from the question's prompt or answer cell, up to the handout's next cell."""
    given = {tidy(cell.source) for cell in handout.cells}
    prompt, slot = (cell for cell in handout.cells if question_of(cell) == question)
    heading, _, asked = tidy(prompt.source).partition("\n\n")
    texts: list[str] = []
    attachments: dict[str, str] = {}
    within = False
    for cell in notebook.cells:
        source = tidy(cell.source)
        about = LABEL.findall(source) + HEADING.findall(source)
        begins = question in about or not about and (cell.id == slot.id or bool(asked) and asked in source)
        within = begins or within and not about and source not in given
        if begins or within and cell.kind != "code":
            text = LABEL.sub("", source.replace(heading, "").replace(asked, ""))
            text = text.replace(PLACEHOLDER, "").strip()
            if text and text not in texts:
                texts.append(text)
                attachments |= cell.attachments
    if not texts:
        return QuestionResult(question, "blank", 0)
    return QuestionResult(question, "written", None, answer="\n\n".join(texts), attachments=attachments)
