"""Untrusted markdown, HTML and images as HTML that is safe to put in a page.

Whatever is too heavy or too broken to format is shown as typed. A class shares most of its cells, so the
costly steps are cached.
"""

import re
import string
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING
from urllib.parse import unquote

import nh3
from markupsafe import Markup

from autograder.reports import maths

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST = 50_000  # characters shown of one text
HEAVIEST = 6_000  # effort spent on one markdown text
MOST_PASTED = 100  # pictures written into one text
MOST_TAGS = 5_000  # in one piece of HTML
MOST_REOPENINGS = 20_000  # of unclosed tags, in one piece of HTML

_PLAIN = (string.ascii_letters + string.digits + " ").encode() + bytes(range(128, 256))
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_IMAGE_TYPES = tuple(f"data:image/{kind}" for kind in ("png", "jpeg", "jpg", "gif", "webp", "bmp", "svg+xml"))
_PASTED_IMAGE = re.compile(r"data:image/[a-z+]{3,7};base64,[A-Za-z0-9+/=]+")
_CLEAN_IMAGE = re.compile(r"<img\b([^>]*)>")

# As in Jupyter, formulas are lifted out first, or markdown would read their _ and * as emphasis.
_CODE_OR_FORMULA = re.compile(
    rf"```.*?```|~~~.*?~~~|`[^`\n]*`|\\\$|(?P<formula>{maths.FORMULA})", re.VERBOSE | re.DOTALL
)
_SLOT = "\ue000"  # a private-use character, which stands on both sides of a lifted formula's number

_INLINE_TAGS = "a b big code em font i nobr s small strike strong tt u"
_BLOCK_TAGS = "blockquote caption center dd details div dl dt h1 h2 h3 h4 h5 h6 hr li ol p pre summary ul"
_OTHER_TAGS = "br del img ins kbd mark span sub sup table tbody td tfoot th thead tr"
_TAGS = set(f"{_INLINE_TAGS} {_BLOCK_TAGS} {_OTHER_TAGS}".split())
_REOPENED = re.compile(rf"<(?:{_INLINE_TAGS.replace(' ', '|')})[\s/]", re.IGNORECASE)


def effort(text: str) -> int:
    """Estimate the work of formatting markdown, which grows with punctuation far more than with words."""
    text = shorten(_PASTED_IMAGE.sub("", text, MOST_PASTED))
    punctuation = len(text.encode().translate(None, _PLAIN))
    return punctuation + len(text) // 8 + _most_table_cells(text)


def _most_table_cells(text: str) -> int:
    """How many cells the text could make. A table's short rows are padded to the width of its first."""
    if "|" not in text:
        return 0
    lines = text.splitlines()
    return len(lines) * max(line.count("|") for line in lines)


def plain(text: str) -> Markup:
    """Text as it was typed or printed, without a terminal's colour codes."""
    return Markup(f'<pre class="plain">{escape(_ANSI.sub("", shorten(text)))}</pre>')


def shorten(text: str, longest: int = LONGEST) -> str:
    """Cut the middle out of a text that is too long, and say so in its place."""
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def inline(text: str) -> Markup:
    """A message in which `names` are set as code. It may quote a student, so nothing else is interpreted."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(shorten(text, 4_000))))


def image(uri: str, label: str = "") -> Markup:
    """Show a picture that the notebook holds. Any other is only named, since pages load nothing."""
    if uri.startswith(_IMAGE_TYPES) and '"' not in uri:
        return Markup(f'<img alt="{escape(label or "Image")}" src="{uri}">')
    name = label
    if uri:
        name = f"{label} ({uri[:200]})".lstrip()
    return Markup(f'<span class="absent">Image not in the notebook: {escape(name)}</span>')


def markdown(text: str, attachments: Mapping[str, str] | None = None) -> Markup:
    return _with_images(_markdown, text, attachments or {})


def html(text: str) -> Markup:
    return _with_images(_html, text, {})


def _with_images(convert: Callable[[str], str], text: str, attachments: Mapping[str, str]) -> Markup:
    """Convert text with its pictures lifted out, to keep their bytes from the parsers, limits and caches."""
    images = {f"attachment:{name}": uri for name, uri in attachments.items()}

    def lift(match: re.Match[str]) -> str:
        name = f"pasted-image-{len(images)}"
        images[name] = match[0]
        return name

    def place(match: re.Match[str]) -> str:
        attributes = {name: unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', match[1])}
        source = unquote(attributes.get("src", ""))
        # Each is placed once: a picture named a thousand times must not be copied a thousand times.
        return image(images.pop(source, source), attributes.get("alt", ""))

    text = _PASTED_IMAGE.sub(lift, text, MOST_PASTED)
    return Markup(_CLEAN_IMAGE.sub(place, convert(shorten(text))))


@lru_cache(maxsize=512)
def _markdown(text: str) -> str:
    if effort(text) > HEAVIEST:
        return plain(text)
    formulas: dict[str, str] = {}  # by the number in their slot

    def lift(match: re.Match[str]) -> str:
        if not match["formula"]:
            return match[0]
        number = str(len(formulas))
        formulas[number] = match[0]
        return f"{_SLOT}{number}{_SLOT}"

    def place(slot: re.Match[str]) -> str:
        # Each is placed once, since a student can spell a slot with character references.
        formula = formulas.pop(slot[1], None)
        return maths.render(formula) if formula else ""

    lifted = _CODE_OR_FORMULA.sub(lift, text.replace(_SLOT, ""))
    cleaned = _clean(_parser().render(lifted))
    if cleaned is None:
        return plain(text)
    return re.sub(rf"{_SLOT}(\d+){_SLOT}", place, cleaned)


@lru_cache(maxsize=256)
def _html(text: str) -> str:
    # scikit-learn's diagram of an estimator is a jumble without its styles, so it carries a plain version.
    if estimator := re.search(r'class="sk-text-repr-fallback">\s*<pre>([^<]*)', text):
        return plain(unescape(estimator[1]))
    cleaned = _clean(text)
    return plain(text) if cleaned is None else cleaned


def _clean(text: str) -> str | None:
    """Strip HTML of all that is unsafe. Gives None if that could be slow, or if the result is bloated.

    Parsing is quadratic in depth, and reopens unclosed tags at each block.
    """
    tags = text.count("<")
    if tags > MOST_TAGS or tags * len(_REOPENED.findall(text)) > MOST_REOPENINGS:
        return None
    cleaned = _cleaner().clean(text)
    if len(cleaned) >= 10 * len(text) + 1000:
        return None
    return cleaned


def _attribute(tag: str, name: str, value: str) -> str | None:
    """The value that an attribute keeps, or None to drop it."""
    # Images and formulas are put in after cleaning, and must never land inside an attribute.
    if "<" in value or ">" in value or _SLOT in value:
        return None
    if name == "href" and not value.lower().startswith(("http://", "https://", "mailto:")):
        return None
    return value if len(value) < 500 else None


@cache
def _cleaner() -> nh3.Cleaner:
    spans = {"colspan", "rowspan"}
    return nh3.Cleaner(
        tags=_TAGS,
        clean_content_tags={"script", "style", "svg", "button"},
        attributes={
            "*": set(),
            "a": {"href"},
            "img": {"src", "alt"},
            "ol": {"start"},
            "td": spans,
            "th": spans,
        },
        attribute_filter=_attribute,
        url_schemes={"http", "https", "mailto", "attachment", "file"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", lambda _, tokens, n, *rest: _tag_or_words(tokens[n].content))
    return parser


def _tag_or_words(text: str) -> str:
    """Keep a tag or comment, and escape what only looks like one.

    Markdown finds a tag in "if a<b and c>d", and cleaning it away would hide words from a marker.
    """
    if text.startswith("<!--"):
        return text
    tag = re.match(r"</?(\w+)(?:\s*/?>|[^=]*=)", text)
    if tag and tag[1].lower() in _TAGS:
        return text
    return escape(text)
