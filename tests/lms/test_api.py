"""`pull` and `push`, over HTTP. The assignment is worth 5 here and 20 in the LMS."""

import fcntl
import itertools
import shutil
import socket
from contextlib import ExitStack
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.errors import UserError
from autograder.lms import http
from tests.lms.servers import DUE, ON_TIME, TOKEN, Canvas, Moodle, Student, serving
from tests.support import RIGHT, cli, grades, markdown, notebook, tiny_course

ENV = {"CANVAS_TOKEN": TOKEN, "MOODLE_TOKEN": TOKEN}
FULL, PART = notebook(*RIGHT).encode(), notebook(*RIGHT[:3]).encode()
MARKS = {1: 20, 2: 16, 3: 20, 4: None, 5: None, 6: None, 7: None}
only_canvas = pytest.mark.parametrize("pulled", [Canvas], indirect=True)
only_moodle = pytest.mark.parametrize("pulled", [Moodle], indirect=True)


def a_class():
    return {
        1: Student({"tiny-1.ipynb": FULL}),
        2: Student({"student_1_50001_tiny.ipynb": PART}),  # the name claims to be someone else's
        3: Student({"tiny.ipynb": FULL}, at=DUE + timedelta(hours=5)),
        4: Student(),
        5: Student({"tiny.ipynb": b"%PDF-1.7"}),
        6: Student({"tiny.ipynb": FULL}, draft=True),
        7: Student({"tiny.ipynb": notebook(*RIGHT[:3], markdown(RIGHT[3])).encode()}),  # for review
    }


def run(*args, input=None):
    done = CliRunner().invoke(app, [str(arg) for arg in args], input=input, env=ENV, catch_exceptions=False)
    assert TOKEN not in done.output
    return done


def pull(lms, *args):
    return run("pull", lms.url, "--course", lms.course, *args)


def shown(lms):
    return {user: lms.shown(user) for user in lms.students}


@pytest.fixture(scope="module", params=[Canvas, Moodle])
def pulled(request, tmp_path_factory):
    lms, folder = request.param(a_class()), tmp_path_factory.mktemp("pulled")
    with ExitStack() as stack:
        lms.url = stack.enter_context(serving(lms.app)) + lms.path
        if isinstance(lms, Canvas):
            lms.storage_url = stack.enter_context(serving(lms.storage))
        lms.course, lms.results = tiny_course(folder / "course"), folder / "results"
        (folder / "class").mkdir()
        lms.throttle = itertools.cycle([None, 429, 403, None, None])
        lms.said = cli("pull", lms.url, "--course", lms.course, cwd=folder, env=ENV).stdout
        yield lms


@pytest.fixture
def lms(pulled, tmp_path, monkeypatch):
    """An LMS that has been pulled from, into ./results."""
    pulled.reset(a_class())
    shutil.copytree(pulled.results, tmp_path / "results")
    monkeypatch.chdir(tmp_path)
    return pulled


def test_pull_marks_every_page_by_id_and_skips_drafts(lms, tmp_path):
    found = {
        id.removeprefix(lms.prefix): (row["status"], row["score"])
        for id, row in grades(tmp_path / "results").items()
    }
    assert found == {
        "1": ("graded", "5"),
        "2": ("graded", "4"),
        "3": ("graded", "5"),
        "4": ("missing", ""),
        "5": ("unreadable", ""),
        "6": ("missing", ""),
        "7": ("review", "4"),
    }


def test_second_pull_downloads_nothing(lms):
    assert "0 new" in pull(lms).output
    assert lms.downloads == 0


def test_push_shows_the_changes_and_asks(lms):
    done = run("push", input="n\n")
    assert f"{lms.prefix}2 Sample Student: no mark -> 16" in done.output
    assert (done.exit_code, lms.writes) == (1, 0)


def test_push_scales_marks_and_writes_nothing_for_the_unmarked(lms, tmp_path):
    lms.throttle = itertools.cycle([None, None, 429, None, 403])
    assert run("push", input="y\n").exit_code == 0
    assert shown(lms) == MARKS
    [(_, page)] = lms.students[2].feedback
    assert f"feedback for {lms.prefix}2".encode() in page
    assert "0 to send, 3 up to date" in run("push", "--yes").output
    assert lms.writes == 3
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ]


@pytest.mark.parametrize("cut_at", [1, 2])
def test_push_cut_off_finishes_next_time_with_no_duplicate(lms, cut_at):
    lms.cut_at = cut_at
    with pytest.raises(UserError, match="No answer"):
        run("push", "--yes")
    assert lms.writes == cut_at
    assert run("push", "--yes").exit_code == 0
    assert shown(lms) == MARKS
    assert [len(lms.students[user].feedback) for user in (1, 2, 3)] == [1, 1, 1]
    assert all(len(student.comments) <= 1 for student in lms.students.values())


def test_our_own_mark_is_not_taken_for_an_edit_after_a_cut(lms):
    lms.cut_at = 1
    with pytest.raises(UserError):
        run("push", "--yes")
    run("mark", f"{lms.prefix}1", "total", "3,5")
    run("push", "--yes")
    assert lms.shown(1) == 14


@pytest.mark.parametrize("edit", [11, None])
def test_a_mark_edited_or_cleared_in_the_lms_stays_until_told(lms, edit):
    lms.students[2].entered = 7  # before any push
    run("push", "--yes")
    lms.students[1].entered = edit
    assert f"--overwrite replaces it): {lms.prefix}1, {lms.prefix}2" in run("push", "--yes").output
    assert (lms.shown(1), lms.shown(2)) == (edit, 7)
    run("push", "--yes", "--overwrite")
    assert shown(lms) == MARKS


def test_an_edit_made_while_the_question_is_open_stays(lms, monkeypatch):
    monkeypatch.setattr("typer.confirm", lambda *_, **__: setattr(lms.students[1], "entered", 3))
    done = run("push")
    assert (done.exit_code, lms.shown(1), lms.shown(2)) == (1, 3, 16)


def test_a_resubmission_is_held_until_it_is_pulled(lms):
    lms.students[2] = Student({"tiny.ipynb": FULL}, at=ON_TIME + timedelta(hours=1), attempt=2)
    assert "since it was pulled" in run("push", "--yes").output
    assert lms.shown(2) is None
    pull(lms)
    run("push", "--yes")
    assert (lms.shown(2), lms.downloads) == (20, 1)


def test_a_late_penalty_applies_once(lms, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/deadlines.toml").write_text(f"[tiny]\ndue = {DUE.isoformat()}\npercent_per_day = 25\n")
    pull(lms, "--class", "class")
    run("push", "--yes")
    assert lms.shown(3) == 15  # ours
    lms.late_policy = True
    assert run("push", "--yes").exit_code == 0
    assert lms.shown(3) == 18  # the LMS's, alone
    assert "0 to send" in run("push", "--yes").output


def test_a_save_that_is_silently_dropped_is_reported_and_sent_again(lms):
    lms.students[2].locked = True
    done = run("push", "--yes")
    assert done.exit_code == 1 and f"{lms.prefix}2: the LMS shows no mark" in done.output
    lms.students[2].locked = False
    assert run("push", "--yes").exit_code == 0
    assert shown(lms) == MARKS and len(lms.students[2].feedback) == 1


def test_an_error_page_is_not_marked_as_a_notebook(lms, tmp_path):
    lms.students[4] = Student({"tiny.ipynb": FULL}, broken=True)
    done = pull(lms)
    assert done.exit_code == 1 and "pull again" in done.output
    assert grades(tmp_path / "results")[f"{lms.prefix}4"]["status"] == "missing"
    assert "1 new" in pull(lms).output


@pytest.mark.slow
def test_a_group_gets_its_mark_and_one_members_override_hits_nobody_else(lms):
    lms.settings = {"group_category_id": 1, "teamsubmission": 1}
    lms.students = {user: Student({"tiny.ipynb": PART}, group=12, attempt=2) for user in (11, 12)}
    pull(lms, "--out", "groups")
    run("push", "--yes", "--out", "groups")
    assert shown(lms) == {11: 16, 12: 16}
    lms.students[12].entered = 9
    run("mark", f"{lms.prefix}11", "total", "5", "--out", "groups")
    run("push", "--yes", "--out", "groups")
    assert shown(lms) == {11: 16 if isinstance(lms, Canvas) else 20, 12: 9}


@only_canvas
def test_written_answers_hold_a_mark_back_unless_told(lms, tmp_path):
    answer = markdown("**Your answer to `why`:**\n\nTo give them a mean of zero.")
    lms.students = {1: Student({"tiny.ipynb": notebook(*RIGHT, answer).encode()}, attempt=2)}
    run("pull", lms.url, "--course", tiny_course(tmp_path / "course", written=True), "--out", "written")
    assert "wait for a marker" in run("push", "--yes", "--out", "written").output and not lms.writes
    run("push", "--yes", "--out", "written", "--autograded-only")
    assert lms.shown(1) == round(20 * 5 / 7, 2)


@only_canvas
def test_an_excused_student_is_left_alone_even_when_overwriting(lms):
    lms.students[1].excused = True
    run("push", "--yes", "--overwrite")
    assert lms.students[1].excused and lms.shown(1) is None


@only_canvas
def test_the_token_never_reaches_another_host(lms):
    run("push", "--yes")
    lms.next_host = lms.storage_url
    with pytest.raises(UserError, match="must not be given its token"):
        run("push", "--yes")
    assert lms.students[1].feedback and not lms.tokens_at_storage


@only_moodle
def test_a_markers_comment_and_files_in_moodle_survive(lms):
    lms.students[1].comments, lms.students[1].feedback = ["<p>See me</p>"], [("notes.pdf", b"notes")]
    run("push", "--yes")
    assert lms.students[1].comments == ["<p>See me</p>"]
    assert dict(lms.students[1].feedback).keys() == {"notes.pdf", "autograder-feedback.html"}


@only_moodle
def test_a_moodle_warning_is_not_taken_for_an_empty_list(lms):
    lms.forbidden = "get_grades"
    with pytest.raises(UserError, match="No access rights"):
        run("push", "--yes")


@pytest.mark.parametrize(
    "settings",
    [
        {"published": False, "configs": []},
        {"grading_type": "pass_fail", "grade": -2},
        {"points_possible": None, "markingworkflow": 1},
    ],
)
def test_settings_that_would_spoil_a_push_stop_it(lms, settings):
    lms.settings = settings
    with pytest.raises(UserError, match="Cannot push"):
        run("push", "--yes")


def test_a_wrong_token_gets_one_line_without_it(lms):
    done = cli("push", env=dict.fromkeys(ENV, "wrong-secret"), status=2)
    assert "token" in done.stderr and "wrong-secret" not in done.stderr and done.stderr.count("\n") == 1


@only_canvas
def test_a_second_push_at_once_is_refused(lms):
    with open("results/.tiny.pushing", "w") as lock, pytest.raises(UserError, match="Another push"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        run("push", "--yes")


@only_canvas
def test_another_class_cannot_be_pulled_into_the_same_results(lms):
    other = Canvas(a_class())
    with serving(other.app) as url, pytest.raises(UserError, match="its own --out"):
        run("pull", url + other.path, "--course", lms.course)


@only_canvas
def test_endless_throttling_ends(lms):
    lms.throttle = itertools.repeat(429)
    with pytest.raises(UserError, match="too busy"):
        run("push", "--yes")


def test_a_silent_server_times_out_without_showing_the_token(monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT", 0.05)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(UserError, match="Timeout") as caught,
    ):
        http.Session().get(f"http://127.0.0.1:{silent.getsockname()[1]}/file?token={TOKEN}")
    assert TOKEN not in str(caught.value)


def test_plain_http_is_only_for_this_machine():
    with pytest.raises(UserError, match="https://"):
        http.encrypted("http://lms.example.edu/courses/5/assignments/301")
