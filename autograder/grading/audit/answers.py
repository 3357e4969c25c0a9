"""Does every known answer get the marks that it should?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.course import Material
from autograder.course.known import Known
from autograder.model import Cell, Mistake, Notebook, QuestionResult, Result


@dataclass(frozen=True)
class Case:
    label: str
    notebook: Notebook
    known: Known | None = None
    blank: bool = False

    @property
    def mistake(self) -> Mistake | None:
        return self.known.mistake if self.known else None


def cases(material: Material, question: str | None) -> Iterator[Case]:
    """The reference, the blank handout, and the known answers to one question or to all."""
    yield Case("the reference", _with_self_checks(material.notebook(answers={}), material))
    yield Case("the blank handout", material.notebook(), blank=True)
    for known in material.known:
        if question not in (None, known.question):
            continue
        notebook = material.notebook({known.question: known.code})
        if known.mistake:
            yield Case(f"{known.where}: wrong answer {known.id}", notebook, known)
        else:
            notebook = _with_self_checks(notebook, material, only=known.question)
            yield Case(f"{known.where}: right answer {known.id}", notebook, known)


def _with_self_checks(notebook: Notebook, material: Material, only: str = "") -> Notebook:
    """Add the self-checks as bare asserts at the end, so that one which fails is a cell that fails."""
    checks = [
        Cell("code", part.solved)
        for part in material.parts
        if part.role == "check" and part.question and only in ("", part.question.id)
    ]
    return replace(notebook, cells=(*notebook.cells, *checks))


def faults(case: Case, result: Result) -> Iterator[str]:
    if result.error:
        yield result.error
        return
    for question in result.questions:
        if fault := _fault(case, question):
            yield f"{case.label} {fault}"
    if case.blank or case.mistake:
        return  # its cells may well fail
    for cell in result.cells:
        if cell.error:
            start = case.notebook.cells[cell.cell].source.strip().splitlines()[0]
            yield f"{case.label} fails the cell or self-check that begins `{start}`: {cell.error}"


def _fault(case: Case, question: QuestionResult) -> str:
    """What is amiss with one question's result, as the rest of a sentence about the case, or ""."""
    if case.blank:
        return "" if question.score == 0 else f"earns points on {question.id}."
    if case.known and case.mistake and question.id == case.known.question:
        return _fault_of_wrong_answer(case.mistake, question)
    if question.outcome in ("right", "written"):
        return ""
    return f"loses points on {question.id}. {_why(question)}"


def _fault_of_wrong_answer(mistake: Mistake, question: QuestionResult) -> str:
    if question.outcome != "wrong":
        return f"counts as {question.outcome}, not as wrong."
    if question.mistake is None:
        return f"is not recognised. {_why(question)}"
    if question.mistake != mistake:
        return f"is taken for {question.mistake.id}. {_why(question)}"
    return ""


def advice(material: Material) -> Iterator[str]:
    """What each coding question lacks of known answers and self-checks."""
    checked = {part.question.id for part in material.parts if part.role == "check" and part.question}
    for name, part in material.coding_questions.items():
        known = [answer for answer in material.known if answer.question == name]
        wrong = sum(answer.mistake is not None for answer in known)
        if wrong < 2 or wrong == len(known):
            yield f"{part.where}: {name} should have 2 known wrong answers and 1 right."
        if name not in checked:
            yield f"{part.where}: {name} should have a self-check."


def _why(question: QuestionResult) -> str:
    failed = next((check for check in question.checks if check.score < check.points), None)
    return f'"{failed.title}": {failed.message} {failed.detail}' if failed else "It counts as blank."
