"""LaTeX as MathML, which browsers draw with no script."""

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

LONGEST = 2000

# A formula as Jupyter finds it. As in Pandoc, "$5 or $10" is money.
FORMULA = rf"""
      \$\$ (?:\\.|[^$\\]){{1,{LONGEST}}} \$\$
    | \$ (?:\\.|[^$\\\n`]|\n(?!\n)){{1,{LONGEST}}} \$ (?!\d)
    | \\begin\{{(?P<environment>[a-z]{{1,12}}\*?)\}} .{{1,{LONGEST}}}? \\end\{{(?P=environment)\}}
    | \\\\\( .{{1,{LONGEST}}}? \\\\\)
    | \\\\\[ .{{1,{LONGEST}}}? \\\\\]
"""

# Macros can expand exponentially, so a formula that defines one is shown as typed.
_MACRO = re.compile(r"\\(?:def|(?:re)?newcommand|newenvironment|DeclareMathOperator)")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|eqnarray\*?|gather\*?|gathered)\}")
_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits"}
    | {"linethickness", "minsize", "maxsize", "lspace", "rspace", "width", "columnalign"}
)


@lru_cache(maxsize=1024)
def render(formula: str) -> str:
    """A formula with its delimiters, as safe HTML. One that cannot be typeset is shown as typed."""
    from latex2mathml.converter import convert_to_element

    as_typed = f'<code class="tex">{escape(formula)}</code>'
    if _MACRO.search(formula):
        return as_typed
    latex = formula[3:-3] if formula.startswith("\\\\") else re.sub(r"^\$\$?|\$\$?$", "", formula)
    latex = _ALIGNED.sub(r"\1{align*}", _WRAPPER.sub("", latex))
    display = "block" if formula.startswith(("$$", "\\begin", "\\\\[")) else "inline"
    try:
        return _serialise(convert_to_element(latex, display=display))
    except Exception:  # bad input surfaces as StopIteration, IndexError and more, not as one error
        return as_typed


def _serialise(node: Element) -> str:
    """The converter's own output leaves `\\text{<b>}` unescaped and passes on `\\href` and `\\style`."""
    attributes = "".join(f' {k}="{escape(v)}"' for k, v in node.attrib.items() if k in _ATTRIBUTES)
    text = unescape(node.text or "")
    return f"<{node.tag}{attributes}>{escape(text)}{''.join(map(_serialise, node))}</{node.tag}>"
