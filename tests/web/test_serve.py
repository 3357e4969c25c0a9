"""The real command, with Chromium as its markers."""

import re
import subprocess
import time
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect

from autograder import gradebook
from autograder.formats import native
from autograder.gradebook import Gradebook
from autograder.model import Cell
from tests import support
from tests.reports import samples
from tests.support import AUTOGRADER, cli, grades

COMMAND = [AUTOGRADER, "serve", "--out"]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with samples.chromium() as browser:
        yield browser


@pytest.fixture
def out(tmp_path):
    samples.graded_class(tmp_path)
    return tmp_path


@contextmanager
def serving(out, *options):
    with subprocess.Popen([*COMMAND, out, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
        assert server.wait() == 0


@contextmanager
def marker(browser, link, name="ta-1", **options):
    with browser.new_context(**options) as context:
        context.add_init_script(f"localStorage.setItem('who', '{name}')")
        page = context.new_page()
        seen = samples.watch(page, link.partition("?")[0])
        page.goto(link)
        settle(page)
        yield page
        assert seen == []


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def press(page, *keys):
    """As fast as they can be sent: the page must cope with a marker who types ahead."""
    for key in keys:
        page.keyboard.type(key[1:]) if key.startswith("=") else page.keyboard.press(key)
    settle(page)


def feedback(out, student):
    return (out / "lab" / "feedback" / f"{student}.html").read_text(encoding="utf-8")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_marks_given_by_keyboard_reach_the_feedback_and_the_grades(browser, out):
    with serving(out) as link, marker(browser, link) as page:
        expect(page.locator("#work msup")).to_be_visible()
        press(page, "1", "2", "Enter", "1", "c", "=Say why: 2 folds?", "Escape", "k", "Enter")
        press(page, "Shift+Digit1", "p", "=9", "Enter")
        expect(page.locator("#notice")).to_contain_text("from 0 to 3")
        press(page, "Backspace", "=1,5", "Enter")
        expect(page.locator("#count")).to_have_text("3 of 3 marked")
        expect(page.locator("#notice")).to_contain_text("All done")

        eventually(lambda: "Say why: 2 folds?" in feedback(out, "sample-3"))
        assert [row["why"] for row in grades(out, "lab").values()] == ["3", "1", "1.5", "0"]
        assert [row["status"] for row in grades(out, "lab").values()] == [
            "graded",
            "graded",
            "review",
            "graded",
        ]
        assert "Names the noise" in feedback(out, "sample-2") and "Say why" in feedback(out, "sample-2")

        press(page, "]")
        expect(page.locator("#work")).to_contain_text("Chose sample-3 (1).ipynb")
        press(page, "p", "=6", "Escape", "a")
        press(page, "]", "]", "ArrowRight")
        expect(page.locator("#work")).to_contain_text("HIDDEN-INPUT")
        press(page, "f", "Enter")
    # The last mark was given just before the server was stopped.
    assert [(row["status"], row["score"]) for row in grades(out, "lab").values()] == [
        ("graded", score) for score in ("5", "3", "6", "2")
    ]
    assert "No submission needs a look" in (out / "lab" / "report.html").read_text(encoding="utf-8")


def test_two_markers_share_the_work_and_overwrite_nothing(browser, out):
    with serving(out) as link, marker(browser, link) as one, marker(browser, link, "ta-2") as two:
        expect(two.locator("#student")).to_have_text("sample-2")
        press(two, "ArrowLeft")
        expect(two.locator("#held")).to_have_text("ta-1 has this open")
        press(one, "1", "Enter")
        press(two, "2", "c", "=Mine", "Control+Enter")
        expect(two.locator("#notice")).to_contain_text("ta-1 changed this mark")
        expect(two.locator("#points")).to_have_value("1")
        with Gradebook(out) as book:
            assert gradebook.answers(book, "lab", "why")[0].points == 1
            two.click("#restore")
            press(two, "Enter")
            expect(two.locator("#student")).to_have_text("sample-3")
            assert gradebook.answers(book, "lab", "why")[0].mark.comment == "Mine"
            assert [change.who for change in book.history("lab") if change.kind == "mark"] == ["ta-1", "ta-2"]

            samples.hand_in(
                book, "sample-3", "Second thoughts.", cells=[Cell("markdown", "Second thoughts.")]
            )
            press(two, "f", "Enter")
            expect(two.locator("#work")).to_contain_text("Second thoughts.")
            assert gradebook.answers(book, "lab", "why")[2].points is None


def test_no_script_of_a_student_runs_in_any_view(browser, out):
    with Gradebook(out) as book:
        samples.hand_in_scripts(book)
    with serving(out) as link, marker(browser, link, bypass_csp=True) as page:
        press(page, "n")
        for _ in "why", "queue", "totals", "mean":
            expect(page.locator("#student")).to_have_text(samples.SCRIPTED)
            expect(page.locator("#notebook")).to_contain_text("<script>alert(1)</script>")
            assert samples.live_parts(page) == []
            press(page, "]")


def test_a_really_graded_notebook_full_of_scripts_is_marked_safely(browser, tmp_path):
    folder, out = support.tiny_course(tmp_path / "course", written=True), tmp_path / "out"
    [handout] = native.load(folder)[0].handouts
    text = [
        support.markdown(cell.source.replace("YOUR ANSWER HERE", samples.SCRIPTS))
        | {"metadata": cell.metadata}
        for cell in handout.cells
        if cell.kind == "markdown"
    ]
    loud = f"from IPython.display import HTML\ns = {samples.SCRIPTS!r}\ndisplay(s, HTML(s))\nraise OSError(s)"
    work = support.hand_in(tmp_path / "in", {samples.SCRIPTED: [*support.RIGHT, loud, *text]})
    cli("grade", work, "--course", folder, "--assignment", "tiny", "--out", out)
    with serving(out) as link, marker(browser, link, bypass_csp=True) as page:
        press(page, "2", "c", "=Say what changes.", "Control+Enter")
        eventually(lambda: grades(out)[samples.SCRIPTED]["why"] == "1")
    with browser.new_page(bypass_csp=True) as page:
        seen = samples.watch(page, out.as_uri())
        page.goto((out / "tiny" / "report.html").as_uri())
        assert samples.live_parts(page) == []
        page.get_by_role("link", name=samples.SCRIPTED).first.click()
        expect(page.locator("#total")).to_have_text("6 / 7")
        expect(page.locator("main")).to_contain_text("Say what changes.")
        expect(page.locator(".output.error")).to_contain_text("<script>alert(1)</script>")
        assert samples.live_parts(page) == [] and seen == []


def call(link, path, headers=(), **body):
    root, _, token = link.partition("?token=")
    body = {"assignment": "lab", "question": "why", "tab": "1", "who": "ta", **body}
    return requests.post(
        f"{root}api/{path}", json=body, headers={"X-Token": token, **dict(headers)}, timeout=30
    )


def test_strangers_and_bad_marks_are_refused(out):
    with serving(out) as link:
        assert link.startswith("http://127.0.0.1:")
        key = call(link, "rows").json()[0]["key"]
        for headers in (
            {"X-Token": None},
            {"X-Token": "é"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Host": "other.invalid"},
            {"Host": "localhost.other.invalid", "Origin": "http://localhost.other.invalid"},
        ):
            assert call(link, "mark", headers, key=key, points=3).status_code == 403
        assert requests.get(link.partition("?")[0], timeout=30).status_code == 403
        for bad in (
            {"points": "3"},
            {"points": -1},
            {"rubric": [{"points": 1, "text": "Gone"}]},
            {"question": "x"},
            {"key": "x"},
        ):
            assert call(link, "mark", **{"key": key, **bad}).status_code == 400
        # Each revision can be replaced once, so this also shows that nothing above was stored.
        assert [call(link, "mark", key=key, points=3).status_code for _ in range(2)] == [200, 409]


def test_the_printed_link_opens_no_lti_address_and_no_frame(out):
    with serving(out) as link:
        root, _, token = link.partition("?token=")
        for path in "jwks", "login", "launch", "link/lab/":
            assert requests.get(root + path, headers={"X-Token": token}, timeout=30).status_code == 404
        page = requests.get(link, timeout=30)
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert not page.cookies


def test_an_anonymous_page_is_sent_no_id(out):
    with serving(out, "--anonymous") as link:
        sent = [requests.get(link, timeout=30).text]
        for question in "why", "mean", "":
            sent.append((rows := call(link, "rows", question=question)).text)
            for row in rows.json():
                sent += [
                    call(link, path, question=question, key=row["key"]).text for path in ("work", "notebook")
                ]
    assert "The third answer" in str(sent) and "Chose [hidden]" in str(sent)
    assert "sample-" not in str(sent)


def test_without_a_gradebook_it_says_so(tmp_path):
    assert "no gradebook" in cli("serve", "--out", tmp_path, status=2).stderr


def test_markers_are_told_when_the_files_cannot_be_written(out):
    (out / "lab").rename(out / "aside")
    (out / "lab").write_text("in the way")
    with serving(out) as link:
        assert call(link, "mark", key=call(link, "rows").json()[0]["key"], points=3).ok
        eventually(lambda: "Cannot write" in call(link, "heartbeat").json()["trouble"])
        (out / "lab").unlink()
    assert grades(out, "lab")["sample-1"]["why"] == "3"
