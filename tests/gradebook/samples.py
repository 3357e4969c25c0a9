"""A small assignment with made-up results, for testing the gradebook apart from the engine."""

from datetime import datetime
from pathlib import Path

from autograder import gradebook
from autograder.model import (
    Assignment,
    Cell,
    CheckResult,
    Notebook,
    Outline,
    Question,
    QuestionResult,
    Result,
    Roster,
    RubricItem,
    Submission,
)
from tests.support import markdown

RUBRIC = (RubricItem(1.5, "Names the leak"), RubricItem(2.5, "Gives the fix"))
QUESTIONS = (Question("code", 6), Question("why", 4, written=True, prompt="Why?", rubric=RUBRIC))
HOMEWORK = Assignment(
    name="hw",
    title="Homework",
    questions=QUESTIONS,
    handouts=(),
    version="v1",
    source=Path("solutions/hw"),
)

OUTLINE = Outline(name="hw", title="Homework", questions=QUESTIONS, handouts=(), version="v1")


def submission(student, source="x = 1", at=None, **fields):
    notebooks = (Notebook("hw.ipynb", (Cell("code", source),)),)
    time = datetime.fromisoformat(at) if at else None
    return Submission(student, "hw", notebooks, origin=f"{student}.ipynb", submitted_at=time, **fields)


def result(code=6, answer="", **fields):
    checks = (CheckResult("Works on a new table", code, 6),)
    coded = QuestionResult("code", "right" if code == 6 else "wrong", code, checks)
    written = (
        QuestionResult("why", "written", None, answer=answer) if answer else QuestionResult("why", "blank", 0)
    )
    return Result((coded, written), **fields)


def grade(book, student, code=6, answer="", version="v1", **fields):
    attempt = gradebook.hand_in(book, submission(student, f"# {code} {answer}", **fields))
    gradebook.record(book, attempt, version, result(code, answer))
    return attempt


def enrol(book, people, name="hw"):
    gradebook.take_roster(book, name, Roster(people))


def marks(book):
    gradebook.read_rules(book, "hw")
    return {s.student: (s.status, s.score) for s in gradebook.standings(book, "hw")}


def declare(book, **files):
    """Write files of the class folder, and start using it."""
    folder = book.out.parent / "class"
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        path = folder / f"{name}.{'toml' if name == 'deadlines' else 'csv'}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    gradebook.use_class_folder(book, folder)
    return folder


def answered(text):
    """The cell that answers the tiny course's written question."""
    return markdown(f"**Your answer to `why`:**\n\n{text}")
