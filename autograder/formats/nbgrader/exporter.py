"""An assignment as source/NAME/ of an nbgrader course."""

import itertools
import textwrap
from collections.abc import Iterator
from dataclasses import replace

import nbformat
from nbgrader.nbgraderformat import SCHEMA_VERSION, MetadataValidator

from autograder.course import Material, handout
from autograder.course.source import Part
from autograder.formats import native
from autograder.formats.export import bundle, requirements
from autograder.model import Cell, Question
from autograder.notebooks.write import dumps

ANSWER_ROLES = ("exercise", "question", "written")
HEADING = """## For the grader

Leave the cells below in place. They do nothing here, and run the hidden checks after you hand in."""
# nbgrader runs a notebook in <step>/<student>/NAME. The names stay out of the student's way, in a function.
TEST = """\
# The hidden checks of `{question}` run here.
### BEGIN HIDDEN TESTS
def _score():
    from builtins import exec, globals
    from pathlib import Path

    here = Path.cwd()
    sources = [path for up in here.parents[1:3] for path in up.glob(f"*/{{here.name}}/{file}")]
    path = [*here.glob("{file}"), *sources, here / "{file}"][0]
{load}
    return loaded["kernel"].score({question!r}, globals())


_score()
### END HIDDEN TESTS"""


def files(material: Material) -> dict[str, bytes]:
    """Write the source notebook, its data, the bundle of checks and requirements.txt."""
    assignment = native.assignment(material)
    notebook = bundle.tagged(material.notebook({}))
    answers = (part for part in material.parts if part.role in ANSWER_ROLES)
    cells = []
    for cell in notebook.cells:
        if handout.role(cell) in ANSWER_ROLES:
            cells.append(_answer(cell, next(answers)))
        else:
            cells.append(cell)
    cells.append(Cell("markdown", HEADING, "for-the-grader"))
    cells += _tests([question for question in assignment.questions if not question.written])
    data = dumps(replace(notebook, cells=tuple(cells)))
    MetadataValidator().validate_nb(nbformat.reads(data.decode(), 4))
    private = {bundle.FILE: bundle.contents(material), "requirements.txt": requirements.text(assignment)}
    return {notebook.name: data, **material.data, **private}


def _metadata(grade_id: str, *, solution: bool, points: float | None = None) -> dict[str, object]:
    about: dict[str, object] = {
        "grade_id": grade_id,
        "schema_version": SCHEMA_VERSION,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    if points is not None:
        about["points"] = points
    return {"nbgrader": about}


def _answer(cell: Cell, part: Part) -> Cell:
    """Make the cell one that nbgrader knows as an answer, with its solution between nbgrader's markers."""
    if part.role == "written" and part.question:
        text = _written_text(part.question, part.solved)
        metadata = _metadata(part.question.id, solution=True, points=part.question.points)
    else:
        text = _code_text(part)
        metadata = _metadata(cell.id, solution=True)
    return replace(cell, source=text, metadata=cell.metadata | metadata)


def _written_text(question: Question, model_answer: str) -> str:
    rubric = "\n".join(f"- {item.points:g}: {item.text}" for item in question.rubric)
    region = _region(f"{model_answer}\n\nRubric:\n\n{rubric}", "")
    return f"{handout.answer_label(question.id)}\n\n{region}"


def _code_text(part: Part) -> str:
    pieces = []
    numbered = enumerate(part.solved.split("\n"), 1)
    for is_secret, lines in itertools.groupby(numbered, lambda pair: pair[0] in part.secret):
        text = "\n".join(line for _, line in lines)
        pieces.append(_region(text, _indent_of(text)) if is_secret else text)
    return "\n".join(pieces)


def _indent_of(text: str) -> str:
    text = text.lstrip("\n")
    return text.removesuffix(text.lstrip())


def _region(text: str, indent: str) -> str:
    return f"{indent}### BEGIN SOLUTION\n{text}\n{indent}### END SOLUTION"


def _tests(questions: list[Question]) -> Iterator[Cell]:
    """Make a test cell for each question. They go last, since we mark the notebook as it ends up."""
    for number, question in enumerate(questions, 1):
        text = TEST.format(question=question.id, file=bundle.FILE, load=textwrap.indent(bundle.LOAD, "    "))
        yield Cell(
            "code", text, f"test-{number}", _metadata(question.id, solution=False, points=question.points)
        )
