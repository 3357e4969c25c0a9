"""Reaches the peers' own code, which is optional and slow to import."""

import functools
import gc
import importlib.util
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from autograder.errors import UserError
from autograder.sandbox.parent import ONE_THREAD

P = ParamSpec("P")
T = TypeVar("T")


def require(tool: str) -> None:
    if not importlib.util.find_spec(tool):
        raise UserError(f'This needs {tool}. In the checkout, run: .venv/bin/pip install ".[{tool}]"')


def open_lightly(tool: str) -> None:
    """Let the tool's modules be imported without its `__init__`, which takes two seconds."""
    require(tool)
    spec = importlib.util.find_spec(tool)
    assert spec
    sys.modules.setdefault(tool, importlib.util.module_from_spec(spec))
    # jsonschema would spend a second on this optional grammar of web addresses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def call(tool: str, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Call the function in a process of its own, where a course's settings and tests can run freely.

    The function should import the tool in its body, so that this process never does.
    """
    require(tool)
    done = subprocess.run(
        [sys.executable, "-B", "-P", "-c", f"import {__name__} as tools; tools.answer({tool!r})"],
        input=pickle.dumps(functools.partial(function, *args, **kwargs)),
        capture_output=True,
        env=os.environ | ONE_THREAD,
    )
    if done.returncode or not done.stdout:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UserError(f"{tool}'s code stopped ({cause}). Check that its own command works on these files.")
    result = pickle.loads(done.stdout)
    if isinstance(result, UserError | OSError):
        raise result
    return result


def answer(tool: str) -> None:
    """Be the other end of `call`: read the call from stdin, and write its result to stdout."""
    gc.disable()
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever the course's files print
        open_lightly(tool)
        function = pickle.load(sys.stdin.buffer)
        try:
            result = function()
        except (UserError, OSError) as error:
            result = error
        pickle.dump(result, reply)
    os._exit(0)  # unloading the libraries would take a fifth of a second
