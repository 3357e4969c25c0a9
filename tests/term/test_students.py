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
        ("move 1 1001", "already s01's"),
        ("move 1 s3", "Check the id, or add --new"),
        ("move 99 s01", "no attempt 99"),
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


def test_new_teams_for_a_later_assignment_leave_the_earlier_one_alone(course):
    shutil.copytree(course.folder / "solutions/tiny", course.folder / "solutions/next")
    course.write("teams.csv", "id,team\ns1,red\ns2,red\ns3,blue\n")
    course.grade("in", {"s1": FULL, "s3": LEAST}, "--roster teams.csv --assignment tiny")
    course.write("swapped.csv", "id,team\ns1,red\ns2,blue\ns3,blue\ns4,red\n")
    course.grade("later", {"s1": PART}, "--roster swapped.csv --assignment next")
    course.run("export")
    assert [score for _, score in course.marks().values()] == ["5", "5", "2", ""]


def test_a_separated_id_stays_separate_when_its_file_is_graded_again(course):
    course.grade("first", {"s17_final": FULL})
    course.grade("second", {"s17": LEAST}, "--roster roster.csv")
    assert "own id" in course.refuses("separate s17")
    course.run("separate s17_final")
    course.run("join s17_final s18")
    course.grade("third", {"s17_final": PART})
    course.run("grade first")
    assert course.upload() == {"s17": "2", "s18": "4"}


def test_a_moved_attempt_takes_its_mark_along_and_stays_moved(marked):
    marked.grade("misnamed", {"s01": explained("Not mine.", PART)})
    marked.run("mark s01 why 1")
    assert marked.run("move 4 s03 --by ta") == "s03: 5 of 7, graded\n"
    marked.run("grade misnamed")
    assert marked.upload() == {"s01": "7", "s02": "6", "s03": "5"}
    assert "attempt 4 is s03's (by ta)" in marked.run("history s01")


def test_an_attempt_can_be_moved_to_a_new_student(course):
    course.grade("in", {"s17": FULL})
    course.run("move 1 s19 --new")
    assert course.marks() == {"s19": ("graded", "5")}


def test_a_removed_stray_file_is_not_joined_by_a_later_roster(course):
    course.grade("first", {"s17": FULL})
    course.grade("second", {"s17_old": LEAST})
    course.run("remove s17_old")
    course.run("grade second --roster roster.csv")
    assert course.upload() == {"s17": "5"}


def test_a_lone_folder_that_could_be_a_student_or_hold_one_gets_a_question(course):
    course.write("in/sample/taxes1.ipynb", FULL)
    assert "--layout folders" in course.refuses("grade in")
    course.run("grade in --layout folders")
    assert course.marks() == {"sample": ("graded", "5")}


def test_a_username_that_is_also_a_classmates_surname_says_nothing_in_a_files_name(course):
    course.write("two.csv", "id,name,email\ns17,One Sample,sample@example.edu\ns18,Two Sample,\n")
    course.grade("in", {"hw_sample": LEAST, "hw_one_sample": FULL}, "--roster two.csv")
    assert course.upload() == {"s17": "5"} and course.marks()["hw_sample"] == ("graded", "2")


def test_a_brightspace_namesake_on_a_later_sheet_puts_the_earlier_match_in_doubt(course):
    sheet = "OrgDefinedId,Username,Name,Tiny Points Grade\n#1,#sone,Sample One,\n"
    course.write("sheet.csv", sheet)
    course.write("in/7001-880 - Sample One - Mar 2, 2026 915 AM/hw.ipynb", FULL)
    course.run("grade in --roster sheet.csv")
    course.write("sheet.csv", sheet + "#2,#sone2,Sample One,\n")
    assert "waiting for review" in course.run("grade in --roster sheet.csv")
    assert ",5," not in (course.out / "tiny/upload.csv").read_text()
    course.run("accept 7001")
    course.run("grade in --roster sheet.csv")
    assert "#1,#sone,5,#" in (course.out / "tiny/upload.csv").read_text()


def test_a_name_that_anyone_might_use_is_joined_for_one_file_only(course):
    course.grade("first", {"Untitled3": FULL}, "--roster roster.csv")
    course.run("join Untitled3 s17")
    course.grade("second", {"Untitled3": LEAST})
    course.run("grade first")
    assert course.marks() == {"Untitled3": ("graded", "2"), "s17": ("graded", "5"), "s18": ("missing", "")}


def test_a_brightspace_namesake_in_a_later_download_is_not_the_same_student(course):
    course.write("sheet.csv", "OrgDefinedId,Username,Name,Tiny Points Grade\n#1,#sone,Sample One,\n")
    for number, cells in (7001, FULL), (7009, LEAST):
        course.write(f"in{number}/{number}-880 - Sample One - Mar 2, 2026 915 AM/hw.ipynb", cells)
        said = course.run(f"grade in{number} --roster sheet.csv")
    assert "not on the roster: 7009" in said
    assert (course.out / "tiny/upload.csv").read_text().splitlines()[1] == "#1,#sone,5,#"


def test_someone_with_a_leavers_shared_address_does_not_get_their_mark(course):
    course.write("roster.csv", ROSTER + "s19,Sample Three,office@example.edu\n")
    course.grade("in", {"s19": FULL}, "--roster roster.csv")
    course.write("newer.csv", ROSTER + "s20,Other Person,office@example.edu\n")
    course.run("export --roster newer.csv")
    assert course.upload() == {}


def worksheet(*rows):
    lines = [f"Participant {number},{name},{group},,,7.00" for number, name, group in rows]
    return "\n".join(["Identifier,Full name,Group,Status,Grade,Maximum grade", *lines])


def test_a_moodle_number_that_is_two_peoples_needs_its_assignment(course):
    shutil.copytree(course.folder / "solutions/tiny", course.folder / "solutions/next")
    for name, first, second in ("tiny", "Sample One", "Sample Two"), ("next", "Sample Two", "Sample One"):
        course.write(f"{name}.csv", worksheet((11, first, ""), (12, second, "")))
        course.write(f"for-{name}/{first}_11_assignsubmission_file/hw.ipynb", FULL)
        course.run(f"grade for-{name} --roster {name}.csv --assignment {name}")
    assert "Say which with --assignment" in course.refuses("remove 11")
    course.run("remove 11 --assignment next")
    assert (list(course.marks()), list(course.marks("next"))) == (["11"], ["12"])


def test_a_moodle_groups_number_does_not_take_a_participants_mark(course):
    course.write(
        "sheet.csv",
        worksheet(
            *(
                (number, f"Sample {number}", f"Team {team}")
                for number, team in zip((11, 12, 13, 14), "ABAB", strict=True)
            )
        ),
    )
    course.write("in/Team A_10_assignsubmission_file/hw.ipynb", explained())
    course.write("in/Team B_11_assignsubmission_file/hw.ipynb", explained("It helps."))
    course.run("grade in --roster sheet.csv")
    course.run("mark 11 why 2")
    assert {id: score for id, (_, score) in course.marks().items()} == {
        "11 (roster)": "7",
        "12": "5",
        "13": "7",
        "14": "5",
    }
