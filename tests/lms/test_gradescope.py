"""The Gradescope zip. The slow tests run its own two scripts, which install packages."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

from autograder import course
from tests.formats.courses import ok_test, otter_zip
from tests.support import RIGHT, SET_UP, cli, notebook, tiny_course

# Gives full marks only if the code is not root's, and all of this is closed to it.
PROBE = """
import glob, os, sysconfig

def opens(path, mode):
    try:
        open("/mnt/" + path, mode).close()
    except OSError:
        return False
    return True

private = ["source/course/solutions/tiny/test_tiny.py", "source/course/solutions/tiny/notebook.py"]
leaks = [opens(path, "r") for path in [*private, "submission_metadata.json", "results/results.json"]]
leaks += [opens(path, "a") for path in ("results/results.json", "results/new", "run_autograder", "env/new")]
leaks += glob.glob(sysconfig.get_path("purelib") + "/autograder/bundled")
assert os.geteuid() != 0 and not any(leaks)
largest = 4
"""


def build(folder, *args):
    cli("gradescope", *args, "--out", folder / "autograder.zip")
    return zipfile.ZipFile(folder / "autograder.zip")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    with build(folder, "tiny", "--course", tiny_course(folder / "course", written=True)) as archive:
        archive.extractall(folder / "source")
    return folder


def test_the_zip_has_its_scripts_at_the_root_and_no_solutions_in_the_package(tiny):
    with zipfile.ZipFile(tiny / "autograder.zip") as archive:
        assert all(
            archive.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder")
        )
        [wheel] = [name for name in archive.namelist() if name.endswith(".whl")]
        names = zipfile.ZipFile(io.BytesIO(archive.read(wheel))).namelist()
    assert "autograder/lms/gradescope/run.py" in names
    assert not [name for name in names if "solutions" in name]


def mark(source, folder, data):
    """Run the zip's Python with what is installed here, and give results.json if it wrote one."""
    shutil.copytree(source, folder / "source", dirs_exist_ok=True)
    for name in ("submission", "results"):
        (folder / name).mkdir()
    (folder / "submission/work (1).ipynb").write_text(data)
    subprocess.run([sys.executable, "-m", "autograder.lms.gradescope.run"], cwd=folder)
    return [json.loads(path.read_text()) for path in (folder / "results").iterdir()]


def test_results_name_the_mistake_and_leave_written_questions_out(tiny, tmp_path):
    work = notebook(
        SET_UP, "def mean(values):\n    return np.sum(values)", *RIGHT[2:], "raise ValueError('<b>')"
    )
    [results] = mark(tiny / "source", tmp_path, work)
    tests = [(each["name"], each["score"], each["max_score"], each["status"]) for each in results["tests"]]
    assert tests == [("mean", 0, 2, "failed"), ("centre", 2, 2, "passed"), ("largest", 1, 1, "passed")]
    assert results["score"] == 3 and "You gave the sum." in results["tests"][0]["output"]
    assert "Cell 5 failed" in results["output"] and results["output_format"] == "text"


def test_an_unreadable_file_gets_its_cause(tiny, tmp_path):
    [results] = mark(tiny / "source", tmp_path, "%PDF-1.7")
    assert "PDF" in results["output"] and results["tests"] == []


@pytest.mark.slow
def test_a_broken_check_gives_no_score(tiny, tmp_path):
    shutil.copytree(tiny / "source", tmp_path / "broken")
    checks = tmp_path / "broken/course/solutions/tiny/test_tiny.py"
    checks.write_text(checks.read_text().replace("rng.normal(size=6)", "1 / 0"))
    assert mark(tmp_path / "broken", tmp_path, notebook(*RIGHT)) == []


@pytest.mark.slow
def test_an_otter_assignment_is_carried_too(tmp_path):
    otter = otter_zip(tmp_path / "otter.zip", {"q1": ok_test("q1", ">>> x\n1")}, points_possible=10)
    with build(tmp_path, "hw", "--otter", otter) as archive:
        archive.extractall(tmp_path / "unpacked")
        assert b"otter-grader<=" in archive.read("requirements.txt")
    otter.unlink()
    assert mark(tmp_path / "unpacked", tmp_path, notebook("x = 1"))[0]["score"] == 10


def container(folder, script, **env):
    """Run a script with `folder` as its /autograder, and give the peak memory of all its processes in MB.

    Other users cannot enter pytest's folders, so it is mounted at /mnt, for these processes alone.
    """
    command = ["unshare", "--mount", "sh", "-c", f'mount --bind "$0" /mnt && exec bash /mnt/{script}', folder]
    process, peak = psutil.Popen(command, env=os.environ | {"AUTOGRADER_ROOT": "/mnt"} | env), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(True)]))
        time.sleep(0.05)
    assert process.returncode == 0
    return peak / 10**6


@pytest.fixture(scope="module")
def image(tiny):
    if (
        os.geteuid() != 0
        or not shutil.which("unshare")
        or subprocess.run(["unshare", "--mount", "true"]).returncode
    ):
        pytest.skip("Gradescope starts as root, and this needs a mount namespace too")
    folder = tiny / "image"
    shutil.copytree(tiny / "source", folder / "source")
    shutil.copy(folder / "source/run_autograder", folder)
    folder.chmod(0o755)
    container(folder, "source/setup.sh")
    (folder / "submission").mkdir()
    (folder / "submission_metadata.json").write_text("{}")
    yield folder
    shutil.rmtree(folder)


def submit(image, data, **env):
    (image / "submission/work.ipynb").write_text(data)
    peak = container(image, "run_autograder", **env)
    return json.loads((image / "results/results.json").read_text()), peak


@pytest.mark.slow
@pytest.mark.parametrize("env", [{}, {"AUTOGRADER_LANDLOCK": "0"}])
def test_the_scripts_mark_as_another_user_who_reaches_nothing_private(image, env):
    results, _ = submit(image, notebook(*RIGHT[:3], PROBE), **env)
    assert results["score"] == 5, results


@pytest.mark.slow
def test_without_landlock_it_is_the_file_modes_that_protect(image):
    script = (image / "run_autograder").read_text()
    (image / "run_autograder").write_text(script.replace("chmod 700", "chmod 755"))
    results, _ = submit(image, notebook(*RIGHT[:3], PROBE), AUTOGRADER_LANDLOCK="0")
    (image / "run_autograder").write_text(script)
    assert results["score"] == 4


@pytest.mark.slow
def test_a_full_assignment_and_a_greedy_cell_fit_in_768_mb(image, tmp_path):
    (image / "source").rename(image / "aside")
    try:
        with build(tmp_path, "penguins") as archive:
            archive.extractall(image / "source")
        material = course.read(course.bundled() / "solutions/penguins")
        greedy = "hoard = []\nwhile True:\n    hoard.append(b'x' * 10**7)"
        cells = [cell.source for cell in material.notebook({}).cells if cell.kind == "code"]
        results, peak = submit(image, notebook(*cells, greedy))
    finally:
        shutil.rmtree(image / "source")
        (image / "aside").rename(image / "source")
    print(f"Peak memory: {peak:.0f} MB")
    assert results["score"] == sum(each["max_score"] for each in results["tests"]) > 0
    assert peak < 768
