"""Who is in the class, what they handed in and what it earned.

Facts and decisions are stored, in the tables of schema.sql. Totals, penalties and statuses are derived.
"""

from autograder.gradebook.advice import warnings
from autograder.gradebook.assignments import (
    add_other_name,
    other_names,
    register,
    rename_assignment,
    rename_question,
    renamed_assignment,
)
from autograder.gradebook.class_folder import read_rules, use_class_folder
from autograder.gradebook.corrections import (
    choose_attempt,
    expire_results,
    join,
    move_attempt,
    separate,
    set_awarded,
    set_removed,
    team_entries,
)
from autograder.gradebook.filing import Filing, hand_in, receive, take_roster
from autograder.gradebook.marking import (
    Answer,
    Conflict,
    accept,
    amend_mark,
    answers,
    forget_comment,
    history_of,
    save_comment,
    saved_comments,
    set_mark,
    undo_accept,
)
from autograder.gradebook.one_class import AnotherClass, check_roster, keep_samples_apart
from autograder.gradebook.records import TOTAL, Attempt, Change, Mark, QuestionStanding, Standing
from autograder.gradebook.results import counting, moves, record, result_of, ungraded
from autograder.gradebook.rosters import remembered_roster
from autograder.gradebook.scores import number
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import entry_under
from autograder.gradebook.totals import standing, standings
from autograder.gradebook.works import submission_of

__all__ = [
    "AnotherClass",
    "Answer",
    "Attempt",
    "Change",
    "Conflict",
    "Filing",
    "Gradebook",
    "Mark",
    "QuestionStanding",
    "Standing",
    "TOTAL",
    "accept",
    "add_other_name",
    "amend_mark",
    "answers",
    "check_roster",
    "choose_attempt",
    "counting",
    "team_entries",
    "entry_under",
    "expire_results",
    "forget_comment",
    "hand_in",
    "history_of",
    "join",
    "keep_samples_apart",
    "move_attempt",
    "moves",
    "number",
    "other_names",
    "read_rules",
    "receive",
    "record",
    "register",
    "remembered_roster",
    "rename_assignment",
    "rename_question",
    "renamed_assignment",
    "result_of",
    "save_comment",
    "saved_comments",
    "separate",
    "set_awarded",
    "set_mark",
    "set_removed",
    "standing",
    "standings",
    "submission_of",
    "take_roster",
    "undo_accept",
    "ungraded",
    "use_class_folder",
    "warnings",
]
