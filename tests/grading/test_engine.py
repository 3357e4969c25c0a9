"""Marks do not depend on how the work is shared out, and an interrupted run leaves nothing behind."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.support import AUTOGRADER, CENTRE, LARGEST, MEAN, RIGHT, SET_UP, cli, grades, hand_in, tiny_course

# Computes for 0.6 s of the 1 s allowed, which on busy cores takes far longer than 1 s.
SLOW = """import time
def centre(values):
    until = time.process_time() + 0.6
    while time.process_time() < until:
        pass
    return values - np.mean(values)"""
COIN = """def mean(values):
    return np.mean(values) + np.random.default_rng().integers(2) * {} + np.random.randint(2)"""
CLASS = {
    "right": RIGHT,
    "slow": (SET_UP, MEAN, SLOW, LARGEST),
    "endless": (SET_UP, MEAN, "def centre(values):\n    while True:\n        pass", LARGEST),
    **{f"coin-{n}": (SET_UP, f"np.random.rand({n})", COIN.format(n % 2), CENTRE, LARGEST) for n in range(8)},
}


@contextlib.contextmanager
def running(*commands, **options):
    processes = [subprocess.Popen(list(map(str, command)), **options) for command in commands]
    try:
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_marks_are_the_same_on_one_core_on_all_and_on_busy_ones(tmp_path):
    hand_in(tiny_course(tmp_path, seconds=1) / "in", CLASS)
    cli("grade", "in", "--out", "one", "--jobs", 1, cwd=tmp_path)
    cli("grade", "in", "--out", "all", cwd=tmp_path)
    spinner = [sys.executable, "-c", "import time\nend = time.time() + 60\nwhile time.time() < end: pass"]
    # In sessions of their own, since the scheduler shares the cores out between sessions.
    with running(*[spinner] * 2 * os.cpu_count(), start_new_session=True):
        cli("grade", "in", "--out", "busy", cwd=tmp_path)
    one = grades(tmp_path / "one")
    assert one == grades(tmp_path / "all") == grades(tmp_path / "busy")
    assert (one["slow"]["score"], one["endless"]["score"]) == ("5", "3")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("when", ["starting", "grading"])
def test_stopping_a_run_leaves_nothing(tmp_path, how, when):
    stubborn = (
        "import os, signal\nsignal.signal(2, signal.SIG_IGN)\nos.fork()\nopen('begun', 'w')\nwhile True: pass"
    )
    hand_in(tiny_course(tmp_path, seconds=100) / "in", {f"s{n}": (stubborn, *RIGHT) for n in range(4)})
    (tmp_path / "tmp").mkdir()
    options = {
        "cwd": tmp_path,
        "env": os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        "stderr": subprocess.PIPE,
    }
    with running([AUTOGRADER, "grade", "in"], **options) as (run,):
        main = psutil.Process(run.pid)
        wait_for(
            lambda: len(main.children()) >= 2 if when == "starting" else list(tmp_path.glob("tmp/*/*/begun"))
        )
        family = main.children(recursive=True)
        run.send_signal(how)
        assert b"Traceback" not in run.communicate(timeout=60)[1] and run.returncode != 0
    wait_for(lambda: all(map(is_gone, family)) and not list((tmp_path / "tmp").iterdir()), 30)


def test_a_cluster_gives_the_local_marks_when_a_worker_is_killed(tmp_path):
    pytest.importorskip("distributed")
    probe = (SET_UP, MEAN, CENTRE, f"open({__file__!r}).read()\n{LARGEST}")
    pause = "import time\ntime.sleep(0.1)"
    hand_in(
        tiny_course(tmp_path, seconds=1) / "in",
        CLASS | {"probe": probe} | {f"s{n}": (pause, *RIGHT) for n in range(20)},
    )
    cli("grade", "in", "--out", "local", cwd=tmp_path)

    (tmp_path / "away").mkdir()
    dask, found = [sys.executable, "-m", "dask"], ["--scheduler-file", tmp_path / "away/scheduler.json"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", *found]
    worker = [*dask, "worker", *local, "--nthreads", 1, "--no-nanny", "--local-directory", "."]
    quiet = {"cwd": tmp_path / "away", "stderr": subprocess.DEVNULL}
    with running([*dask, "scheduler", "--port", 0, *local], worker, worker, **quiet) as (_, victim, _):
        address = wait_for(
            lambda: found[1].exists() and found[1].read_text().partition("tcp://")[2].partition('"')[0]
        )
        with running([AUTOGRADER, "grade", "in", "--out", "far", "--scheduler", address], cwd=tmp_path) as (
            run,
        ):
            wait_for(lambda: len(psutil.Process(victim.pid).children(recursive=True)) >= 5)  # a sandbox runs
            (tmp_path / "solutions").rename(tmp_path / "not-shared")
            victim.kill()
            assert run.wait(300) == 0
    assert grades(tmp_path / "far") == grades(tmp_path / "local")
    assert grades(tmp_path / "far")["probe"]["largest"] == "0"
