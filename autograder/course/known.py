"""known.py: answers known to be wrong, with what to tell the student, and right ones that look different."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.course.points import parse
from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.model import Mistake
from autograder.notebooks import percent

HEADING = re.compile(r"# %% +(wrong|right) +(\w+) +([\w.-]+)\s*")
EXPLAINED = re.compile(r"\s*# mistake: *(.+\n(?:#.*\n)*?)# hint: *(.+\n(?:#.*\n)*)")
USAGE = "start an answer with `# %% wrong QUESTION ID` or `# %% right QUESTION ID`."


@dataclass(frozen=True)
class Known:
    question: str
    id: str
    code: str  # takes the place of the question's cell
    mistake: Mistake | None  # None for a right answer
    where: str


def read(folder: Path, questions: Collection[str]) -> list[Known]:
    path = folder / "known.py"
    if not path.exists():
        return []
    text = text_of(path)
    parse(text, path)
    found: dict[tuple[str, str], Known] = {}
    for block in percent.blocks(text):
        _refuse_mistyped_heading(block, path)
        if not block.marker:
            continue
        answer = _answer(block, f"{path}, line {block.line - 1}")
        if answer.question not in questions:
            raise UserError(f"{answer.where}: there is no coding question `{answer.question}`.")
        if (answer.question, answer.id) in found:
            raise UserError(
                f"{answer.where}: `{answer.question}` already has an answer called `{answer.id}`."
            )
        found[answer.question, answer.id] = answer
    return list(found.values())


def _refuse_mistyped_heading(block: percent.Block, path: Path) -> None:
    """Such as `# %%wrong`, whose answer would otherwise run as part of the one before."""
    for number, line in enumerate(block.text.split("\n"), block.line):
        if line.startswith(("# %%", "#%%")):
            raise UserError(f"{path}, line {number}: {USAGE}")


def _answer(block: percent.Block, where: str) -> Known:
    heading = HEADING.fullmatch(block.marker)
    if not heading:
        raise UserError(f"{where}: {USAGE}")
    verdict, question, name = heading.groups()
    if verdict == "right":
        return Known(question, name, block.text.strip(), None, where)
    explained = EXPLAINED.match(block.text + "\n")
    if not explained:
        raise UserError(f"{where}: a wrong answer starts with a `# mistake:` line and a `# hint:` line.")
    mistake = Mistake(name, _one_line(explained[1]), _one_line(explained[2]))
    return Known(question, name, block.text[explained.end() :].strip(), mistake, where)


def _one_line(comment: str) -> str:
    return " ".join(percent.uncommented(comment).split())
