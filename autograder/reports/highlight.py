"""Python code as HTML, coloured by Pygments.

Pygments would take longer over a notebook than all the rest of its page. But a class shares most of its
cells, and most lines of the others, so both are cached and only a student's own lines cost anything.
"""

from functools import cache, lru_cache
from html import escape
from itertools import groupby

from markupsafe import Markup
from pygments.lexer import inherit
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text, _TokenType

LONGEST_LINE = 200  # some of the lexer's patterns take time quadratic in a line's length

# The classes in base.css. Any other token gets no tag, which keeps a page small.
_STYLES = {
    Comment: "comment",
    Keyword: "keyword",
    Name.Class: "defined",
    Name.Function: "defined",
    Number: "number",
    Operator.Word: "keyword",
    String: "string",
}


class _Lexer(PythonLexer):
    """Passes over the commonest text that has no colour, before trying some fifty other patterns on it."""

    tokens = {
        "root": [
            (r" ?[-+*/%=<>(),:\[\]]+ ?", Text),  # operators and brackets, with their spaces
            (r"\.[A-Za-z_]\w*", Text),  # an attribute
            inherit,
        ]
    }


def uncoloured(source: str) -> Markup:
    return Markup(f'<pre class="code">{escape(source, quote=False)}</pre>')


@lru_cache(maxsize=512)
def coloured(source: str) -> Markup:
    html = "\n".join(map(_colour, _passages(source)))
    return Markup(f'<pre class="code">{html}</pre>')


def _passages(source: str) -> list[str]:
    """Split code into single lines, but for the stretch in which a string may run over several."""
    lines = source.split("\n")
    quoted = [number for number, line in enumerate(lines) if '"""' in line or "'''" in line]
    if not quoted:
        return lines
    start, end = quoted[0], quoted[-1] + 1
    return [*lines[:start], "\n".join(lines[start:end]), *lines[end:]]


@lru_cache(maxsize=4096)
def _colour(passage: str) -> str:
    if max(map(len, passage.split("\n"))) > LONGEST_LINE:
        return escape(passage, quote=False)
    # Unlike `get_tokens`, this leaves blank lines and line endings as they are.
    tokens = _lexer().get_tokens_unprocessed(passage)
    html = []
    for style, run in groupby(tokens, key=lambda token: _style(token[1])):
        text = escape("".join(text for _, _, text in run), quote=False)
        html.append(f'<span class="{style}">{text}</span>' if style else text)
    return "".join(html)


@cache
def _style(kind: _TokenType) -> str | None:
    for family, style in _STYLES.items():
        if kind in family:
            return style
    return None


@cache
def _lexer() -> _Lexer:
    """Made on first use, since that compiles its patterns."""
    return _Lexer()
