"""Reaches the peers' own code, which is optional and slow to import."""

import gc
import importlib
import importlib.util
import os
import pickle
import subprocess
import sys
from typing import Any

from autograder.errors import UserError
from autograder.sandbox.parent import ONE_THREAD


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


def call(tool: str, function: str, *args: Any) -> Any:
    """Call "module:function" in a process of its own, where a course's settings and tests can run freely."""
    require(tool)
    done = subprocess.run(
        [sys.executable, "-B", "-P", "-m", __name__],
        input=pickle.dumps((tool, function, args)),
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


def _answer() -> None:
    gc.disable()
    tool, function, args = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # whatever the course's files print
        open_lightly(tool)
        module, name = function.split(":")
        try:
            result = getattr(importlib.import_module(module), name)(*args)
        except (UserError, OSError) as error:
            result = error
        pickle.dump(result, reply)
    os._exit(0)  # unloading the libraries would take a fifth of a second


if __name__ == "__main__":
    _answer()
