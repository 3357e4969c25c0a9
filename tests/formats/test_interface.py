"""What holds for an assignment of any format."""

from dataclasses import replace

import pytest

from autograder import formats
from autograder.course import scaffold
from autograder.formats import packing
from autograder.grading.engine import Engine
from autograder.model import Cell, Notebook, Submission
from tests.formats.courses import ok_test, otter_zip, save, tracked
from tests.support import RIGHT, tiny_course


def native(folder):
    tiny_course(folder)
    scaffold.start_assignment(folder, "next")
    return formats.load(folder, "tiny")


def nbgrader(folder):
    cells = [
        tracked("answer", "largest = 4", "solution"),
        tracked("largest", "assert largest == 4", "grade", points=5),
    ]
    for name in ("tiny", "next"):
        save(folder / f"source/{name}/{name}.ipynb", cells)
    return formats.load(None, "tiny", nbgrader=folder)


def otter(folder):
    tests = {"largest": ok_test("largest", ">>> int(largest)\n4", points=5)}
    return formats.load(None, "tiny", otter=otter_zip(folder / "tiny.zip", tests))


@pytest.mark.parametrize(("load", "siblings"), [(native, ("next",)), (nbgrader, ("next",)), (otter, ())])
def test_an_assignment_still_marks_once_renamed_and_moved(tmp_path, load, siblings):
    [assignment] = load(tmp_path)
    assert assignment.siblings == siblings
    scaffold.write(tmp_path / "away", packing.pack(replace(assignment, name="renamed", version="2")))
    moved = packing.unpack(tmp_path / "away")
    assert moved.checks == assignment.checks
    cells = tuple(Cell("code", source) for source in RIGHT)
    submission = Submission("s1", "renamed", (Notebook("tiny.ipynb", cells),), {"numbers.txt": b"1 4"})
    with Engine(formats.for_class(moved, [submission]), jobs=1) as engine:
        [(_, result)] = engine.grade([("s1", submission)])
    assert sum(question.score for question in result.questions) == 5, result
