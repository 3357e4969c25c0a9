"""What a notebook in nbgrader's format needs around it. The warm parent imports this for such a course."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import FrameType

from . import cells, outputs

os.environ["NBGRADER_EXECUTION"] = "autograde"
_at_start: dict[Path, int] = {}


def watch(course_cells: list[str], own_files: list[str]) -> None:
    """Text on stderr fails a test, so keep there only what the course's own code writes."""
    own = {os.path.abspath(name) for name in own_files}
    write = outputs.Stream.write

    def is_the_courses(frame: FrameType | None) -> bool:
        files = []
        while frame:
            if frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
                return False
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        running = {file for file in files if file.startswith("<cell")}
        return bool(running) and running.issubset(course_cells) and own.isdisjoint(files)

    def sort(self: outputs.Stream, text: str) -> int:
        if self.kind != "stderr" or not text or not is_the_courses(sys._getframe()):
            return write(outputs.Stream("text", 1), text)
        items = outputs.current.items
        if not items or items[0][0] != "stderr":
            items.insert(0, ["stderr", ""])  # first, and past the output limit, so that it is never lost
        items[0][1] = (items[0][1] + text)[:2000]
        return len(text)

    outputs.Stream.write = sort  # type: ignore[method-assign]
    if ipython := cells.running_ipython():  # magics such as %run show an error, and do not raise it
        ipython._showtraceback = lambda kind, error, _: outputs.Stream("stderr", 2).write(f"{error!r}\n")
    _at_start.update(_changed())


def written() -> dict[str, bytes]:
    """The files that the notebook has made or changed."""
    changed = [path for path, time in _changed().items() if _at_start.get(path) != time]
    return {str(path.relative_to(Path.home())): path.read_bytes() for path in changed}


def _changed() -> dict[Path, int]:
    paths = (path for path in Path.home().rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}
