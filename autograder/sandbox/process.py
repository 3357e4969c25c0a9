"""One confined process, from its start to its end."""

import contextlib
import os
import select
import socket
import time
from collections.abc import Callable, Mapping

from autograder.sandbox import channel, scratch, seccomp
from autograder.sandbox.inside.protocol import END, FORK, FRAME, PROBE, REPLY, REQUEST
from autograder.sandbox.inside.wire import FORK_ENDED, HEADER
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.remote import React, Remote
from autograder.sandbox.watch import CRASHED, MEGABYTE, TICK, Clock, Meter, Stopped, read_progress

GARBLED = "gave a result that is too large or cannot be read"
QUIET = 0.1  # seconds without a new process, after which a cell's processes count as settled


class Sandbox:
    """Carries requests to a confined process, and holds it to its limits while waiting for each reply.

    Whatever interrupts a request ends the sandbox, since its state is then unknown.
    """

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], clock: Clock) -> None:
        self.launcher = launcher
        self.clock = clock
        self.remote = Remote(self._exchange)
        self.statement: int | None = None  # the last one that was started
        self.spawned = False  # did the last request, or question, start a process?
        self._socket, their_socket = socket.socketpair()
        self._progress_pipe, their_pipe = os.pipe()
        os.set_blocking(self._progress_pipe, False)
        os.set_blocking(their_pipe, False)
        with their_socket:
            self._group = launcher.start(files, their_socket.fileno(), their_pipe)
        os.close(their_pipe)
        self.alive = True

        # A listener is where the kernel asks before each fork. There is one, or none.
        confined, self._listeners, _, _ = socket.recv_fds(self._socket, 1, 1)
        if not confined:
            self.close()
            raise RuntimeError("The sandbox could not be confined. Run `autograder doctor`.")
        self._socket.setblocking(False)
        self._poll = select.poll()
        for fd in (self._socket.fileno(), *self._listeners):
            self._poll.register(fd, select.POLLIN)

        self._meter = Meter(self._group, launcher.limits)
        self._most_file_bytes = sum(map(len, files.values())) + launcher.limits.file_mb * MEGABYTE
        self._next_tick = time.monotonic() + TICK
        self._inbox = bytearray()
        self._open_requests = 0  # more than one while a stand-in calls back into the sandbox
        self._next_fork_is_ours = False
        self.files = scratch.survey(launcher.scratch)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self.launcher.stop()
            self._socket.close()
            for fd in (self._progress_pipe, *self._listeners):
                os.close(fd)

    def fork(self) -> None:
        """Send requests to a copy of the process until `join`, which drops whatever they changed."""
        self._next_fork_is_ours = True
        self._guarded(lambda: self._send(FORK))

    def join(self) -> None:
        self._guarded(lambda: self._send(END))
        self._guarded(self._receive)

    def settle(self) -> None:
        """Let new processes start theirs now, so that too many are blamed on the cell that began it."""
        self._guarded(self._wait_for_quiet)
        self.spawned = False

    def read_progress(self) -> None:
        """Bring `statement` and the clock up to date with what the sandbox has reported."""
        statement = read_progress(self._progress_pipe, self.clock)
        if statement is not None:
            self.statement = statement

    def forget_progress(self) -> None:
        """Drop what has been reported so far, so that it is not taken for the next cell's."""
        self.read_progress()
        self.statement = None

    def _wait_for_quiet(self) -> None:
        deadline = time.monotonic() + 10 * QUIET
        while self.spawned and time.monotonic() < deadline:
            self.spawned = False
            self._wait(QUIET)

    def _exchange(self, request: bytes, react: React) -> None:
        self._guarded(lambda: self._converse(request, react))

    def _converse(self, request: bytes, react: React) -> None:
        """Send a request, and answer calls to stand-ins until its result comes."""
        self._send(REQUEST, request)
        while True:
            message = self._receive()
            if message == FORK_ENDED:
                raise Stopped(CRASHED)
            reply = react(message)
            if reply is None:
                break
            self._send(REPLY, reply)
        self._check_files()

    def _guarded(self, action: Callable[[], object]) -> None:
        """Do something that waits on the sandbox. If it fails in any way, end the sandbox."""
        if not self.alive:
            raise Stopped(CRASHED)
        if self._open_requests == 0:
            self._meter.restart()
        self._open_requests += 1
        began = time.monotonic()
        try:
            action()
        except BaseException as error:
            if self.alive:
                self.read_progress()
            self.close()
            if isinstance(error, ConnectionError):
                raise Stopped(CRASHED) from None
            if isinstance(error, channel.Garbled | RecursionError):
                raise Stopped(GARBLED) from None
            raise
        finally:
            self._open_requests -= 1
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
                seccomp.supervise(listener, self._group, self._before_fork)
        if time.monotonic() >= self._next_tick:
            self._tick(waiting_for_us=bool(ready))
        return self._socket.fileno() in ready

    def _tick(self, *, waiting_for_us: bool) -> None:
        """Check every limit, and ask which calls are running, ready for the next tick."""
        seconds = self._meter.tick(waiting_for_us=waiting_for_us)
        self.read_progress()
        self.clock.charge(seconds)
        self._check_files()
        if seconds:
            with contextlib.suppress(OSError):
                os.killpg(self._group, PROBE)
        self._next_tick = time.monotonic() + TICK

    def _before_fork(self, task: seccomp.Task) -> None:
        if task == "process":
            if self._next_fork_is_ours:
                self._next_fork_is_ours = False
                return
            self.spawned = True
        self._meter.admit()

    def _check_files(self) -> None:
        self.files = scratch.survey(self.launcher.scratch)
        if self.files is None or sum(size for size, _ in self.files.values()) > self._most_file_bytes:
            limit = f"{self.launcher.limits.file_mb} MB in {scratch.MOST_ENTRIES:,} files"
            raise Stopped(f"went past the limit of {limit}")
