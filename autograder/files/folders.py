"""Reading a whole folder, replacing a file in one step, and taking turns with other processes."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def files_in(folder: Path) -> dict[str, bytes]:
    """Read the folder's files, by relative path, without caches and hidden files."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_clutter = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
        if path.is_file() and not is_clutter:
            found[name.as_posix()] = path.read_bytes()
    return found


def replace_file(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that nobody ever reads half of it."""
    part = path.with_name(f".{path.name}.part")
    try:
        part.write_bytes(data)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock that this file stands for. Without `wait`, raise BlockingIOError if another has it.

    The lock is on a file that is open for writing, because a network disk grants no other kind.
    """
    with open(path, "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
