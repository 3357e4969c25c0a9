"""Digests what an assignment's marks depend on, so that a run can grade only what changed."""

import contextlib
import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from autograder.errors import UserError
from autograder.files.folders import replace_file

PACKAGE = Path(__file__).resolve().parents[1]
DESCRIBE_PYTHON = "import sys; print(repr(sys.version), *sys.path, sep='\\n')"
# Files are quick to read again, up to this size and this number.
FEW_BYTES = 4 << 20
FEW_FILES = 200
SETTLED_SECONDS = 2  # a disk's clock is coarse, so a newer file could change again and keep its times
DIGEST_SIZE = hashlib.sha256().digest_size


def fingerprint(contents: Mapping[str, bytes], python: str = "") -> str:
    """Digest the contents, together with the software that marks. `python` runs the students' code."""
    digest = hashlib.sha256(_software(python))
    for name, data in sorted(contents.items()):
        digest.update(b"%a %d " % (name, len(data)))
        digest.update(data)
    return digest.hexdigest()[:16]


def of_files(folder: Path, names: Sequence[str]) -> bytes:
    """Digest these files' names and contents.

    The digest of large data is remembered, under the files' sizes and times. Those only say when to read
    the files again, so copying a course or touching a file causes no regrade.
    """
    statuses = [os.stat(f"{folder}/{name}") for name in names]
    if len(names) <= FEW_FILES and sum(status.st_size for status in statuses) <= FEW_BYTES:
        return _read_and_digest(folder, names)
    memo = _memo_file(folder, names, statuses)
    with contextlib.suppress(OSError):
        remembered = memo.read_bytes()
        if len(remembered) == DIGEST_SIZE:
            return remembered
    is_settled = max(status.st_ctime for status in statuses) < time.time() - SETTLED_SECONDS
    digest = _read_and_digest(folder, names)
    if is_settled:
        with contextlib.suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            replace_file(memo, digest)
    return digest


def _memo_file(folder: Path, names: Sequence[str], statuses: Sequence[os.stat_result]) -> Path:
    # A copy can keep a file's time of modification. Nothing can keep its ctime.
    state = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
    key = hashlib.sha256(ascii((str(folder), names, state)).encode()).hexdigest()
    caches = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return caches / "autograder" / "digests" / key


def _read_and_digest(folder: Path, names: Sequence[str]) -> bytes:
    digest = hashlib.sha256()
    for name in names:
        digest.update(ascii(name).encode())
        # What we may not read, a check cannot read either.
        with contextlib.suppress(PermissionError), open(f"{folder}/{name}", "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def own_code() -> dict[str, bytes]:
    """Read every Python file of this package, by its path there, but not the course that a wheel carries."""
    code = {}
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"bundled", "__pycache__"})
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith("."):
                path = Path(folder, name)
                code[path.relative_to(PACKAGE).as_posix()] = path.read_bytes()
    return code


@cache
def _software(python: str) -> bytes:
    """Digest each Python that takes part, and all of our own code, so that no list of it can go stale."""
    pythons = [_installed(repr(sys.version), sys.path)]
    if python:
        version, *import_path = _describe(python)
        pythons.append(_installed(version, import_path))
    digest = hashlib.sha256(repr(pythons).encode())
    for code in own_code().values():
        digest.update(code)
    return digest.digest()


def _installed(version: str, import_path: Sequence[str]) -> list[str]:
    """List a Python's version and every package in it, since a student may import any."""
    folders = [entry for entry in import_path if entry.endswith("-packages") and os.path.isdir(entry)]
    packages = [name for folder in folders for name in os.listdir(folder) if name.endswith("-info")]
    return [version, *sorted(packages)]


def _describe(python: str) -> list[str]:
    """Ask another Python for its version, and then the entries of its import path."""
    unusable = UserError(f"{python} is not a Python that can be run. Give the path of its bin/python.")
    try:
        done = subprocess.run(
            [python, "-E", "-c", DESCRIBE_PYTHON], capture_output=True, text=True, check=True, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        raise unusable from None
    if not done.stdout:
        raise unusable
    return done.stdout.splitlines()
