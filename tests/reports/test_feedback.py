from datetime import UTC, datetime

import pytest

from autograder import gradebook
from autograder.gradebook import Gradebook
from autograder.model import Cell, CellRun, Note, Output, QuestionResult, Submission
from autograder.reports.publish import publish, publish_student
from tests.reports import samples
from tests.reports.samples import LAB, PIXEL, RUBRIC, WRONG, hand_in


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path / "out") as book:
        gradebook.register(book, LAB)
        yield book


def page(book, student="s1"):
    return publish_student(book, "lab", student).read_text(encoding="utf-8")


def test_says_what_went_wrong_and_nothing_private(book):
    hand_in(book, "s1", mean=WRONG, notes=(Note("The file was inside a zip."),))
    hand_in(book, "someone-else")
    text = page(book)
    for expected in (
        "0.5 / 2",
        "Part marks",
        "Not attempted",
        "Waiting for a marker",
        "Too low.",
        "inside a zip",
    ):
        assert expected in text
    assert "The last value is never added." in text and "Hint: Count what <code>range</code> gives." in text
    for private in ("HIDDEN-INPUT", "MODEL-ANSWER", "someone-else", RUBRIC[0].text):
        assert private not in text


def test_explains_follow_through(book):
    hand_in(book, "s1", mean=QuestionResult("mean", "right", 2, follow_through=("total",)))
    assert "Marked with a working <code>total</code>" in page(book)


def test_a_fault_of_ours_shows_neither_its_text_nor_a_mark(book):
    hand_in(book, "s1", mean=WRONG, error="TRACEBACK-OF-A-CHECK")
    text = page(book)
    assert "Your mark is not ready" in text
    assert "TRACEBACK" not in text and 'id="total"' not in text and "Too low" not in text


def test_an_unreadable_file_gets_its_cause_and_no_mark(book):
    gradebook.hand_in(book, Submission("s1", "lab", unreadable="It is a PDF."))
    assert "It is a PDF." in page(book) and " / 7" not in page(book)


def test_shows_the_rubric_items_earned_until_the_answer_changes(book):
    hand_in(book, "s1")
    gradebook.set_mark(book, "lab", "s1", "why", who="ta", rubric=RUBRIC[:1], comment="See *week 2*.")
    assert RUBRIC[0].text in page(book) and "See <em>week 2</em>." in page(book)
    assert RUBRIC[1].text not in page(book)
    hand_in(book, "s1", "A new answer.", cells=[Cell("markdown", "A new answer.")])
    assert "week 2" not in page(book)


def test_accounts_for_a_late_penalty(book, tmp_path):
    (tmp_path / "deadlines.toml").write_text("[lab]\ndue = 2030-01-01T12:00:00Z\npoints_per_day = 0.5\n")
    gradebook.use_class_folder(book, tmp_path)
    hand_in(book, "s1", submitted_at=datetime(2030, 1, 3, tzinfo=UTC))
    assert "Late by 2 days" in page(book) and "earned 2, less a penalty of 1." in page(book)


def test_a_cell_shows_saved_outputs_else_ours_and_always_our_error(book):
    cells = [Cell("code", "a", outputs=(Output("text", "SAVED"),)), Cell("code", "b")]
    runs = [
        CellRun(0, 1, "NameError: a", (Output("text", "RERUN"),)),
        CellRun(0, 2, "", (Output("image", PIXEL),)),
    ]
    hand_in(book, "s1", cells=cells, runs=runs)
    text = page(book)
    assert "SAVED" in text and "RERUN" not in text and "NameError: a" in text and PIXEL in text


def test_in_a_browser_maths_and_plots_show_and_no_script_runs(book):
    hand_in(book, "s1", cells=[Cell("code", "plot()  # " + "wide " * 80, outputs=(Output("image", PIXEL),))])
    samples.hand_in_scripts(book)
    publish(book, "lab")
    folder = book.out / "lab"
    with samples.chromium() as browser:
        # With the policy off, so that cleaning is shown to be enough alone.
        tab = browser.new_page(bypass_csp=True, viewport={"width": 360, "height": 700})
        seen = samples.watch(tab, folder.as_uri())
        for path in folder.rglob("*.html"):
            tab.goto(path.as_uri())
            assert samples.live_parts(tab) == []
            assert tab.evaluate("document.documentElement.scrollWidth") == 360
        tab.goto((folder / "report.html").as_uri())
        tab.get_by_role("link", name=samples.SCRIPTED).first.click()
        assert tab.get_by_text("<script>alert(1)</script>").first.is_visible()
        assert seen == []

        tab = browser.new_page()
        tab.goto((folder / "feedback" / "s1.html").as_uri())
        assert tab.locator("mfrac").is_visible() and tab.evaluate("document.images[0].naturalWidth") == 1
        assert tab.evaluate("getComputedStyle(document.body).margin") == "0px", "the policy lets our style in"
        with pytest.raises(Exception, match="Content Security Policy"):
            tab.add_script_tag(content="window.ran = true")
