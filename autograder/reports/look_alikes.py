"""Finds the students whose code or written answers look alike, for the class report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from autograder.gradebook import Standing
from autograder.model import Notebook, Outline, Submission
from autograder.reports.similarity import CODE, PROSE, Index, Match, Piece

SIDE_BY_SIDE = 30  # look-alikes shown in full; the rest are listed


@dataclass(frozen=True)
class LookAlike:
    question: str  # empty for code, which is compared as a whole
    students: list[Standing]
    share: float
    sides: list[list[Piece]]  # the first two students' work, if it is shown


@dataclass(frozen=True)
class _Part:
    """What is compared across the class: all the code, or the answers to one written question."""

    question: str
    index: Index
    text_of: Callable[[Standing], str]

    def side_by_side(self, one: Standing, other: Standing) -> list[list[Piece]]:
        left, right = self.text_of(one), self.text_of(other)
        return [self.index.compare(left, right), self.index.compare(right, left)]


def find(
    assignment: Outline, standings: Sequence[Standing], submission_of: Callable[[int], Submission]
) -> list[LookAlike]:
    """Compare the class's work. `submission_of` fetches an attempt, so that only one is held at a time."""
    authors = _one_for_each_attempt(standings)
    parts = [_code(assignment, submission_of), *_written_questions(assignment)]
    for part in parts:
        for number, author in enumerate(authors):
            part.index.add(number, part.text_of(author))

    found: list[LookAlike] = []
    for part, match in _matches_in_turn(parts):
        students = [authors[number] for number in match.students]
        sides = []
        if len(found) < SIDE_BY_SIDE:
            sides = part.side_by_side(students[0], students[1])
        found.append(LookAlike(part.question, students, match.share, sides))
    return found


def _one_for_each_attempt(standings: Sequence[Standing]) -> list[Standing]:
    """Keep the first member of each team, which shares one attempt and must not look like itself."""
    first: dict[int, Standing] = {}
    for standing in standings:
        if standing.attempt is not None:
            first.setdefault(standing.attempt, standing)
    return list(first.values())


def _code(assignment: Outline, submission_of: Callable[[int], Submission]) -> _Part:
    starter = _sources(assignment.handouts, "code")
    provided = set(starter)

    def own_code(standing: Standing) -> str:
        assert standing.attempt is not None
        cells = _sources(submission_of(standing.attempt).notebooks, "code")
        return "\n\n".join(cell for cell in cells if cell not in provided)

    return _Part("", Index(CODE, starter), own_code)


def _written_questions(assignment: Outline) -> Iterator[_Part]:
    handout_text = _sources(assignment.handouts, "markdown")
    for question in assignment.questions:
        if question.written:
            index = Index(PROSE, [question.prompt, *handout_text])
            yield _Part(question.id, index, partial(_answer, question.id))


def _answer(question: str, standing: Standing) -> str:
    for each in standing.questions:
        if each.id == question and each.result:
            return each.result.answer
    return ""


def _matches_in_turn(parts: Sequence[_Part]) -> Iterator[tuple[_Part, Match]]:
    """Each part's best match, then each one's second, so that no part can push the others off the page."""
    rankings = [part.index.matches() for part in parts]
    for turn in zip_longest(*rankings):
        for part, match in zip(parts, turn, strict=True):
            if match is not None:
                yield part, match


def _sources(notebooks: Iterable[Notebook], kind: str) -> list[str]:
    return [cell.source for notebook in notebooks for cell in notebook.cells if cell.kind == kind]
