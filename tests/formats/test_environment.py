"""Both formats under a course's own Python, and the guards that still hold in them."""

import socket
import subprocess
import sys
import venv

import pytest

from autograder.formats import imports
from autograder.model import Assignment, Cell, Notebook, Submission
from tests.formats.courses import marks_of, ok_test, otter_zip, save, tracked
from tests.support import cli, grades

FUNCTION = """
from otter.test_files import test_case
import course_only

OK_FORMAT = False
name = "value"

@test_case()
def test_value(value):
    assert value == course_only.VALUE
"""
ANSWER = "%matplotlib inline\nimport course_only\nvalue = course_only.VALUE"
TRIES = """
import socket
def fails(attempt):
    try:
        attempt()
    except OSError:
        return True
    return False
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """It has one module that ours lacks, and nothing of ours, of the peers' or of IPython."""
    folder = tmp_path_factory.mktemp("python")
    venv.create(folder, symlinks=True)
    next(folder.glob("lib/*/site-packages")).joinpath("course_only.py").write_text("VALUE = 5\n")
    return folder / "bin/python"


def make(form, folder, checks):
    """A course with a question for each expression in `checks`, and `value`: its option and its tests."""
    if form == "otter":
        tests = {name: ok_test(name, f">>> {check}\nTrue") for name, check in checks.items()}
        archive = otter_zip(folder / "hw-autograder.zip", tests | {"value": FUNCTION})
        return ("--otter", archive), archive
    tests = [tracked(name, f"assert {check}", "grade", points=1) for name, check in checks.items()]
    value = tracked("value", "assert value == 5", "grade", points=1)
    source = save(folder / "course/source/hw/hw.ipynb", [tracked("a", ANSWER, "solution"), *tests, value])
    return ("--nbgrader", folder / "course"), source


@pytest.mark.parametrize("form", ["nbgrader", "otter"])
def test_the_courses_python_is_used_and_the_sandbox_holds(form, python, tmp_path):
    decoy, other = tmp_path / "decoy.txt", save(tmp_path / "class/other.ipynb", [ANSWER])
    decoy.write_text("untouched")
    decoy.chmod(0o666)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        checks = {
            "own_file": "not fails(lambda: open('note.txt', 'w').close())",
            "tests": "fails(lambda: open(private))",
            "classmate": f"fails(lambda: open({str(other)!r}))",
            "writing": f"fails(lambda: open({str(decoy)!r}, 'w'))",
            "network": f"fails(lambda: socket.create_connection({listener.getsockname()}, 1))",
        }
        option, private = make(form, tmp_path, checks)
        save(tmp_path / "class/curious.ipynb", [ANSWER, TRIES, f"private = {str(private)!r}"])
        cli("grade", tmp_path / "class", *option, "--python", python, "--out", tmp_path / "out")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert marks_of(grades(tmp_path / "out", "hw")["curious"]) == dict.fromkeys([*checks, "value"], 1)
    assert decoy.read_text() == "untouched"


@pytest.mark.parametrize(
    ("cell", "test"),
    [
        ("import course_only", ">>> value\n5"),
        pytest.param("pass", ">>> import course_only\n>>> value\n5", marks=pytest.mark.slow),
    ],
)
def test_a_package_that_the_whole_class_lacks_is_a_fault_of_the_set_up(tmp_path, cell, test):
    archive = otter_zip(tmp_path / "hw.zip", {"q1": ok_test("q1", test)})
    for student in ("s1", "s2", "s3"):
        save(tmp_path / "class" / f"{student}.ipynb", [f"{cell}\nvalue = 5"])
    done = cli("grade", tmp_path / "class", "--otter", archive, "--out", tmp_path / "out", status=2)
    assert "hw needs course_only" in done.stderr and not (tmp_path / "out/hw/grades.csv").exists()


def test_students_choose_only_libraries_to_preload_and_one_stray_import_stops_nobody(tmp_path):
    shared = "import numpy.linalg, antigravity, numpy.f2py.__main__, helper\nfrom google.colab import drive"
    notebooks = [Notebook("", (Cell("code", text),)) for text in (shared, shared, f"{shared}\nimport stray")]
    submissions = [Submission("s", "hw", (each,), {"lib/helper.py": b""}) for each in notebooks]
    assignment = imports.from_class(
        Assignment(name="hw", title="", questions=(), handouts=(), version="", source=tmp_path),
        submissions,
    )
    assert (assignment.imports, assignment.preloads) == ((), ("numpy.linalg",))


@pytest.mark.parametrize("tool", ["nbgrader", "otter"])
def test_a_missing_extra_is_named(tool, tmp_path):
    path = save(tmp_path / "s1.ipynb", [])
    without = f"import sys; sys.modules[{tool!r}] = None; from autograder.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        without,
        "grade",
        path,
        f"--{tool}",
        path if tool == "otter" else tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2 and f".[{tool}]" in done.stderr
