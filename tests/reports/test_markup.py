from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import course
from autograder.formats import native
from autograder.model import Cell, Notebook, Output
from autograder.reports import highlight, markup, notebook
from tests.reports.samples import PIXEL, SCRIPTS


@pytest.mark.parametrize(
    "text, expected",
    [
        ("$a_1 * b_2 * c$", "<msub><mi>b</mi><mn>2</mn></msub>"),
        ("so\n$$\na\n- b\n$$", '<math display="block">'),
        (r"\begin{align}a &= b\end{align}", "<mtable"),
        (r"$$\begin{aligned}a &= b\end{aligned}$$", "<mtable"),
        ("$a<b$", "<mo>&lt;</mo>"),
        ("from $5 to $10", "from $5 to $10"),
        ("`$a` and `b$`", "<code>$a</code> and <code>b$</code>"),
        (r"so $\frac{1}{$ holds", r'so <code class="tex">$\frac{1}{$</code> holds'),
        (r"$\def\a{\a\a}\a$", r"$\def\a{\a\a}\a$"),
        ("an unclosed $x^2", "an unclosed $x^2"),
        ("|a|b|\n|-|-|\n|$|x|$|2|", "<td>2</td>"),
        ("![my plot](attachment:a%20b.png)", f'<img alt="my plot" src="{PIXEL}">'),
        (f"![pasted]({PIXEL})", f'<img alt="pasted" src="{PIXEL}">'),
        ("![my plot](attachment:lost.png)", "Image not in the notebook: my plot (attachment:lost.png)"),
        ('<img src="plots/a.png">', "Image not in the notebook: (plots/a.png)"),
    ],
)
def test_markdown_is_typeset_or_stays_readable(text, expected):
    assert expected in markup.markdown(text, {"a b.png": PIXEL})


@pytest.mark.parametrize(
    "text", ["as k<n the error grows", "we get <class 'float'> grows", "if a<b and c>d then <style> it grows"]
)
def test_a_less_than_sign_loses_no_words(text):
    assert markup.markdown(text).striptags() == text


def test_a_large_pasted_picture_does_not_count_as_text():
    picture = "data:image/png;base64," + "ab+/" * 100_000
    shown = markup.markdown(f"**Look** ![plot]({picture})")
    assert "<strong>Look</strong>" in shown and picture in shown


def test_a_picture_named_many_times_is_copied_once():
    assert markup.markdown("![](attachment:a) " * 100, {"a": PIXEL}).count(PIXEL) == 1


def test_colours_in_a_traceback_are_dropped():
    assert markup.plain("\x1b[0;31mValueError\x1b[0m").striptags() == "ValueError"


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        "|a" * 600 + "\n" + "|-" * 600 + "\n" + "a\n" * 1200,
        "<div>" * 9_000,
        "<p>" + "".join(f"<b a={n}>" for n in range(300)) + "<p>x" * 300,
    ],
    ids=["brackets", "sparse table", "deep", "reopened"],
)
def test_markdown_that_would_be_slow_is_shown_as_typed(text):
    assert markup.markdown(text).startswith('<pre class="plain">')


def test_a_huge_notebook_makes_a_page_of_bounded_size():
    cell = Cell("code", "x = 1\n" * 20_000, outputs=(Output("text", "y" * 100_000),) * 20)
    [page] = notebook.render([Notebook("a", (cell,) * 10_000)], [])
    assert len(page) < 3_000_000 and "Too long to show" in page


class Audit(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "style", "iframe", "svg", "form", "input", "meta")
        for name, value in attributes:
            assert not name.startswith("on") and name not in ("style", "id", "name")
            assert name != "src" or value.startswith("data:image/")
            assert name != "href" or value.startswith(("http", "mailto"))


PIECES = [
    *SCRIPTS.split(),
    *"$`\"'<>{}[]()\\\n &\0",
    "$$",
    "\ue0000\ue000",
    "&#xe000;",
    PIXEL,
    "<img alt=",
    "![a](",
]
CODE = highlight.coloured, highlight.uncoloured


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_is_rendered_and_inert(text):
    for render in markup.markdown, markup.html, markup.plain, markup.inline, markup.image, *CODE:
        Audit().feed(render(text))


def test_a_name_leads_to_the_last_cell_that_defines_it_and_not_to_a_method_or_a_comparison():
    sources = [
        "def predict(x):\n    pass",
        "def predict(x):\n    return x\nbest = 3",
        "class Model:\n    def predict(self):\n        pass",
        "best == 3",
    ]
    notebooks = [Notebook("a", tuple(Cell("code", source) for source in sources))]
    assert notebook.definitions(notebooks) == {"predict": "cell-1-2", "best": "cell-1-2", "Model": "cell-1-3"}


def test_the_self_checks_machinery_is_folded_away_and_a_students_code_is_not():
    [assignment] = native.load(course.find(None), "penguins")
    [page] = notebook.render(assignment.handouts, [])
    assert page.count("<details>") == 1
    assert "<details>" not in notebook.render([Notebook("a", (Cell("code", "x\n" * 50),))], [])[0]
