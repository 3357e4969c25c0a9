"""No file can crash intake, and whatever it returns can be stored."""

import json
import os
import zipfile

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder import intake
from autograder.errors import UserError
from autograder.intake import files
from tests.intake.samples import DONE, SUMS, collect, ipynb, write, zipped

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)
KEYS = "cells worksheets cell_type source input outputs metadata id attachments data text output_type"
KEYS += " ename image/png"
texts = st.sampled_from(["code", "markdown", "stream", "\ud800", "<svg", "def add(x): pass", "\0"]) | st.text(
    max_size=5
)
values = st.recursive(
    st.none() | st.integers(-(2**70), 2**70) | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*KEYS.split(), "\udc00"]), inner)
    ),
    max_leaves=12,
)
documents = st.lists(values, max_size=3).flatmap(
    lambda cells: st.sampled_from([{"cells": cells}, {"worksheets": [{"cells": cells}]}, cells])
)


@st.composite
def damaged(draw):
    data = bytearray(
        draw(st.sampled_from([DONE, zipped({"a/hw.ipynb": DONE, "b.py": "x"}), b"# %%\nx = 1\n"]))
    )
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.sampled_from([0, 1, 1, 2, 4, 500]))] = draw(st.binary(max_size=4))
    return bytes(data)


contents = st.binary(max_size=20) | damaged() | documents.map(lambda value: json.dumps(value).encode())
PIECES = (
    "/ / .. \\ s1 sums _1_2_ _3_assignsubmission_file a_b_attempt_2026-13-02-09-15-00 .ipynb .zip .py .txt"
)
pieces = st.sampled_from(
    [*PIECES.split(), "timestamp.txt", "1-2 - A - Mar 2, 2026 915 AM", " - ", " (1)", "é"]
)
names = st.lists(pieces, min_size=1, max_size=5).map("".join)


@seeded
@given(st.sampled_from(["a.ipynb", "a.zip", "a.py", "a", "\udce9.ipynb"]), contents)
def test_any_upload_gives_a_notebook_or_a_cause(name, data):
    submission = intake.receive("s1", {name: data}, SUMS)
    assert bool(submission.notebooks) != bool(submission.unreadable)
    assert msgspec.msgpack.encode(submission)


@seeded
@given(held=st.dictionaries(names, contents, max_size=4))
def test_no_entry_of_a_download_costs_another_student_anything(tmp_path, held):
    write(tmp_path, {"all.zip": zipped({"honest.ipynb": DONE, **held})})
    found = collect(tmp_path / "all.zip")
    assert found["honest"].notebooks and not found["honest"].files
    for submission in found.values():
        assert submission.student and bool(submission.notebooks) != bool(submission.unreadable)
        assert not any(".." in name.split("/") or name.startswith("/") for name in submission.files)
        assert msgspec.msgpack.encode(submission)


@seeded
@given(data=damaged())
def test_a_damaged_download_is_read_or_refused_in_a_line(tmp_path, data):
    try:
        assert collect(write(tmp_path, {"all.zip": data}) / "all.zip")
    except UserError as error:
        assert "\n" not in str(error)


def link(target):
    entry = zipfile.ZipInfo("hw.ipynb")
    entry.external_attr = 0o120777 << 16
    return zipped({entry: target})


def bzip2():
    entry = zipfile.ZipInfo("hw.ipynb")
    entry.compress_type = zipfile.ZIP_BZIP2
    return zipped({entry: DONE})


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        (
            "a.zip",
            lambda: zipped({f"{n}.csv": "" for n in range(files.MAX_FILES + 1)} | {"a.py": ""}),
            "1,000 files",
        ),
        ("a.zip", lambda: zipped({f"{n}.ipynb": DONE for n in range(51)}), "50 notebooks"),
        ("a.zip", lambda: zipped({"a/" * 30 + "hw.ipynb": DONE}), "nested past"),
        ("a.zip", lambda: zipped({"hw.ipynb": DONE, "/etc/x": ""}), "points outside"),
        ("a.zip", lambda: zipped({"hw.ipynb": DONE, "..\\.x": ""}), "points outside"),
        ("a.zip", lambda: link("../../s2.ipynb"), "points outside"),
        ("a.zip", bzip2, "compression"),
        ("a.ipynb", lambda: b"[" * 100_000, "nesting"),
        ("a.ipynb", lambda: b"[" + b"[]," * 2_100_000, "lists and objects"),
        ("a.ipynb", lambda: ipynb(*["x"] * 5001), "5,000 cells"),
        ("a.py", lambda: b"x\n" * 6000, "5,000 lines"),
    ],
)
def test_a_submission_past_a_limit_is_told_which(name, make, cause):
    assert cause in intake.receive("s1", {name: make()}, SUMS).unreadable


def test_a_pipe_is_not_opened_and_a_link_within_a_submission_is_harmless(tmp_path):
    write(tmp_path, {"s1/real.ipynb": DONE, "s4/hw.ipynb": DONE})
    (tmp_path / "s1/hw.ipynb").symlink_to("real.ipynb")
    os.mkfifo(tmp_path / "s2.ipynb")
    (tmp_path / "s3").symlink_to("s1")
    (tmp_path / "s4/data").symlink_to("..")
    found = collect(tmp_path)
    assert found["s1"].notebooks and "pipe" in found["s2"].unreadable
    assert "points outside" in found["s3"].unreadable and "points outside" in found["s4"].unreadable
