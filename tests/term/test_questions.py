"""Hand marks outlast what an instructor does to an assignment during the term."""

import json
import re
import shlex
import shutil

from tests.support import WRITTEN, grades, markdown, notebook
from tests.term.course import FULL

FINAL = {"s01": ("graded", "7"), "s02": ("graded", "6"), "s03": ("graded", "4")}


def advised(message, number=0):
    """The arguments of a command that a message says to run."""
    return shlex.split(re.findall(r"`autograder (.*?)`", message)[number])


def test_a_renamed_question_stops_grading_until_its_marks_are_carried_over(marked):
    marked.edit("notebook.py", 'written="why"', 'written="reason"')
    marked.run("", *advised(marked.refuses("grade submissions")))
    assert "Marks that moved" not in marked.run("grade submissions")
    assert marked.marks() == FINAL
    assert [row["reason"] for row in grades(marked.out).values()] == ["2", "1", "0"]
    assert "why is now called reason" in marked.run("history")

    marked.edit("notebook.py", 'written="reason"', 'written="cause"')
    marked.run("rename-question reason cause")
    marked.run("regrade")
    assert marked.marks() == FINAL


def test_a_dropped_question_keeps_its_marks_for_its_return(marked):
    source = marked.folder / "solutions/tiny/notebook.py"
    whole = source.read_text()
    source.write_text(whole.partition('# %% [markdown] written="why"')[0])
    marked.run("", *advised(marked.refuses("grade submissions"), 1))
    marked.run("grade submissions")
    assert [row["max_score"] for row in grades(marked.out).values()] == ["5", "5", "5"]
    source.write_text(whole)
    marked.run("grade submissions")
    assert [row["why"] for row in grades(marked.out).values()] == ["2", "1", "0"]


def test_a_renamed_assignment_keeps_its_marks_and_its_deadline(marked):
    marked.write("rules/deadlines.toml", "[tiny]\ndue = 2026-03-02\npoints_per_day = 1\n")
    marked.write("rules/timestamps.csv", "assignment,student,submitted\ntiny,s01,2026-03-03 12:00\n")
    marked.run("export --class rules")
    (marked.folder / "solutions/tiny").rename(marked.folder / "solutions/lab")
    marked.run("", *advised(marked.refuses("grade submissions")))
    marked.run("grade submissions")
    assert marked.marks("lab") == FINAL | {"s01": ("graded", "6")}
    assert not (marked.out / "tiny").exists()
    assert "why: no hand mark -> 2" in marked.run("history s01")


def test_the_whole_class_can_be_given_a_question(marked):
    marked.run("award why --by ta")
    marked.grade("late", {"late": FULL})
    assert [score for _, score in marked.marks().values()] == ["7", "7", "7", "6"]
    assert "The whole class was given" in (marked.out / "tiny/feedback/s03.html").read_text()
    marked.run("award why --undo")
    assert marked.marks() == FINAL | {"late": ("graded", "5")}
    assert "everyone gets full marks for why (by ta)" in marked.run("history")


def test_giving_a_question_whose_check_is_broken_releases_the_other_marks(marked):
    marked.edit("test_tiny.py", "close_to(reference.largest)", "close_to(reference.misspelt)")
    marked.run("grade submissions", status=1)
    marked.run("award largest")
    assert marked.marks() == FINAL | {"s03": ("graded", "5")}


def test_a_regrade_ignores_the_cache_and_needs_no_files(marked):
    marked.run("grade submissions")
    for path in (marked.folder / "submissions").iterdir():
        path.unlink()
    assert "Marked 1 " in marked.run("regrade s02 --by ta")
    assert "Marked 3 " in marked.run("regrade")
    assert marked.marks() == FINAL
    assert "to be graded again (by ta)" in marked.run("history s02")


def test_a_handout_that_only_the_gradebook_saw_is_still_known_after_a_correction(course):
    course.edit("notebook.py", '"numbers.txt")', '"numbers.txt") * 10')
    course.run("build")
    handout = json.loads((course.folder / "assignments/tiny/tiny.ipynb").read_text())
    handout["cells"] += json.loads(notebook(*FULL[1:]))["cells"]
    course.write("in/s1.ipynb", json.dumps(handout))
    course.run("grade in")
    shutil.rmtree(course.folder / "assignments")
    shutil.rmtree(course.folder / "solutions/tiny/released")
    course.edit("notebook.py", " * 10", "")
    course.run("grade in")
    assert course.marks() == {"s1": ("graded", "5")}


def test_a_question_cannot_take_over_the_id_of_one_that_has_marks(marked):
    marked.edit("notebook.py", 'written="why"', 'written="first"')
    with open(marked.folder / "solutions/tiny/notebook.py", "a") as source:
        source.write(WRITTEN.replace("Why centre", "When centre"))
    assert "would change places" in marked.refuses("grade submissions")


def test_an_answer_that_passes_a_broken_check_gets_no_mark_either(course):
    course.edit("test_tiny.py", "close_to(reference.largest)", "close_to(99)")
    course.write("in/s1.ipynb", (*FULL[:3], "largest = 99"))
    course.run("grade in", status=1)
    assert course.marks() == {"s1": ("error", "")}


def test_a_question_called_total_leaves_a_way_to_override_the_total(course):
    course.edit("notebook.py", 'written="why"', 'written="total"')
    course.grade("in", {"s1": FULL})
    assert "s1: 6 of 7" in course.run("mark s1 total 1")
    assert "s1: 3 of 7" in course.run("mark s1 TOTAL 3")


def test_another_assignments_notebook_is_not_said_to_have_renamed_questions(course):
    other = ("def other(): ...", markdown("**Your answer to `how`:**\n\nLike so."))
    said = course.grade("in", {"s1": other}, "--assignment tiny")
    assert "No question of this assignment" in said and "renamed" not in said
