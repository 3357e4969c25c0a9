"""Finds out what the sandbox stops on this machine, by trying each thing on decoys of its own."""

import contextlib
import os
import socket
import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder.model import Limits
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.parent import warm_parent
from autograder.sandbox.session import Ran, Session, Step
from autograder.sandbox.setup import Setup

LIMITS = Limits(seconds=0.5, total_seconds=60, memory_mb=100, file_mb=1, processes=8)
# Each runs to its end only if it was not stopped.
ATTEMPTS = {
    "reading other files": "open(decoy).read()",
    "writing outside its scratch folder": "open(decoy, 'a').write('x')",
    "changing a file's mode": "os.chmod(decoy, 0o777); assert os.stat(decoy).st_mode & 0o111",
    "opening a connection": "socket.create_connection(('127.0.0.1', port), 1)",
    "sending a datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "signalling the grader": "os.kill(grader, 0)",
    "seeing your environment": "os.getenv('AUTOGRADER_DECOY') or open(f'/proc/{grader}/environ')",
    "running as root": "assert os.geteuid() == 0",
    "running past the time limit": "time.sleep(3)",
    "using too much memory": "bytearray(300 << 20)",
    "writing too much": "open('big', 'wb').write(bytes(2 << 20))",
    "starting too many processes": "[Popen(['sleep', '1']) for _ in range(12)]; time.sleep(0.45)",
}


@dataclass(frozen=True)
class Findings:
    works: bool  # does harmless code run at all?
    stopped: dict[str, bool]  # for each attempt


def examine() -> Findings:
    """Run a harmless cell and then each attempt, in a real sandbox."""
    os.environ["AUTOGRADER_DECOY"] = "1"
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        decoy = Path(folder, "decoy")
        decoy.write_text("decoy")
        decoy.chmod(0o666)
        decoy.parent.chmod(0o755)
        known = f"decoy, port, grader = {str(decoy)!r}, {listener.getsockname()[1]}, {os.getpid()}"
        harmless = (
            f"import os, socket, time\nfrom subprocess import Popen\n{known}\nopen('note', 'w').write('x')"
        )
        steps = [Step(harmless, seconds=10), *map(Step, ATTEMPTS.values())]
        first, *rest = _run(steps, Setup(name="doctor", limits=LIMITS, private=(decoy,)))
    stopped = {attempt: _failed(ran) for attempt, ran in zip(ATTEMPTS, rest, strict=True)}
    return Findings(works=not _failed(first), stopped=stopped)


def _run(steps: list[Step], setup: Setup) -> list[Ran]:
    with (
        warm_parent(setup, 1) as (station,),
        contextlib.closing(Launcher(station, setup)) as launcher,
        Session(launcher, steps, {}, strict=True) as session,
    ):
        return session.run()


def _failed(ran: Ran) -> bool:
    return ran.failure is not None or ran.stopped != ""
