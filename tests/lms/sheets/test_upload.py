"""From a download and its sheet to upload.csv, through the real intake and gradebook.

Each notebook here states its own score, in place of being run.
"""

import csv
import zipfile
from dataclasses import replace

import pytest

from autograder import gradebook, intake
from autograder.errors import UserError
from autograder.lms import sheets
from autograder.model import Question, QuestionResult, Result
from autograder.reports import publish
from tests.intake.samples import SUMS, answers, write

ASSIGNMENT = replace(SUMS, questions=(Question("add", 4), Question("why", 1, written=True)))
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (300),Sums (301),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"One, Student",1001,1002,sone,A,5.00,,
"One, Student",1002,1001,sone2,A,4.00,,
"Three, Student",1003,S3,sthree,A,,EX,
"Four, Student",1004,S4,sfour,A,,7.00,
"Student, Test",1099,,f00,A,,,
"""
MOODLE = """Identifier,Full name,Group,Status,Grade,Maximum grade,Grade can be changed,Last modified (grade),\
Feedback comments
Participant 11,Student One,,Submitted for grading,,10.00,Yes,"Monday, 2 March 2026, 9:15 AM",Well done
Participant 12,Student Two,,Draft (not submitted),,10.00,Yes,-,
Participant 13,Student Three,,Submitted for grading,3.00,10.00,No,-,
Participant 14,Student Four,Team A,Submitted for grading,,10.00,Yes,-,- good
Participant 15,Student Five,Team A,Submitted for grading,,10.00,Yes,-,
"""
GERMAN = """ID;Vollständiger Name;Status;Bewertung;Bestwertung;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)
Teilnehmer/in11;Student Ünö;Zur Bewertung abgegeben;;12,50;-;-
"""
BLACKBOARD = """Last Name\tFirst Name\tUsername\tStudent ID\tAvailability\t\
Total [Total Pts: up to 20 Score] |1\tHomework 1 [Total Pts: 20 Score] |123456
One\tStudent\ts_one\t001\tYes\t\tNeeds Grading
Two\tStudent\tstwo\t002\tYes\t\tExempt
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,\
Sums Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#7002,#sone,One,Student,,#
#S2,#stwo,Two,Student,,#
#S3,#stwo2,Two,Student,,#
"""


def work(score, written=""):
    return answers("sums", f"return {score}", f"md:{written}", str(score))


@pytest.fixture
def upload(tmp_path):
    def run(sheet, files, rules=(), encoding="utf-8", **options):
        write(tmp_path, {"sheet.csv": sheet.encode(encoding)})
        sheet = sheets.read(tmp_path / "sheet.csv")
        with gradebook.Gradebook(tmp_path / "out") as book:
            found = intake.collect(write(tmp_path / "download", files), [ASSIGNMENT], sheet.roster)
            gradebook.receive(book, [ASSIGNMENT], found, sheet.roster)
            if rules:
                gradebook.use_class_folder(book, write(tmp_path / "class", rules))
            for attempt in gradebook.ungraded(book, "sums"):
                cells = gradebook.submission_of(book, attempt).notebooks[0].cells
                gradebook.record(book, attempt, ASSIGNMENT.version, result(*cells[-2:]))
            standings = publish.publish(book, "sums", jobs=1, report=False)
            lines = sheets.fill(book, "sums", standings, sheet, **options)
        with open(tmp_path / "out/sums/upload.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file)), "\n".join(lines)

    return run


def result(written, score):
    if score.source == "crash":
        return Result(error="A check is broken.")
    why = (
        QuestionResult("why", "written", None, answer="Because.")
        if written.source
        else QuestionResult("why", "blank", 0)
    )
    return Result((QuestionResult("add", "wrong", float(score.source)), why))


def canvas_marks(rows):
    return {row[1]: row[-1] for row in rows[2:]}


def test_namesakes_and_crossed_ids_get_their_own_marks(upload):
    rows, _ = upload(
        CANVAS, {"onestudent_1001_1002_hw.ipynb": work(4), "onestudent_1002_1001_hw.ipynb": work(1)}
    )
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sums (301)"],
        ["    Points Possible", "", "", "", "", "10"],
        ["One, Student", "1001", "1002", "sone", "A", "8"],
        ["One, Student", "1002", "1001", "sone2", "A", "2"],
    ]


def test_a_bare_number_that_is_two_students_id_is_given_to_neither(upload):
    rows, lines = upload(CANVAS, {"1001.ipynb": work(4), "SFOUR.ipynb": work(1)})
    assert canvas_marks(rows) == {"1004": "2"}
    assert "matching no one student in the sheet: 1 (1001)" in lines
    assert "Replaces a different mark in the sheet: 1 (1004)" in lines


def test_brightspace_stops_at_a_shared_name_and_ignores_a_number_of_another_kind(upload):
    files = {"7001-880 - Student One - Mar 2, 2026 915 AM/hw.ipynb": work(4)}
    files |= {"7002-880 - Student Two - Mar 2, 2026 915 AM/hw.ipynb": work(1)}
    files |= {"7003-880 - stwo2 Student Two - Mar 2, 2026 915 AM/hw.ipynb": work(2)}
    rows, lines = upload(BRIGHTSPACE, files)
    assert rows == [
        ["OrgDefinedId", "Username", "Sums Points Grade", "End-of-Line Indicator"],
        ["#7002", "#sone", "8", "#"],
        ["#S3", "#stwo2", "4", "#"],
    ]
    assert "no one student in the sheet: 1 (7002)" in lines
    assert "User ID column: 1 (sone)" in lines


def test_a_user_id_column_tells_brightspace_namesakes_apart(upload):
    sheet = BRIGHTSPACE.replace("Last Name", "User ID,Last Name").replace("#sone,", "#sone,1,")
    sheet = sheet.replace("#stwo,", "#stwo,2,").replace("#stwo2,", "#stwo2,3,")
    rows, _ = upload(sheet, {f"{n}-880 - Student Two - Mar 2, 2026 915 AM/hw.ipynb": work(n) for n in (2, 3)})
    assert [row[1:3] for row in rows[1:]] == [["#stwo", "4"], ["#stwo2", "6"]]


def test_the_students_part_of_a_name_is_not_believed(upload):
    rows, _ = upload(CANVAS, {"onestudent_1001_50001_fourstudent_1004_50002_hw.ipynb": work(1)})
    assert canvas_marks(rows) == {"1001": "2"}


def test_the_students_part_is_not_believed_when_their_own_id_has_left_the_roster(upload):
    rows, lines = upload(CANVAS, {"gonestudent_1050_50001_1004_5_hw.ipynb": work(1)})
    assert canvas_marks(rows) == {} and "(1050)" in lines


def test_the_last_attempt_is_sent(upload):
    stem = "Homework 1_s_one_attempt_2026-03-02-{}-00-00_hw{}.ipynb"
    files = {stem.format("09", ""): work(4), stem.format("13", "-1"): work(3)}
    rows, lines = upload(
        BLACKBOARD, files | {stem.replace("s_one", "stwo").format(10, ""): work(4)}, encoding="utf-16"
    )
    assert rows == [
        ["Last Name", "First Name", "Username", "Student ID", "Homework 1 [Total Pts: 20 Score] |123456"],
        ["One", "Student", "s_one", "001", "12"],
    ]
    assert "excused or not assigned: 1 (stwo)" in lines


def test_moodle_drafts_locks_and_comments_are_left_alone(upload, tmp_path):
    people = {"One": 11, "Two": 12, "Three": 13}
    files = {f"Student {name}_{id}_assignsubmission_file/hw.ipynb": work(4) for name, id in people.items()}
    rows, lines = upload(MOODLE, files)
    header, one = list(csv.reader(MOODLE.splitlines()))[:2]
    assert rows == [header, [*one[:4], "8", *one[5:]]]
    assert "draft in Moodle: 1 (12)" in lines and "locked in Moodle: 1 (13)" in lines
    with zipfile.ZipFile(tmp_path / "out/sums/feedback.zip") as archive:
        [name] = archive.namelist()
        assert name == "Student One_11_assignsubmission_file/feedback.html"
        assert archive.read(name) == (tmp_path / "out/sums/feedback/11.html").read_bytes()


def test_a_penalty_is_not_sent_where_the_lms_may_add_its_own(upload):
    rules = {"deadlines.toml": '[sums]\ndue = "2026-03-02 12:00"\npercent_per_day = 20\n'}
    rules["timestamps.csv"] = "student,time\n1001,2026-03-02 13:00\nsfour,2026-03-02 13:00\n"
    rows, lines = upload(CANVAS, {"onestudent_LATE_1001_5_hw.ipynb": work(4), "sfour.ipynb": work(4)}, rules)
    assert canvas_marks(rows) == {"1004": "6"}  # handed in outside Canvas, which cannot call it late
    assert "Canvas may deduct a second time" in lines


def test_no_blank_or_zero_stands_for_not_graded(upload):
    files = {"a_1001_1_hw.ipynb": work("crash"), "b_1002_2_hw.ipynb": b"", "c_1003_3_hw.ipynb": work(4)}
    rows, lines = upload(CANVAS, files)
    assert canvas_marks(rows) == {}
    for reason in (
        "(error): 1 (1001)",
        "(unreadable): 1 (1002)",
        "assigned: 1 (1003)",
        "(missing): 1 (1004)",
    ):
        assert reason in lines


def test_unmarked_and_doubtful_work_waits(upload):
    files = {
        "a_1001_1_hw.ipynb": work(4, "Because."),
        "b_1002_2_a.ipynb": work(1),
        "b_1002_3_b.ipynb": work(2),
    }
    rows, lines = upload(CANVAS, files | {"d_1004_4_hw.ipynb": work(0)})
    assert canvas_marks(rows) == {"1004": "0"}
    assert "sends the rest): 1 (1001)" in lines and "accept`): 1 (1002)" in lines
    assert canvas_marks(upload(CANVAS, files, autograded_only=True)[0]) == {"1001": "8", "1004": "0"}


def test_a_german_worksheet_keeps_its_words_and_gets_decimal_points(upload):
    rows, _ = upload(GERMAN, {"Teilnehmerin_11_assignsubmission_file/hw.ipynb": work(3)}, encoding="cp1252")
    assert rows[0] == GERMAN.splitlines()[0].split(";")
    assert rows[1][:4] == ["Teilnehmer/in11", "Student Ünö", "Zur Bewertung abgegeben", "7.5"]


def test_a_heading_that_lost_its_id_is_refused_and_no_old_upload_stays(upload, tmp_path):
    upload(CANVAS, {"sone.ipynb": work(4)})
    with pytest.raises(UserError, match="lost its id"):
        upload(CANVAS.replace("Sums (301)", "Sums"), {})
    assert not (tmp_path / "out/sums/upload.csv").exists()


def test_a_moodle_groups_number_is_not_a_participants(upload, tmp_path):
    files = {
        "Team A_11_assignsubmission_file/hw.ipynb": work(4),
        "Team B_13_assignsubmission_file/hw.ipynb": work(1),
    }
    rows, _ = upload(MOODLE.replace(",No,", ",Yes,"), files)
    assert [(row[0], row[4]) for row in rows[1:]] == [("Participant 14", "8"), ("Participant 15", "8")]
    assert rows[1][-1] == "&#45; good"
    assert not (tmp_path / "out/sums/feedback.zip").exists()


def test_a_canvas_group_is_pointed_out_until_its_members_are_listed(upload):
    files = {"team_4_1001_50011_hw.ipynb": work(4)}
    assert "teams.csv: 1 (1001)" in upload(CANVAS, files)[1]
    rows, lines = upload(CANVAS, files, {"teams.csv": "student,team\n1001,Team 4\n1004,Team 4\n"})
    assert canvas_marks(rows) == {"1001": "8", "1004": "8"} and "teams.csv" not in lines


def test_a_mark_that_moodle_would_skip_in_silence_is_cut_to_the_maximum(upload):
    rows, lines = upload(MOODLE, {"Student One_11_assignsubmission_file/hw.ipynb": work(6)})
    assert rows[1][4] == "10" and "Cut to the maximum" in lines


def test_an_older_download_does_not_bring_back_an_older_mark(upload, tmp_path):
    upload(CANVAS, {"onestudent_1001_200_hw-1.ipynb": work(4)})
    (tmp_path / "download/onestudent_1001_200_hw-1.ipynb").unlink()
    assert canvas_marks(upload(CANVAS, {"onestudent_1001_100_hw.ipynb": work(1)})[0]) == {"1001": "8"}


def test_it_asks_which_column(upload):
    sheet, files = CANVAS.replace("Sums", "Homework 1"), {"sone.ipynb": work(4)}
    with pytest.raises(UserError, match=r'--column: "Quiz \(300\)", "Homework 1 \(301\)"'):
        upload(sheet, files)
    with pytest.raises(UserError, match='no column "Essay"'):
        upload(sheet, files, column="Essay")
    for asked in ("homework 1", "Homework 1 (301)", "301"):
        assert upload(sheet, files, column=asked)[0][0][-1] == "Homework 1 (301)"


def test_a_plain_list_gets_unscaled_marks_and_no_formula(upload):
    rows, _ = upload("Name,Student ID\n=1+1,007\n", {"7.ipynb": work(3)})
    assert rows == [["id", "name", "sums"], ["007", "'=1+1", "3"]]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("id,name\ns1,One\ns1,Two", "line 3: the id s1 is also on line 2"),
        ("id,name\n,One", "line 2: this student has no id"),
        ("id\n1.23457E+11", "a spreadsheet rounded"),
        ("name\nStudent One", "no column of ids"),
        ("id,name", "lists no students"),
        (MOODLE.replace("Maximum grade", "Scale").replace("10.00", "Pass"), "grade it in points"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused(upload, sheet, message):
    with pytest.raises(UserError, match=message):
        upload(sheet, {"s1.ipynb": work(4)})
