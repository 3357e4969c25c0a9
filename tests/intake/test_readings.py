"""The roster comes first, the layout is named, and one that could mean two things is asked about."""

import pytest

from autograder import intake
from autograder.errors import UserError
from autograder.model import Person, Roster
from tests.intake.samples import DONE, SUMS, collect, hand_in, reviews, roster, write, zipped

SCRIPT = "def add(x):\n    return 2\n"


@pytest.mark.parametrize(
    ("names", "phrase"),
    [
        ("s1.ipynb, late/s2.ipynb", "a file for each student"),
        ("s1/hw.ipynb, s2/hw.ipynb", "a folder for each student"),
        ("s1/hw.ipynb, s2.ipynb", "a file or a folder for each student"),
        ("submitted/s1/sums/hw.ipynb", "nbgrader's submitted folder"),
        ("one_1001_5001_hw.ipynb", "a Canvas download"),
        ("one_1_5_hw.ipynb, two_2_6_hw.ipynb, s3.ipynb", "a Canvas download and a file for each student"),
        ("Student One_4501_assignsubmission_file/hw.ipynb", "a Moodle download"),
        ("HW 1_sone_attempt_2026-03-02-09-15-00_hw.ipynb", "a Blackboard download"),
        ("7001-880 - Student One - 2 March 2026 115 PM/hw.ipynb", "a Brightspace download"),
    ],
)
def test_the_layout_is_named_before_any_submission_is_read(tmp_path, names, phrase):
    assert intake.collect(hand_in(tmp_path, names), [SUMS]).layout == phrase


@pytest.mark.parametrize(
    ("names", "readings"),
    [
        ("one/left.ipynb, one/right.ipynb", {"folders": "one", "sections": "left right"}),
        ("download/one/left.ipynb, download/one/right.ipynb", {"folders": "one", "sections": "left right"}),
        ("a/b.ipynb, a/c.ipynb, d/e.ipynb, d/f.ipynb", {"folders": "a d", "sections": "b c e f"}),
        ("x/a/b.ipynb, x/a/c.ipynb, x/d/e.ipynb, x/d/f.ipynb", {"folders": "a d", "sections": "b c e f"}),
        (
            "stat_301_17_hw1.ipynb, stat_301_18_hw1.ipynb",
            {"canvas": "301", "files": "stat_301_17_hw1 stat_301_18_hw1"},
        ),
    ],
)
def test_a_layout_with_two_readings_names_both_and_each_option_gives_its_own(tmp_path, names, readings):
    hand_in(tmp_path, names)
    with pytest.raises(UserError) as refusal:
        intake.collect(tmp_path, [SUMS])
    for layout, students in readings.items():
        assert f"--layout {layout}" in str(refusal.value)
        assert sorted(collect(tmp_path, layout=layout)) == students.split()


def test_the_whole_path_can_be_called_one_students(tmp_path):
    found = collect(hand_in(tmp_path / "one", "left.ipynb, right.ipynb"), layout="student")
    assert list(found) == ["one"]


def test_a_wrong_layout_is_refused(tmp_path):
    hand_in(tmp_path, "s1.ipynb")
    with pytest.raises(UserError, match=", ".join(intake.LAYOUTS)):
        intake.collect(tmp_path, [SUMS], layout="flat")
    with pytest.raises(UserError, match="as in a Moodle download"):
        intake.collect(tmp_path, [SUMS], layout="moodle")


@pytest.mark.parametrize("others", ["one.ipynb", "one/hw.ipynb", "one/thoughts.ipynb", "section-a/one.ipynb"])
@pytest.mark.parametrize("place", ["", "late/"])
@pytest.mark.parametrize("drafts", ["left right", "fig1 fig2", "hw left right"])
def test_one_odd_folder_comes_up_for_review_and_stops_nobody(tmp_path, others, place, drafts):
    odd = ", ".join(f"{place}odd/{name}.ipynb" for name in drafts.split())
    found = collect(hand_in(tmp_path, f"{others}, {odd}, y/hw.ipynb, z/hw.ipynb"))
    assert sorted(found) == ["odd", "one", "y", "z"]
    assert "--layout" in reviews(found["odd"])
    assert not reviews(found["one"])


@pytest.mark.parametrize("students", ["s1 s2 s3", "one two three four"])
@pytest.mark.parametrize("more", ["hw.ipynb", "example.ipynb", "s9.ipynb", "fall/hw.ipynb", "fall/notes.txt"])
def test_one_more_file_never_turns_a_folder_of_students_into_one(tmp_path, students, more):
    hand_in(tmp_path, ", ".join(f"fall/{student}.ipynb" for student in students.split()))
    assert sorted(collect(tmp_path)) == sorted(students.split())
    assert set(students.split()) <= set(collect(hand_in(tmp_path, more)))


@pytest.mark.parametrize(
    "ids", ["s1 s2 s3", "one two three", "20261001 20261002 20261003", "417 418 419", "7 8 9"]
)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_listed_id_is_found_after_a_courses_code(tmp_path, ids, count):
    students = ids.split()[:count]
    hand_in(tmp_path, ", ".join(f"stat_301_{id}_hw1.ipynb" for id in students))
    found = collect(tmp_path, roster=roster(ids))
    assert sorted(found) == sorted(students)
    assert not any(each.lms.system or reviews(each) for each in found.values())
    assert list(collect(tmp_path / f"stat_301_{students[0]}_hw1.ipynb", roster=roster(ids))) == students[:1]


def test_a_courses_code_is_not_the_student_with_that_number(tmp_path):
    hand_in(tmp_path, "stat_301_417_hw1.ipynb, stat_301_418_hw1.ipynb")
    assert sorted(collect(tmp_path, roster=roster("301 417 418"))) == ["417", "418"]


def test_an_unlisted_student_among_such_names_keeps_their_whole_name(tmp_path):
    hand_in(tmp_path, "stat_301_417_hw1.ipynb, stat_301_418_hw1.ipynb, stat_301_999_hw1.ipynb")
    assert sorted(collect(tmp_path, roster=roster("417 418"))) == ["417", "418", "stat_301_999_hw1"]


def test_several_people_read_as_one_canvas_user_come_up_for_review_among_others(tmp_path):
    found = collect(hand_in(tmp_path, "stat_301_417_hw1.ipynb, stat_301_418_hw1.ipynb, s1.ipynb"))
    assert "--layout files" in reviews(found["301"])


@pytest.mark.parametrize(
    "name", ["unwell/four.ipynb", "unwell/four/hw.ipynb", "ext2/a/four_hw.ipynb", "unwell/four.py"]
)
@pytest.mark.parametrize("others", ["one.ipynb, two.ipynb", "one/hw.ipynb, two/hw.ipynb"])
def test_a_listed_student_is_found_in_a_folder_of_any_name(tmp_path, others, name):
    found = collect(hand_in(tmp_path, f"{others}, {name}"), roster=roster("one two four"))
    assert sorted(found) == ["four", "one", "two"]
    assert not reviews(found["four"])


@pytest.mark.parametrize(
    "names", ["one.ipynb, two.ipynb, unwell/four.ipynb", "ab12/hw.ipynb, c34/hw.ipynb, unwell/def5.ipynb"]
)
def test_without_a_roster_a_folder_that_may_hold_someone_else_comes_up_for_review(tmp_path, names):
    assert "may hold the work of others" in reviews(collect(hand_in(tmp_path, names))["unwell"])


@pytest.mark.parametrize("form", ["{}/hw.ipynb", "{}/thoughts_{}.ipynb", "{}.ipynb"])
def test_a_students_folder_inside_a_folder_of_any_name_is_never_hidden(tmp_path, form):
    others = ", ".join(form.replace("{}", student) for student in ("one", "two", "three"))
    found = collect(hand_in(tmp_path, f"{others}, tuesday/four/hw.ipynb"))
    assert "may hold the work of others (four)" in reviews(found.pop("tuesday"))
    assert {student: reviews(each) for student, each in found.items()} == {"one": "", "two": "", "three": ""}


@pytest.mark.parametrize("students", ["s1 s2 s3", "one two three four"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_a_notebook_does_not_hide_the_scripts_beside_it(tmp_path, students, as_zip):
    first, *rest = students.split()
    files = {f"fall/{first}.ipynb": DONE} | {f"fall/{student}.py": SCRIPT for student in rest}
    path = write(tmp_path, {"all.zip": zipped(files)}) / "all.zip" if as_zip else write(tmp_path, files)
    assert sorted(collect(path)) == sorted(students.split())


def test_a_script_in_an_odd_folder_is_doubted_only_if_it_answers_a_question(tmp_path):
    hand_in(tmp_path, "one/hw.ipynb, two/hw.ipynb, three/thoughts.ipynb, tuesday/four.ipynb")
    found = collect(write(tmp_path, {"three/helper.py": "x = 1", "tuesday/five.py": SCRIPT}))
    assert "(five, four)" in reviews(found["tuesday"])
    assert not reviews(found["three"])


@pytest.mark.parametrize("name", ["ml1", "analysis"])
def test_a_loose_notebook_named_like_everyones_takes_nobodys_work(tmp_path, name):
    found = collect(hand_in(tmp_path, f"one/{name}.ipynb, two/{name}.ipynb, {name}.ipynb"))
    assert {student: reviews(each) for student, each in found.items()} == {"one": "", "two": "", name: ""}


@pytest.mark.parametrize("inside", ["project_x/hw.ipynb", "hw.ipynb left.ipynb right.ipynb"])
def test_one_students_zip_is_theirs_alone_or_among_others(tmp_path, inside):
    write(tmp_path, {"one.zip": zipped(dict.fromkeys(inside.split(), DONE)), "two.ipynb": DONE})
    assert list(collect(tmp_path / "one.zip")) == ["one"]
    assert {student: reviews(each) for student, each in collect(tmp_path).items()} == {"one": "", "two": ""}


def test_a_zip_named_like_an_id_is_not_split_by_its_folders(tmp_path):
    write(tmp_path, {"s1.zip": zipped({"left/hw.ipynb": DONE, "right/hw.ipynb": DONE})})
    assert list(collect(tmp_path / "s1.zip")) == ["s1"]


def test_a_students_folder_stays_theirs_whatever_they_call_their_notebook(tmp_path):
    found = collect(hand_in(tmp_path, "s1/s2.ipynb, s2/hw.ipynb, s9/s2.ipynb"), roster=roster("s1 s2"))
    assert {student: bool(reviews(each)) for student, each in found.items()} == {
        "s1": False,
        "s2": False,
        "s9": True,
    }


def test_one_notebook_picked_from_a_listed_students_folder_is_theirs(tmp_path):
    hand_in(tmp_path, "one/thoughts.ipynb")
    assert list(collect(tmp_path / "one/thoughts.ipynb", roster=roster("one"))) == ["one"]


def test_ids_stay_as_they_were_typed(tmp_path):
    listed = Roster([Person("s17", aliases=("sample@example.edu",))])
    hand_in(tmp_path, "S17.ipynb, s17.ipynb, sample@example.edu.ipynb, s17@example.org.ipynb")
    assert sorted(collect(tmp_path, roster=listed)) == ["S17", "s17", "s17@example.org", "sample@example.edu"]


def test_the_end_of_a_longer_name_is_not_a_listed_id(tmp_path):
    assert list(collect(hand_in(tmp_path, "c_lee.ipynb"), roster=roster("lee"))) == ["c_lee"]


def test_a_download_is_found_in_a_wrapper_and_beside_a_repair(tmp_path):
    moodle = zipped({f"Student {n}_{n}_assignsubmission_file/hw.ipynb": DONE for n in (11, 12)})
    files = {"a/CS101-Homework 1-77.zip": moodle, "a/s1.ipynb": DONE}
    files["b/fall/submissions.zip"] = zipped({"one_1001_5001_hw.ipynb": DONE})
    write(tmp_path, files)
    assert sorted(collect(tmp_path / "a")) == ["11", "12", "s1"]
    assert list(collect(tmp_path / "b")) == ["1001"]


def test_a_zipped_folder_is_the_class(tmp_path):
    write(tmp_path, {"fall.zip": zipped({"fall/one.ipynb": DONE, "fall/two.ipynb": DONE})})
    assert sorted(collect(tmp_path / "fall.zip")) == ["one", "two"]


def test_a_late_student_with_no_notebook_is_not_lost(tmp_path):
    found = collect(write(tmp_path, {"s1.ipynb": DONE, "late/s2.pdf": "%PDF"}))
    assert "is a PDF" in found["s2"].unreadable
