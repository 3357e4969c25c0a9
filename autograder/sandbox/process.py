"""One confined process, from its start to its end."""

import contextlib
import os
import select
import socket
import time
from collections.abc import Callable, Mapping

from autograder.sandbox import channel, scratch, seccomp
from autograder.sandbox.inside.server import END, FORK, FRAME, PROBE, REPLY, REQUEST
from autograder.sandbox.inside.wire import HEADER
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import Remote
from autograder.sandbox.watch import TICK, Clock, Meter, Stopped, read_trail

CRASHED = "ended the Python process"
GARBLED = "gave a result that is too large or cannot be read"
QUIET = 0.1  # seconds without a new process, after which a cell's processes count as settled


class Sandbox:
    """Whatever interrupts a request ends the sandbox, since its state is then unknown."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], clock: Clock) -> None:
        self.launcher, self.clock = launcher, clock
        self.remote = Remote(self._exchange)
        self.statement: int | None = None  # the last one that was started
        self.spawned = False  # did the last request, or question, start a process?
        self._socket, theirs = socket.socketpair()
        self._trail, their_trail = os.pipe()
        os.set_blocking(self._trail, False)
        os.set_blocking(their_trail, False)
        with theirs:
            self._group = launcher.start(files, theirs.fileno(), their_trail)
        os.close(their_trail)
        self.alive = True
        confined, self._listeners, _, _ = socket.recv_fds(self._socket, 1, 1)
        if not confined:
            self.close()
            raise RuntimeError("The sandbox could not be confined. Run `autograder doctor`.")
        self._socket.setblocking(False)
        self._poll = select.poll()
        for fd in (self._socket.fileno(), *self._listeners):
            self._poll.register(fd, select.POLLIN)
        self._meter = Meter(self._group, launcher.limits)
        self._room = sum(map(len, files.values())) + (launcher.limits.file_mb << 20)
        self._next_tick = time.monotonic() + TICK
        self._inbox = bytearray()
        self._depth = 0
        self._own_forks = 0
        self.files = scratch.survey(launcher.scratch)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self.launcher.stop()
            self._socket.close()
            for fd in (self._trail, *self._listeners):
                os.close(fd)

    def fork(self) -> None:
        """Until `join`, requests go to a copy of the process, and what they change is then dropped."""
        self._own_forks = 1
        self._guarded(lambda: self._send(FORK))

    def join(self) -> None:
        self._guarded(lambda: self._send(END))
        self._guarded(self._receive)

    def settle(self) -> None:
        """Let new processes start theirs now, so that too many are blamed on the cell that began it."""

        def wait() -> None:
            deadline = time.monotonic() + 10 * QUIET
            while self.spawned and time.monotonic() < deadline:
                self.spawned = False
                self._wait(QUIET)

        self._guarded(wait)
        self.spawned = False

    def _exchange(self, request: bytes, react: Callable[[bytes], bytes | None]) -> None:
        def talk() -> None:
            self._send(REQUEST, request)
            while True:
                message = self._receive()
                if len(message) == HEADER.size:
                    raise Stopped(CRASHED)
                reply = react(message)
                if reply is None:
                    return self._hold_files()
                self._send(REPLY, reply)

        self._guarded(talk)

    def _guarded(self, action: Callable[[], object]) -> None:
        if not self.alive:
            raise Stopped(CRASHED)
        if not self._depth:
            self._meter.last = None
        self._depth += 1
        began = time.monotonic()
        try:
            action()
        except BaseException as error:
            if self.alive:
                self.follow_trail()
            self.close()
            if isinstance(error, channel.Garbled | ConnectionError | RecursionError):
                raise Stopped(CRASHED if isinstance(error, ConnectionError) else GARBLED) from None
            raise
        finally:
            self._depth -= 1
            self.clock.total += min(time.monotonic() - began, TICK)  # ticks charge for the rest

    def _send(self, kind: bytes, data: bytes = b"") -> None:
        unsent = memoryview(FRAME.pack(kind, len(data)) + data)
        while unsent:
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except BlockingIOError:
                self._wait(TICK, select.POLLOUT)

    def _receive(self) -> bytes:
        inbox = self._inbox
        while len(inbox) < HEADER.size or len(inbox) < channel.length(inbox):
            if self._wait(TICK):
                chunk = self._socket.recv(1 << 16)
                if not chunk:
                    raise Stopped(CRASHED)
                inbox += chunk
        message = bytes(inbox[: channel.length(inbox)])
        del inbox[: len(message)]
        return message

    def _wait(self, seconds: float, event: int = select.POLLIN) -> bool:
        """Wait for the channel. Meanwhile answer the kernel's questions, and keep to the limits."""
        self._poll.modify(self._socket, event)
        ready = dict(self._poll.poll(1000 * seconds))
        for listener in self._listeners:
            if ready.get(listener, 0) & select.POLLIN:
                seccomp.supervise(listener, self._group, self._forking)
        if time.monotonic() >= self._next_tick:
            seconds = self._meter.tick(waiting_for_us=bool(ready))
            self.follow_trail()
            self.clock.charge(seconds)
            self._hold_files()
            if seconds:
                with contextlib.suppress(OSError):
                    os.killpg(self._group, PROBE)
            self._next_tick = time.monotonic() + TICK
        return self._socket.fileno() in ready

    def _forking(self, is_thread: bool) -> None:
        if self._own_forks and not is_thread:
            self._own_forks -= 1
        else:
            self.spawned |= not is_thread
            self._meter.admit()

    def follow_trail(self) -> None:
        statement = read_trail(self._trail, self.clock)
        self.statement = self.statement if statement is None else statement

    def _hold_files(self) -> None:
        self.files = scratch.survey(self.launcher.scratch)
        if self.files is None or sum(size for size, _ in self.files.values()) > self._room:
            limit = f"{self.launcher.limits.file_mb} MB in {scratch.MOST_ENTRIES:,} files"
            raise Stopped(f"went past the limit of {limit}")

    def forget_trail(self) -> None:
        self.follow_trail()
        self.statement = None
