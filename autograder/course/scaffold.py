"""Starts a course or an assignment."""

import re
from collections.abc import Mapping
from pathlib import Path

from autograder import course
from autograder.errors import UserError
from autograder.files.folders import files_in

TEMPLATE = Path(__file__).with_name("template")
COURSE_FILES = {
    ".gitignore": b"/submissions/\n/results/\n__pycache__/\n.*_cache/\n.ipynb_checkpoints/\n",
    "Makefile": b"""\
# Needs the `autograder` command. Variables: SUBMISSIONS, ASSIGNMENT, ROSTER.
AUTOGRADER ?= autograder
SUBMISSIONS ?= $(wildcard submissions)
WHAT = $(if $(SUBMISSIONS),"$(SUBMISSIONS)",--sample)
WHICH = $(if $(ASSIGNMENT),--assignment "$(ASSIGNMENT)")
.PHONY: grade review assignments audit

grade:
\t$(AUTOGRADER) grade $(WHAT) $(WHICH) $(if $(ROSTER),--roster "$(ROSTER)")
review:
\t$(AUTOGRADER) serve $(WHICH)
assignments:
\t$(AUTOGRADER) build $(ASSIGNMENT)
audit:
\t$(AUTOGRADER) audit $(ASSIGNMENT)
""",
}


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def start_course(folder: Path) -> None:
    if folder.exists() and (
        folder.is_file() or any(not path.name.startswith(".") for path in folder.iterdir())
    ):
        raise UserError(f"{folder} is not an empty folder. Choose a new name.")
    for part in ("solutions", "datasets"):
        write(folder / part, files_in(course.bundled() / part))
    write(folder, {name: data for name, data in COURSE_FILES.items() if not (folder / name).exists()})
    for material in map(course.read, course.folders(folder)):
        write(material.handout_folder, material.files())


def start_assignment(root: Path, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name) or name == "sample":
        raise UserError(
            f"{name!r} cannot name an assignment. Use letters, digits, - and _, and not 'sample'."
        )
    folder = root / "solutions" / name
    if folder.exists():
        raise UserError(f"{folder} already exists. Choose another name.")
    files = {file: data.replace(b"TITLE", name.encode()) for file, data in files_in(TEMPLATE).items()}
    files[f"test_{name.replace('-', '_')}.py"] = files.pop("checks.py")
    write(folder, files)
    return folder
