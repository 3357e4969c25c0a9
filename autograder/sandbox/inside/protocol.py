"""What the grader sends to the warm parent and to a sandbox. Both sides import this.

A record travels as a dict of its fields, since the two sides know this module by different names.
"""

from __future__ import annotations

import signal
import struct
from typing import NamedTuple

# A message to a sandbox is a kind and a length, then that many bytes of pickle.
FRAME = struct.Struct("<cI")
REQUEST = b"?"
REPLY = b"="  # from a stand-in that the student's code called
FORK = b"+"  # serve what follows in a copy of the process
END = b"-"  # end that copy

# Asks a sandbox which calls are running. It is ignored by default, so programs that students start survive.
PROBE = signal.SIGURG

CELL_PREFIX = "<cell"  # begins the file name of each cell's code


class Startup(NamedTuple):
    """What the warm parent says about itself once its libraries are loaded."""

    import_path: list[str]
    prefixes: list[str]  # where its Python is installed
    missing: dict[str, str]  # module -> why it could not be imported


class Confinement(NamedTuple):
    """What each sandbox of a station does to itself before it runs any cell."""

    scratch: str
    uid: int | None  # the user to become
    memory_bytes: int
    file_bytes: int
    # The system call filter, compiled both ways and written in hexadecimal. Empty where there is no seccomp.
    supervised_filter: str = ""  # asks the grader before each fork
    unsupervised_filter: str = ""
    seccomp_syscall: int = 0  # the number of the call that loads a filter


class CellRequest(NamedTuple):
    name: str  # the file name of its code
    source: str
    output_limit: int  # characters
    show: bool = False  # draw its figures and give its last value
    strict: bool = False  # run nothing after a failure
    cut: int | None = None  # a statement to treat as failed, without running it
