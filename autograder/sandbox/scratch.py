"""The one folder that a sandbox may write to."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

MOST_ENTRIES = 10_000
Survey = dict[str, tuple[int, int]]  # path -> size, time of last change


def fill(folder: Path, files: Mapping[str, bytes], uid: int | None) -> None:
    """Write the files, for `uid` to own. Where a name is both a file and a folder, the later is left out."""
    for name, data in files.items():
        path = folder / name
        if ".." not in path.parts and path.is_relative_to(folder):
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
    if uid is not None and files:
        for path in folder.rglob("*"):
            os.chown(path, uid, uid)


def survey(folder: Path) -> Survey | None:
    """What is in the folder, or None if it is too much, too deep or too well hidden to count."""
    found: Survey = {}
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    found[entry.path] = (status.st_size, status.st_mtime_ns)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    if len(found) > MOST_ENTRIES:
                        return None
        except (FileNotFoundError, NotADirectoryError):
            continue  # the student's code is still at work
        except OSError:
            return None
    return found


def empty(folder: Path) -> None:
    for entry in folder.iterdir():
        if entry.is_symlink() or not entry.is_dir():
            entry.unlink()
        else:
            remove(entry)


def remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # nested past Python's recursion limit, or made without permissions
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
