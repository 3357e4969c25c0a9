import pytest

from autograder.checks import expect


@pytest.mark.question("rmse", points=2)
def test_unseen_predictions(student, reference, rng):
    """Gives the error of predictions that you have not seen"""
    y, predicted = rng.normal(size=(2, 30))
    expect(student.rmse(y, predicted)).close_to(reference.rmse(y, predicted))
