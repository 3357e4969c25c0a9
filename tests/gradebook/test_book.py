import itertools
import sqlite3
from dataclasses import replace

import pytest

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.model import (
    Cell,
    CellRun,
    LmsDetails,
    Note,
    Notebook,
    Output,
    Person,
    QuestionResult,
    Result,
    Submission,
)
from tests.gradebook.samples import HOMEWORK, OUTLINE, enrol, grade, marks, result, submission


def test_a_submission_and_its_result_come_back_as_they_went_in(book):
    handed = submission("s1", at="2026-03-02 10:00+01:00", files={"a.py": b"\xff"}, notes=(Note("Renamed"),))
    earned = result(3, "Because", cells=(CellRun(0, 0, "Oops", (Output("text", "é"),)),))
    attempt = gradebook.hand_in(book, handed)
    gradebook.record(book, attempt, "v1", earned)
    assert (gradebook.submission_of(book, attempt), gradebook.result_of(book, attempt)) == (handed, earned)
    assert book.assignment("hw") == OUTLINE


def test_text_that_utf8_cannot_hold_does_not_stop_the_class(book):
    cell = Cell("code", "\ud800\0", metadata={"big": 10**30, "nan": float("nan")})
    attempt = gradebook.hand_in(
        book, Submission("s1", "hw", (Notebook("a", (cell,)),), origin="caf\udce9.ipynb")
    )
    gradebook.record(book, attempt, "v1", result(6, "half \ud800"))
    assert gradebook.submission_of(book, attempt).notebooks[0].cells[0].source == "?\0"
    assert [answer.text for answer in gradebook.answers(book, "hw", "why")] == ["half ?"]


def test_every_status(book):
    enrol(book, [Person("absent")])
    grade(book, "done")
    grade(book, "waits", answer="Because")
    grade(book, "odd", 3, answer="Because", notes=(Note("Two copies", review=True),))
    gradebook.hand_in(book, Submission("pdf", "hw", unreadable="It is a PDF."))
    gradebook.hand_in(book, submission("interrupted"))
    gradebook.record(
        book, gradebook.hand_in(book, submission("our fault")), "v1", result(error="The engine stopped")
    )
    broken = Result((QuestionResult("code", "error", None), QuestionResult("why", "blank", 0)))
    gradebook.record(book, gradebook.hand_in(book, submission("broken check")), "v1", broken)
    assert marks(book) == {
        "absent": ("missing", None),
        "done": ("graded", 6),
        "waits": ("pending", 6),
        "odd": ("review", 3),
        "pdf": ("unreadable", None),
        "interrupted": ("error", None),
        "our fault": ("error", None),
        "broken check": ("error", None),
    }
    again = [gradebook.submission_of(book, attempt).student for attempt in gradebook.ungraded(book, "hw")]
    assert again == ["interrupted", "our fault", "broken check"]


def test_only_what_changed_is_graded_again(book):
    first = grade(book, "s1")
    assert (
        gradebook.hand_in(book, replace(gradebook.submission_of(book, first), origin="renamed.zip")) == first
    )
    assert gradebook.ungraded(book, "hw") == []
    fixed = replace(HOMEWORK, version="v2")
    gradebook.register(book, fixed)
    assert gradebook.ungraded(book, "hw") == [first]
    assert marks(book) == {"s1": ("error", None)}


def test_an_earlier_file_counts_again_only_when_it_is_chosen_and_needs_no_grading(book):
    first = grade(book, "s1", 6)
    grade(book, "s1", 2)
    assert gradebook.hand_in(book, gradebook.submission_of(book, first)) == first
    assert marks(book) == {"s1": ("graded", 2)}
    gradebook.choose_attempt(book, "hw", "s1", first, who="ta")
    assert gradebook.ungraded(book, "hw") == []
    assert marks(book) == {"s1": ("graded", 6)}
    assert [move.text.partition(",")[0] for move in gradebook.moves(book, "hw")] == [
        "autograded 6 -> 2",
        "autograded 2 -> 6",
    ]


@pytest.mark.parametrize(
    "when", [lambda n: {"at": f"2026-03-0{n} 10:00"}, lambda n: {"lms": LmsDetails(sequence=8 + n)}]
)
def test_the_latest_hand_in_counts_in_whatever_order_they_arrive(book, when):
    scores = {1: 5, 2: 3, 3: 4, 4: 3}  # the last goes back to the second file
    for order in itertools.permutations(scores):
        for n in order + order:
            grade(book, str(order), scores[n], **when(n))
    assert set(marks(book).values()) == {("graded", 3)}


def test_a_repaired_copy_keeps_its_time_and_outlasts_the_same_download(book):
    damaged = replace(
        submission("s1", at="2026-03-02 10:00", lms=LmsDetails("canvas")), notebooks=(), unreadable="Cut"
    )
    gradebook.hand_in(book, damaged)
    grade(book, "s1", 5)
    gradebook.hand_in(book, damaged)
    standing = gradebook.standing(book, "hw", "s1")
    assert (standing.score, standing.submitted_at, standing.lms) == (
        5,
        damaged.submitted_at,
        LmsDetails("canvas"),
    )
    grade(book, "s1", 1, at="2026-03-03 10:00")
    assert marks(book) == {"s1": ("graded", 1)}


def test_a_regrade_says_whose_marks_moved_and_why_even_after_a_failed_try(book):
    grade(book, "same", 6)
    attempt = grade(book, "moved", 6)
    with Gradebook(book.out) as later:
        gradebook.register(later, replace(HOMEWORK, version="v2"))
        grade(later, "same", 6, version="v2")
        gradebook.record(later, attempt, "v2", Result(error="Stopped"))
        gradebook.record(later, attempt, "v2", result(2))
        [move] = gradebook.moves(later, "hw")
    assert move.student == "moved"
    assert (
        move.text
        == 'autograded 6 -> 2, as the checks or libraries changed: code 6 -> 2 ("Works on a new table")'
    )
    with Gradebook(book.out) as next_run:
        assert gradebook.moves(next_run, "hw") == []


def test_a_slower_run_does_not_undo_a_better_result(book):
    attempt = grade(book, "s1", 6)
    gradebook.record(book, attempt, "older", result(1))
    gradebook.record(book, attempt, "v1", Result(error="Stopped"))
    assert marks(book) == {"s1": ("graded", 6)}


def test_the_roster_shows_who_is_missing_and_who_matches_nobody(book):
    enrol(book, [Person("1", "Student One", ("one",)), Person("2", "Student Two")])
    grade(book, "ONE")
    grade(book, "stranger")
    standings = gradebook.standings(book, "hw")
    assert [(s.student, s.status, s.roster_id) for s in standings] == [
        ("2", "missing", "2"),
        ("ONE", "graded", "1"),
        ("stranger", "graded", None),
    ]
    assert gradebook.warnings(book, "hw", standings) == ["Handed in, but not on the roster: stranger."]


def test_one_person_under_two_ids_is_one_student(book):
    enrol(book, [Person("1", aliases=("one",))])
    grade(book, "1", 6)
    grade(book, "one", 2)
    assert marks(book) == {"1": ("graded", 2)}


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE assignment (name)", "another program's database"),
        (f"PRAGMA application_id = {int.from_bytes(b'AGRD')}; PRAGMA user_version = 99", "newer autograder"),
        (None, "not a gradebook"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path, script, message):
    path = tmp_path / "gradebook.db"
    if script:
        db = sqlite3.connect(path)
        db.executescript(script)
        db.close()
    else:
        path.write_text("student,score\n" * 50)
    before = path.read_bytes()
    with pytest.raises(UserError, match=message):
        Gradebook(tmp_path)
    assert path.read_bytes() == before


def test_a_moodle_groups_download_is_a_mark_for_each_member(book):
    enrol(book, [Person(id, system="moodle", group="Team A" * (id != "12")) for id in ("10", "11", "12")])
    grade(book, "12", 5, lms=LmsDetails("moodle", "Team A"))  # 12 is the group's number too
    assert marks(book) == {"10": ("graded", 5), "11": ("graded", 5), "12 (roster)": ("missing", None)}
