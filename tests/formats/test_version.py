"""Whatever can change a mark causes a regrade, and travels with the checks. Nothing else does."""

import json
import os
import shutil
import subprocess
import sys
import time
import venv
import zipfile

import pytest

from autograder import course
from autograder.course import fingerprint
from autograder.formats import native
from autograder.formats.native.dependencies import CourseFiles
from autograder.notebooks.write import dumps
from tests.formats.courses import marks_of, save, tracked
from tests.support import RIGHT, ROOT, cli, grades, hand_in, notebook, tiny_course

UNCHANGED = "Nothing needed marking again"
HEAD = "import sys\nfrom pathlib import Path\n\nHERE = Path(__file__).parent\n"
# For each place: a file that holds a margin, how a check reads it, and the links on the way.
PLACES = {
    "shared helper": (
        "solutions/common/margins.py",
        "sys.path.insert(0, str(HERE.parent))\nfrom common.margins import MARGIN",
        {},
    ),
    "hidden data": (
        "datasets/hidden/margin.txt",
        "MARGIN = float((HERE.parents[1] / 'datasets/hidden/margin.txt').read_text())",
        {},
    ),
    "dot folder": (
        "solutions/tiny/.secret/margin.txt",
        "MARGIN = float((HERE / '.secret' / 'margin.txt').read_text())",
        {},
    ),
    "linked folder": (
        "../elsewhere/margin.txt",
        "MARGIN = float(next((HERE / 'cases').glob('*.txt')).read_text())",
        {"solutions/tiny/cases": "../../../elsewhere", "../elsewhere/again": "."},
    ),
    "another assignment": (
        "solutions/week2/margins.py",
        "sys.path.insert(0, str(HERE.parent / 'week2'))\nfrom margins import MARGIN",
        {},
    ),
    "another assignment, by a name worked out": (
        "solutions/week2/margin.txt",
        "MARGIN = float((HERE.parent / f'week{1 + 1}' / 'margin.txt').read_text())",
        {},
    ),
    "module at the top": (
        "margins.py",
        "sys.path.insert(0, str(HERE.parents[1]))\nfrom margins import MARGIN",
        {},
    ),
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def add_assignment(root, name):
    shutil.copytree(root / "solutions/tiny", root / "solutions" / name)


def set_margin(path, value):
    write(path, f"MARGIN = {value}" if path.suffix == ".py" else str(value))


def with_margin(root, reading):
    """Make the check of `largest` allow MARGIN more than the reference gives."""
    checks = root / "solutions/tiny/test_tiny.py"
    text = checks.read_text().replace("(reference.largest)", "(min(student.largest, 4 + MARGIN))")
    checks.write_text(f"{HEAD}{reading}\n{text}")


def course_using(place, folder):
    root = tiny_course(folder / "course")
    add_assignment(root, "week2")
    file, reading, links = PLACES[place]
    set_margin(root / file, 10)
    for link, target in links.items():
        (root / link).symlink_to(target)
    with_margin(root, reading)
    return root, root / file


def grade(root, *options, **more):
    hand_in(root / "in", {"s1": (*RIGHT, "largest += 1")})
    return cli("grade", "in", "--assignment", "tiny", *options, cwd=root, **more).stdout


def on_gradescope(root, folder, **more):
    """The score that the zip gives a right notebook once the course is gone."""
    cli("gradescope", "tiny", "--course", root, "--out", folder / "autograder.zip", **more)
    zipfile.ZipFile(folder / "autograder.zip").extractall(folder / "source")
    shutil.rmtree(root)
    write(folder / "submission/work.ipynb", notebook(*RIGHT))
    (folder / "results").mkdir()
    subprocess.run([sys.executable, "-m", "autograder.lms.gradescope.run"], cwd=folder, check=True)
    return json.loads((folder / "results/results.json").read_text())["score"]


@pytest.mark.parametrize("place", PLACES)
def test_changing_what_a_check_reads_changes_the_mark(tmp_path, place):
    root, file = course_using(place, tmp_path)
    grade(root)
    assert grades(root / "results")["s1"]["score"] == "5"
    set_margin(file, 0)
    grade(root)
    assert grades(root / "results")["s1"]["score"] == "4"


@pytest.mark.parametrize("place", PLACES)
def test_what_a_check_reads_travels_to_gradescope(tmp_path, place):
    root, _ = course_using(place, tmp_path)
    assert on_gradescope(root, tmp_path / "container") == 5


def test_a_course_on_pythons_path_is_on_it_elsewhere_too(tmp_path):
    root = tiny_course(tmp_path / "course")
    set_margin(root / "solutions/margins.py", 0)
    with_margin(root, "from solutions.margins import MARGIN")
    assert on_gradescope(root, tmp_path / "container", env={"PYTHONPATH": str(root)}) == 5


@pytest.mark.slow
@pytest.mark.parametrize("place", ["shared helper", "hidden data", "linked folder"])
def test_what_a_check_reads_travels_in_an_export(tmp_path, place):
    root, _ = course_using(place, tmp_path)
    cli("convert", "tiny", tmp_path / "export", "--to", "otter", "--course", root)
    solved = course.read(root / "solutions/tiny").notebook({})
    (tmp_path / "s1.ipynb").write_bytes(dumps(solved))
    shutil.rmtree(root)
    cli("grade", "s1.ipynb", "--otter", "export/tiny/autograder/tiny-autograder.zip", cwd=tmp_path)
    assert grades(tmp_path / "results")["s1"]["score"] == "5"


def test_other_assignments_and_unused_data_do_not_travel(tmp_path):
    root, _ = course_using("shared helper", tmp_path)
    write(root / "datasets/large.csv", "1")
    write(root / "solutions/.env", "TOKEN=1")
    cli("gradescope", "tiny", "--course", root, "--out", tmp_path / "autograder.zip")
    names = zipfile.ZipFile(tmp_path / "autograder.zip").namelist()
    others = [name for name in names if name.startswith("course/") and "/tiny/" not in name]
    assert others == ["course/solutions/common/margins.py"]


def test_what_no_check_reads_causes_no_regrade(tmp_path):
    root, file = course_using("shared helper", tmp_path)
    grade(root)
    add_assignment(root, "week3")
    (root / "solutions/tiny/course").symlink_to("../..")
    for name in (
        "solutions/week2/notes.txt",
        "solutions/tiny/released/notes.txt",
        "solutions/tiny/test_tiny.py~",
        "solutions/tiny/.test_tiny.py.swp",
        "solutions/tiny/#known.py#",
        "solutions/__pycache__/margins.pyc",
        "datasets/.DS_Store",
        "datasets/.ipynb_checkpoints/notes.txt",
    ):
        write(root / name, "new")
    (root / "solutions/tiny/broken").symlink_to("nowhere")
    file.touch()
    assert UNCHANGED in grade(root)


@pytest.mark.parametrize("name", [folder.name for folder in course.folders(course.bundled())])
def test_no_bundled_assignment_depends_on_another(name):
    assert CourseFiles(course.bundled()).digests(name).keys() == {f"solutions/{name}", "datasets"}


def test_changing_the_graders_own_code_causes_a_regrade(tmp_path):
    shutil.copytree(ROOT / "autograder", tmp_path / "copy/autograder")
    root, env = tiny_course(tmp_path / "course"), {"PYTHONPATH": str(tmp_path / "copy")}
    grade(root, env=env)
    assert UNCHANGED in grade(root, env=env)
    with open(tmp_path / "copy/autograder/notebooks/names.py", "a") as names:
        names.write("LONGEST += 1\n")
    assert "Marked 1" in grade(root, env=env)


def test_large_data_are_read_again_only_when_they_change(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(fingerprint, "SETTLED_SECONDS", 0)
    root = tiny_course(tmp_path / "course")
    data = root / "datasets/large.txt"
    write(data, "0" * (fingerprint.FEW_BYTES + 1))
    opened = []

    def spy(path, mode):
        opened.append(path)
        return open(path, mode)

    first = native.load(root)[0].version
    monkeypatch.setattr(fingerprint, "open", spy, raising=False)
    assert native.load(root)[0].version == first and str(data) not in opened
    before = data.stat()
    time.sleep(0.05)
    write(data, "1" * before.st_size)
    os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert native.load(root)[0].version != first and str(data) in opened


def test_a_links_target_is_shut_even_among_pythons_own_files(tmp_path):
    venv.create(tmp_path / "python", symlinks=True)
    for name in ("linked", "plain"):
        write(tmp_path / f"python/share/{name}/answer.txt", "4")
    reading = "import os\nlargest = int(open(%r).read())"
    files = {name: str(tmp_path / f"python/share/{name}/answer.txt") for name in ("linked", "plain")}
    root = tiny_course(tmp_path / "course")
    add_assignment(root, "week2")
    (root / "solutions/week2/cases").symlink_to(tmp_path / "python/share/linked")
    libraries = next((tmp_path / "python").glob("lib/*/site-packages"))
    write(libraries / "ours.pth", "\n".join(entry for entry in sys.path if entry.endswith("-packages")))
    hand_in(root / "in", {name: (*RIGHT[:3], reading % file) for name, file in files.items()})
    cli("grade", "in", "--assignment", "tiny", "--python", tmp_path / "python/bin/python", cwd=root)
    assert {name: row["largest"] for name, row in grades(root / "results").items()} == {
        "linked": "0",
        "plain": "1",
    }


def test_an_nbgrader_course_is_regraded_for_a_linked_helper_but_not_for_litter(tmp_path):
    cells = [
        tracked("answer", "value = 0", "solution"),
        tracked("value", "import margins\nassert value == margins.MARGIN", "grade", points=1),
    ]
    save(tmp_path / "source/hw/hw.ipynb", cells)
    save(tmp_path / "in/s1.ipynb", [tracked("answer", "value = 0 * 1", "solution"), cells[1]])
    set_margin(tmp_path / "shared/margins.py", 0)
    (tmp_path / "source/hw/margins.py").symlink_to("../../shared/margins.py")
    command = ("grade", "in", "--nbgrader", ".", "--assignment", "hw")
    cli(*command, cwd=tmp_path)
    assert marks_of(grades(tmp_path / "results", "hw")["s1"]) == {"value": 1}
    write(tmp_path / "source/hw/.DS_Store", "new")
    (tmp_path / "source/hw/.#margins.py").symlink_to("an editor's lock")
    save(tmp_path / "source/next/next.ipynb", cells)
    assert UNCHANGED in cli(*command, cwd=tmp_path).stdout
    set_margin(tmp_path / "shared/margins.py", 10)
    cli(*command, cwd=tmp_path)
    assert marks_of(grades(tmp_path / "results", "hw")["s1"]) == {"value": 0}
