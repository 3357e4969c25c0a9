"""One person is one student, whatever their work is called and whenever the roster arrives."""

import shutil

import pytest

from tests.term.course import FULL, LEAST, PART, explained

ROSTER = "id,name,email\ns17,Sample One,one@example.edu\ns18,Sample Two,two@example.edu\n"


@pytest.fixture
def course(course):
    course.write("roster.csv", ROSTER)
    return course


def test_the_roster_is_remembered_for_reading_names(course):
    course.grade("in", {"s17_hw_final": explained()}, "--roster roster.csv")
    course.run("mark s17 why 2")
    course.run("grade in")
    assert course.marks() == {"s17": ("graded", "7"), "s18": ("missing", "")}


@pytest.mark.parametrize("command", ["grade in --roster roster.csv", "export --roster roster.csv"])
def test_a_roster_that_comes_late_keeps_the_marks_with_the_student(course, command):
    course.grade("in", {"s17_hw_final": explained()})
    course.run("mark s17_hw_final why 2")
    course.run(command)
    assert course.marks() == {"s17": ("graded", "7"), "s18": ("missing", "")}
    assert "Nothing needed marking" in course.run("grade in")
    assert (course.upload(), course.attempts("s17")) == ({"s17": "7"}, ["1"])


@pytest.mark.parametrize("first", ["S17", "one@example.edu"])
@pytest.mark.parametrize("roster_first", [True, False])
def test_two_ids_of_one_person_are_two_attempts(course, first, roster_first):
    course.grade("first", {first: PART}, "--roster roster.csv" if roster_first else "")
    course.grade("second", {"s17": FULL}, "--roster roster.csv")
    assert course.marks() == {"s17": ("graded", "5"), "s18": ("missing", "")}
    assert (course.upload(), course.attempts("s17")) == ({"s17": "5"}, ["1", "2"])


def test_two_ids_of_one_person_in_one_folder_need_a_choice(course):
    said = course.grade("in", {"one@example.edu": FULL, "s17": PART}, "--roster roster.csv")
    assert "nothing says which is later" in said and course.upload() == {}
    course.run("choose s17 1")
    course.run("grade in")
    assert course.upload() == {"s17": "5"}


def test_without_a_roster_ids_that_differ_in_case_stay_apart_until_joined(course):
    course.grade("first", {"S17": explained(cells=PART)})
    course.run("mark S17 why 2")
    assert "If they are one" in course.grade("second", {"s17": explained()})
    course.run("join S17 s17 --by ta")
    course.run("grade first")
    assert course.marks() == {"s17": ("graded", "7")}
    history = course.run("history s17")
    assert "S17 is the same student (by ta)" in history and "why: no hand mark -> 2" in history

    course.run("separate S17")
    assert course.marks() == {"S17": ("graded", "6"), "s17": ("pending", "5")}


def test_a_stray_id_is_joined_to_a_missing_student_for_the_whole_term(course):
    shutil.copytree(course.folder / "solutions/tiny", course.folder / "solutions/next")
    course.grade("in", {"nickname": FULL, "Untitled": PART}, "--roster roster.csv --assignment tiny")
    course.run("join nickname s17")
    course.run("join Untitled s18")
    assert course.upload() == {"s17": "5", "s18": "4"}
    course.grade("later", {"nickname": LEAST, "Untitled": FULL}, "--assignment next")
    assert course.marks("next") == {
        "nickname": ("graded", "2"),
        "Untitled": ("graded", "5"),  # anyone's file may be called that
        "s18": ("missing", ""),
    }


def test_a_newcomer_on_a_later_roster_is_recognised_in_earlier_assignments(course):
    shutil.copytree(course.folder / "solutions/tiny", course.folder / "solutions/next")
    course.grade("in", {"s17": FULL, "s19_final": PART}, "--roster roster.csv --assignment tiny")
    course.write("newer.csv", ROSTER + "s19,Sample Three,three@example.edu\n")
    course.grade("later", {"s17": FULL}, "--roster newer.csv --assignment next")
    course.run("export")
    assert course.marks() == {"s17": ("graded", "5"), "s18": ("missing", ""), "s19": ("graded", "4")}


def test_a_corrected_roster_asks_about_work_that_the_wrong_one_gave_away(course):
    course.write(
        "wrong.csv", "id,name,login\ns17,Sample One,sone\ns18,Sample Two,stwo\n".replace("sone", "x")
    )
    course.grade("in", {"x": FULL}, "--roster wrong.csv")
    course.write("right.csv", "id,name,login\ns17,Sample One,sone\ns18,Sample Two,x\n")
    course.run("export --roster right.csv")
    assert course.marks()["x"] == ("review", "5") and course.upload() == {}
    course.run("separate x")
    course.run("join x s18")
    assert course.upload() == {"s18": "5"}


def test_a_removed_student_stays_out_until_put_back(marked):
    marked.run("remove s02 --by ta")
    marked.run("grade submissions --roster sheet.csv")
    assert marked.upload().keys() == marked.marks().keys() == {"s01", "s03"}
    assert not (marked.out / "tiny/feedback/s02.html").exists()
    assert "s02 was removed, but has handed in" in marked.grade("late", {"s02": explained("It helps.", PART)})
    marked.run("remove s02 --undo")
    assert marked.marks()["s02"] == ("graded", "5")
    assert "removed from the class (by ta)" in marked.run("history s02")


def test_a_name_that_only_resembles_a_username_gets_nobodys_mark(course):
    course.write(
        "sheet.csv",
        "OrgDefinedId,Username,Tiny Points Grade,End-of-Line Indicator\n#1,#sample,,#\n#2,#sone,,#\n",
    )
    course.write("in/7001-880 - Sample One - Mar 2, 2026 915 AM/hw.ipynb", FULL)
    assert "not on the roster: 7001" in course.run("grade in --roster sheet.csv")
    assert len((course.out / "tiny/upload.csv").read_text().splitlines()) == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("join s01 s02", "two people on the roster"),
        ("join 1001 s01", "already one student"),
        ("join nobody s01", "no student 'nobody'"),
        ("separate 1001", "Nothing was handed in as"),
        ("remove s01 --undo", "was not removed"),
        ("choose s01 2", "Their attempts are: 1."),
        ("choose s01 --undo", "already counts"),
        ("accept s01 --undo", "nothing to undo"),
        ("award how", "Its questions are"),
        ("rename-question why mean", "cannot be merged"),
        ("rename-assignment tiny ../up", "cannot name an assignment"),
    ],
)
def test_a_correction_that_makes_no_sense_gets_one_line(first_marked, command, message):
    [line] = first_marked.refuses(command).splitlines()
    assert message in line
