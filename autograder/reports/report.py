"""The class at a glance, for the instructor: scores, hard questions, mistakes, odd cases and look-alikes."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from autograder import gradebook
from autograder.gradebook import Gradebook, QuestionStanding, Standing
from autograder.model import Mistake, Outline, Question
from autograder.reports import feedback, layout, look_alikes

BINS = 10
LISTED = 300  # rows in any one list
NEEDS_A_LOOK = ("error", "unreadable", "review")


@dataclass(frozen=True)
class Difficulty:
    question: Question
    mean: float | None  # as a share of the question's points
    verdicts: Counter[feedback.Tone]


@dataclass(frozen=True)
class CommonMistake:
    question: str
    mistake: Mistake
    students: list[Standing]


@dataclass(frozen=True)
class Detail:
    label: str
    text: str


@dataclass(frozen=True)
class OddCase:
    standing: Standing
    details: list[Detail]


def render(book: Gradebook, assignment: Outline, standings: Sequence[Standing]) -> str:
    scores = [standing.score for standing in standings if standing.score is not None]
    regrades = [change for change in book.history(assignment.name) if change.kind == "regrade"]
    return layout.render(
        "reports/templates/report.html",
        title=assignment.title,
        standings=standings,
        missing=[standing for standing in standings if standing.status == "missing"],
        waiting=sum(1 for standing in standings if standing.waiting),
        maximum=assignment.max_score,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=_histogram(scores, assignment.max_score),
        difficulties=_difficulties(assignment, standings),
        mistakes=_mistakes(standings),
        odd=_odd_cases(book, standings),
        warnings=gradebook.warnings(book, assignment.name, standings),
        regrades=list(reversed(regrades)),
        look_alikes=look_alikes.find(assignment, standings, partial(gradebook.submission_of, book)),
        listed=LISTED,
    )


def _histogram(scores: Iterable[float], maximum: float) -> list[int]:
    """Count the scores in each tenth of the scale. Those beyond its ends count in the first or the last."""
    counts = [0] * BINS
    for score in scores:
        position = round(BINS * score / (maximum or 1), 6)  # or 2.9999999 would fall a whole bin short
        counts[min(max(int(position), 0), BINS - 1)] += 1
    return counts


def _difficulties(assignment: Outline, standings: Sequence[Standing]) -> list[Difficulty]:
    answers: dict[str, list[QuestionStanding]] = defaultdict(list)
    for standing in standings:
        if standing.score is not None:
            for answer in standing.questions:
                answers[answer.id].append(answer)
    return [_difficulty(question, answers[question.id]) for question in assignment.questions]


def _difficulty(question: Question, answers: Sequence[QuestionStanding]) -> Difficulty:
    verdicts = Counter(feedback.verdict(answer).tone for answer in answers)
    shares = [
        answer.score / answer.points for answer in answers if answer.score is not None and answer.points
    ]
    if verdicts["waiting"] or not shares:  # while answers wait, a mean would be mostly of the blank ones
        return Difficulty(question, None, verdicts)
    return Difficulty(question, statistics.fmean(shares), verdicts)


def _mistakes(standings: Sequence[Standing]) -> list[CommonMistake]:
    """The named mistakes that were made, commonest first."""
    made_by: dict[tuple[str, Mistake], list[Standing]] = defaultdict(list)
    for standing in standings:
        for answer in standing.questions:
            if answer.result and answer.result.mistake:
                made_by[answer.id, answer.result.mistake].append(standing)
    found = [CommonMistake(question, mistake, students) for (question, mistake), students in made_by.items()]
    return sorted(found, key=lambda common: len(common.students), reverse=True)


def _odd_cases(book: Gradebook, standings: Sequence[Standing]) -> list[OddCase]:
    """Everyone who needs a look. Only the first have details, so that a broken check makes no huge page."""
    odd = [standing for standing in standings if standing.status in NEEDS_A_LOOK]
    detailed = [OddCase(standing, _details(book, standing)) for standing in odd[:LISTED]]
    return detailed + [OddCase(standing, []) for standing in odd[LISTED:]]


def _details(book: Gradebook, standing: Standing) -> list[Detail]:
    """What went wrong in a submission, in the words kept from its student."""
    if standing.attempt is None:
        return []
    result = gradebook.result_of(book, standing.attempt)
    if result is None:
        return []
    details = []
    if result.error:
        details.append(Detail("The grader", result.error))
    for question in result.questions:
        explained = [check for check in question.checks if check.detail]
        details += [Detail(f"{question.id}: {check.title}", check.detail) for check in explained[:2]]
    failed = [run for run in result.cells if run.error]
    details += [Detail(f"Cell {run.cell + 1}", run.error) for run in failed[:3]]
    return details
