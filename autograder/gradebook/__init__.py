"""What was handed in and what it earned. Facts are stored; totals, penalties and statuses are derived."""

from autograder.gradebook.book import Attempt, Change, Gradebook
from autograder.gradebook.marking import (
    Answer,
    Conflict,
    answers,
    clear_review,
    forget_comment,
    save_comment,
    saved_comments,
    set_mark,
)
from autograder.gradebook.marks import TOTAL, Mark
from autograder.gradebook.rules import use_class_folder
from autograder.gradebook.scores import number
from autograder.gradebook.totals import QuestionStanding, Standing, standing, standings, warnings

__all__ = [
    "TOTAL",
    "Answer",
    "Attempt",
    "Change",
    "Conflict",
    "Gradebook",
    "Mark",
    "QuestionStanding",
    "Standing",
    "answers",
    "clear_review",
    "forget_comment",
    "number",
    "save_comment",
    "saved_comments",
    "set_mark",
    "standing",
    "standings",
    "use_class_folder",
    "warnings",
]
