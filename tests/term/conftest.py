import pytest

from tests.term.course import PART, Course, canvas_sheet, explained

CLASS = {"s01": (1001, "Sample One"), "s02": (1002, "Sample Two"), "s03": (1003, "Sample Three")}


@pytest.fixture
def course(tmp_path):
    return Course.new(tmp_path / "course")


@pytest.fixture(scope="session")
def first_marked(tmp_path_factory):
    course = Course.new(tmp_path_factory.mktemp("marked") / "course")
    course.write("sheet.csv", canvas_sheet(CLASS))
    course.grade(
        "submissions", {"s01": explained(), "s02": explained("It helps."), "s03": PART}, "--roster sheet.csv"
    )
    course.run("mark s01 why 2")
    course.run("mark s02 why 1 --comment Private")
    return course


@pytest.fixture
def marked(first_marked, tmp_path):
    """A class of three, on a Canvas sheet, with the final marks 7, 6 and 4."""
    return first_marked.copy_to(tmp_path / "course")
