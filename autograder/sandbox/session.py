"""One submission's cells, kept running: whatever kills or hangs the sandbox, it is started again without."""

import base64
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from autograder.model import Output
from autograder.sandbox.channel import Garbled
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.process import GARBLED, Sandbox
from autograder.sandbox.remote import Failure, Raised, Remote, convert
from autograder.sandbox.watch import Clock, Stopped

MOST_OUTPUT = 8 << 20  # kept from one notebook, figures included
RESUMES = 3  # passes over the cells that came before a name they need


@dataclass(frozen=True)
class Step:
    source: str
    show: bool = False  # draw its figures and give its last value, which both take time
    seconds: float | None = None  # in place of the assignment's limit
    lenient: bool = False  # even in a strict session


@dataclass(frozen=True)
class Ran:
    failure: Failure | None = None
    stopped: str = ""  # why, if the cell killed the sandbox or went past a limit
    value: str | None = None  # the repr of its last expression, if `show` was set
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True)
class _Reply:
    error: Failure | None
    value: str | None
    outputs: list[tuple[Literal["text", "stderr", "image"], Any]]


@dataclass(frozen=True)
class _Cut:
    statement: int | None  # where the cell is made to fail; None leaves the whole cell out
    stop: Stopped


class Session:
    """Step `i` runs under the file name `<cell i>`.

    A `strict` session stops a cell at its first error and never goes back to one, as Jupyter does.
    """

    def __init__(
        self, launcher: Launcher, steps: Sequence[Step], files: Mapping[str, bytes], strict: bool = False
    ) -> None:
        self.launcher, self.steps, self.files, self.strict = launcher, steps, files, strict
        self.clock = Clock(launcher.limits)
        self.step = 0  # the one that is running
        self._cuts: dict[int, _Cut] = {}
        self._stand_ins: dict[str, Any] = {}
        self._pins: dict[str, Any] = {}  # those that the cells were run with
        self._wanted_pins: dict[str, Any] = {}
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
        return bool(self._sandbox and self._sandbox.alive)

    def run(self) -> list[Ran]:
        """Run every step in a new sandbox, and say how each went."""
        if self._pins.keys() != self._wanted_pins.keys():
            self._pins = self._wanted_pins
            self._cuts = {  # the others may go well now
                i: cut
                for i, cut in self._cuts.items()
                if cut.stop.timed_out and not {*cut.stop.stack} & {*self._pins}
            }
        while True:
            self.close()
            self._sandbox = Sandbox(self.launcher, self.files, self.clock)
            with contextlib.suppress(Stopped):  # the step is now cut
                return self._run_steps(self._sandbox)

    def pin(self, stand_ins: Mapping[str, Any], rerun: bool = False) -> None:
        """In the questions to come, these names have these values. With `rerun`, so they do in the cells."""
        self._stand_ins, self._wanted_pins = dict(stand_ins), dict(stand_ins) if rerun else {}

    def remote(self) -> Remote:
        """The notebook's own process, which keeps what is done to it for as long as it lives."""
        if not self.alive or self._pins.keys() != self._wanted_pins.keys():
            self.run()
        assert self._sandbox
        return self._sandbox.remote

    @contextlib.contextmanager
    def question(self, name: str = "", last: bool = False) -> Iterator[Remote]:
        """The notebook as its cells left it. Nothing done here reaches the next question.

        A `name` promises that no other will be used, which often saves a fork.
        """
        self.remote()
        sandbox = self._sandbox
        assert sandbox
        files, forked = sandbox.files, False
        with contextlib.suppress(Stopped, Raised):
            self.clock.start()
            harmless = sandbox.remote.request("begin", name, self._stand_ins) is True and bool(name)
            if forked := not (harmless or last):
                sandbox.fork()
        try:
            yield sandbox.remote
        finally:
            if last or sandbox.spawned or sandbox.files != files:
                sandbox.close()
            elif forked:
                with contextlib.suppress(Stopped):
                    sandbox.join()

    def _run_steps(self, sandbox: Sandbox) -> list[Ran]:
        if self._pins:
            with contextlib.suppress(Stopped):  # out of time, and the steps will say so
                self.clock.start()
                sandbox.remote.request("pin", self._pins)
        self._room = MOST_OUTPUT
        ran = [self._run_step(sandbox, i) or Ran() for i in range(len(self.steps))]
        for _ in range(0 if self.strict else RESUMES):
            lacking = [i for i, r in enumerate(ran) if r.failure and r.failure.kind == "NameError"]
            resumed = {i: r for i in lacking if (r := self._run_step(sandbox, i))}
            if not resumed:
                break
            for i, r in resumed.items():
                ran[i] = replace(r, outputs=ran[i].outputs + r.outputs)
        return ran

    def _run_step(self, sandbox: Sandbox, i: int) -> Ran | None:
        self.step, step, cut = i, self.steps[i], self._cuts.get(i)
        strict = self.strict and not step.lenient
        stopped = str(cut.stop) if cut else ""
        if cut and cut.statement is None:
            return Ran(stopped=stopped)
        try:
            self.clock.start(step.seconds)
        except Stopped as out_of_time:
            return Ran(stopped=str(out_of_time))
        room = self.launcher.limits.output_kb << 10
        sandbox.forget_trail()
        try:
            try:
                arguments = (f"<cell {i}>", step.source, cut and cut.statement, room, step.show, strict)
                reply = convert(sandbox.remote.request("run", *arguments), _Reply | None)
            except (Garbled, Raised):
                raise Stopped(GARBLED) from None
            if reply and reply.error and reply.error.kind == "MemoryError":  # it may still hold all of it
                sandbox.follow_trail()
                raise Stopped(f"went past the memory limit of {self.launcher.limits.memory_mb} MB")
            sandbox.settle()
        except Stopped as stop:
            # First from the statement that did it; then all but its definitions; then all of it.
            statement = sandbox.statement if not cut else 0 if cut.statement else None
            self._cuts[i] = _Cut(statement, cut.stop if cut else stop)
            raise
        return reply and Ran(reply.error, stopped, reply.value, self._keep(reply.outputs))

    def _keep(self, outputs: list[tuple[Literal["text", "stderr", "image"], Any]]) -> tuple[Output, ...]:
        kept = []
        for kind, data in outputs[:200]:
            if isinstance(data, bytes if kind == "image" else str) and len(data) <= self._room:
                self._room -= len(data)
                if isinstance(data, bytes):
                    data = "data:image/png;base64," + base64.b64encode(data).decode()
                kept.append(Output(kind, data))
        return tuple(kept)
