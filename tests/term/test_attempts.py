"""Which attempt counts, as folders are graded again and in any order."""

from tests.intake.samples import zipped
from tests.support import markdown, notebook
from tests.term.course import FULL, LEAST, PART, explained


def test_work_already_seen_never_displaces_later_work(marked):
    marked.grade("resubmitted", {"s03": FULL})
    (marked.folder / "submissions/s03.ipynb").rename(marked.folder / "submissions/s03 (1).ipynb")
    assert "Nothing needed marking" in marked.run("grade submissions")
    assert (marked.upload()["s03"], marked.attempts("s03")) == ("5", ["3", "4"])


def test_a_repair_outlasts_the_download_that_it_repaired(course):
    files = {
        "Sample One_11_assignsubmission_file/tiny.ipynb": notebook(*FULL)[:-40],
        "Sample Two_12_assignsubmission_file/tiny.ipynb": notebook(*PART),
    }
    (course.folder / "moodle.zip").write_bytes(zipped(files))
    course.run("grade moodle.zip")
    assert course.marks()["11"] == ("unreadable", "")
    course.grade("repaired", {"11": FULL})
    course.run("grade moodle.zip")
    assert course.marks() == {"11": ("graded", "5"), "12": ("graded", "4")}


def test_a_chosen_attempt_brings_its_own_hand_mark_and_stays_chosen(marked):
    marked.grade("second", {"s01": explained("Second thoughts.", PART)})
    marked.run("mark s01 why 0")
    assert marked.run("choose s01 1 --by ta") == "s01: 7 of 7, graded\n"
    marked.run("grade second")
    assert marked.upload()["s01"] == "7"

    assert "came after attempt 1 was chosen" in marked.grade("third", {"s01": LEAST})
    assert marked.marks()["s01"] == ("review", "7")
    assert "has to be graded" in marked.run("choose s01 --undo")
    marked.run("regrade s01")
    assert marked.marks()["s01"] == ("graded", "2")
    assert "attempt 1 is chosen to count (by ta)" in marked.run("history s01")


def test_a_teams_attempt_can_be_chosen_from_any_members(course):
    course.write("class/teams.csv", "student,team\ns1,red\ns2,red\n")
    course.grade("in", {"s1": FULL, "s2": PART})
    assert course.marks()["s1"] == ("review", "4")
    course.run("choose s2 1")
    course.run("regrade")
    assert course.marks() == {"s1": ("graded", "5"), "s2": ("graded", "5")}


def test_an_accept_can_be_undone(marked):
    marked.grade("odd", {"s03": (*PART, markdown(FULL[3]))})
    assert marked.run("accept s03") == "s03: 4 of 7, graded\n"
    assert marked.run("accept s03 --undo --by ta") == "s03: 4 of 7, review\n"
    assert "s03" not in marked.upload()
    assert "no longer accepted" in marked.run("history s03")


def test_the_late_penalty_is_the_same_in_any_time_zone(course):
    course.write("class/deadlines.toml", '[tiny]\ndue = "2026-03-02 23:59"\npoints_per_day = 1\n')
    course.write("class/timestamps.csv", "student,submitted\ns1,2026-03-02 20:00 UTC\n")
    course.write("in/s1.ipynb", FULL)
    for out, first, score in ("east", "Asia/Tokyo", "4"), ("west", "EST5", "5"), ("offset", "XYZ-9", "4"):
        course.out = course.folder / out
        course.run(f"grade in --out {out}", env={"TZ": first})
        for zone in "Pacific/Auckland", "America/Los_Angeles":
            course.run(f"export --out {out}", env={"TZ": zone})
            assert course.marks() == {"s1": ("graded", score)}


def test_the_same_file_again_after_the_deadline_is_not_late(course):
    course.write("class/deadlines.toml", "[tiny]\ndue = 2026-03-02\npoints_per_day = 1\n")
    for day in 1, 5:
        course.write(f"in{day}/HW 1_sone_attempt_2026-03-0{day}-09-00-00_hw.ipynb", FULL)
        course.run(f"grade in{day}")
    assert course.marks() == {"sone": ("graded", "5")}
