"""An instructor's week, through the real command."""

import os
import shutil

import pytest

from tests.gradebook.samples import answered
from tests.support import CENTRE, LARGEST, RIGHT, SET_UP, cli, grades, hand_in, notebook, tiny_course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tiny_course(tmp_path_factory.mktemp("week"), written=True)
    median = "def mean(values):\n    return np.mean(values) if len(values) < 20 else np.median(values)"
    students = {
        "s1": (*RIGHT, answered("So the mean is zero.")),
        "s2": (SET_UP, median, CENTRE, LARGEST, answered("It helps.")),
        "stranger": RIGHT,
    }
    hand_in(folder / "submissions", students)
    (folder / "roster.csv").write_text("Name;Student ID\nStudent One;s1\nStudent Two;s2\nStudent Three;s3\n")
    said = cli("grade", "submissions", "--roster", "roster.csv", cwd=folder).stdout
    assert "not on the roster: stranger" in said
    return folder


@pytest.fixture
def week(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "week"))
    return tmp_path / "week"


def marks(week):
    return {student: (row["status"], row["score"]) for student, row in grades(week / "results").items()}


def test_hand_marks_survive_a_regrade_that_says_who_moved(week):
    assert marks(week)["s3"] == ("missing", "")
    cli("mark", "s1", "why", "2")
    assert (
        cli("mark", "s2", "why", "1,5", "--comment", "Say how.", "--by", "ta").stdout
        == "s2: 6.5 of 7, graded\n"
    )

    checks = week / "solutions" / "tiny" / "test_tiny.py"
    checks.write_text(checks.read_text().replace("[5, 9]", "[5, 40]"))
    hand_in(week / "submissions", {"s1": (*RIGHT, answered("I changed my mind."))})
    said = cli("grade", "submissions/s1.ipynb").stdout
    assert "s2: autograded 5 -> 4, as the checks or libraries changed: mean 2 -> 1" in said
    assert "s1: autograded" not in said
    assert marks(week) == {
        "s1": ("pending", "5"),
        "s2": ("graded", "5.5"),
        "s3": ("missing", ""),
        "stranger": ("graded", "5"),
    }
    assert "Say how." in (week / "results" / "tiny" / "feedback" / "s2.html").read_text()
    history = cli("history", "s2").stdout
    assert "why: no hand mark -> 1.5, comment: Say how. (by ta)" in history
    assert "regrade" in history and "s1" not in history


def test_deadlines_are_applied_on_export_with_nothing_but_the_results(week):
    (week / "class").mkdir()
    (week / "class" / "deadlines.toml").write_text("[tiny]\ndue = 2026-03-02\npoints_per_day = 1\n")
    (week / "class" / "timestamps.csv").write_text(
        "student,submitted\ns1,2026-03-04 9:00\ns2,2026-03-04 9:00\n"
    )
    (week / "class" / "extensions.csv").write_text("Extensions\r\n\r\nStudent;Days\r\ns2;1\r\n", "utf-16")
    shutil.rmtree(week / "solutions")
    shutil.rmtree(week / "submissions")
    os.chdir(week.parent)
    assert "no late penalty, for stranger" in cli("export", "--out", week / "results").stdout
    assert [row["score"] for row in grades(week / "results").values()] == ["3", "4", "", "5"]


@pytest.mark.slow
def test_overrides_and_review(week):
    cli("mark", "s1", "mean", "3", "--extra", "--comment", "Neat")
    cli("mark", "s1", "mean", "--comment", "Very neat")
    cli("mark", "stranger", "total", "1")
    assert (grades(week / "results")["s1"]["mean"], marks(week)["stranger"]) == ("3", ("graded", "1"))
    (week / "stranger.ipynb").write_text(notebook(*RIGHT, "1 + 1"))
    assert "override of the total" in cli("grade", "stranger.ipynb").stdout
    assert cli("accept", "stranger").stdout == "stranger: 1 of 7, graded\n"
    assert cli("mark", "stranger", "total", "--clear").stdout == "stranger: 5 of 7, graded\n"


def test_the_upload_follows_the_marks(week):
    (week / "sheet.csv").write_text(
        "Student,ID,SIS Login ID,Section,Tiny (1)\nPoints Possible,,,,7\nOne,11,s1,A,\n"
    )
    cli("export", "--roster", "sheet.csv")
    cli("mark", "s1", "why", "1")
    assert (week / "results" / "tiny" / "upload.csv").read_text().splitlines()[-1].startswith("One,11,s1,A,6")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("mark nobody why 1", "no student 'nobody'"),
        ("mark s1 how 1", "mean, centre, largest, why"),
        ("mark s1 why 20", "from 0 to 2"),
        ("mark s1 why", "Give the points"),
        ("accept s1", "pending, not review"),
        ("export --assignment other", "no assignment called 'other'"),
        ("export --class nowhere", "no folder nowhere"),
        ("history --out nowhere", "no gradebook in nowhere"),
    ],
)
def test_a_wrong_call_gets_one_line(graded, call, message):
    [line] = cli(*call.split(), cwd=graded, status=2).stderr.splitlines()
    assert message in line
    assert not (graded / "nowhere").exists()
