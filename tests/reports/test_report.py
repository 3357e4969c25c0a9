import re
from dataclasses import replace

from markupsafe import Markup

from autograder import gradebook
from autograder.gradebook import Gradebook
from autograder.model import Cell, Scale, Submission
from autograder.reports.publish import publish
from tests.reports.samples import LAB, WRONG, hand_in
from tests.reports.test_similarity import disguise, program


def sections(book):
    publish(book, "lab")
    page = (book.out / "lab" / "report.html").read_text(encoding="utf-8")
    parts = re.split(r'<h2 id="(\w+)">', page.partition("<body>")[2])
    return dict(zip(["top", *parts[1::2]], parts[::2], strict=True))


def words(html):
    return Markup(html.replace("<", " <")).striptags()


def test_describes_the_class(tmp_path):
    with Gradebook(tmp_path) as book:
        gradebook.register(book, LAB)
        hand_in(book, "s1", cells=[Cell("code", program(1))])
        hand_in(book, "s2", cells=[Cell("code", disguise(program(1)))])
        hand_in(book, "s3", mean=WRONG, cells=[Cell("code", program(3))])
        hand_in(book, "s4", mean=WRONG)
        hand_in(book, "s5", error="A check divided by zero.")
        gradebook.hand_in(book, Submission("s6", "lab", unreadable="It is a PDF."))
        report = sections(book)
        assert [s.status for s in gradebook.standings(book, "lab")[:2]] == ["pending"] * 2
    assert "Mean 1.2 / 7" in words(report["top"]), "students with no score are not counted as 0"
    assert "from the lowest: 2, 0, 2, 0, 0, 0, 0, 0, 0, 0" in report["scores"]
    assert "mean 2 62%" in words(report["questions"]) and "not attempted: 4" in report["questions"]
    assert "2 students mean s3 , s4 The last value is never added." in words(report["mistakes"])
    assert "A check divided by zero." in report["look"] and "It is a PDF." in report["look"]
    assert "100% of the uncommon code s1 , s2" in words(report["alike"]) and "s3" not in report["alike"]
    assert "<mark>v0 = " in report["alike"] and "<mark>value_0=" in report["alike"]


def test_scores_are_shown_on_the_scale_of_the_total(tmp_path):
    with Gradebook(tmp_path) as book:
        gradebook.register(book, replace(LAB, scale=Scale(out_of=70)))
        hand_in(book, "s1")
        report = sections(book)
    assert "Mean 20 / 70" in words(report["top"])
    assert "from the lowest: 0, 0, 1, 0, 0, 0, 0, 0, 0, 0" in report["scores"]


def test_a_team_does_not_look_like_itself(tmp_path):
    (tmp_path / "teams.csv").write_text("student,team\ns1,red\ns2,red\n")
    with Gradebook(tmp_path / "out") as book:
        gradebook.register(book, LAB)
        gradebook.use_class_folder(book, tmp_path)
        for student in "s1", "s2":
            hand_in(book, student, cells=[Cell("code", program(1))])
        assert "No two submissions look alike" in sections(book)["alike"]


def test_a_class_with_no_scores_has_a_report(tmp_path):
    with Gradebook(tmp_path) as book:
        gradebook.register(book, LAB)
        assert "Mean – / 7" in words(sections(book)["top"])
