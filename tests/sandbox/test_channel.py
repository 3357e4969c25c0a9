"""No bytes from the sandbox can crash, hang or exhaust the trusted side, and honest values arrive whole."""

import contextlib
import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.model import Limits
from autograder.sandbox.channel import Garbled, decode, length
from autograder.sandbox.inside.wire import HEADER, encode
from autograder.sandbox.remote import Handle, Raised, Remote, local
from autograder.sandbox.watch import Clock, read_progress

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.sets(scalars) | st.dictionaries(scalars, inner)
    ),
    max_leaves=12,
)
TAGS = [
    "list",
    "tuple",
    "set",
    "dict",
    "bytes",
    "handle",
    "array",
    "objects",
    "series",
    "frame",
    "...",
    "value",
]
WORDS = st.sampled_from(
    [*TAGS, "raised", "callback", "<f8", "|O", "|V9", "<U9", "<M8[ns]", 0, 1, 8, -1, 2**62]
)
trees = st.recursive(
    WORDS | st.none() | st.booleans() | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.builds(lambda tag, rest: [tag, *rest], st.sampled_from(TAGS), st.lists(inner, max_size=4))
    ),
    max_leaves=20,
)
FRAME = pd.DataFrame({"a": [1.5, np.nan], "b": ["x", "y"], "c": [True, False]}, index=[7, 3])
HONEST = encode(("value", [FRAME, FRAME["a"], np.eye(2), {1: {2}}, b"x", print]), [])


def message(tree, blob=b""):
    text = tree if isinstance(tree, bytes) else json.dumps(tree).encode()
    return HEADER.pack(len(text), len(blob)) + text + blob


def there_and_back(value):
    return decode(encode(value, []), None)


def receive(data):
    """As the reply to a request. Only these two exceptions are allowed."""
    with contextlib.suppress(Garbled, Raised):
        Remote(lambda request, react: react(data)).request("get", "x")


@seeded
@given(values)
def test_plain_values_arrive_unchanged(value):
    assert there_and_back(value) == value


@seeded
@given(
    arrays.arrays(
        arrays.integer_dtypes() | arrays.floating_dtypes() | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_arrive_unchanged(array):
    np.testing.assert_array_equal(there_and_back(array), array)


def test_tables_arrive_with_their_labels():
    pd.testing.assert_frame_equal(there_and_back(FRAME), FRAME)
    pd.testing.assert_series_equal(there_and_back(FRAME["b"]), FRAME["b"])
    assert there_and_back(FRAME[[]]).shape == (2, 0)
    assert there_and_back(FRAME.astype({"b": "category", "c": "boolean"})).iloc[0].tolist() == [
        1.5,
        "x",
        True,
    ]


@seeded
@given(
    st.binary(max_size=60)
    | st.builds(message, trees, st.binary(max_size=32))
    | trees.map(lambda t: message(["tuple", ["value", t]], bytes(16)))
)
def test_any_message_is_read_or_refused(data):
    receive(data)


@seeded
@given(
    st.lists(
        st.tuples(st.integers(0, len(HONEST) - 1), st.sampled_from(b'019-[],"\0\xff')), min_size=1, max_size=3
    )
)
def test_a_damaged_message_is_read_or_refused(damage):
    data = bytearray(HONEST)
    for position, byte in damage:
        data[position] = byte
    receive(bytes(data))


@seeded
@given(st.lists(trees.map(lambda tree: json.dumps(tree).encode()) | st.binary(max_size=20), max_size=4))
def test_any_report_of_progress_is_read(lines):
    ours, theirs = os.pipe()
    os.write(theirs, b"\n".join(lines))
    os.close(theirs)
    assert isinstance(read_progress(ours, Clock(Limits())), int | None)
    os.close(ours)


BOMBS = {
    "a pickle": pickle.dumps(os.getcwd),
    "deep nesting": message(b"[" * 100_000),
    "an empty array with endless rows": message(["array", [10**15, 0], "<f8", 0, 0]),
    "an array of pointers": message(["array", [1], "|O", 0, 8], bytes(8)),
    "the same bytes again and again": message(["list", [["bytes", 0, 10**6]] * 10**4], bytes(10**6)),
    "keys that collide": message(["set", [n * (2**61 - 1) for n in range(19_000)]]),
    "a number with endless digits": message(b"9" * 10**6),
    "very many tables": message(
        ["list", [json.loads(encode(FRAME[[]].iloc[:0], [])[HEADER.size :])] * 10**4]
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_what_would_exhaust_us_is_refused(name):
    with pytest.raises(Garbled):
        decode(BOMBS[name], None)


def test_a_huge_message_is_refused_from_its_header():
    with pytest.raises(Garbled):
        length(HEADER.pack(10, 2**31))


def test_other_objects_stay_behind_a_handle():
    class Forger:
        __array_interface__ = {"data": (8, True), "shape": (9,), "typestr": "<f8"}

        def twice(self, x):
            return 2 * x

    (handle,) = local({"x": Forger()}).request("get", "x")
    assert type(handle) is Handle and handle.twice(4) == 8
    assert not hasattr(handle, "__array_interface__") and not hasattr(handle, "absent")
