"""An assignment as source/NAME/ of an nbgrader course."""

import itertools
import textwrap
from collections.abc import Iterator
from dataclasses import replace

import nbformat
from nbgrader.nbgraderformat import SCHEMA_VERSION, MetadataValidator

from autograder.course import Material, handout
from autograder.course.source import Part
from autograder.formats.export import bundle
from autograder.model import Cell, Question
from autograder.notebooks.write import dumps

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
    notebook = bundle.tagged(material.notebook({}))
    secret = (part for part in material.parts if part.role in ("exercise", "question", "written"))
    cells = [
        _answer(cell, next(secret)) if handout.role(cell) in ("exercise", "question", "written") else cell
        for cell in notebook.cells
    ]
    cells.append(Cell("markdown", HEADING, "for-the-grader"))
    cells += _tests([part.question for part in material.parts if part.question and part.role == "question"])
    data = dumps(replace(notebook, cells=tuple(cells)))
    MetadataValidator().validate_nb(nbformat.reads(data.decode(), 4))
    private = {bundle.FILE: bundle.contents(material), "requirements.txt": bundle.requirements(material)}
    return {notebook.name: data, **material.data, **private}


def _about(grade_id: str, solution: bool, points: float | None) -> dict[str, object]:
    flags = {"grade": points is not None, "solution": solution, "locked": not solution, "task": False}
    marks = {} if points is None else {"points": points}
    return {"nbgrader": {"grade_id": grade_id, "schema_version": SCHEMA_VERSION, **flags, **marks}}


def _answer(cell: Cell, part: Part) -> Cell:
    if part.role == "written" and (question := part.question):
        rubric = "\n".join(f"- {item.points:g}: {item.text}" for item in question.rubric)
        region = _region(f"{part.solved}\n\nRubric:\n\n{rubric}", "")
        text = f"{handout.answer_label(question.id)}\n\n{region}"
        return replace(cell, source=text, metadata=cell.metadata | _about(question.id, True, question.points))
    pieces = []
    lines = enumerate(part.solved.split("\n"), 1)
    for is_secret, run in itertools.groupby(lines, lambda line: line[0] in part.secret):
        text = "\n".join(line for _, line in run)
        first = text.lstrip("\n")
        pieces.append(_region(text, first[: len(first) - len(first.lstrip())]) if is_secret else text)
    return replace(cell, source="\n".join(pieces), metadata=cell.metadata | _about(cell.id, True, None))


def _region(text: str, indent: str) -> str:
    return f"{indent}### BEGIN SOLUTION\n{text}\n{indent}### END SOLUTION"


def _tests(questions: list[Question]) -> Iterator[Cell]:
    """At the end, since we mark the notebook as its last cell leaves it."""
    for number, question in enumerate(questions, 1):
        text = TEST.format(question=question.id, file=bundle.FILE, load=textwrap.indent(bundle.LOAD, "    "))
        yield Cell("code", text, f"test-{number}", _about(question.id, False, question.points))
