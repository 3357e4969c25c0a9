"""Does every known answer get the marks that it should?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.course import Material
from autograder.course.known import Known
from autograder.model import Cell, Notebook, QuestionResult, Result


@dataclass(frozen=True)
class Case:
    label: str
    notebook: Notebook
    known: Known | None = None
    blank: bool = False


def cases(material: Material, question: str | None) -> Iterator[Case]:
    def with_self_checks(notebook: Notebook, only: str = "") -> Notebook:
        """As bare asserts at the end, so that one which fails is a cell that fails."""
        checks = [
            p for p in material.parts if p.role == "check" and p.question and only in ("", p.question.id)
        ]
        return replace(notebook, cells=(*notebook.cells, *(Cell("code", part.solved) for part in checks)))

    yield Case("the reference", with_self_checks(material.notebook({})))
    yield Case("the blank handout", material.notebook(), blank=True)
    for known in material.known:
        if question in (None, known.question):
            notebook = material.notebook({known.question: known.code})
            label = f"{known.where}: {'wrong' if known.mistake else 'right'} answer {known.id}"
            yield Case(
                label, notebook if known.mistake else with_self_checks(notebook, known.question), known
            )


def faults(case: Case, result: Result) -> Iterator[str]:
    if result.error:
        yield result.error
        return
    mistake = case.known and case.known.mistake
    for question in result.questions:
        if case.blank:
            if question.score != 0:
                yield f"{case.label} earns points on {question.id}."
        elif mistake and case.known and question.id == case.known.question:
            if question.outcome != "wrong":
                yield f"{case.label} counts as {question.outcome}, not as wrong."
            elif question.mistake != mistake:
                named = f"is taken for {question.mistake.id}" if question.mistake else "is not recognised"
                yield f"{case.label} {named}. {_why(question)}"
        elif question.outcome not in ("right", "written"):
            yield f"{case.label} loses points on {question.id}. {_why(question)}"
    for cell in () if mistake or case.blank else result.cells:
        if cell.error:
            start = case.notebook.cells[cell.cell].source.strip().splitlines()[0]
            yield f"{case.label} fails the cell or self-check that begins `{start}`: {cell.error}"


def advice(material: Material) -> Iterator[str]:
    checked = {part.question.id for part in material.parts if part.role == "check" and part.question}
    for part in material.parts:
        if part.role == "question" and part.question:
            wrong = [bool(known.mistake) for known in material.known if known.question == part.question.id]
            if wrong.count(True) < 2 or wrong.count(False) < 1:
                yield f"{part.where}: {part.question.id} should have 2 known wrong answers and 1 right."
            if part.question.id not in checked:
                yield f"{part.where}: {part.question.id} should have a self-check."


def _why(question: QuestionResult) -> str:
    failed = next((check for check in question.checks if check.score < check.points), None)
    return f'"{failed.title}": {failed.message} {failed.detail}' if failed else "It counts as blank."
