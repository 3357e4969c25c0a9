"""The files and lines that instructors' own scripts read, pinned whole for one small class."""

import re

import pytest

from tests.gradebook.samples import answered
from tests.support import CENTRE, LARGEST, RIGHT, SET_UP, cli, hand_in, markdown, tiny_course

SHEET = """\
Student,ID,SIS Login ID,Section,Tiny (301)
Points Possible,,,,14
"One, Sample",1001,s1,A,
"Two, Sample",1002,s2,A,
"Three, Sample",1003,s3,A,
"Four, Sample",1004,s4,A,
"Five, Sample",1005,s5,A,
"Six, Sample",1006,s6,A,
"Seven, Sample",1007,s7,A,
"""
CLASS_FILES = {
    "deadlines.toml": 'timezone = "UTC"\n[tiny]\ndue = 2026-03-02\npoints_per_day = 1\n',
    "timestamps.csv": "student,submitted\ns1,2026-03-02 09:00\ns2,2026-03-04 09:00\n",
    "extensions.csv": "student,days\ns2,1\n",
    "teams.csv": "student,team\ns1,red\ns3,red\n",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tiny_course(tmp_path_factory.mktemp("pinned"), written=True)
    students = {
        "s1": (*RIGHT, answered("So that the mean is zero.")),
        "s2": (SET_UP, "def mean(values):\n    return np.sum(values)", CENTRE, LARGEST),
        "s4": (*RIGHT[:3], markdown(LARGEST)),
        "s7": (*RIGHT, answered("It helps.")),
        "stranger": RIGHT,
    }
    hand_in(folder / "submissions", students)
    (folder / "submissions" / "s5.ipynb").write_text("%PDF-1.7")
    (folder / "sheet.csv").write_text(SHEET)
    (folder / "class").mkdir()
    for name, text in CLASS_FILES.items():
        (folder / "class" / name).write_text(text)
    cli("grade", "submissions", "--roster", "sheet.csv", cwd=folder)
    cli("mark", "s3", "why", "1.5", "--comment", "Say why.", "--by", "ta", cwd=folder)
    cli("accept", "s4", "--by", "ta", cwd=folder)
    return folder


def test_grades_csv(course):
    assert (course / "results/tiny/grades.csv").read_text().splitlines() == [
        "student,status,score,max_score,mean,centre,largest,why,days_late,late_penalty",
        "1003,graded,6.5,7,2,2,1,1.5,0,0",
        "1006,missing,,7,,,,,,",
        "s1,graded,6.5,7,2,2,1,1.5,0,0",
        "s2,graded,2,7,0,2,1,0,1,1",
        "s4,graded,4,7,2,2,0,0,,0",
        "s5,unreadable,,7,,,,,,",
        "s7,pending,5,7,2,2,1,,,0",
        "stranger,graded,5,7,2,2,1,0,,0",
    ]


def test_upload_csv(course):
    assert (course / "results/tiny/upload.csv").read_text().splitlines() == [
        "Student,ID,SIS Login ID,Section,Tiny (301)",
        "    Points Possible,,,,14",
        '"One, Sample",1001,s1,A,13',
        '"Two, Sample",1002,s2,A,4',
        '"Three, Sample",1003,s3,A,13',
        '"Four, Sample",1004,s4,A,8',
    ]


def test_the_published_files(course):
    folder = course / "results/tiny"
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")} == {
        "grades.csv",
        "upload.csv",
        "report.html",
        *(f"feedback/{student}.html" for student in ("1003", "s1", "s2", "s4", "s5", "s7", "stranger")),
    }


def test_a_students_history(course):
    lines = cli("history", "s1", cwd=course).stdout.splitlines()
    assert [re.sub(r"^\d{4}-\d\d-\d\d \d\d:\d\d  ", "", line) for line in lines] == [
        "hand-in  s1  attempt 1 counts",
        "mark     s1  why: no hand mark -> 1.5, comment: Say why. (by ta)",
    ]
