"""Which files a sandbox may open, as a Landlock ruleset. It takes only two system calls."""

import contextlib
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.sandbox.inside.confine import LINUX, call, libc

CREATE_RULESET, ADD_RULE = 444, 445
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
MAKE_SPECIAL = 1 << 6 | 1 << 9 | 1 << 11  # devices and sockets
READ = EXECUTE | READ_FILE | READ_DIR
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
NEWEST = 6  # later versions add nothing that the system call filter leaves open

SYSTEM = """
/bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/bin
/usr/local/lib /usr/local/share /nix/store /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types
/etc/os-release /etc/matplotlibrc /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo
/sys/devices/system/cpu /sys/fs/cgroup
"""
IN_A_PREFIX = ("bin", "lib", "lib64", "share", "pyvenv.cfg")
PACKAGE = Path(__file__).resolve().parents[1]


def version() -> int:
    """The Landlock version in use, or 0. AUTOGRADER_LANDLOCK lowers it, to try out older kernels."""
    try:
        offered = call(libc.syscall, CREATE_RULESET, 0, 0, 1) if LINUX else 0
    except OSError:
        return 0
    return min(offered, NEWEST, int(os.environ.get("AUTOGRADER_LANDLOCK", NEWEST)))


def ruleset(scratch: Path, prefixes: list[str], import_path: list[str], private: Iterable[Path]) -> int:
    """Allow the system's and Python's own files to be read, less `private`, and `scratch` to be written."""
    abi = version()
    handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    attributes = struct.pack("QQQ", handled, 3 if abi >= 4 else 0, 3 if abi >= 6 else 0)  # TCP; signals
    fd = call(libc.syscall, CREATE_RULESET, attributes, len(attributes))

    imports = {Path(entry).resolve() for entry in import_path if entry}
    # A wheel carries the bundled solutions inside site-packages.
    hidden = {PACKAGE, *(p.resolve() for p in private), *(p / "autograder" for p in imports)}
    hidden = {path for path in hidden if path.exists()}
    roots = {Path(p).resolve() for p in SYSTEM.split()}
    roots |= {Path(prefix, name).resolve() for prefix in prefixes for name in IN_A_PREFIX}
    # An editable install puts a whole checkout on the import path. Ours, or the course's, stays shut.
    roots |= {p for p in imports if not any(h.is_relative_to(p) or p.is_relative_to(h) for h in hidden)}
    rules = [rule for root in roots for rule in _around(root, hidden, imports)]
    for path, rights in [*rules, (scratch, ~MAKE_SPECIAL), (Path(os.devnull), FILE_RIGHTS)]:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            target = os.open(path, os.O_PATH)
            rights &= handled if path.is_dir() else handled & FILE_RIGHTS
            call(libc.syscall, ADD_RULE, fd, 1, struct.pack("=Qi", rights, target))
            os.close(target)
    return fd


def _around(path: Path, hidden: set[Path], imports: set[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock can only allow, so a folder with something hidden in it is allowed entry by entry."""
    within = {h for h in hidden if h.is_relative_to(path)}
    if not within:
        yield path, READ
    elif path not in within:
        if path in imports:
            yield path, READ_DIR  # Python lists a folder to import from it
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _around(entry, within, imports)
