"""The nouns that every other module shares: what is asked, what is handed in, and what it earned."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

# What is handed in


@dataclass(frozen=True)
class Output:
    """Something a cell showed. For an image, `data` is a data: URI. All of it is untrusted."""

    kind: Literal["text", "stderr", "error", "html", "markdown", "image"]
    data: str


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: tuple[Output, ...] = ()  # as the student saved them: shown, never marked
    attachments: dict[str, str] = field(default_factory=dict)  # name -> data: URI


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Note:
    """A repair or a choice that both student and instructor are told of. `review` asks for a person."""

    text: str
    review: bool = False


@dataclass(frozen=True)
class Submission:
    student: str
    assignment: str
    notebooks: tuple[Notebook, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)  # handed in beside the notebook, by relative path
    notes: tuple[Note, ...] = ()
    unreadable: str = ""  # the cause, when there is nothing to mark
    origin: str = ""  # the file's name as it arrived
    submitted_at: datetime | None = None  # without a zone when its source gives none
    lms: dict[str, str] = field(default_factory=dict)  # what the LMS said of it, needed to send the mark back


# What is asked


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str


@dataclass(frozen=True)
class Question:
    id: str
    points: float
    written: bool = False  # marked by a person
    prompt: str = ""
    model_answer: str = ""  # for markers only
    rubric: tuple[RubricItem, ...] = ()


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # one cell or one check, counting CPU time and sleep
    total_seconds: float = 200  # one submission
    memory_mb: int = 2048
    file_mb: int = 100  # everything in the scratch folder
    output_kb: int = 64  # text kept from one cell
    processes: int = 64  # processes and threads alive at once


@dataclass(frozen=True)
class Assignment:
    """An assignment in any format: ours, nbgrader's or otter's."""

    name: str
    title: str
    questions: tuple[Question, ...]
    handouts: tuple[Notebook, ...]  # the starter notebooks, where the format has them
    version: str  # a digest of all that can change a mark: checks, data, settings, libraries
    marker: str  # the module whose `serve` marks this format: see autograder.engine
    source: Path  # the private folder or zip that `marker` reads
    files: dict[str, bytes] = field(default_factory=dict)  # put in every scratch folder, by relative path
    imports: tuple[str, ...] = ()  # modules for the warm parent to load
    preloads: tuple[str, ...] = ()  # more of them, which may be missing
    limits: Limits = Limits()
    python: str = ""  # the interpreter for students' code, if not this one
    private: tuple[Path, ...] = ()  # must stay unreadable, even if inside Python's own folders
    solution: tuple[str, ...] = ()  # the reference's code cells, in our format
    seed: int = 0  # of the hidden inputs, in our format
    spec: bytes = b""  # the tests, in a peer's format, as `marker` reads them
    out_of: float | None = None  # what the total is scaled to, in otter's format
    pass_share: float | None = None  # in otter's format: this share of the points earns all, and less none


# What it earned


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
