"""The nouns that every other folder shares: who is in the class, what is asked, handed in and earned."""

from autograder.model.assignment import (
    Assignment,
    Checks,
    Limits,
    Marker,
    MarkOptions,
    Outline,
    Question,
    RubricItem,
    Scale,
)
from autograder.model.notebook import Cell, Notebook, Output
from autograder.model.result import CellRun, CheckResult, Mistake, QuestionResult, Result
from autograder.model.roster import Roster
from autograder.model.student import Person
from autograder.model.submission import LmsDetails, Note, Submission

__all__ = [
    "Assignment",
    "Cell",
    "CellRun",
    "CheckResult",
    "Checks",
    "Limits",
    "LmsDetails",
    "MarkOptions",
    "Marker",
    "Mistake",
    "Note",
    "Notebook",
    "Outline",
    "Output",
    "Person",
    "Question",
    "QuestionResult",
    "Result",
    "Roster",
    "RubricItem",
    "Scale",
    "Submission",
]
