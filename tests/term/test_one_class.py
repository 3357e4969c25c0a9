"""A results folder holds one class, and never writes over the only copy of a mark."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import hand_in
from tests.term.conftest import CLASS
from tests.term.course import FULL, PART, canvas_sheet, explained

NEWCOMERS = {"t04": (2004, "Sample Four"), "t05": (2005, "Sample Five"), "t06": (2006, "Sample Six")}
NEXT_TERM = {
    "an id is someone else's": canvas_sheet(CLASS | {"s02": (1002, "Sample Other")}),
    "a login is someone else's": canvas_sheet(CLASS | {"s02": (2002, "Sample Other")}),
    "the same, on another kind of list": "id,name\ns01,Sample One\ns02,Sample Other\ns03,Sample Three\n",
    "the column is new": canvas_sheet(CLASS, column=977),
    "one student repeats": canvas_sheet({"s01": CLASS["s01"]} | NEWCOMERS),
}


@pytest.mark.parametrize("sheet", NEXT_TERM.values(), ids=NEXT_TERM)
def test_next_terms_class_is_refused_and_nothing_of_it_is_kept(marked, sheet):
    marked.write("next.csv", sheet)
    hand_in(marked.folder / "next", {"s02": explained("It helps.", PART), "t04": (*FULL, "next_term = 1")})
    for command in "grade next --roster next.csv", "export --roster next.csv":
        assert "use another folder" in marked.refuses(command)
    with closing(sqlite3.connect(marked.out / "gradebook.db")) as db:
        assert db.execute("SELECT count(*) FROM works").fetchall() == [(3,)]
    assert marked.attempts("s02") == ["2"]


def test_a_class_of_strangers_is_refused_by_the_remembered_roster(marked):
    hand_in(marked.folder / "next", dict.fromkeys(["s02", *NEWCOMERS], FULL))
    assert "3 of these 4 students are not on its roster" in marked.refuses("grade next")


def test_a_first_roster_that_lists_another_class_is_refused(course):
    course.grade("first", dict.fromkeys(CLASS, FULL))
    course.write("next.csv", canvas_sheet({"s02": CLASS["s02"]} | NEWCOMERS))
    hand_in(course.folder / "next", {"t04": FULL})
    assert "1 of the 3 students who handed in before" in course.refuses("grade next --roster next.csv")


def test_new_work_under_an_old_id_months_later_is_refused(marked):
    with closing(sqlite3.connect(marked.out / "gradebook.db")) as db, db:
        db.execute("UPDATE attempts SET received_at = '2020-03-01T12:00:00+00:00'")
    marked.run("grade submissions")
    marked.grade("early", {"t04": FULL})  # a newcomer's work does not make the others' recent
    hand_in(marked.folder / "submissions", {"s02": FULL})
    assert "since 2020-03-01" in marked.refuses("grade submissions")


def test_a_remembered_sheet_that_was_saved_over_by_next_terms_gets_no_marks(course):
    course.write("sheet.csv", canvas_sheet(CLASS))
    course.grade("first", {"s01": FULL}, "--roster sheet.csv")
    course.write("sheet.csv", canvas_sheet(CLASS, column=977))
    assert "no longer this class's sheet" in course.run("export")
    assert not (course.out / "tiny/upload.csv").exists()


def test_the_usual_changes_to_a_roster_are_no_new_class(marked):
    changed = {"s01": (1001, '"One, Sampel Middle"'), "s02": CLASS["s02"], "t04": NEWCOMERS["t04"]}
    marked.write("next.csv", canvas_sheet(changed))
    assert "not on the roster: s03" in marked.run("export --roster next.csv")
    marked.run("export --roster sheet.csv")
    assert marked.upload() == {"s01": "7", "s02": "6", "s03": "4"}


def test_the_instructor_can_say_once_that_it_is_the_same_class(marked):
    marked.write("next.csv", canvas_sheet(CLASS | {"s02": (1002, "Sample Renamed")}, column=977))
    marked.run("export --roster next.csv --same-class")
    marked.run("export --roster next.csv")
    assert marked.upload() == {"s01": "7", "s02": "6", "s03": "4"}


def empty(path):
    path.write_bytes(b"")


def delete_rows(path):
    with closing(sqlite3.connect(path)) as db, db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            db.execute(f"DELETE FROM {table}")


@pytest.mark.parametrize("damage", [empty, delete_rows, lambda path: path.unlink()])
def test_an_emptied_gradebook_does_not_overwrite_the_grades(marked, damage):
    damage(marked.out / "gradebook.db")
    for command in "grade submissions", "export":
        assert "only copy of some hand marks" in marked.refuses(command)


def test_an_old_backup_is_used_only_once_the_newer_files_are_moved_aside(marked):
    backup = (marked.out / "gradebook.db").read_bytes()
    marked.run("mark s03 total 7")
    (marked.out / "gradebook.db").write_bytes(backup)
    assert "older than the files" in marked.refuses("export")
    shutil.move(marked.out / "tiny", marked.folder / "aside")
    marked.run("export")
    assert marked.marks()["s03"] == ("graded", "4")


def test_next_terms_sheet_is_refused_for_an_assignment_not_yet_graded_too(marked):
    shutil.copytree(marked.folder / "solutions/tiny", marked.folder / "solutions/next")
    marked.write("next.csv", canvas_sheet(CLASS, column=977))
    assert "column 301" in marked.refuses("grade submissions --assignment next --roster next.csv")


def test_a_column_is_followed_by_its_id_when_its_title_changes(marked):
    marked.write("newer.csv", canvas_sheet(CLASS).replace("Tiny (301)", "Week 1 (301),Week 2 (302)"))
    assert '"Week 1 (301)"' in marked.run("export --roster newer.csv")
