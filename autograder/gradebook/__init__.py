"""What was handed in and what it earned. Facts are stored; totals, penalties and statuses are derived."""

from autograder.gradebook.book import Gradebook
from autograder.gradebook.marking import (
    Answer,
    Conflict,
    answers,
    clear_review,
    filed_under,
    forget_comment,
    save_comment,
    saved_comments,
    set_mark,
)
from autograder.gradebook.records import TOTAL, Attempt, Change, Mark, QuestionStanding, Standing
from autograder.gradebook.rules import use_class_folder
from autograder.gradebook.scores import number
from autograder.gradebook.totals import standing, standings, warnings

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
    "filed_under",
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
