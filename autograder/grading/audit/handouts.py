"""Are the handouts up to date, and free of solution text?"""

import re
from collections.abc import Iterator

from autograder.course import Material
from autograder.files.folders import files_in


def stale(material: Material) -> Iterator[str]:
    folder = material.handout_folder
    built, wanted = files_in(folder), material.files()
    for name in sorted(built.keys() | wanted.keys()):
        if name not in wanted:
            yield f"{folder / name} is not part of the handout. Remove it, or list it under `data`."
        elif built.get(name) != wanted[name]:
            yield f"{folder / name} is out of date. Run `autograder build`."


def leaks(material: Material) -> Iterator[str]:
    shown = _squeezed("".join(cell.source for cell in material.notebook().cells))
    shown += "".join(
        _squeezed(data.decode(errors="ignore"))
        for name, data in material.data.items()
        if not name.endswith(".csv")
    )
    for part in material.parts:
        if part.role == "written" and part.question:
            texts = [*re.split(r"(?<=\.)\s", part.solved), *(item.text for item in part.question.rubric)]
            if any(len(text) > 40 and _squeezed(text) in shown for text in texts):
                yield f"{part.where}: a sentence of this model answer or rubric is also in the handout."
        # A line or two may well turn up in a provided cell. Most of an answer may not.
        lines = [_squeezed(part.solved.splitlines()[n - 1].split("#")[0]) for n in part.secret]
        seen = sum(len(line) for line in lines if len(line) > 15 and line in shown)
        if seen > sum(map(len, lines)) / 2:
            yield f"{part.where}: most of this solution is also in the handout."


def _squeezed(text: str) -> str:
    return "".join(text.split())
