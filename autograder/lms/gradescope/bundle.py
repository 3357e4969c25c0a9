"""Builds autograder.zip: two scripts, this package as a wheel, and one assignment."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path

from autograder.files.folders import files_in
from autograder.formats import packing
from autograder.model import Assignment

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")


def build(assignment: Assignment, more_requirements: bytes = b"") -> bytes:
    version = metadata.version("autograder")
    files = {name: (HERE / name).read_bytes() for name in SCRIPTS}
    files[f"autograder-{version}-py3-none-any.whl"] = _wheel(version)
    files |= packing.pack(assignment)
    lines = "".join(f"{line}\n" for line in _requirements(assignment))
    files["requirements.txt"] = lines.encode() + more_requirements
    return _zip(files)


def _wheel(version: str) -> bytes:
    """The running package, which is on no registry. Students' code can read it, so it holds no solutions."""
    package = HERE.parents[1]
    files = {
        f"autograder/{name}": data
        for name, data in files_in(package).items()
        if not name.startswith("bundled/")
    }
    info = f"autograder-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: autograder\nVersion: {version}\n".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"]).encode()
    return _zip(files)


def _requirements(assignment: Assignment) -> Iterator[str]:
    """Our libraries and the assignment's, none newer than here. An older Python may need older ones."""
    ours = [line for line in metadata.requires("autograder") or () if "extra ==" not in line]
    yield from ours
    modules = {*assignment.imports, *assignment.preloads, *assignment.checks.modules(assignment)}
    owners = metadata.packages_distributions()
    names = {name for module in modules for name in owners.get(module.partition(".")[0], ())}
    names |= {re.split(r"[^\w.-]", line)[0] for line in ours if ";" not in line}
    for name in sorted(names - {"autograder"}):
        yield f"{name}<={metadata.version(name).partition('+')[0]}"


def _zip(files: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
