"""What a submission earned."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.model.notebook import Output
from autograder.model.submission import Note


@dataclass(frozen=True)
class Mistake:
    id: str
    text: str
    hint: str


@dataclass(frozen=True)
class CheckResult:
    title: str
    score: float
    points: float
    message: str = ""  # for the student: our own words, with no hidden input in them
    detail: str = ""  # for the instructor alone


@dataclass(frozen=True)
class QuestionResult:
    """`score` is None when the outcome is "written" (a marker decides) or "error" (a check is broken)."""

    id: str
    outcome: Literal["right", "wrong", "blank", "written", "error"]
    score: float | None
    checks: tuple[CheckResult, ...] = ()
    mistake: Mistake | None = None
    follow_through: tuple[str, ...] = ()  # earlier answers that were replaced by right ones to mark this
    answer: str = ""  # the student's text, for a written question
    attachments: dict[str, str] = field(default_factory=dict)  # images pasted into that text


@dataclass(frozen=True)
class CellRun:
    """How a cell went when the grader ran it, before any hidden input was sent. Students may see it."""

    notebook: int  # position in Submission.notebooks
    cell: int  # position in Notebook.cells
    error: str = ""
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True)
class Result:
    questions: tuple[QuestionResult, ...] = ()
    cells: tuple[CellRun, ...] = ()
    notes: tuple[Note, ...] = ()
    error: str = ""  # our fault or the course's, for the instructor alone: the mark is withheld
