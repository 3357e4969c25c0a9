import numpy as np
import pandas as pd
import pytest

from autograder.checks import expect
from autograder.checks.expect import Wrong

TABLE = pd.DataFrame({"a": [1.0, 2.0], "b": [True, False]}, index=[5, 3])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.array([0.5]), 0.5),
        (True, 1),
        ((1, 2), np.array([1.0, 2.0])),
        (pd.Series([1, 2], index=[9, 4]), [1, 2]),
        ([np.array([1, 2]), [3]], ([1, 2], np.array([3]))),
        ((np.array(["x", "y"], dtype=object), 1), [["x", "y"], 1.0]),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}),
        (TABLE[["b", "a"]].astype(float), TABLE),
        (["b", "a"], {"a", "b"}),
    ],
)
def test_right_answers_may_look_different(got, expected):
    assert expect(got).close_to(expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "message"),
    [
        (None, 1.0, "should be a number, but is None (is a `return` missing?)"),
        ("1.0", 1.0, "should be a number, but is text"),
        (["1", "2"], [1, 2], "should hold only numbers"),
        (1.0, [1.0, 1.0], "should be an array, but is a number"),
        (np.ones((2, 1)), np.ones(2), "too many dimensions"),
        (np.ones((2, 2)), np.ones((2, 3)), "too few columns"),
        ([1, np.nan], [1, 2], "NaN"),
        ([1, 737], [1, 424], "right shape, but wrong values"),
        (TABLE.to_numpy(), TABLE, "should be a DataFrame"),
        (TABLE[["a"]], TABLE, "lacks some columns"),
        (TABLE.reset_index(drop=True), TABLE, "wrong index"),
        ({"x", "y"}, ["x", "y"], "keeps its order"),
        (["a", "a", "b"], {"a", "b"}, "extra items"),
        (10**400, 1.0, "should be a number"),
    ],
)
def test_type_comes_before_shape_and_shape_before_values(got, expected, message):
    with pytest.raises(Wrong) as failure:
        expect(got).close_to(expected)
    assert message in failure.value.message
    assert not any(secret in failure.value.message for secret in ("737", "424"))
