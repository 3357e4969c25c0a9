"""Builds autograder.zip: two scripts, this package as a wheel, and one assignment."""

import re
from importlib import metadata
from pathlib import Path

from autograder.course.fingerprint import PACKAGE
from autograder.files.folders import files_in
from autograder.formats import packing
from autograder.formats.export.requirements import distributions, public_version
from autograder.model import Assignment

HERE = Path(__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")


def build(assignment: Assignment, more_requirements: bytes = b"") -> bytes:
    """Make the zip. `more_requirements` are lines to add to its requirements.txt."""
    version = metadata.version("autograder")
    files = {name: (HERE / name).read_bytes() for name in SCRIPTS}
    files[f"autograder-{version}-py3-none-any.whl"] = _wheel(version)
    files |= packing.pack(assignment)
    lines = "".join(f"{line}\n" for line in _requirements(assignment))
    files["requirements.txt"] = lines.encode() + more_requirements
    return packing.zipped(files, executable=SCRIPTS)


def _wheel(version: str) -> bytes:
    """Make a wheel of the running package. Students' code can read it, so it holds no solutions."""
    files = {
        f"autograder/{name}": data
        for name, data in files_in(PACKAGE).items()
        if not name.startswith("bundled/")
    }
    info = f"autograder-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: autograder\nVersion: {version}\n".encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"]).encode()
    return packing.zipped(files)


def _requirements(assignment: Assignment) -> list[str]:
    """List our libraries and the assignment's, none newer than here. An older Python may need older ones."""
    ours = [line for line in metadata.requires("autograder") or () if "extra ==" not in line]
    on_every_system = {re.split(r"[^\w.-]", line)[0] for line in ours if ";" not in line}
    modules = {*assignment.imports, *assignment.preloads, *assignment.checks.modules(assignment)}
    names = on_every_system | distributions(modules)
    return ours + [f"{name}<={public_version(name)}" for name in sorted(names)]
