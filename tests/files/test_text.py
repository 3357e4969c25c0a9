import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.files.text import decode

WESTERN = "id,name\r\ns1,Zoé O’Échantillon — 5 €\r\n"


@pytest.mark.parametrize(
    "data",
    [
        WESTERN.encode("utf-8"),
        WESTERN.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + WESTERN.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + WESTERN.encode("utf-16-be"),
        WESTERN.encode("cp1252"),
    ],
)
def test_each_encoding_gives_the_same_text(data):
    assert decode(data) == WESTERN


@settings(derandomize=True, database=None, deadline=None)
@given(
    start=st.sampled_from(
        ["id,", "# coding: latin-1\n", '<?xml encoding="koi8-r"?>', "苛敬根玖苛敬根玖,Föur"]
    ),
    rest=st.text(),
)
def test_valid_utf8_is_never_taken_for_something_else(start, rest):
    assert decode((start + rest).encode()) == start + rest


def test_one_accent_at_the_end_of_a_long_windows_file_is_read():
    assert decode(b"x" * 5_000_000 + b"\xe9").endswith("xé")


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8])
def test_an_empty_file_is_empty_text_and_no_warning(data, caplog):
    assert decode(data) == ""
    assert not caplog.records
