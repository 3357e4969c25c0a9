"""A made-up class, built from an assignment's known answers."""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.course import Material, handout
from autograder.model import Cell, Notebook

USUAL_SIZE = 20
MISHAPS = {  # by the student's number, within each twenty
    4: 'my_notes = open("C:/Users/sample/Desktop/notes.txt").read()',
    8: "%matplotlib inline\n!pip install seaborn\nfrom google.colab import drive",
    12: 'print("a cell that was left unfinished"',
    16: 'name = input("Your name: ")',
}


def notebooks(material: Material, size: int) -> Iterator[tuple[str, Notebook]]:
    """The first is the reference, the second the untouched handout, and the rest differ as a class does."""
    rng = random.Random(material.settings.seed)
    parts = {part.question.id: part for part in material.parts if part.question and part.role != "check"}
    wrong = {
        q: itertools.cycle(
            [k.code for k in material.known if k.question == q and k.mistake] or [parts[q].blank]
        )
        for q in parts
    }
    right = {
        q: [parts[q].solved, *(k.code for k in material.known if k.question == q and not k.mistake)]
        for q in parts
    }
    for number in range(1, size + 1):
        student = f"sample-{number:0{max(2, len(str(size)))}}"
        if number <= 2:
            yield student, material.notebook({} if number == 1 else None)
            continue
        answers, slips = {}, rng.choice((0, 0.15, 0.3, 0.5))
        for name, part in parts.items():
            if rng.random() < slips / 6:
                answers[name] = handout.PLACEHOLDER if part.role == "written" else part.blank
            elif part.role == "written":
                sentences = re.split(r"(?<=\.)\s+", part.solved)
                answers[name] = "(Sample answer.) " + " ".join(sentences[: rng.randint(1, len(sentences))])
            else:
                answers[name] = next(wrong[name]) if rng.random() < slips else rng.choice(right[name])
        notebook = material.notebook(answers)
        own = Cell("code", MISHAPS.get(number % 20, f"# This is {student}, a made-up submission."), "sample")
        yield student, replace(notebook, cells=(notebook.cells[0], own, *notebook.cells[1:]))
