import sqlite3
from contextlib import closing
from pathlib import Path

from autograder import gradebook
from autograder.gradebook import Gradebook
from autograder.reports import publish
from tests.gradebook.samples import OUTLINE, RUBRIC, grade, marks, result


def test_a_version_1_gradebook_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as db:
        db.executescript(Path(__file__).with_name("version-1.sql").read_text())
    with Gradebook(tmp_path, create=False) as book:
        assert book.assignment("hw") == OUTLINE
        assert marks(book) == {
            "sample-01": ("graded", 6.5),  # 6 computed, 1.5 by hand, and a day past an extension
            "sample-02": ("pending", 3),  # its review was accepted
            "sample-03": ("pending", 3),  # a team-mate
            "sample-04": ("unreadable", None),
            "sample-05": ("missing", None),
        }
        first, second = gradebook.entry_under(book, "hw", "sample-01").attempts
        assert gradebook.result_of(book, first.id) == result(2, "Because")
        assert gradebook.submission_of(book, second.id).files == {"helper.py": b"y = 2"}
        mark = gradebook.answers(book, "hw", "why")[0].mark
        assert (mark.who, mark.rubric) == ("ta", RUBRIC[:1])
        assert gradebook.saved_comments(book, "hw", "why") == [mark.comment]
        assert {change.kind for change in book.history("hw")} == {
            "hand-in",
            "regrade",
            "mark",
            "review",
            "rules",
        }

        # The same work and the same answer are still recognised as the same.
        assert gradebook.hand_in(book, gradebook.submission_of(book, second.id)) == second.id
        grade(book, "sample-01", 5, "Because", at="2026-03-04 11:00Z")
        assert publish.publish(book, "hw")[0].score == 5.5
