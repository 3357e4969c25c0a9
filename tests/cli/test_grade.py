"""`autograder grade` as a command: wrong calls, the sample class, and an installed copy."""

import os
import subprocess
import sys

import pytest

from tests.support import RIGHT, ROOT, cli, grades, hand_in, tiny_course


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["grade"], "or else --sample"),
        (["grade", "nowhere"], "no file or folder nowhere"),
        (["grade", "empty"], "no notebooks in empty"),
        (["grade", "in", "--assignment", "tinny"], "Did you mean tiny?"),
        (["grade", "in", "--course", "empty"], "empty is not a course"),
        (["grade", "in", "--python", "nowhere"], "nowhere is not a Python"),
        (["grade", "in", "--roster", "nowhere.csv"], "nowhere.csv"),
        (["grade", "in", "--out", "in/s1.ipynb"], "Cannot keep results"),
        (["audit", "other"], "The course has tiny"),
        (["new", "../x"], "cannot name an assignment"),
        (["init", "in"], "not an empty folder"),
    ],
)
def test_a_wrong_call_gets_one_clear_line(tmp_path, arguments, words):
    hand_in(tiny_course(tmp_path) / "in", {"s1": RIGHT})
    (tmp_path / "empty").mkdir()
    (line,) = cli(*arguments, cwd=tmp_path, status=2).stderr.splitlines()
    assert words in line


def test_the_sample_is_graded_on_every_run_and_kept_apart(tmp_path):
    hand_in(tiny_course(tmp_path, written=True) / "in", {"s1": RIGHT})
    for _ in range(2):
        assert "Marked 20 " in cli("grade", "--sample", cwd=tmp_path).stdout
    assert len({row["score"] for row in grades(tmp_path / "results/sample").values()}) > 2
    assert (
        "holds the sample class"
        in cli("grade", "in", "--out", "results/sample", cwd=tmp_path, status=2).stderr
    )
    assert "Marked 1 " in cli("grade", "in", cwd=tmp_path).stdout
    assert "Nothing needed marking" in cli("grade", "in", cwd=tmp_path).stdout
    assert list(grades(tmp_path / "results")) == ["s1"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_grades_the_sample_and_hides_its_solutions(tmp_path, source):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    run(sys.executable, "-m", "venv", "venv")
    if source == "wheel":
        run("venv/bin/pip", "wheel", "-q", "--no-deps", ROOT)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+file://{ROOT}"
    run("venv/bin/pip", "install", "-q", "-c", ROOT / "requirements.lock", package)
    run("venv/bin/autograder", "grade", "--sample", "--assignment", "penguins")
    assert len(grades(tmp_path / "results/sample", "penguins")) == 20

    (secret,) = tmp_path.glob("venv/lib/*/site-packages/autograder/bundled/solutions/penguins/notebook.py")
    clean = "\ndef clean(table):\n    open({!r}).read()\n    return table.dropna()"
    hand_in(tmp_path / "in", {"probe": [clean.format(str(secret))], "control": [clean.format(os.__file__)]})
    run("venv/bin/autograder", "grade", "in", "--assignment", "penguins")
    rows = grades(tmp_path / "results", "penguins")
    assert (rows["probe"]["clean"], rows["control"]["clean"]) == ("0", "1")
