"""Results that the first release made, by its own code, come through the migration whole."""

import json
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import ExitStack, closing
from io import BytesIO

import pytest

from tests.lms.servers import TOKEN, Canvas, Moodle, Student, serving
from tests.support import AUTOGRADER, ROOT, hand_in, markdown, notebook
from tests.term.course import FULL, LEAST, PART, Course, canvas_sheet, explained
from tests.web.pair import CLIENTS, INSTRUCTOR, Browser, eventually, paired

FIRST_RELEASE = "9b32fef"
TOKENS = {"CANVAS_TOKEN": TOKEN, "MOODLE_TOKEN": TOKEN}
CLASS = {
    f"s{n}": (1000 + n, f"Sample {name}") for n, name in enumerate(["Zero", "One", "Two", "Three", "Four"])
}
CLASS |= {"s5": (1005, "Sample Five"), "s6": (1006, "Sample Six"), "s7": (1007, "Sample Seven")}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """The environment in which the command runs the first release."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", FIRST_RELEASE, "autograder"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return TOKENS | {"PYTHONPATH": str(folder)}


def version(out):
    with closing(sqlite3.connect(out / "gradebook.db")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


def state(course, env=None):
    course.run("export", env=env)
    files = {path.name: path.read_text() for path in course.out.glob("tiny/*.csv")}
    pages = sorted(path.name for path in course.out.glob("tiny/feedback/*"))
    return files, pages, course.run("history", env=env), course.run("history s3", env=env)


@pytest.fixture(scope="module")
def first_term(old, tmp_path_factory):
    course = Course.new(tmp_path_factory.mktemp("term") / "course")
    course.write("sheet.csv", canvas_sheet(CLASS))
    course.write("class/deadlines.toml", 'timezone = "UTC"\n[tiny]\ndue = 2026-03-02\npoints_per_day = 1\n')
    course.write("class/timestamps.csv", "student,submitted\ns1,2026-03-04 09:00\ns2,2026-03-04 09:00\n")
    course.write("class/extensions.csv", "student,days\ns3,1\n")
    course.write("class/teams.csv", "student,team\ns2,red\ns3,red\n")
    first = {
        "s1": explained(),
        "s2": explained("It helps."),
        "s4": (*PART, markdown(FULL[3])),
        "s6": explained(),
    }
    hand_in(course.folder / "in", first | {"s7": PART, "S7": FULL, "stranger": LEAST})
    course.write("in/s5.ipynb", "%PDF-1.7")
    hand_in(course.folder / "again", {"s1": explained(cells=PART), "s6": explained("Second thoughts.")})
    for command in (
        "grade in --roster sheet.csv",
        "mark s1 why 2 --comment Good --by ta",
        "mark s3 why 1",
        "mark s6 why 1",
        "mark s0 total 3",
        "mark stranger mean 1",
        "accept s4",
        "grade again",
    ):
        course.run(command, env=old)
    course.state = state(course, old)
    assert version(course.out) == 1
    return course


@pytest.fixture
def term(first_term, tmp_path):
    return first_term.copy_to(tmp_path / "course")


def test_the_grades_and_the_history_are_the_same_and_a_copy_is_kept(first_term, term):
    assert state(term) == first_term.state
    assert version(term.out) == 2
    assert dump(term.out / "gradebook.v1.db") == dump(first_term.out / "gradebook.db")


def test_the_same_files_are_known_again_and_the_same_marks_come_of_them(first_term, term):
    term.run("grade in")
    assert state(term) == first_term.state
    term.run("choose s6", term.attempts("s6")[0])
    term.run("grade again --roster sheet.csv")
    assert term.marks()["s6"] == ("graded", "6")  # the mark of the first answer
    assert len(term.attempts("s7")) == 2 and len(term.marks().keys() & {"s7", "S7"}) == 1


def test_next_terms_sheet_is_refused_straight_after_the_upgrade(term):
    term.write("next.csv", canvas_sheet(CLASS, column=977))
    assert "another class" in term.refuses("export --roster next.csv")


def test_files_that_are_now_read_a_little_differently_are_still_the_same_attempts(old, course):
    script = "".join(f"# %%\n# copy the table\n{cell}\n" for cell in LEAST)
    course.write("in/s1.py", script)
    accented = json.dumps(json.loads(notebook(*explained("It’s zéro."))), ensure_ascii=False)
    (course.folder / "in/s2.ipynb").write_bytes(accented.encode("cp1252"))
    hand_in(course.folder / "again", {"s1": FULL})
    for command in "grade in", "grade again", "mark s2 why 2":
        course.run(command, env=old)
    course.run("grade in")
    assert course.marks() == {"s1": ("graded", "5"), "s2": ("graded", "7")}
    assert "It’s zéro." in (course.out / "tiny/feedback/s2.html").read_text()
    course.grade("in", {"s2": explained("It’s zero!")})
    assert course.marks()["s2"] == ("pending", "5")


def test_work_that_was_given_to_a_shorter_username_goes_back_with_its_mark(old, course):
    course.write("roster.csv", "id\nlee\nkim\n")
    for user in "c_lee", "kim":
        course.write(f"in/HW 1_{user}_attempt_2026-03-01-09-00-00_hw.ipynb", explained(user))
    for command in "grade in --roster roster.csv", "mark lee why 2":
        course.run(command, env=old)
    course.run("grade in")
    assert (course.marks()["lee"], course.marks()["c_lee"][1], course.upload()) == (("missing", ""), "7", {})


def test_an_old_backup_from_before_the_upgrade_does_not_overwrite_the_grades(old, course):
    hand_in(course.folder / "in", {"s1": explained()})
    course.run("grade in", env=old)
    backup = (course.out / "gradebook.db").read_bytes()
    course.run("mark s1 why 2", env=old)
    (course.out / "gradebook.db").write_bytes(backup)
    assert "older than the files" in course.refuses("export")


# Dies without warning once the migration has run so many SQL statements.
KILLED = """
import os, signal, sqlite3, sys
from pathlib import Path
from autograder.gradebook import Gradebook

left, connect = int(sys.argv[1]), sqlite3.connect

def count(statement):
    global left
    left -= 1
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)

def traced(*args, **options):
    db = connect(*args, **options)
    db.execute("PRAGMA cache_size = 1")  # so that unfinished work reaches the file
    db.set_trace_callback(count)
    return db

sqlite3.connect = traced
Gradebook(Path("results"))
"""


def test_a_kill_at_any_point_of_the_migration_loses_nothing(first_term, term):
    before, statements = dump(term.out / "gradebook.db"), 5
    while subprocess.run([sys.executable, "-c", KILLED, str(statements)], cwd=term.folder).returncode:
        assert version(term.out) == 2 or dump(term.out / "gradebook.db") == before
        statements = statements * 3 // 2
    assert statements > 100
    assert state(term) == first_term.state
    assert dump(term.out / "gradebook.v1.db") == before


def test_several_commands_may_be_the_first_to_open_it(first_term, term):
    runs = [
        subprocess.Popen([AUTOGRADER, "history"], cwd=term.folder, stdout=subprocess.PIPE, text=True)
        for _ in range(4)
    ]
    assert {run.communicate()[0] for run in runs} == {first_term.state[2]}


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_what_was_pushed_is_not_sent_again(old, course, kind):
    work = {1: explained(), 2: PART, 3: FULL, 4: FULL}
    lms = kind({user: Student({"tiny.ipynb": notebook(*cells).encode()}) for user, cells in work.items()})
    with ExitStack() as stack:
        url = stack.enter_context(serving(lms.app)) + lms.path
        if kind is Canvas:
            lms.storage_url = stack.enter_context(serving(lms.storage))
        for command in (
            f"pull {url}",
            f"mark {lms.prefix}1 why 2",
            "push --yes",
            f"mark {lms.prefix}4 why --comment New",
        ):
            course.run(command, env=old)
        lms.students[3].entered = 11
        assert lms.writes == 4

        assert "0 new" in course.run(f"pull {url}", env=TOKENS)
        said = course.run("push --yes", env=TOKENS)
        assert "1 to send, 2 up to date, 1 left alone" in said and "4 Sample Student: feedback only" in said
        assert (lms.writes, lms.shown(3)) == (5, 11)
        course.run(f"mark {lms.prefix}2 total 7")
        course.run("push --yes", env=TOKENS)
        assert (lms.writes, lms.shown(2)) == (6, 20)  # our earlier mark is still known not to be an edit


def test_a_push_that_was_cut_off_before_the_upgrade_adds_no_second_comment(old, course):
    lms = Canvas({1: Student({"tiny.ipynb": notebook(*FULL).encode()})})
    with serving(lms.app) as url, serving(lms.storage) as lms.storage_url:
        course.run(f"pull {url}{lms.path}", env=old)
        lms.cut_at = 1
        course.run("push --yes", env=old, status=2)
        course.run("push --yes", env=TOKENS)
    assert len(lms.students[1].comments) == 1


@pytest.mark.filterwarnings("ignore:Passing a key")  # lti1p3platform's use of PyJWT
def test_an_lti_link_keeps_its_attempts_and_sends_no_score_twice(old, course):
    def sent(user):
        return [score["scoreGiven"] for score in lms.scores.get((f"{CLIENTS[0]}/link", user), ())]

    with paired(course.folder, course.folder, "tiny", env=old) as (lms, tool):
        Browser().launch(lms, "one", "link", attempts=2).upload(notebook(*PART))
        staff = Browser().launch(lms, "teacher", "link", roles=[INSTRUCTOR], attempts=2)
        eventually(lambda: "4, final" in staff.get(staff.home).text)
        tool.stop(signal.SIGKILL)
        [folder] = course.out.glob("lti/tiny-*")
        assert version(folder) == 1

        tool.start()
        Browser().launch(lms, "two", "link", attempts=2).upload(notebook(*FULL))
        eventually(lambda: sent("two") == [5])
        eventually(
            lambda: (
                "4, final" in staff.get(staff.home).text and "being marked" not in staff.get(staff.home).text
            )
        )
        one = Browser().launch(lms, "one", "link", attempts=2)
        assert "Attempts left: 1 of 2" in one.page.text and "4 of 7" in one.page.text
        assert "the same as" in one.upload(notebook(*PART)).text
        one.upload(notebook(*FULL))
        eventually(lambda: len(sent("one")) > 1)
        assert sent("one") == [4, 5]
        assert [path.parent for path in course.out.glob("lti/*/gradebook.db")] == [folder]
