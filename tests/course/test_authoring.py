"""An instructor's own assignment, from the guide to the marks."""

import json
import re

import jupytext
import pytest

from autograder import course
from autograder.errors import UserError
from tests.support import ROOT, cli, grades, hand_in, tiny_course


def test_following_the_guide_gives_an_assignment_that_is_built_audited_and_graded(tmp_path):
    guide = (ROOT / "docs/authoring.md").read_text().split("## The source notebook")[0]
    folder = tmp_path
    for step in re.finditer(r"(?s)```sh\n(.*?)```|Add \w+ to `(\S+)`.*?```python\n(.*?)```", guide):
        for line in (step[1] or "").splitlines():
            program, *words = line.split("#")[0].split()
            if program == "cd":
                folder /= words[0]
            else:
                cli(*words, cwd=folder)
        if step[2]:
            with open(folder / step[2], "a") as file:
                file.write("\n\n" + step[3])
    assert len(list(folder.glob("assignments/*/*.ipynb"))) == 7
    assert "train.mean()" not in (folder / "assignments/week-1/week-1.ipynb").read_text()
    assert grades(folder / "results/sample", "week-1")["sample-01"]["standardise"] == "3"

    hand_in(
        folder / "submissions",
        {"s1": ["standardise = lambda a, b: (b - b.mean()) / b.std()\ndef rmse(y, p): pass"]},
    )
    cli("grade", "submissions", cwd=folder)
    assert "by their own mean and spread" in (folder / "results/week-1/feedback/s1.html").read_text()


def edit(folder, file, old, new):
    path = folder / "solutions/tiny" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return path


@pytest.mark.parametrize(
    ("file", "old", "new", "line"),
    [
        *(
            ("notebook.py", "### BEGIN SOLUTION", typo, 12)
            for typo in (
                "## BEGIN SOLUTION",
                "### BEGIN SOLUTON",
                "### begin solution",
                "### BEGINSOLUTION",
                "### BEGIN_SOLUTION",
                "### START SOLUTION",
                "### SOLUTION BEGIN",
                "x = 1  ### BEGIN SOLUTION",
                "### BEGIN SOLUTION:",
            )
        ),
        ("notebook.py", "    ### END SOLUTION\n", "", 12),
        ("notebook.py", "    ### BEGIN SOLUTION\n", "", 13),
        ("notebook.py", "values - mean(values)", "values - ", 20),
        ("notebook.py", 'written="why"', 'writen="why"', 30),
        ("notebook.py", "- 1: Says that", "- Says that", 30),
        ("test_tiny.py", '"centre"', '"center"', 15),
        ("test_tiny.py", ", points=1", "", 22),
        ("test_tiny.py", "test_centre", "test_mean", 15),
        ("known.py", "wrong mean", "wrong means", 1),
        ("known.py", "# hint:", "# tip:", 1),
        ("assignment.toml", "seed = 1", "sede = 1", 2),
        ("assignment.toml", "seed = 1", 'seed = "one"', 2),
        ("assignment.toml", "seed = 1", "seed 1", 2),
        ("assignment.toml", "numbers.txt", "absent.txt", 3),
        ("assignment.toml", "[limits]", "[limits]\nsecs = 3", 5),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, file, old, new, line):
    path = edit(tiny_course(tmp_path, written=True), file, old, new)
    with pytest.raises(UserError, match=rf"{file}\b.*line {line}\b"):
        course.read(path.parent)


@pytest.mark.parametrize("suffix", [".ipynb", ".md"])
def test_any_format_of_source_gives_the_same_handout(tmp_path, suffix):
    folder = tiny_course(tmp_path) / "solutions/tiny"
    before = course.read(folder).files()
    jupytext.write(jupytext.read(folder / "notebook.py"), folder / f"notebook{suffix}")
    (folder / "notebook.py").unlink()
    assert course.read(folder).files() == before
    assert "np.sum" not in json.dumps(json.loads(before["tiny.ipynb"]))


def test_the_audit_finds_each_kind_of_fault(tmp_path):
    cli("build", cwd=tiny_course(tmp_path))
    edit(tmp_path, "notebook.py", "# # Tiny", "# # Tiny\n# Hint: return values - mean(values)")
    edit(
        tmp_path,
        "known.py",
        "# %%",
        """# %% right centre not-really
centre = abs

# %% wrong centre not-at-all
# mistake: None.
# hint: None.
centre = lambda values: values - values.mean()

# %% wrong mean spills-over
# mistake: Takes NumPy with it.
# hint: None.
mean = np = None

# %%""",
    )
    said = cli("audit", "--seeds", 2, cwd=tmp_path, status=1).stdout
    for fault in (
        "tiny.ipynb is out of date",
        "most of this solution is also in the handout",
        "not-really loses points on centre",
        "not-at-all counts as right",
        "spills-over loses points on largest",
    ):
        assert fault in said


def test_the_audit_lists_mutants_that_keep_full_marks(tmp_path):
    edit(
        tiny_course(tmp_path),
        "notebook.py",
        "return values -",
        "if len(values) > 99:\n        return 0\n    return values -",
    )
    cli("build", cwd=tmp_path)
    said = cli("audit", "--seeds", 1, "--strict", cwd=tmp_path, status=1).stdout
    assert "tiny: passed" in said and 'Keeps full marks: "centre: 99 -> 100"' in said
    assert "values + mean(values)" not in said


def test_every_assignment_of_a_new_course_has_its_own_secret_seed(tmp_path):
    for name in ("one", "two"):
        cli("init", name, cwd=tmp_path)
        cli("new", "week-1", cwd=tmp_path / name)
    folders = [*course.folders(tmp_path / "one"), *course.folders(tmp_path / "two")]
    seeds = {course.read(folder).settings.seed for folder in folders}
    assert len(seeds) == 14 and min(seeds) > 1_000_000
    assert "/class/" in (tmp_path / "one/.gitignore").read_text().split()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_source_saved_on_windows_gives_the_same_handout(tmp_path, encoding):
    path = edit(tiny_course(tmp_path, written=True), "notebook.py", "# # Tiny", "# # Café")
    before = course.read(path.parent).files()
    path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert course.read(path.parent).files() == before
