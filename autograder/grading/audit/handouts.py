"""Are the handouts up to date, and free of solution text?"""

import re
from collections.abc import Iterator

from autograder.course import Material
from autograder.course.source import Part
from autograder.files.folders import files_in

# Up to these lengths, text may be in the handout by chance.
COMMON_SENTENCE = 40
COMMON_LINE = 15


def stale(material: Material) -> Iterator[str]:
    folder = material.handout_folder
    built, wanted = files_in(folder), material.files()
    for name in sorted(built.keys() | wanted.keys()):
        if name not in wanted:
            yield f"{folder / name} is not part of the handout. Remove it, or list it under `data`."
        elif built.get(name) != wanted[name]:
            yield f"{folder / name} is out of date. Run `autograder build`."


def leaks(material: Material) -> Iterator[str]:
    texts = [cell.source for cell in material.notebook().cells]
    texts += [
        data.decode(errors="ignore") for name, data in material.data.items() if not name.endswith(".csv")
    ]
    shown = _squeezed("".join(texts))
    for part in material.parts:
        if _shows_model_answer(part, shown):
            yield f"{part.where}: a sentence of this model answer or rubric is also in the handout."
        if _shows_solution(part, shown):
            yield f"{part.where}: most of this solution is also in the handout."


def _shows_model_answer(part: Part, shown: str) -> bool:
    if part.role != "written" or not part.question:
        return False
    texts = [*re.split(r"(?<=\.)\s", part.solved), *(item.text for item in part.question.rubric)]
    return any(len(text) > COMMON_SENTENCE and _squeezed(text) in shown for text in texts)


def _shows_solution(part: Part, shown: str) -> bool:
    """Is most of the solution in the handout? A line or two may well turn up in a provided cell."""
    every = part.solved.splitlines()
    lines = [_squeezed(every[number - 1].partition("#")[0]) for number in part.secret]
    seen = sum(len(line) for line in lines if len(line) > COMMON_LINE and line in shown)
    return seen > sum(map(len, lines)) / 2


def _squeezed(text: str) -> str:
    return "".join(text.split())
