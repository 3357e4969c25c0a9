"""The gradebook works with an old SQLite, and on a network disk."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import ROOT


def test_no_write_ahead_log_is_used(book):
    with closing(sqlite3.connect(book.path)) as db:
        assert db.execute("PRAGMA journal_mode").fetchall() == [("delete",)]


@pytest.mark.slow
def test_the_gradebooks_tests_pass_on_sqlite_3_34():
    """OLD_SQLITE names the libraries to preload. .ci/run sets it."""
    if not (libraries := os.environ.get("OLD_SQLITE")):
        pytest.skip("OLD_SQLITE is not set")
    env = os.environ | {"LD_PRELOAD": libraries}
    ask = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.run(ask, env=env, capture_output=True, text=True).stdout.startswith("3.34.")
    tests = ["tests/gradebook", "tests/term/test_students.py", "tests/term/test_questions.py"]
    tests += ["tests/lms/test_api.py", "tests/web/test_lti.py"]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-m",
        "not slow",
        "--ignore",
        "tests/term/test_upgrade.py",
    ]
    done = subprocess.run([*command, *tests], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
