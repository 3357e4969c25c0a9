"""Runs one submission's cells. If one kills or hangs the sandbox, a new sandbox runs them without it."""

import base64
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from autograder.model import Output
from autograder.sandbox.channel import Garbled
from autograder.sandbox.inside.protocol import CELL_PREFIX, CellRequest
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.process import GARBLED, Sandbox
from autograder.sandbox.remote import Failure, Raised, Remote, convert
from autograder.sandbox.watch import Clock, Stopped, out_of_memory

MOST_OUTPUT = 8 << 20  # kept from one notebook, figures included
MOST_OUTPUTS = 200  # kept from one cell
RESUMES = 3  # passes over the cells that came before a name they need

# Where a cell is cut, besides at the statement that stopped it.
ALL_BUT_DEFINITIONS = 0  # its first statement fails, so only the imports and definitions after that run
WHOLE_CELL = None

_RawOutput = tuple[Literal["text", "stderr", "image"], Any]


@dataclass(frozen=True)
class Step:
    """A cell to run."""

    source: str
    show: bool = False  # draw its figures and give its last value, which both take time
    seconds: float | None = None  # in place of the assignment's limit
    lenient: bool = False  # even in a strict session


@dataclass(frozen=True)
class Ran:
    """How a step went."""

    failure: Failure | None = None
    stopped: str = ""  # why, if the cell killed the sandbox or went past a limit
    value: str | None = None  # the repr of its last expression, if `show` was set
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True)
class _Reply:
    error: Failure | None
    value: str | None
    outputs: list[_RawOutput]


@dataclass(frozen=True)
class _Cut:
    """The part of a cell that is left out because it stopped a sandbox."""

    statement: int | None  # where the cell is made to fail
    stop: Stopped

    def deeper(self) -> "_Cut":
        """Leave out more, since the cell has stopped a sandbox again."""
        if self.statement in (ALL_BUT_DEFINITIONS, WHOLE_CELL):
            return _Cut(WHOLE_CELL, self.stop)
        return _Cut(ALL_BUT_DEFINITIONS, self.stop)

    def holds_with(self, pins: Mapping[str, Any]) -> bool:
        """Would the cell stop again with these stand-ins? Only a timeout in some other function would."""
        return self.stop.timed_out and pins.keys().isdisjoint(self.stop.stack)


class Session:
    """A notebook that has been run, and can be asked questions. Step `i` has the file name `<cell i>`.

    A `strict` session stops a cell at its first error and never goes back to one, as Jupyter does.
    """

    def __init__(
        self, launcher: Launcher, steps: Sequence[Step], files: Mapping[str, bytes], *, strict: bool = False
    ) -> None:
        self.launcher = launcher
        self.steps = steps
        self.files = files
        self.strict = strict
        self.clock = Clock(launcher.limits)
        self.step = 0  # the one that is running
        self._cuts: dict[int, _Cut] = {}  # by step
        self._stand_ins: dict[str, Any] = {}  # for the questions to come
        self._pins: dict[str, Any] = {}  # the stand-ins that the cells were run with
        self._wanted_pins: dict[str, Any] = {}  # and those that they should be run with
        self._output_left = MOST_OUTPUT
        self._sandbox: Sandbox | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the sandbox. The next question starts another."""
        if self._sandbox:
            self._sandbox.close()

    @property
    def alive(self) -> bool:
        return self._sandbox is not None and self._sandbox.alive

    def run(self) -> list[Ran]:
        """Run every step in a new sandbox, and say how each went."""
        if self._pins_have_changed():
            self._pins = self._wanted_pins
            self._cuts = {index: cut for index, cut in self._cuts.items() if cut.holds_with(self._pins)}
        while True:
            self.close()
            self._sandbox = Sandbox(self.launcher, self.files, self.clock)
            with contextlib.suppress(Stopped):  # the step is now cut
                return self._run_steps(self._sandbox)

    def pin(self, stand_ins: Mapping[str, Any], *, rerun: bool = False) -> None:
        """Give these names these values in the questions to come. With `rerun`, in the cells too."""
        self._stand_ins = dict(stand_ins)
        self._wanted_pins = dict(stand_ins) if rerun else {}

    def remote(self) -> Remote:
        """Give the notebook's own process, which keeps what is done to it for as long as it lives."""
        return self._ready_sandbox().remote

    @contextlib.contextmanager
    def question(self, name: str = "", *, last: bool = False) -> Iterator[Remote]:
        """Give the notebook as its cells left it. Nothing done to it here reaches the next question.

        That usually takes a fork. The `last` question needs none. Nor does a harmless answer, if the
        caller gives its `name` as a promise to use nothing else in the notebook.
        """
        sandbox = self._ready_sandbox()
        files_before = sandbox.files
        forked = False
        with contextlib.suppress(Stopped, Raised):  # the question's own requests will fail in turn
            harmless = self._begin_question(sandbox, name)
            if not harmless and not last:
                sandbox.fork()
                forked = True
        try:
            yield sandbox.remote
        finally:
            left_traces = sandbox.spawned or sandbox.files != files_before  # which outlast a fork
            if last or left_traces:
                sandbox.close()
            elif forked:
                with contextlib.suppress(Stopped):
                    sandbox.join()

    def _begin_question(self, sandbox: Sandbox, name: str) -> bool:
        """Put the stand-ins in place, and say whether checking `name` is sure to change nothing."""
        self.clock.start()
        harmless = sandbox.remote.request("begin", name, self._stand_ins)
        return name != "" and harmless is True

    def _pins_have_changed(self) -> bool:
        return self._pins.keys() != self._wanted_pins.keys()

    def _ready_sandbox(self) -> Sandbox:
        """Give a sandbox in which the cells have run, with the pins that are now wanted."""
        if not self.alive or self._pins_have_changed():
            self.run()
        assert self._sandbox
        return self._sandbox

    def _run_steps(self, sandbox: Sandbox) -> list[Ran]:
        if self._pins:
            with contextlib.suppress(Stopped):  # out of time, and the steps will say so
                self.clock.start()
                sandbox.remote.request("pin", self._pins)
        self._output_left = MOST_OUTPUT
        ran = [self._run_step(sandbox, index) or Ran() for index in range(len(self.steps))]
        if not self.strict:
            for _ in range(RESUMES):
                if not self._resume(sandbox, ran):
                    break
        return ran

    def _resume(self, sandbox: Sandbox, ran: list[Ran]) -> bool:
        """Go on with the steps that lacked a name, updating `ran`. Says whether any could go on."""
        any_resumed = False
        for index, before in enumerate(ran):
            if before.failure and before.failure.kind == "NameError":
                after = self._run_step(sandbox, index)
                if after is not None:
                    ran[index] = replace(after, outputs=before.outputs + after.outputs)
                    any_resumed = True
        return any_resumed

    def _run_step(self, sandbox: Sandbox, index: int) -> Ran | None:
        """Run or resume a step. Gives None if it still lacks a name. If it stops the sandbox, it is cut."""
        self.step = index
        cut = self._cuts.get(index)
        stopped = str(cut.stop) if cut else ""
        if cut and cut.statement is WHOLE_CELL:
            return Ran(stopped=stopped)
        try:
            self.clock.start(self.steps[index].seconds)
        except Stopped as out_of_time:
            return Ran(stopped=str(out_of_time))
        sandbox.forget_progress()
        try:
            reply = self._run_cell(sandbox, self._request(index, cut))
        except Stopped as stop:
            self._cuts[index] = cut.deeper() if cut else _Cut(sandbox.statement, stop)
            raise
        if reply is None:
            return None
        return Ran(reply.error, stopped, reply.value, self._keep(reply.outputs))

    def _request(self, index: int, cut: _Cut | None) -> CellRequest:
        step = self.steps[index]
        return CellRequest(
            name=f"{CELL_PREFIX} {index}>",
            source=step.source,
            output_limit=self.launcher.limits.output_kb * 1024,
            show=step.show,
            strict=self.strict and not step.lenient,
            cut=cut.statement if cut else None,
        )

    def _run_cell(self, sandbox: Sandbox, cell: CellRequest) -> _Reply | None:
        try:
            reply = convert(sandbox.remote.request("run", cell._asdict()), _Reply | None)
        except (Garbled, Raised):
            raise Stopped(GARBLED) from None
        if reply and reply.error and reply.error.kind == "MemoryError":  # it may still hold all of it
            sandbox.read_progress()
            raise out_of_memory(self.launcher.limits)
        sandbox.settle()
        return reply

    def _keep(self, outputs: list[_RawOutput]) -> tuple[Output, ...]:
        """Keep the outputs that are well formed and fit in what is left of the notebook's share."""
        kept = []
        for kind, data in outputs[:MOST_OUTPUTS]:
            expected = bytes if kind == "image" else str
            if not isinstance(data, expected) or len(data) > self._output_left:
                continue
            self._output_left -= len(data)
            if isinstance(data, bytes):
                data = "data:image/png;base64," + base64.b64encode(data).decode()
            kept.append(Output(kind, data))
        return tuple(kept)
