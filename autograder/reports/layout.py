"""The frame that every page shares: templates, one style sheet and a content security policy."""

import base64
import hashlib
from datetime import datetime
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from autograder.gradebook import number
from autograder.reports import markup

ROOT = Path(__file__).parents[1]  # templates and assets are named from the top of the package


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def asset(*names: str) -> Markup:
    """Our own style sheets or scripts, joined, to go inside a page."""
    return Markup("\n".join((ROOT / name).read_text(encoding="utf-8") for name in names))


@cache
def policy(style: str) -> str:
    """A content security policy that allows only this style sheet, and pictures in the page."""
    return (
        f"default-src 'none'; base-uri 'none'; img-src data:; style-src {_digest(style)}; form-action 'none'"
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _moment(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}".strip()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ROOT),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(asset=asset, policy=policy)
    environment.filters.update(
        number=number, moment=_moment, markdown=markup.markdown, inline=markup.inline, shorten=markup.shorten
    )
    return environment
