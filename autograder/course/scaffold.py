"""Starts a course or an assignment."""

import re
import secrets
from collections.abc import Mapping
from pathlib import Path

from autograder import course
from autograder.course import released
from autograder.errors import UserError
from autograder.files.folders import files_in

TEMPLATE = Path(__file__).with_name("template")
SEED = re.compile(rb"^seed = \d+", re.MULTILINE)
COURSE_FILES = {
    ".gitignore": b"/class/\n/submissions/\n/results/\n__pycache__/\n.*_cache/\n.ipynb_checkpoints/\n",
    "Makefile": b"""\
# Needs the `autograder` command. Variables: SUBMISSIONS, ASSIGNMENT, ROSTER, OUT, LAYOUT, SAME_CLASS.
AUTOGRADER ?= autograder
SUBMISSIONS ?= $(wildcard submissions)
WHAT = $(if $(SUBMISSIONS),"$(SUBMISSIONS)",--sample)
WHICH = $(if $(ASSIGNMENT),--assignment "$(ASSIGNMENT)") $(if $(OUT),--out "$(OUT)")
HOW = $(if $(LAYOUT),--layout "$(LAYOUT)") $(if $(SAME_CLASS),--same-class)
.PHONY: grade review assignments audit

grade:
\t$(AUTOGRADER) grade $(WHAT) $(WHICH) $(HOW) $(if $(ROSTER),--roster "$(ROSTER)")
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
    if folder.exists() and not _is_empty_folder(folder):
        raise UserError(f"{folder} is not an empty folder. Choose a new name.")
    write(folder / "datasets", files_in(course.bundled() / "datasets"))
    for solution in course.folders(course.bundled()):
        files = files_in(solution)
        unreleased = {name: data for name, data in files.items() if Path(name).parts[0] != released.FOLDER}
        write(folder / "solutions" / solution.name, _with_secret_seed(unreleased))
    write(folder, {name: data for name, data in COURSE_FILES.items() if not (folder / name).exists()})
    for material in map(course.read, course.folders(folder)):
        write_handout(material)


def write_handout(material: course.Material) -> None:
    released.archive(material.folder, material.handout_file, material.notebook())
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
    write(folder, _with_secret_seed(files))
    return folder


def _is_empty_folder(path: Path) -> bool:
    """Hidden files do not count, so that a course can start in a new Git repository."""
    return path.is_dir() and all(child.name.startswith(".") for child in path.iterdir())


def _with_secret_seed(files: dict[str, bytes]) -> dict[str, bytes]:
    """An assignment's files with a new seed. With a public one, anyone could work out the hidden inputs."""
    seed = b"seed = %d" % secrets.randbits(63)  # the most that TOML allows
    return files | {"assignment.toml": SEED.sub(seed, files["assignment.toml"])}
