"""What an assignment's marks depend on, so that a run can grade only what changed."""

import ast
import contextlib
import hashlib
import os
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path

from autograder.errors import UserError

MARKING_CODE = ("checks", "course", "formats", "sandbox")


def fingerprint(files: Mapping[str, bytes], python: str = "") -> str:
    digest = hashlib.sha256(_software(python))
    for name, data in sorted(files.items()):
        digest.update(b"%a %d " % (name, len(data)) + data)
    return digest.hexdigest()[:16]


@cache
def _software(python: str) -> bytes:
    """Python, every installed package (a student may import any), and our own marking code."""
    lines = [sys.version, *sys.path]
    if python:
        try:
            ask = [python, "-E", "-c", "import sys; print(sys.version, *sys.path, sep='\\n')"]
            lines += subprocess.run(
                ask, capture_output=True, text=True, check=True, timeout=60
            ).stdout.splitlines()
        except (OSError, subprocess.SubprocessError):
            raise UserError(
                f"{python} is not a Python that can be run. Give the path of its bin/python."
            ) from None
    folders = [line for line in lines if line.endswith("-packages") and os.path.isdir(line)]
    packages = sorted(name for folder in folders for name in os.listdir(folder) if name.endswith("-info"))
    versions = [line for line in lines if line[:1].isdigit()]
    code = [
        path.read_bytes()
        for name in MARKING_CODE
        for path in sorted((Path(__file__).parents[1] / name).rglob("*.py"))
    ]
    return b"\n".join([repr((versions, packages)).encode(), *code])


def imports_of(cells: Iterable[str], files: Collection[str] = ()) -> tuple[str, ...]:
    """The modules that the cells import unconditionally, other than those that come as `files`."""
    local = {name.split("/")[0].removesuffix(".py") for name in files}
    found = []
    for cell in cells:
        with contextlib.suppress(SyntaxError):
            code = "\n".join(line for line in cell.splitlines() if not line.startswith(("%", "!")))
            for node in ast.parse(code).body if "import" in code else ():
                if isinstance(node, ast.Import):
                    found += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    found.append(node.module)
    return tuple(name for name in dict.fromkeys(found) if name.split(".")[0] not in local)
