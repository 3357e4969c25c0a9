"""One more student never changes whose the other files are, short of a refusal that names both readings."""

import random

import pytest

from autograder.errors import UserError
from tests.intake.samples import SUMS, answers, collect, roster, write, zipped

IDS = [
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
    [f"s{n}" for n in range(1, 11)],
    [f"{letter * 2}{n}" for n, letter in enumerate("abcdefghij", 10)],
]
WRAPPERS = ["", "", "download/", "fall/", "cs101/", "fall/sums/"]
USUAL = ["{}.ipynb", "{}.py", "{}.zip", "{}/hw.ipynb", "{}/ml1.ipynb", "{}/sums/hw.ipynb", "{}/{}_v2.ipynb"]
ODD = [
    *USUAL,
    "late/{}.ipynb",
    "{}/thoughts.ipynb",
    "{}/left.ipynb {}/right.ipynb",
    "{}/fig1.ipynb {}/fig2.ipynb",
    "{}/knn.ipynb {}/svm.ipynb {}/tree.ipynb {}/ridge.ipynb",
    "tuesday/{}/hw.ipynb",
    "ml1.ipynb",
]


def add(folder, pattern, student):
    for name in pattern.replace("{}", student).split():
        content = answers("sums", f"return {name!r}")
        if name.endswith(".py"):
            content = f"def add(x):\n    return {name!r}\n"
        if name.endswith(".zip"):
            content = zipped({"hw.ipynb": content})
        write(folder, {name: content})


def owners(path, listed):
    """Each marked file's student, or None if the class is refused."""
    try:
        return {each.origin: student for student, each in collect(path, [SUMS], roster=listed).items()}
    except UserError as refusal:
        assert "--layout folders" in str(refusal) and "--layout sections" in str(refusal)
        return None


@pytest.mark.parametrize("seed", range(60))
def test_one_more_student_never_changes_whose_the_other_files_are(tmp_path, seed):
    chance = random.Random(seed)
    ids, usual, wrapper = chance.choice(IDS), chance.choice(USUAL), chance.choice(WRAPPERS)
    listed = chance.choice([None, None, None, roster(" ".join(ids))])
    for student in ids[:2]:  # a lone fall/one.ipynb cannot be told from one/thoughts.ipynb
        add(tmp_path / wrapper, usual, student)
    before = owners(tmp_path, listed)
    odd_one = chance.choice(ids[2:])
    for student in ids[2:]:
        if student == odd_one:
            add(tmp_path / chance.choice([wrapper, ""]), chance.choice(ODD), student)
        else:
            add(tmp_path / wrapper, usual, student)
        after = owners(tmp_path, listed)
        if before and after:
            assert before.items() <= after.items()
        before = after
    if listed:
        assert set(ids) - {odd_one} <= set(before.values())
