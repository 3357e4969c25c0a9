"""No stored mark is lost to a killed run, a full disk or a second run, and the next run finishes the job."""

import os
import random
import shutil
import subprocess
import time

import pytest

from autograder import gradebook
from autograder.gradebook import Gradebook
from tests.gradebook.samples import answered
from tests.support import AUTOGRADER, CENTRE, LARGEST, MEAN, SET_UP, cli, grades, hand_in, tiny_course

STUDENTS = [f"s{n:02}" for n in range(54)]  # enough for their pages to be drawn by several processes
GRADE = ("grade", "submissions", "--jobs", "2")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    tiny_course(tmp_path, written=True)
    cells = {
        student: (SET_UP, MEAN, CENTRE, LARGEST if n % 2 else "largest = 0", answered(f"Reason {n}"))
        for n, student in enumerate(STUDENTS)
    }
    hand_in(tmp_path / "submissions", cells)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def start(*args):
    return subprocess.Popen([AUTOGRADER, *args], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def stored(out):
    """Each stored computed mark, from a gradebook that must be whole."""
    with Gradebook(out) as book:
        assert book.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        standings = gradebook.standings(book, "tiny") if book.assignments() else []
    scored = [s for s in standings if s.score is not None]
    return {s.student: sum(q.score for q in s.questions if not q.written) for s in scored}


def assert_finished(out, by_hand):
    expected = {s: str(4 + n % 2 + 2 * (s in by_hand)) for n, s in enumerate(STUDENTS)}
    assert {student: row["score"] for student, row in grades(out).items()} == expected
    pages = sorted((out / "tiny" / "feedback").iterdir())
    assert [page.name for page in pages] == [f"{student}.html" for student in STUDENTS]
    assert all("</html>" in page.read_text() for page in [*pages, out / "tiny" / "report.html"])


def wait_until(run, condition):
    while run.poll() is None and not condition():
        time.sleep(0.005)


@pytest.mark.parametrize("kills", [3, pytest.param(15, marks=pytest.mark.slow)])
def test_kill_at_random_moments(folder, kills):
    out, rng, by_hand, before = folder / "results", random.Random(kills), set(), {}
    for round in range(kills):
        run = start(*GRADE)
        if round % 3:  # in the thick of grading, however slow the machine
            goal = len(before) + rng.randint(1, 3)
            wait_until(run, lambda goal=goal: len(stored(out)) >= goal)
        time.sleep(rng.uniform(0, 0.02 if round % 3 else 0.6))
        run.kill()
        run.wait()
        assert stored(out).items() >= before.items()
        before = stored(out)
        for student in sorted(before.keys() - by_hand)[:1]:
            with Gradebook(out) as book:
                gradebook.set_mark(book, "tiny", student, "why", who="ta", points=2)
            by_hand.add(student)
    assert by_hand
    cli(*GRADE)
    assert_finished(out, by_hand)

    for _ in range(kills // 3):  # and while the pages are being drawn
        shutil.rmtree(out / "tiny")
        run, pages = start("export", "--jobs", "2"), rng.randint(2, 30)
        wait_until(run, lambda pages=pages: len(list(out.glob("tiny/feedback/*"))) >= pages)
        run.kill()
        run.wait()
        cli("export", timeout=60)
        assert_finished(out, by_hand)


@pytest.mark.slow
def test_two_first_runs_at_once_and_a_marker(folder):
    out, runs = folder / "results", [start(*GRADE), start(*GRADE)]
    wait_until(runs[0], lambda: (out / "gradebook.db").exists() and stored(out))
    student = min(stored(out))
    cli("mark", student, "why", "2")
    assert [run.wait() for run in runs] == [0, 0]
    assert_finished(out, {student})
    assert "regrade" not in cli("history").stdout


# The disk is a small one of the test's own, which no other process sees. It is left with more room each time.
FULL_DISK = """
mount -t tmpfs -o size=24m small disk || exit 77
"$0" grade submissions/s00.ipynb --out disk/results && "$0" mark s00 why 2 --out disk/results || exit 1
for room in $1; do
    truncate -s 0 disk/filler; cat /dev/zero > disk/filler 2> /dev/null; truncate -s -${room}k disk/filler
    "$0" grade submissions --jobs 2 --out disk/results 2> said-$room; echo $? > status-$room
    cp -r disk/results kept-$room
done
rm disk/filler
"$0" grade submissions --out disk/results && cp -r disk/results results
"""


@pytest.mark.slow
def test_a_full_disk(folder):
    rooms = 0, 40, 300, 1000, 2000, 3000  # kB: it fills while opening, storing, grading and publishing
    (folder / "disk").mkdir()
    unshare = ["unshare", "--mount"] + ["--map-current-user", "--keep-caps"] * (os.getuid() != 0)
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")
    script = [*unshare, "sh", "-c", FULL_DISK, AUTOGRADER, " ".join(map(str, rooms))]
    done = subprocess.run(script, capture_output=True, text=True, timeout=600)
    if done.returncode == 77:
        pytest.skip("this user cannot mount a small disk")
    assert done.returncode == 0, done.stderr

    before, refused = {"s00": 4}, 0
    for room in rooms:
        if (folder / f"status-{room}").read_text() != "0\n":
            said = (folder / f"said-{room}").read_text()
            assert "space" in said.splitlines()[-1] and "Traceback" not in said
            refused += 1
        assert stored(folder / f"kept-{room}").items() >= before.items()
        before = stored(folder / f"kept-{room}")
    assert refused >= 2
    assert_finished(folder / "results", {"s00"})
