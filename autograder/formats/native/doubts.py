"""Asks for a person where points were lost and a change to the handout may be the cause."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.course.handout import question_of, role
from autograder.formats.native import changes
from autograder.formats.native.changes import Change
from autograder.formats.native.corrections import Corrected
from autograder.formats.native.releases import (
    GivenLine,
    Release,
    Releases,
    questions_listed,
    questions_shown,
    statement_at,
)
from autograder.model import Note, Notebook, QuestionResult
from autograder.notebooks.flow import Statement, ingredients, literals, statements
from autograder.notebooks.lines import Line, logical_lines


def about_new_questions(
    notebook: Notebook, held: Release, releases: Releases, results: Mapping[str, QuestionResult]
) -> Iterator[Note]:
    """A note for each question that lost points and was not in the student's handout."""
    lost = [name for name, result in results.items() if result.outcome in ("blank", "wrong")]
    if not lost:
        return
    shown, listed = questions_shown(notebook), questions_listed(notebook)
    theirs = shown | listed
    if held is not releases.current:
        theirs |= held.questions
    theirs = set(map(releases.id_today, theirs))
    dropped = sorted(theirs - releases.current.questions)
    if not (listed or dropped or held is not releases.current):
        return  # they may just have deleted the question
    for name in lost:
        # Without the handout's text around it, a wrong answer shows that its author knew of the question.
        attempted = results[name].outcome == "wrong" and not shown and not listed
        if name not in theirs and not attempted:
            yield Note(_not_in_handout(name, dropped), review=True)


def _not_in_handout(question: str, dropped: Sequence[str]) -> str:
    text = f"The question `{question}` is not in the handout that this notebook was made from."
    if dropped:
        listed = " and ".join(f"`{name}`" for name in dropped[:5])
        text += f" It has {listed}, which the assignment no longer has, and which may have been renamed."
    return text


@dataclass(frozen=True)
class Doubts:
    """Says whether a correction may be why an answer in a corrected notebook is wrong."""

    held: Release
    releases: Releases
    solution: Sequence[str]
    corrected: Corrected
    ran: Sequence[str]  # the corrected cells that were run
    broken: Collection[str]  # the names set by cells that fail only since they were corrected

    def about(self, question: str, their_name: str) -> Note | None:
        theirs = ingredients([their_name], self._program)
        ours = self._needed_by_reference(question) | {their_name}
        for change in changes.since(self.held, self.releases):
            cause = self._cause(change, theirs, ours)
            if cause:
                text = f"`{question}` may have lost points because the handout was corrected ({change})"
                return Note(f"{text}: {cause}.", review=True)
        return None

    def _cause(self, change: Change, theirs: set[str], ours: set[str]) -> str:
        """`theirs` and `ours` are the names that go into the student's answer and into the reference's."""
        in_theirs, in_ours = change.touches & theirs, change.touches & ours
        if not in_theirs and not in_ours:
            return ""
        if change in self.corrected.uncertain:
            return "the correction could not be made in this notebook with certainty"
        if _changes_parameters(change):
            return "the answer was written for other parameters"
        if in_theirs and not theirs.isdisjoint(self.broken):
            return "a cell that the answer needs fails with the correction"
        if in_ours and self._typed_into(theirs) & _values_withdrawn(change):
            return "the answer has a value typed in that may have been right before"
        if in_ours and not change.is_import and not self._uses(change, theirs):
            return "the answer does without what was corrected, and may have been right before"
        return ""

    @cached_property
    def _program(self) -> list[Statement]:
        return [statement for source in self.ran for statement in statements(source)]

    def _uses(self, change: Change, theirs: set[str]) -> bool:
        """Does the answer read what the change sets? That may be a name inside a function."""
        if change.touches.isdisjoint(theirs):
            return False
        assigned = {name for given in change.new for name in _names(given.line.tree, ast.Store)}
        read = {name for line in self._lines_setting(theirs) for name in _names(line.tree, ast.Load)}
        return not assigned or not assigned.isdisjoint(read | theirs)

    def _typed_into(self, used: set[str]) -> set[object]:
        """The values in the student's own lines of the statements that set these names."""
        own = [line for line in self._lines_setting(used) if line.key not in self.releases.keys]
        return {value for line in own for value in literals(line.tree)}

    def _lines_setting(self, used: set[str]) -> Iterator[Line]:
        for source in self.ran:
            for line in logical_lines(source):
                statement = statement_at(source, line)
                if statement and statement.touches & used:
                    yield line

    def _needed_by_reference(self, question: str) -> set[str]:
        reference = [statement for source in self.solution for statement in statements(source)]
        found = ingredients([question], reference)
        if found != {question}:
            return found
        # The reference is typed in too, so it was read off whatever leads up to the question.
        shown = [given.statement for given in self.releases.current.lines]
        return ingredients(_names_leading_up_to(question, self.releases.current), [*reference, *shown])


def _names_leading_up_to(question: str, release: Release) -> set[str]:
    """The words of the code, and of code within the text, since the question before."""
    words: set[str] = set()
    for cell in release.cells:
        if role(cell) in ("question", "written"):
            if question_of(cell) == question:
                break
            words = set()
        elif role(cell) in ("provided", "demo"):
            words.update(re.findall(r"\w+", cell.source))
        elif role(cell) == "text":
            words.update(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", cell.source))))
    return words | {question}


def _names(tree: ast.AST | None, use: type[ast.expr_context]) -> set[str]:
    nodes = ast.walk(tree) if tree else ()
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _changes_parameters(change: Change) -> bool:
    """Is it to the parameters of a function that the student writes?"""

    def of(lines: Sequence[GivenLine]) -> list[str]:
        trees = [given.line.tree for given in lines if given.role in ("question", "exercise")]
        return [node.arg for tree in trees if tree for node in ast.walk(tree) if isinstance(node, ast.arg)]

    return of(change.old) != of(change.new)


def _values_withdrawn(change: Change) -> set[object]:
    def of(lines: Sequence[GivenLine]) -> set[object]:
        return {value for given in lines for value in literals(given.line.tree)}

    return of(change.old) - of(change.new) - {0, 1}  # any code may have those two
