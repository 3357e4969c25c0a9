import re
import time
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model import Cell, Notebook
from autograder.reports import highlight, notebook


def colours(source):
    spans = re.findall(r'<span class="(\w+)">(.*?)</span>', highlight.coloured(source), re.DOTALL)
    return [(style, unescape(text)) for style, text in spans]


def page_of(sources):
    [page] = notebook.render([Notebook("a", tuple(Cell("code", source) for source in sources))], [])
    return page


def test_code_is_coloured_by_what_it_means():
    assert colours("def f(x):  # it's <b>\n    return 'a # b' if x.real < 1e-3 else f'{x or 2}'") == [
        ("keyword", "def"),
        ("defined", "f"),
        ("comment", "# it's <b>"),
        ("keyword", "return"),
        ("string", "'a # b'"),
        ("keyword", "if"),
        ("number", "1e-3"),
        ("keyword", "else"),
        ("string", "f'{"),
        ("keyword", "or"),
        ("number", "2"),
        ("string", "}'"),
    ]


def test_a_string_of_several_lines_is_not_read_as_code():
    assert colours('text = """one\nif 2\n"""\npass') == [("string", '"""one\nif 2\n"""'), ("keyword", "pass")]


PIECES = [*"\"'\\\n\r\t {}#<&.(1é\ufeff", '"""', "f'", "def ", "class ", "match ", "_", "import ", "%time "]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_colouring_changes_no_character(source):
    assert unescape(re.sub(r"<[^>]*>", "", str(highlight.coloured(source)))) == source


def test_a_huge_cell_is_shown_without_colour_and_the_next_with_it():
    page = page_of(["x = 1\n" * 6_000, "pass"])
    assert page.count("x = 1\n") == 6_000
    assert '<span class="keyword">pass</span>' in page


@pytest.mark.parametrize(
    "line",
    ['"%' + "0" * 20_000, "match" + " " * 20_000, '"%' + "0" * 190, "a $" * 60],
    ids=["long format", "long match", "many formats", "many tokens"],
)
def test_code_that_is_slow_to_colour_does_not_slow_a_page(line):
    sources = [f"{line}{number}" for number in range(3_000)]
    began = time.process_time()
    page_of(sources)
    assert time.process_time() - began < 1
