"""What a notebook in nbgrader's format needs around it. The warm parent imports this for such a course."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import FrameType

from . import ipython, outputs
from .protocol import CELL_PREFIX

os.environ["NBGRADER_EXECUTION"] = "autograde"
_at_start: dict[Path, int] = {}  # when each file was last changed


def watch(course_cells: list[str], own_files: list[str]) -> None:
    """Note the files as they are, and keep on stderr only the course's text, since any fails a test."""
    own = {os.path.abspath(name) for name in own_files}
    write = outputs.Stream.write

    def write_by_author(self: outputs.Stream, text: str) -> int:
        if self.kind == "stderr" and text and _is_the_courses(sys._getframe(), course_cells, own):
            _keep_on_stderr(text)
            return len(text)
        return write(outputs.Stream("text", 1), text)

    outputs.Stream.write = write_by_author  # type: ignore[method-assign]
    if shell := ipython.running():  # magics such as %run show an error, and do not raise it
        shell._showtraceback = _show_traceback  # type: ignore[method-assign,assignment]
    _at_start.update(_change_times())


def _is_the_courses(frame: FrameType | None, course_cells: list[str], own_files: set[str]) -> bool:
    """Is this a call from the course's cells, with none of the student's code and no warning in it?"""
    files = []
    while frame:
        if frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            return False
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    running = {file for file in files if file.startswith(CELL_PREFIX)}
    return bool(running) and running.issubset(course_cells) and own_files.isdisjoint(files)


def _keep_on_stderr(text: str) -> None:
    """Put the text in the first output, whatever the output limit, so that it is never lost."""
    items = outputs.current.items
    if not items or items[0][0] != "stderr":
        items.insert(0, ["stderr", ""])
    items[0][1] = (items[0][1] + text)[:2000]


def _show_traceback(kind: type, error: BaseException, lines: list[str]) -> None:
    outputs.Stream("stderr", 2).write(f"{error!r}\n")


def written() -> dict[str, bytes]:
    """The files that the notebook has made or changed."""
    changed = [path for path, time in _change_times().items() if _at_start.get(path) != time]
    return {str(path.relative_to(Path.home())): path.read_bytes() for path in changed}


def _change_times() -> dict[Path, int]:
    paths = (path for path in Path.home().rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}
