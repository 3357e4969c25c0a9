"""Which files a sandbox may open, as a Landlock ruleset. It takes only two system calls."""

import contextlib
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.sandbox.inside.confine import LINUX, call, libc

CREATE_RULESET = 444
ADD_RULE = 445
ASK_VERSION = 1
PATH_BENEATH = 1

# Rights over files and folders.
EXECUTE = 1 << 0
WRITE_FILE = 1 << 1
READ_FILE = 1 << 2
READ_DIR = 1 << 3
MAKE_CHAR = 1 << 6
MAKE_SOCK = 1 << 9
MAKE_BLOCK = 1 << 11
TRUNCATE = 1 << 14
MAKE_SPECIAL = MAKE_CHAR | MAKE_SOCK | MAKE_BLOCK
READ = EXECUTE | READ_FILE | READ_DIR
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE

NEWEST = 6  # later versions add nothing that the system call filter leaves open
RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16, 6: 16}  # how many each version has
TCP_SINCE = 4
TCP = 0b11  # binding and connecting
SCOPES_SINCE = 6
SCOPES = 0b11  # abstract sockets and signals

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
    if not LINUX:
        return 0
    try:
        offered = call(libc.syscall, CREATE_RULESET, 0, 0, ASK_VERSION)
    except OSError:
        return 0
    return min(offered, NEWEST, int(os.environ.get("AUTOGRADER_LANDLOCK", NEWEST)))


def ruleset(scratch: Path, prefixes: list[str], import_path: list[str], private: Iterable[Path]) -> int:
    """Allow the system's and Python's own files to be read, less `private`, and `scratch` to be written."""
    abi = version()
    handled = (1 << RIGHTS_KNOWN[abi]) - 1
    network = TCP if abi >= TCP_SINCE else 0
    scopes = SCOPES if abi >= SCOPES_SINCE else 0
    attributes = struct.pack("QQQ", handled, network, scopes)
    fd = call(libc.syscall, CREATE_RULESET, attributes, len(attributes))
    for path, rights in _readable(prefixes, import_path, private):
        _allow(fd, path, rights & handled)
    _allow(fd, scratch, handled & ~MAKE_SPECIAL)
    _allow(fd, Path(os.devnull), handled & FILE_RIGHTS)
    return fd


def _allow(ruleset: int, path: Path, rights: int) -> None:
    with contextlib.suppress(FileNotFoundError, PermissionError):
        target = os.open(path, os.O_PATH)
        if not path.is_dir():
            rights &= FILE_RIGHTS
        call(libc.syscall, ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, target))
        os.close(target)


def _readable(
    prefixes: list[str], import_path: list[str], private: Iterable[Path]
) -> Iterator[tuple[Path, int]]:
    """Each path that may be read, with its rights."""
    imports = {Path(entry).resolve() for entry in import_path if entry}
    hidden = {PACKAGE}
    hidden |= {path.resolve() for path in private}
    hidden |= {folder / "autograder" for folder in imports}  # a wheel carries the bundled solutions
    hidden = {path for path in hidden if path.exists()}

    roots = {Path(name).resolve() for name in SYSTEM.split()}
    roots |= {Path(prefix, name).resolve() for prefix in prefixes for name in IN_A_PREFIX}
    # An editable install puts a whole checkout on the import path. Ours, or the course's, stays shut.
    roots |= {folder for folder in imports if not _overlaps(folder, hidden)}
    for root in roots:
        yield from _around(root, hidden, imports)


def _overlaps(folder: Path, paths: set[Path]) -> bool:
    return any(path.is_relative_to(folder) or folder.is_relative_to(path) for path in paths)


def _around(path: Path, hidden: set[Path], imports: set[Path]) -> Iterator[tuple[Path, int]]:
    """Allow all of `path` but what is hidden in it. Landlock cannot deny, so this goes entry by entry."""
    within = {each for each in hidden if each.is_relative_to(path)}
    if not within:
        yield path, READ
    elif path not in within:
        if path in imports:
            yield path, READ_DIR  # Python lists a folder to import from it
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _around(entry, within, imports)
