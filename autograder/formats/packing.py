"""Packs an assignment into files, to be marked on a machine that does not have the course.

A Dask worker, a Gradescope zip and an export all get the same files:

    assignment.json    the Assignment
    course/            what its checks read from the course's folder, laid out as it is there
"""

import io
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from autograder.formats.native.checks import NativeChecks
from autograder.formats.nbgrader.checks import NbgraderChecks
from autograder.formats.otter.checks import OtterChecks
from autograder.model import Assignment, Checks

FILE = "assignment.json"
COURSE = "course"
KINDS = {kind.__name__: kind for kind in (NativeChecks, NbgraderChecks, OtterChecks)}


@dataclass(frozen=True)
class _Packed:
    kind: str  # of the assignment's checks
    assignment: msgspec.Raw


def pack(assignment: Assignment) -> dict[str, bytes]:
    """Give the files by relative path. They name no folder of this machine's course."""
    course_files = assignment.checks.course_files(assignment)
    files = {f"{COURSE}/{name}": data for name, data in course_files.items()}
    moved = replace(assignment, source=Path(COURSE, "solutions", assignment.source.name), private=())
    encoded = msgspec.Raw(msgspec.json.encode(moved, enc_hook=str))
    files[FILE] = msgspec.json.encode(_Packed(type(assignment.checks).__name__, encoded))
    return files


def unpack(folder: Path) -> Assignment:
    """Read the assignment from a folder that holds the files of `pack`."""
    folder = folder.resolve()
    packed = msgspec.json.decode((folder / FILE).read_bytes(), type=_Packed)

    def decode_field(kind: type, value: Any) -> Checks | Path:
        if kind is Checks:
            return msgspec.convert(value, KINDS[packed.kind])
        return Path(value)

    assignment = msgspec.json.decode(packed.assignment, type=Assignment, dec_hook=decode_field)
    return replace(assignment, source=folder / assignment.source, private=(folder,))


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Make a zip that holds no times, so that the same files always give the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            mode = 0o100755 if name in executable else 0o100644
            entry.external_attr = mode << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
