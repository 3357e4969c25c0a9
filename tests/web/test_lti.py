"""`autograder lti` as a real process, paired with an LMS built on lti1p3platform."""

import io
import itertools
import json
import signal
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from autograder import gradebook
from autograder.lms.lti import settings
from tests.formats.courses import ok_test, otter_zip
from tests.reports.samples import chromium
from tests.support import RIGHT, cli, grades, markdown, notebook, tiny_course
from tests.web.pair import CLIENTS, INSTRUCTOR, LEARNER, Browser, eventually, fields, key, paired

pytestmark = pytest.mark.filterwarnings("ignore:Passing a key")  # lti1p3platform's use of PyJWT
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CANVAS = {CLAIM + "tool_platform": {"product_family_code": "canvas"}}
FULL, PART = notebook(*RIGHT), notebook(*RIGHT[:3])  # 5 and 4 of 7, with the written answer left blank


def answered(text):
    return notebook(*RIGHT, markdown(f"**Your answer to `why`:**\n\n{text}"))


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lti")
    with paired(folder, tiny_course(folder / "course", written=True), "tiny") as both:
        yield both


@pytest.fixture
def lms(pair):
    return pair[0]


@pytest.fixture
def link(request):
    """Each test has its own link, in a course of its own, and so its own gradebook and column."""
    return "".join(filter(str.isalnum, request.node.name))


def scores(lms, link, user, count, client=CLIENTS[0]):
    key = f"{client}/{link}", user
    return eventually(lambda: len(lms.scores.get(key, ())) >= count and lms.scores[key])


def results(tool, browser):
    return tool.folder / "results/lti" / browser.home.split("/")[-2].partition(".")[0]


def staff_sees(lms, link, text):
    staff = Browser().launch(lms, "teacher", link, roles=[INSTRUCTOR])
    eventually(lambda: text in staff.get(staff.home).text)
    return staff


def test_link_launch_upload_and_score_in_chromium(lms, link, tmp_path):
    with chromium() as browser:
        page = browser.new_page()
        tool = page.frame_locator("iframe")
        page.goto(lms.address("teacher", None, "course", roles=[INSTRUCTOR]))
        tool.get_by_label("Attempts").fill("2")
        tool.get_by_role("button", name="Link it").click()
        tool.get_by_text("Linked").wait_for()
        [item] = lms.linked
        assert item["lineItem"]["scoreMaximum"] == 7

        page.goto(lms.address("one", link, "course", custom=item["custom"], name="<i>Student</i> One"))
        with page.expect_download() as download:
            tool.get_by_text("Download the handout").click()
        with zipfile.ZipFile(download.value.path()) as handout:
            assert handout.namelist() == ["tiny/tiny.ipynb", "tiny/numbers.txt"]
            assert b"the reference's own words" not in handout.read("tiny/tiny.ipynb")
        (tmp_path / "tiny.ipynb").write_text(PART)
        tool.get_by_label("Your notebook").set_input_files(tmp_path / "tiny.ipynb")
        tool.get_by_role("button", name="Hand in").click()
        feedback = tool.frame_locator("iframe")
        assert feedback.locator("#total").inner_text(timeout=60_000) == "4 / 7"
        assert "<i>Student</i> One" in feedback.locator("header").inner_text()
        assert tool.get_by_text("Attempts left: 1 of 2").is_visible()
    [score] = scores(lms, link, "one", 1)
    assert (score["scoreGiven"], score["scoreMaximum"], score["gradingProgress"]) == (4, 7, "FullyGraded")


def test_a_replayed_launch_is_refused(lms, link):
    browser = Browser()
    form = browser.signed_launch(lms.address("one", link))
    assert [browser.post_launch(lms, form).status_code for _ in range(2)] == [200, 403]


def test_a_launch_in_another_browser_is_refused(lms, link):
    assert Browser().post_launch(lms, Browser().signed_launch(lms.address("one", link))).status_code == 403


@pytest.mark.parametrize(
    "changes, signer, status",
    [
        ({}, "lms", 200),
        ({"aud": ["another tool", CLIENTS[0]]}, "lms", 200),
        ({}, "stranger", 403),
        ({}, None, 403),
        ({"exp": time.time() - 120}, "lms", 403),
        ({"exp": None}, "lms", 403),
        ({"aud": "another tool"}, "lms", 403),
        ({"azp": "another tool"}, "lms", 403),
        ({"iss": "https://other.example.edu"}, "lms", 403),
        ({"iss": ["a list"]}, "lms", 403),
        ({"nonce": "made up"}, "lms", 403),
        ({CLAIM + "deployment_id": "2"}, "lms", 403),
    ],
    ids=itertools.count(),
)
def test_only_a_genuine_fresh_launch_is_let_in(lms, changes, signer, status):
    browser = Browser()
    form = browser.signed_launch(lms.address("one", "checks"))
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | changes
    body = json.dumps({name: value for name, value in claims.items() if value is not None}).encode()
    headers = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    token = jwt.api_jws.encode(
        body, signer and key(signer).get_op_key("sign"), "RS256" if signer else "none", headers
    )
    assert browser.post_launch(lms, form | {"id_token": token}).status_code == status
    assert ("session" in browser.cookies) == (status == 200)


def test_no_student_can_open_anothers_feedback(lms, link):
    one, two = Browser().launch(lms, "one", link), Browser().launch(lms, "two", link)
    one.upload(notebook(*RIGHT, "private_to_one = 1"))
    address = one.home + "feedback"
    assert "private_to_one" in one.get(address).text
    assert two.get(address, params={"student": "one"}).status_code == 404
    assert Browser().get(address).status_code == 403
    assert Browser().launch(lms, "one", link, client=CLIENTS[1]).get(address).status_code == 403
    assert one.launch(lms, "three", "elsewhere").get(address).status_code == 403  # a shared computer


def test_only_a_role_in_the_course_counts(lms, link):
    lecturer = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
    student = Browser().launch(lms, "one", link, roles=[lecturer, LEARNER])
    assert "Hand in" in student.page.text
    assert (
        student.post(student.home + "overwrite", {"token": student.token, "student": "one"}).status_code
        == 403
    )
    assert Browser().launch(lms, "one", None, roles=[lecturer, LEARNER]).page.status_code == 403
    assert Browser().launch(lms, "two", link, roles=[lecturer]).upload(FULL).status_code == 403


def test_an_upload_without_the_pages_token_is_refused(lms, link):
    student = Browser().launch(lms, "one", link)
    student.token = "from another site"
    assert student.upload(FULL).status_code == 403


@pytest.mark.parametrize("custom", [{}, {"assignment": "../tiny"}, {"assignment": "tiny", "attempts": "0"}])
def test_a_badly_made_link_says_what_to_do(lms, custom):
    page = Browser().launch(lms, "one", "bad", custom=custom).page
    assert page.status_code in (400, 404) and "The instructor must" in page.text


def test_a_mishap_costs_no_attempt(lms, link):
    student = Browser().launch(lms, "one", link, attempts=2)
    assert "no attempt was used" in student.upload(b"%PDF-1.7").text
    assert student.upload(io.BytesIO(bytes(26 * 10**6))).status_code == 413
    student.upload(FULL)
    assert "the same as" in student.upload(FULL).text
    eventually(lambda: "Attempts left: 1 of 2" in student.get(student.home).text)


def test_uploads_side_by_side_cannot_pass_the_limit(pair, link):
    lms, tool = pair
    tabs = [Browser().launch(lms, "one", link, attempts=2) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        pages = list(pool.map(lambda n: tabs[n].upload(notebook(*RIGHT, f"tab = {n}")).text, range(5)))
    assert sum("Not accepted" in page for page in pages) == 3
    with gradebook.Gradebook(results(tool, tabs[0])) as book:
        assert len(gradebook.entry_under(book, "tiny", "one").attempts) == 2


def test_the_same_ids_at_two_schools_are_two_students(lms, link):
    for client, work in zip(CLIENTS, (FULL, PART), strict=True):
        Browser().launch(lms, "7", link, client=client, attempts=1).upload(work)
    assert [scores(lms, link, "7", 1, client)[0]["scoreGiven"] for client in CLIENTS] == [5, 4]


def test_scores_arrive_in_order_and_a_provisional_one_wipes_no_final_one(pair, link):
    lms, tool = pair
    student = Browser().launch(lms, "one", link, attempts=9, claims=CANVAS)
    student.upload(answered("To give them a mean of zero."))
    scores(lms, link, "one", 1)
    with gradebook.Gradebook(results(tool, student)) as book:
        gradebook.set_mark(book, "tiny", "one", "why", who="marker", points=2)
        staff_sees(lms, link, "7, final")
        student.upload(answered("I have changed my mind."))
        staff_sees(lms, link, "badge pending")
        Browser().launch(lms, "two", link, claims=CANVAS).upload(FULL)
        scores(lms, link, "two", 1)  # so the sender has been past the first student
    assert lms.marks[f"{CLIENTS[0]}/{link}", "one"] == 100
    student.upload(PART)
    sent = scores(lms, link, "one", 3)
    assert [(each["scoreGiven"], each["gradingProgress"]) for each in sent] == [
        (5, "PendingManual"),
        (7, "FullyGraded"),
        (4, "FullyGraded"),
    ]
    assert lms.conflicts == 0
    # The hand mark is no new hand-in, and so cannot look late.
    assert sent[0]["submission"] == sent[1]["submission"] != sent[2]["submission"]
    assert [each["https://canvas.instructure.com/lti/submission"]["new_submission"] for each in sent] == [
        True,
        False,
        True,
    ]


def test_canvas_is_sent_no_penalty_of_ours(pair, link, tmp_path):
    lms, tool = pair
    (tmp_path / "deadlines.toml").write_text(
        "[tiny]\ndue = 2020-01-01T12:00:00Z\npoints_per_day = 1\nmax_percent = 50\n"
    )
    for name, claims in (("canvas", CANVAS), ("other", {})):
        student = Browser().launch(lms, "one", link + name, claims=claims)
        with gradebook.Gradebook(results(tool, student)) as book:
            gradebook.use_class_folder(book, tmp_path)
        student.upload(FULL)
    assert [scores(lms, link + name, "one", 1)[0]["scoreGiven"] for name in ("canvas", "other")] == [5, 1.5]


def test_a_mark_edited_in_the_lms_stays_until_staff_replace_it(lms, link):
    lms.marks[f"{CLIENTS[0]}/{link}", "one"] = 33
    Browser().launch(lms, "one", link).upload(FULL)
    staff = staff_sees(lms, link, "Edited in the LMS")
    assert lms.marks[f"{CLIENTS[0]}/{link}", "one"] == 33
    staff.post(
        staff.home + "overwrite", {"token": fields(staff.get(staff.home).text)["token"], "student": "one"}
    )
    assert scores(lms, link, "one", 1)[0]["scoreGiven"] == 5


def test_an_lms_that_hangs_holds_up_neither_grading_nor_the_files(pair, link):
    lms, tool = pair
    one, two = Browser().launch(lms, "one", link), Browser().launch(lms, "two", link)
    out = results(tool, one)
    lms.answering.clear()
    try:
        one.upload(FULL)
        eventually(lambda: "5 of 7" in one.get(one.home).text, 30)
        two.upload(PART)
        eventually(lambda: "4 of 7" in two.get(two.home).text, 20)
        eventually(lambda: (out / "tiny/grades.csv").exists() and "two" in grades(out), 20)
        assert (f"{CLIENTS[0]}/{link}", "one") not in lms.scores
    finally:
        lms.answering.set()
    assert scores(lms, link, "two", 1)[0]["scoreGiven"] == 4


def test_staff_who_come_by_lti_have_no_marking_page(lms, link):
    staff = Browser().launch(lms, "teacher", link, roles=[INSTRUCTOR])
    assert staff.page.ok
    assert staff.get(lms.tool).status_code == 404
    for root in f"{lms.tool}/", staff.home:
        assert staff.post(root + "api/rows", json={}).status_code == 404


def test_a_missing_package_is_shown_to_staff_and_keeps_no_student_waiting(tmp_path):
    check = ok_test("q1", ">>> import absent_sample_package\n>>> x\n1")
    archive = otter_zip(tmp_path / "lab.zip", {"q1": check}, assignment_name="lab")
    with paired(tmp_path, archive, "lab", "--otter") as (lms, tool):
        student = Browser().launch(lms, "one", "missing")
        student.upload(notebook("x = 1"))
        staff = staff_sees(lms, "missing", "absent_sample_package")
        assert "cannot be marked" in staff.get(staff.home).text
        page = student.get(student.home).text
        assert "could not mark it" in page
        assert "being marked" not in page and "absent_sample_package" not in page
        assert lms.scores == {}


@pytest.mark.slow
def test_uploads_and_unsent_marks_survive_a_kill(pair, link):
    lms, tool = pair
    lms.down = True
    marked, waiting = Browser().launch(lms, "one", link), Browser().launch(lms, "two", link)
    marked.upload(FULL)
    staff_sees(lms, link, "Will be tried again")
    assert "being marked" in waiting.upload(notebook(*RIGHT[:3], "import time; time.sleep(1)")).text
    tool.stop(signal.SIGKILL)
    lms.down = False
    tool.start()
    assert [scores(lms, link, user, 1)[0]["scoreGiven"] for user in ("one", "two")] == [5, 4]
    assert "4 of 7" in waiting.get(waiting.home).text


@pytest.mark.slow
def test_a_second_tool_on_the_same_results_is_refused(pair):
    tool = pair[1]
    assert "Stop that one" in cli("lti", "--course", tool.course, cwd=tool.folder, status=2).stderr


def test_the_first_run_writes_an_example(tmp_path):
    assert "Fill it in" in cli("lti", cwd=tmp_path, status=2).stderr
    assert settings.read(tmp_path / "lti.toml").platform


def test_a_courses_links_share_one_gradebook_and_keep_their_own_attempts(pair, link):
    lms, tool = pair
    practice, real = (Browser().launch(lms, "one", link + n, course=link, attempts=1) for n in "12")
    practice.upload(PART)
    real.upload(FULL)
    assert [scores(lms, link + n, "one", 1)[0]["scoreGiven"] for n in "12"] == [4, 5]
    assert practice.get(real.home).status_code == 403
    assert results(tool, practice) == results(tool, real)
    with gradebook.Gradebook(results(tool, real)) as book:
        assert len({gradebook.entry_under(book, name, "one").student for name in book.assignments()}) == 1
        gradebook.rename_assignment(book, "tiny", "renamed", "ta")
    again = Browser().launch(lms, "one", link + "1", course=link, attempts=1)
    assert "no attempts left" in again.page.text and "4 of 7" in again.page.text
