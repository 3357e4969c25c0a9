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
    latex = _ALIGNED.sub(r"\1{align*}", _WRAPPER.sub("", _without_delimiters(formula)))
    display = "block" if formula.startswith(("$$", "\\begin", "\\\\[")) else "inline"
    try:
        return _serialise(convert_to_element(latex, display=display))
    except Exception:  # bad input surfaces as StopIteration, IndexError and more, not as one error
        return as_typed


def _without_delimiters(formula: str) -> str:
    if formula.startswith((r"\\(", r"\\[")):
        return formula[3:-3]
    return re.sub(r"^\$\$?|\$\$?$", "", formula)


def _serialise(node: Element) -> str:
    """Write MathML safely. The converter's own output leaves `\\text{<b>}` as it is, and keeps `\\href`."""
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in node.attrib.items() if name in _ATTRIBUTES
    )
    text = escape(unescape(node.text or ""))
    children = "".join(map(_serialise, node))
    return f"<{node.tag}{attributes}>{text}{children}</{node.tag}>"
