import contextlib
import os
import pty
import re
import subprocess
import sys

PROGRAM = r"""
import threading, time
from autograder.cli.terminal import progress_bar, say

with progress_bar("[red]lab\x1b]0;title\x07") as show:
    for done in range(4):
        show(done, 3)
        time.sleep(0.15)
    say(f"threads: {threading.active_count()}")
"""
COMMAND = [sys.executable, "-c", PROGRAM]
LAST_LINE = f"[red]lab ]0;title  [{'#' * 30}] 3/3"


def in_a_terminal(kind):
    """Give what the program drew on a terminal, and what it printed to a file."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": kind, "COLUMNS": "100"}
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        drawn = b""
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                drawn += chunk
        return drawn.decode(), process.stdout.read().decode()


def test_a_terminal_gets_a_bar_with_the_time_left_and_no_thread():
    drawn, printed = in_a_terminal("xterm")
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", drawn)
    assert re.search(r"\[red\]lab \]0;title .* 2/3 \d\d:\d\d left", text)
    assert "\x1b]" not in drawn
    assert printed == "threads: 1\n"


def test_a_log_gets_plain_lines():
    assert subprocess.run(COMMAND, capture_output=True, text=True).stderr == f"{LAST_LINE}\n"


def test_a_terminal_that_cannot_redraw_gets_plain_lines():
    drawn, _ = in_a_terminal("dumb")
    assert drawn.splitlines() == [LAST_LINE]
