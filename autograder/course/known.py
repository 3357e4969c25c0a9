"""known.py: answers known to be wrong, with what to tell the student, and right ones that look different."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.course.points import parse
from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.model import Mistake

HEADING = re.compile(r"# %% +(wrong|right) +(\w+) +([\w.-]+)\s*")
EXPLAINED = re.compile(r"\s*# mistake: *(.+\n(?:#.*\n)*?)# hint: *(.+\n(?:#.*\n)*)")


@dataclass(frozen=True)
class Known:
    question: str
    id: str
    code: str  # takes the place of the question's cell
    mistake: Mistake | None  # None for a right answer
    where: str


def read(folder: Path, questions: Collection[str]) -> list[Known]:
    path = folder / "known.py"
    text = text_of(path) if path.exists() else ""
    parse(text, path)
    found: dict[tuple[str, str], Known] = {}
    for block in re.finditer(r"(?m)^(# ?%%.*)\n((?:(?!# ?%%).*\n)*)", text + "\n"):
        where = f"{path}, line {text.count(chr(10), 0, block.start()) + 1}"
        heading, code, mistake = HEADING.fullmatch(block[1]), block[2], None
        if not heading:
            raise UserError(
                f"{where}: start an answer with `# %% wrong QUESTION ID` or `# %% right QUESTION ID`."
            )
        verdict, question, name = heading.groups()
        if question not in questions:
            raise UserError(f"{where}: there is no coding question `{question}`.")
        if (question, name) in found:
            raise UserError(f"{where}: `{question}` already has an answer called `{name}`.")
        if verdict == "wrong":
            explained = EXPLAINED.match(code)
            if not explained:
                raise UserError(
                    f"{where}: a wrong answer starts with a `# mistake:` line and a `# hint:` line."
                )
            told, hint = (" ".join(re.sub(r"(?m)^#", "", part).split()) for part in explained.groups())
            mistake, code = Mistake(name, told, hint), code[explained.end() :]
        found[question, name] = Known(question, name, code.strip(), mistake, where)
    return list(found.values())
