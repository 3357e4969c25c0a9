"""The class at a glance, for the instructor: scores, hard questions, mistakes, odd cases and look-alikes."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from autograder import gradebook
from autograder.gradebook import Gradebook, Standing
from autograder.model import Assignment, Mistake, Notebook, Question
from autograder.reports import feedback, layout, similarity

BINS = 10
SIDE_BY_SIDE = 30  # look-alikes shown in full; the rest are listed
LISTED = 300  # rows in any one list


@dataclass(frozen=True)
class Difficulty:
    question: Question
    mean: float | None  # as a share of the question's points
    verdicts: Counter[str]


@dataclass(frozen=True)
class LookAlike:
    question: str  # empty for code, which is compared as a whole
    students: list[Standing]
    share: float
    sides: list[list[tuple[str, bool]]]


def render(book: Gradebook, assignment: Assignment, standings: Sequence[Standing]) -> str:
    scores = [standing.score for standing in standings if standing.score is not None]
    maximum = sum(question.points for question in assignment.questions)
    odd = [standing for standing in standings if standing.status in ("error", "unreadable", "review")]
    return layout.render(
        "reports/templates/report.html",
        title=assignment.title,
        standings=standings,
        statuses=Counter(standing.status for standing in standings),
        waiting=sum(bool(standing.waiting) for standing in standings),
        maximum=maximum,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=_histogram(scores, maximum),
        difficulties=_difficulties(assignment, standings),
        mistakes=_mistakes(standings),
        odd=[(standing, _details(book, standing) if n < LISTED else []) for n, standing in enumerate(odd)],
        warnings=gradebook.warnings(book, assignment.name, standings),
        regrades=[change for change in book.history(assignment.name) if change.kind == "regrade"][::-1],
        look_alikes=look_alikes(book, assignment, standings),
        listed=LISTED,
    )


def _histogram(scores: Iterable[float], maximum: float) -> list[int]:
    counts = Counter(min(BINS - 1, max(0, int(round(BINS * score / (maximum or 1), 6)))) for score in scores)
    return [counts[n] for n in range(BINS)]


def _difficulties(assignment: Assignment, standings: Sequence[Standing]) -> list[Difficulty]:
    verdicts: dict[str, Counter[str]] = {question.id: Counter() for question in assignment.questions}
    scores: dict[str, list[float]] = {question.id: [] for question in assignment.questions}
    for standing in standings:
        for question in standing.questions if standing.score is not None else ():
            verdicts[question.id][feedback.verdict(question)[0]] += 1
            if question.score is not None and question.points:
                scores[question.id].append(question.score / question.points)
    # While answers wait, a mean would be mostly of the blank ones.
    means = {
        id: statistics.fmean(each) for id, each in scores.items() if each and not verdicts[id]["waiting"]
    }
    return [Difficulty(q, means.get(q.id), verdicts[q.id]) for q in assignment.questions]


def _mistakes(standings: Sequence[Standing]) -> list[tuple[str, Mistake, list[Standing]]]:
    made: dict[tuple[str, Mistake], list[Standing]] = {}
    for standing in standings:
        for question in standing.questions:
            if question.result and question.result.mistake:
                made.setdefault((question.id, question.result.mistake), []).append(standing)
    return sorted(((*key, students) for key, students in made.items()), key=lambda row: -len(row[2]))


def _details(book: Gradebook, standing: Standing) -> list[tuple[str, str]]:
    """What went wrong in a submission, in the words kept from its student."""
    result = book.result(standing.attempt) if standing.attempt is not None else None
    if result is None:
        return []
    details = [("The grader", result.error)] if result.error else []
    for question in result.questions:
        details += [
            (f"{question.id}: {check.title}", check.detail) for check in question.checks if check.detail
        ][:2]
    return details + [(f"Cell {run.cell + 1}", run.error) for run in result.cells if run.error][:3]


def look_alikes(book: Gradebook, assignment: Assignment, standings: Sequence[Standing]) -> list[LookAlike]:
    # A team shares one attempt, and must not be found to look like itself.
    entries = list({s.attempt: s for s in reversed(standings) if s.attempt is not None}.values())[::-1]

    provided = dict.fromkeys(_sources(assignment.handouts, "code"))

    def text(standing: Standing, part: str) -> str:
        if part:
            return next((q.result.answer for q in standing.questions if q.id == part and q.result), "")
        assert standing.attempt is not None
        cells = _sources(book.submission(standing.attempt).notebooks, "code")
        return "\n\n".join(cell for cell in cells if cell not in provided)

    indexes = {"": similarity.Index(similarity.CODE, provided)}
    for question in assignment.questions:
        if question.written:
            starter = [question.prompt, *_sources(assignment.handouts, "markdown")]
            indexes[question.id] = similarity.Index(similarity.PROSE, starter)
    for part, index in indexes.items():
        for n, standing in enumerate(entries):
            index.add(n, text(standing, part))

    # The parts take turns, so that many matches in one cannot push the others' off the page.
    ranked = zip_longest(*([(part, match) for match in index.matches()] for part, index in indexes.items()))
    found: list[LookAlike] = []
    for part, match in (entry for turn in ranked for entry in turn if entry):
        students = [entries[n] for n in match.students]
        sides = []
        if len(found) < SIDE_BY_SIDE:
            left, right = (text(standing, part) for standing in students[:2])
            sides = [indexes[part].compare(left, right), indexes[part].compare(right, left)]
        found.append(LookAlike(part, students, match.share, sides))
    return found


def _sources(notebooks: Iterable[Notebook], kind: str) -> list[str]:
    return [cell.source for notebook in notebooks for cell in notebook.cells if cell.kind == kind]
