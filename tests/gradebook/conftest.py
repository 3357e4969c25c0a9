import pytest

from autograder import gradebook
from autograder.gradebook import Gradebook
from tests.gradebook.samples import HOMEWORK


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path / "results") as book:
        gradebook.register(book, HOMEWORK)
        yield book
