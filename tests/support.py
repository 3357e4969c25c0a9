"""What the tests share: the real command, a tiny course, and notebooks made from a few cells."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
AUTOGRADER = str(Path(sys.executable).with_name("autograder"))

TINY = {
    "assignment.toml": 'title = "Tiny"\nseed = 1\ndata = ["numbers.txt"]\n[limits]\n',
    "numbers.txt": "1 2 3 4\n",
    "notebook.py": """\
# %% [markdown]
# # Tiny

# %%
import numpy as np

numbers = np.loadtxt("numbers.txt")


# %%
def mean(values):
    ### BEGIN SOLUTION
    return np.sum(values) / len(values)  # the reference's own words
    ### END SOLUTION


# %%
def centre(values):
    ### BEGIN SOLUTION
    return values - mean(values)
    ### END SOLUTION


# %%
### BEGIN SOLUTION
largest = float(np.max(numbers))
### END SOLUTION
""",
    "test_tiny.py": '''\
import pytest

from autograder.checks import expect


@pytest.mark.question("mean", points=2)
@pytest.mark.parametrize("size", [5, 9])
def test_mean(student, reference, rng, size):
    """Gives the mean"""
    values = rng.normal(size=size)
    expect(student.mean(values)).close_to(reference.mean(values))


@pytest.mark.question("centre", points=2)
def test_centre(student, reference, rng):
    """Subtracts the mean"""
    values = rng.normal(size=6)
    expect(student.centre(values)).close_to(reference.centre(values))


@pytest.mark.question("largest", points=1)
def test_largest(student, reference):
    """Is the largest of the numbers"""
    expect(student.largest).close_to(reference.largest)
''',
    "known.py": """\
# %% wrong mean sum
# mistake: You gave the sum.
# hint: Divide by the number of values.
def mean(values):
    return np.sum(values)
""",
}
WRITTEN = """
# %% [markdown] written="why"
# Why centre the values?
#
# ### BEGIN SOLUTION
# So that their mean is zero.
# ### END SOLUTION
# ### BEGIN RUBRIC
# - 1: Says that the mean becomes zero.
# - 1: Says why that helps.
# ### END RUBRIC
"""
# The cells of a right answer to the tiny assignment, worth 2, 2 and 1 points.
SET_UP = 'import numpy as np\n\nnumbers = np.loadtxt("numbers.txt")'
MEAN = "def mean(values):\n    return np.mean(values)"
CENTRE = "def centre(values):\n    return values - mean(values)"
LARGEST = "largest = numbers.max()"
RIGHT = (SET_UP, MEAN, CENTRE, LARGEST)


def tiny_course(folder, written=False, **limits):
    """A course with the one assignment `tiny`, which needs only NumPy."""
    files = dict(TINY)
    files["notebook.py"] += WRITTEN if written else ""
    files["assignment.toml"] += "".join(f"{name} = {value}\n" for name, value in limits.items())
    (folder / "solutions" / "tiny").mkdir(parents=True)
    for name, text in files.items():
        (folder / "solutions" / "tiny" / name).write_text(text)
    return folder


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def notebook(*cells):
    """The text of an .ipynb. A string is a code cell."""
    code = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": []}
    cells = [code | {"source": cell} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def hand_in(folder, students):
    """Write each student's cells as <student>.ipynb."""
    folder.mkdir(parents=True, exist_ok=True)
    for student, cells in students.items():
        (folder / f"{student}.ipynb").write_text(notebook(*cells))
    return folder


def cli(*args, status=0, env=None, **options):
    """Run the real command. Unless `status` is None, it must exit so."""
    done = subprocess.run(
        [AUTOGRADER, *map(str, args)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=options.pop("timeout", 900),
        **options,
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


def grades(out, assignment="tiny"):
    """grades.csv, by student."""
    with open(out / assignment / "grades.csv", encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
