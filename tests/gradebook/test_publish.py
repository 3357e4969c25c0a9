import csv
import unicodedata

import pytest

from autograder import gradebook
from autograder.errors import UserError
from autograder.model import Person, Submission
from autograder.reports import publish
from tests.gradebook.samples import declare, enrol, grade


def files(book):
    """Each published file with the time it was written."""
    return {path.name: path.stat().st_mtime_ns for path in (book.out / "hw").rglob("*") if path.is_file()}


def test_grades_csv(book):
    enrol(book, [Person("absent")])
    grade(book, "done", 0.1 + 0.2)
    grade(book, "waits", 6, "Because", at="2026-03-03 10:00")
    gradebook.hand_in(book, Submission("pdf", "hw", unreadable="It is a PDF."))
    publish.publish(book, "hw")
    assert (book.out / "hw" / "grades.csv").read_text().splitlines() == [
        "student,status,score,max_score,code,why",
        "absent,missing,,10,,",
        "done,graded,0.3,10,0.3,0",
        "pdf,unreadable,,10,,",
        "waits,pending,6,10,6,",
    ]
    assert files(book).keys() == {"grades.csv", "report.html", "done.html", "pdf.html", "waits.html"}
    declare(book, deadlines="[hw]\ndue = 2026-03-02\npoints_per_day = 1.5")
    publish.publish(book, "hw")
    lines = (book.out / "hw" / "grades.csv").read_text().splitlines()
    assert lines[0].endswith("why,days_late,late_penalty") and lines[-1] == "waits,pending,4.5,10,6,,1,1.5"


def test_any_id_gets_its_own_page_inside_the_folder_and_is_no_formula(book):
    plain = ["ann", "Zoé Two", "学生", "=1+1", "@x", "+1", "-x"]
    awkward = [
        "Ann",
        "Zoe\u0301 Two",
        "../up",
        "a/b",
        "a_b",
        "a\\b",
        ".",
        "",
        "NUL",
        "é" * 300,
        "é" * 301,
        "\t=a\n",
    ]
    for student in plain + awkward:
        grade(book, student)
    pages = {s.student: s.page for s in publish.publish(book, "hw")}
    assert [pages[student] for student in plain] == [f"{student}.html" for student in plain]
    assert len({unicodedata.normalize("NFC", page).casefold() for page in pages.values()}) == len(pages)
    assert {path.name for path in (book.out / "hw" / "feedback").iterdir()} == set(pages.values())
    with open(book.out / "hw" / "grades.csv", newline="", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)


def test_only_what_changed_is_written_and_nothing_stale_is_left(book):
    for student in "s1", "s2", "s3":
        grade(book, student, 6, "Because")
    publish.publish(book, "hw")
    folder = book.out / "hw"
    (folder / "upload.csv").write_text("old marks")
    before = files(book)
    publish.publish(book, "hw")
    assert files(book) == before

    (folder / "feedback" / "gone.html").write_text("old")
    (folder / "feedback" / "s3.html").write_text("")
    gradebook.set_mark(book, "hw", "s1", "why", who="ta", points=3, comment="Nearly there")
    publish.publish(book, "hw")
    assert {name for name, _ in files(book).items() & before.items()} == {"s2.html"}
    assert files(book).keys() == before.keys() - {"upload.csv"}
    assert "Nearly there" in (folder / "feedback" / "s1.html").read_text()
    assert "Because" in (folder / "feedback" / "s3.html").read_text()


def test_one_page_can_be_published_alone(book):
    enrol(book, [Person("absent")])
    grade(book, "s1")
    grade(book, "s2")
    assert publish.publish_student(book, "hw", "s2") == book.out / "hw" / "feedback" / "s2.html"
    assert files(book).keys() == {"s2.html"}
    with pytest.raises(UserError, match="handed nothing in"):
        publish.publish_student(book, "hw", "absent")
