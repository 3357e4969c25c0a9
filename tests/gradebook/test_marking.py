from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import TOTAL, Conflict, Gradebook, set_mark
from autograder.model import Note, Person, Question, Submission
from tests.gradebook.samples import HOMEWORK, RUBRIC, enrol, grade, marks


def test_a_hand_mark_survives_regrades_and_new_code_but_not_a_new_answer(book):
    grade(book, "s1", 6, "Because\nof the leak")
    set_mark(book, "hw", "s1", "why", who="ta", rubric=RUBRIC[:1], comment="Half")
    assert marks(book) == {"s1": ("graded", 7.5)}
    gradebook.register(book, replace(HOMEWORK, version="v2"))
    grade(book, "s1", 2, "Because \r\nof the leak\n", version="v2")
    assert marks(book) == {"s1": ("graded", 3.5)}

    grade(book, "s1", 2, "No idea", version="v2")
    [answer] = gradebook.answers(book, "hw", "why")
    assert (answer.text, answer.points, answer.mark.comment) == ("No idea", None, "Half")
    assert marks(book) == {"s1": ("pending", 2)}
    grade(book, "s1", 2, "", version="v2")
    assert marks(book) == {"s1": ("graded", 2)}


def test_a_comment_alone_marks_nothing_and_zero_is_a_mark(book):
    grade(book, "s1", 6, "Because")
    set_mark(book, "hw", "s1", "why", who="ta", comment="Ask me")
    assert marks(book) == {"s1": ("pending", 6)}
    set_mark(book, "hw", "s1", "why", who="ta", points=0)
    assert marks(book) == {"s1": ("graded", 6)}


@pytest.mark.parametrize(("question", "before", "after"), [("code", 4, 4), ("why", 6, 7), (TOTAL, 4, 4)])
def test_an_override_is_kept_for_a_new_attempt_but_asks_for_a_look(book, question, before, after):
    grade(book, "s1", 2)
    set_mark(book, "hw", "s1", question, who="ta", points=4)
    assert marks(book) == {"s1": ("graded", before)}
    grade(book, "s1", 3)
    assert marks(book) == {"s1": ("review", after)}
    set_mark(book, "hw", "s1", question, who="ta")
    assert marks(book) == {"s1": ("graded", 3)}


def test_a_total_can_be_given_where_there_is_nothing_to_grade(book):
    enrol(book, [Person("absent"), Person("pdf")])
    gradebook.hand_in(book, Submission("pdf", "hw", unreadable="It is a PDF."))
    set_mark(book, "hw", "absent", TOTAL, who="ta", points=0)
    set_mark(book, "hw", "pdf", TOTAL, who="ta", points=8)
    assert marks(book) == {"absent": ("graded", 0), "pdf": ("graded", 8)}


def test_a_mark_given_out_of_other_points_asks_for_a_look(book):
    grade(book, "s1", 6, "Because")
    set_mark(book, "hw", "s1", "why", who="ta", points=4)
    gradebook.register(
        book, replace(HOMEWORK, questions=(Question("code", 6), Question("why", 2, written=True)))
    )
    assert gradebook.standing(book, "hw", "s1").reasons == (
        "The mark for why was given out of 4, not today's 2.",
    )


@pytest.mark.parametrize("points", [-1, 4.5, float("nan"), float("inf")])
def test_a_mark_out_of_range_is_refused(book, points):
    grade(book, "s1", 6, "Because")
    with pytest.raises(UserError, match="from 0 to 4"):
        set_mark(book, "hw", "s1", "why", who="ta", points=points)
    assert marks(book) == {"s1": ("pending", 6)}


def test_of_markers_who_saw_the_same_mark_exactly_one_wins(book):
    grade(book, "s1", 6, "Because")

    def attempt(points):
        with Gradebook(book.out) as own:
            try:
                return set_mark(own, "hw", "s1", "why", who=f"ta{points}", points=points, revision=0)
            except Conflict as conflict:
                return conflict.current

    with ThreadPoolExecutor(5) as pool:
        [winner] = set(pool.map(attempt, range(5)))
    assert marks(book) == {"s1": ("graded", 6 + winner.points)}
    assert [change.who for change in book.history("hw") if change.kind == "mark"] == [winner.who]


def test_a_mark_never_lands_on_an_attempt_that_the_marker_has_not_seen(book):
    seen = grade(book, "s1", 6, "Because")
    grade(book, "s1", 6, "No idea")
    with pytest.raises(Conflict):
        set_mark(book, "hw", "s1", "why", who="ta", points=4, revision=0, attempt=seen)


def test_an_accepted_review_comes_back_only_with_a_new_attempt(book):
    notes = (Note("Two copies", review=True),)
    grade(book, "s1", 6, notes=notes)
    gradebook.accept(book, "hw", "s1", who="ta")
    grade(book, "s1", 6, notes=notes)
    assert marks(book) == {"s1": ("graded", 6)}
    grade(book, "s1", 5, notes=notes)
    assert marks(book) == {"s1": ("review", 5)}


def test_saved_comments(book):
    for text in "Good", "Why?", "Good", " ":
        gradebook.save_comment(book, "hw", "why", text)
    gradebook.forget_comment(book, "hw", "why", "Why?")
    assert gradebook.saved_comments(book, "hw", "why") == ["Good"]
    assert gradebook.saved_comments(book, "hw", "code") == []
