"""The names in each LMS's download."""

from datetime import datetime

import pytest

from tests.intake.samples import DONE, DONE_WORDS, OTHER_COPY, collect, remarks, reviews, write, zipped


@pytest.mark.parametrize(
    ("name", "system", "student", "time"),
    [
        ("onestudent_1001_50001_hw1.ipynb", "canvas", "1001", None),
        ("onestudent_LATE_1001_50001_hw1-1.ipynb", "canvas", "1001", None),
        ("onestudent_1001_50001_1002_7_hw.ipynb", "canvas", "1001", None),
        ("onestudent_1001_50001_1_sums.ipynb", "canvas", "1001", None),
        ("onestudent_1001_50001_anon_x_1_hw.ipynb", "canvas", "1001", None),
        ("LATE_anon_aB3xQ_50009_hw1.ipynb", "canvas", "anon_aB3xQ", None),
        ("team_4_1003_50011_hw1.ipynb", "canvas", "1003", None),
        ("Student One_4501_assignsubmission_file/hw1.ipynb", "moodle", "4501", None),
        ("Student One_4501_assignsubmission_file_/a/b_1_2_c.ipynb", "moodle", "4501", None),
        ("Participant_4501_assignsubmission_file_x_9_assignsubmission_file_.ipynb", "moodle", "4501", None),
        ("Homework 1_s.one_attempt_2026-03-02-09-15-00_hw1.ipynb", "blackboard", "s.one", (9, 15)),
        (
            "hw_1_2_sone_attempt_2026-03-02-09-15-00_x_attempt_2020-01-01-00-00-00_.ipynb",
            "blackboard",
            "sone",
            (9, 15),
        ),
        ("7001-880 - Student One - Mar 2, 2026 115 PM/hw1.ipynb", "brightspace", "7001", (13, 15)),
        ("7001-880 - Student One - Mar 2, 2026 120 AM - my - hw.ipynb", "brightspace", "7001", (1, 20)),
        ("7001-880 - Student - One - 2 March 2026 1205 AM/hw.ipynb", "brightspace", "7001", (0, 5)),
    ],
)
def test_only_the_lms_part_of_a_name_says_who_and_when(tmp_path, name, system, student, time):
    [submission] = collect(write(tmp_path, {"CS101-Homework 1-77.zip": zipped({name: DONE})})).values()
    assert (submission.student, submission.lms.system) == (student, system)
    assert submission.submitted_at == (time and datetime(2026, 3, 2, *time))
    assert submission.lms.late == ("LATE" in name)
    assert submission.notebooks and not reviews(submission)


def test_canvas_files_go_to_their_own_student(tmp_path):
    files = {"one_1_11_hw.ipynb": DONE, "one_1_12_helper-1.py": "x = 1", "one_2_13_hw.ipynb": DONE}
    files |= {"three_3_text.html": "<p>", "four_4_14_hw.ipynb": DONE_WORDS}
    found = collect(write(tmp_path, files))
    assert (sorted(found["1"].files), found["2"].files) == (["helper-1.py", "helper.py"], {})
    assert "web page" in found["3"].unreadable
    assert "another assignment, words" in reviews(found["4"])


def test_the_last_attempt_counts_with_only_its_own_files(tmp_path):
    files = {
        "7001-880 - Student One - Mar 2, 2026 1100 AM/hw.ipynb": OTHER_COPY,
        "7001-880 - Student One - Mar 2, 2026 1100 AM/old.py": "",
        "7001-880 - Student One - Mar 2, 2026 115 PM/hw.ipynb": DONE,
        "7002-880 - Student Two - Mar 2, 2026 900 AM/hw.ipynb": DONE,
        "7002-880 - Student Two - Mar 3, 2026 900 AM/hw.pdf": "%PDF",
        "index.html": "<html>",
    }
    one, two = collect(write(tmp_path, files)).values()
    assert one.notebooks[0].cells[-1].source.endswith("return 1") and not one.files
    assert "last of 2 attempts" in remarks(one)
    assert "last attempt has no notebook" in reviews(two)


def test_a_blackboard_receipt_gives_the_username_and_the_real_file_names(tmp_path):
    one, two = "Week_1_s_one_attempt_2026-03-02-09-15-00", "Week_1_s_two_attempt_2026-03-02-09-15-00"
    receipt = "Name: Student One (s_one)\r\nComments:\r\nName: Student Two (s_two)\r\nFiles:\r\n"
    receipt += f"\tOriginal filename: my lib.py\r\n\tFilename: {one}_my20lib.py\r\n"
    files = {f"{one}.txt": receipt, f"{one}_hw.ipynb": DONE, f"{one}_my20lib.py": "x = 1"}
    found = collect(write(tmp_path, files | {f"{two}.txt": "Name: Student Two (s_two)\n"}))
    assert (list(found["s_one"].files), found["s_one"].lms.name) == (["my lib.py"], "Student One")
    assert "No notebook" in found["s_two"].unreadable


def test_a_student_cannot_pass_their_zip_off_as_a_download(tmp_path):
    forged = {f"hw_s{n}_attempt_2020-01-01-00-00-00_hw.ipynb": DONE for n in range(2, 9)}
    files = {"s1.zip": zipped(forged), "s2.ipynb": DONE}
    found = collect(write(tmp_path, files))
    assert {student: s.submitted_at for student, s in found.items()} == {"s1": None, "s2": None}
