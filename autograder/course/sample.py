"""A made-up class, built from an assignment's known answers."""

import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.course import Material, handout
from autograder.model import Cell, Notebook

USUAL_SIZE = 20
ERROR_RATES = (0, 0.15, 0.3, 0.5)  # each student has one of these
MISHAPS = {  # by the student's number, within each twenty
    4: 'my_notes = open("C:/Users/sample/Desktop/notes.txt").read()',
    8: "%matplotlib inline\n!pip install seaborn\nfrom google.colab import drive",
    12: 'print("a cell that was left unfinished"',
    16: 'name = input("Your name: ")',
}


def notebooks(material: Material, size: int) -> Iterator[tuple[str, Notebook]]:
    """Each student's id and notebook: the reference, then the untouched handout, then a mix of answers."""
    answers = _Answers(material)
    digits = max(2, len(str(size)))
    for number in range(1, size + 1):
        student = f"sample-{number:0{digits}}"
        if number == 1:
            yield student, material.notebook(answers={})
        elif number == 2:
            yield student, material.notebook()
        else:
            notebook = material.notebook(answers.of_next_student())
            code = MISHAPS.get(number % 20, f"# This is {student}, a made-up submission.")
            title, *rest = notebook.cells
            yield student, replace(notebook, cells=(title, Cell("code", code, "sample"), *rest))


class _Answers:
    """Deals out the known answers. Wrong ones go round in turn, so that a small class shows them all."""

    def __init__(self, material: Material) -> None:
        self.rng = random.Random(material.settings.seed)
        self.parts = {part.asks.id: part for part in material.parts if part.asks}
        self.wrong: dict[str, Iterator[str]] = {}
        self.right: dict[str, list[str]] = {}
        for name, part in self.parts.items():
            known = [answer for answer in material.known if answer.question == name]
            wrong = [answer.code for answer in known if answer.mistake]
            self.wrong[name] = itertools.cycle(wrong or [part.blank])
            self.right[name] = [part.solved, *(answer.code for answer in known if not answer.mistake)]

    def of_next_student(self) -> dict[str, str]:
        error_rate = self.rng.choice(ERROR_RATES)
        return {name: self._answer(name, error_rate) for name in self.parts}

    def _answer(self, name: str, error_rate: float) -> str:
        part = self.parts[name]
        skipped = self.rng.random() < error_rate / 6
        if part.role == "written":
            return handout.PLACEHOLDER if skipped else self._some_of(part.solved)
        if skipped:
            return part.blank
        if self.rng.random() < error_rate:
            return next(self.wrong[name])
        return self.rng.choice(self.right[name])

    def _some_of(self, model_answer: str) -> str:
        sentences = re.split(r"(?<=\.)\s+", model_answer)
        return "(Sample answer.) " + " ".join(sentences[: self.rng.randint(1, len(sentences))])
