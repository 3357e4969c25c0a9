"""Finds written answers, whichever handout a notebook was made from and whatever became of its metadata.

A hand mark is tied to the text found here, so a correction to the handout must not change that text.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property

from autograder.course.handout import HEADING, LABEL, PLACEHOLDER, answer_cell_id, question_of, role
from autograder.formats.native.releases import Releases
from autograder.model import Cell, Notebook, QuestionResult
from autograder.notebooks.lines import tidy

SENTENCE_END = re.compile(r"(?<=[.?!:])\s+|\n\n+")
GAP_TO_FILL = re.compile(r"__|\.\.\.|…")
ALIKE = 0.85  # the share of its letters that a sentence keeps when a slip in it is corrected
LONGEST_COMPARED = 5000  # characters


class Reader:
    """Reads one notebook's written answers."""

    def __init__(self, notebook: Notebook, releases: Releases) -> None:
        self.cells, self.releases = notebook.cells, releases

    def answer(self, question: str) -> QuestionResult:
        """The student's own text from the question's prompt or answer cell, up to the handout's next cell."""
        prompt = self._prompt(question)
        found = list(self._cells_of(question, prompt))
        labelled = [source for _, source in found if LABEL.search(source)]
        has_answer = any(self._own_text(source, question, prompt) for source in labelled)
        texts: list[str] = []
        attachments: dict[str, str] = {}
        for cell, source in found:
            text = self._own_text(source, question, prompt)
            if text and HEADING.match(source) and not _is_intact(prompt, source):
                text = self._after_other_prompt(text, prompt, has_answer=has_answer)
            if text and text not in texts:
                texts.append(text)
                attachments |= cell.attachments
        if not texts:
            return QuestionResult(question, "blank", 0)
        return QuestionResult(question, "written", None, answer="\n\n".join(texts), attachments=attachments)

    @cached_property
    def _sources(self) -> list[str]:
        return [tidy(cell.source) for cell in self.cells]

    def _prompt(self, question: str) -> str:
        """The wording of the question that this notebook has, or else today's."""
        wordings = [
            tidy(cell.source).partition("\n\n")[2]
            for release in self.releases.all
            for cell in release.prompts
            if self.releases.id_today(question_of(cell)) == question
        ]
        present = [wording for wording in wordings if any(wording in source for source in self._sources)]
        return max(present, key=len, default=wordings[0])  # one may be the start of another

    def _cells_of(self, question: str, prompt: str) -> Iterator[tuple[Cell, str]]:
        ids = [answer_cell_id(name) for name in (question, *self.releases.former_ids(question))]
        within = False
        for cell, source in zip(self.cells, self._sources, strict=True):
            about = LABEL.findall(source) + HEADING.findall(source)
            if about:
                begins = question in map(self.releases.id_today, about)
            else:
                begins = cell.id in ids or (bool(prompt) and prompt in source)
            if begins:
                within = True
                yield cell, source
            elif within and (about or self._is_given(cell, source)):
                within = False
            elif within and cell.kind != "code":
                yield cell, source

    def _own_text(self, source: str, question: str, prompt: str) -> str:
        """The cell without the question's heading, at whatever number and worth, its prompt and its label."""
        text = source
        for heading in HEADING.finditer(source):
            if self.releases.id_today(heading[1]) == question and heading[0].endswith(")"):
                text = text.replace(heading[0], "")
        return LABEL.sub("", text.replace(prompt, "")).replace(PLACEHOLDER, "").strip()

    def _is_given(self, cell: Cell, source: str) -> bool:
        """Is the cell as some handout had it? That may be a handout of which no copy was kept."""
        if source in self.releases.texts:
            return True
        if cell.kind == "code":
            return bool(role(cell)) and self._is_from_unknown_handout
        if any(_is_intact(text, source) for text in self._texts_missing):
            return False  # the student typed in it
        if role(cell) == "text" and cell.id.startswith("cell-") and self._is_from_unknown_handout:
            return True
        return any(_is_rewording(source, text) for text in self._texts_missing)

    @cached_property
    def _texts_missing(self) -> list[str]:
        """The handouts' text cells that the notebook does not have word for word."""
        texts = {tidy(c.source) for release in self.releases.all for c in release.cells if role(c) == "text"}
        return sorted(texts.difference(self._sources))

    @cached_property
    def _is_from_unknown_handout(self) -> bool:
        """Does it number its questions or cells, or give points, as no known handout does?"""
        known = {found for release in self.releases.all for found in _numbering(release.cells)}
        known_texts = {text for text, _ in known}
        for text, cell_id in _numbering(self.cells):
            if HEADING.fullmatch(text) and text not in known_texts:
                return True
            if cell_id.startswith("cell-") and text in known_texts and (text, cell_id) not in known:
                return True
        return False

    def _after_other_prompt(self, text: str, prompt: str, *, has_answer: bool) -> str:
        """What the student added to a prompt whose wording is in no known handout.

        In doubt the text stays, since a marker can ignore a prompt but cannot mark what is left out.
        """
        rest = _without_rewording(text, prompt)
        if not (has_answer and self._is_from_unknown_handout):
            return rest
        paragraphs = text.split("\n\n")
        after_as_many = "\n\n".join(paragraphs[prompt.count("\n\n") + 1 :]).strip()
        return min(rest, after_as_many, key=len)


def _numbering(cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """Each cell's heading or else its text, with its id, which a handout makes from its position."""
    for cell in cells:
        heading = HEADING.match(cell.source)
        yield heading[0] if heading else tidy(cell.source), cell.id


def _is_intact(given: str, source: str) -> bool:
    """Is all of `given` in the cell, whatever the student typed between its lines or sentences?"""
    return all(piece in source for line in given.splitlines() for piece in SENTENCE_END.split(line))


def _is_rewording(text: str, given: str) -> bool:
    """Is every sentence of `text` one of `given`, but for a slip?"""
    return bool(text) and all(_is_alike(sentence, given) for sentence in SENTENCE_END.split(text))


def _without_rewording(text: str, given: str) -> str:
    """The text without its sentences that are those of `given`, but for a slip."""
    for sentence in SENTENCE_END.split(text[:LONGEST_COMPARED]):
        if _is_alike(sentence, given):
            text = text.replace(sentence, "", 1)
    return text.strip()


def _is_alike(sentence: str, given: str) -> bool:
    # A sentence with its gap filled in is much like the prompt, and is the answer.
    originals = [" ".join(each.split()) for each in SENTENCE_END.split(given) if not GAP_TO_FILL.search(each)]
    sentence = " ".join(sentence.split())
    return len(sentence) < LONGEST_COMPARED and bool(get_close_matches(sentence, originals, 1, ALIKE))
