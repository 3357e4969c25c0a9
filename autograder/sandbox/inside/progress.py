"""Tells the grader what is running, since code that hangs or crashes never gets to say so afterwards.

Each line on the pipe is JSON: the number of a statement, or a stack of calls. `sandbox.watch` reads them.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import signal
from types import FrameType

from .protocol import CELL_PREFIX, PROBE

MOST_CALLS = 20


class Reporter:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self._counter = itertools.count()
        self._serials: dict[FrameType, int] = {}  # these tell one long call from many short ones

    def answer_probes(self) -> None:
        signal.signal(PROBE, self._report_stack)
        signal.siginterrupt(PROBE, False)

    def report_statement(self, position: int) -> None:
        self._write(position)

    def _report_stack(self, signal_number: int, innermost: FrameType | None) -> None:
        serials = {}
        for frame in _cell_frames(innermost)[:MOST_CALLS]:
            serials[frame] = self._serials[frame] if frame in self._serials else next(self._counter)
        self._serials = serials
        if serials:
            self._write([[_function(frame), serial] for frame, serial in serials.items()])

    def _write(self, entry: object) -> None:
        with contextlib.suppress(OSError):
            os.write(self._pipe, json.dumps(entry).encode() + b"\n")


def _cell_frames(frame: FrameType | None) -> list[FrameType]:
    """The frames of the notebook's own code, outermost first."""
    frames = []
    while frame:
        if frame.f_code.co_filename.startswith(CELL_PREFIX):
            frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def _function(frame: FrameType) -> str:
    """A function's name and place, since many are called <lambda> or <listcomp>."""
    code = frame.f_code
    return f"{code.co_name} {code.co_filename}:{code.co_firstlineno}"
