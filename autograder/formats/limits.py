"""The limits of a peer's assignment, which has no assignment.toml."""

import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.model import Limits

FILE = "autograder.toml"


def read(folder: Path, assignment: str, seconds: float) -> Limits:
    """Read the file's [limits] table, and then its [limits.ASSIGNMENT]. `seconds` is the format's default."""
    path = folder / FILE
    try:
        tables = tomllib.loads(text_of(path)) if path.exists() else {}
        chosen = {"seconds": seconds} | _chosen(tables, assignment)
        chosen.setdefault("total_seconds", max(200, 20 * chosen["seconds"]))
        return msgspec.convert(chosen, Limits)
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{path}: {error}.") from None


def _chosen(tables: dict[str, Any], assignment: str) -> dict[str, float]:
    for name in tables:
        if name != "limits":
            raise ValueError(f"`{name}` is outside the table [limits]")
    table = tables.get("limits", {})
    for_all = {name: value for name, value in table.items() if not isinstance(value, dict)}
    chosen = for_all | table.get(assignment, {})
    known = asdict(Limits())
    for name, value in chosen.items():
        if name not in known:
            raise ValueError(f"there is no limit `{name}`. The limits are {', '.join(known)}")
        if not isinstance(value, int | float) or not value > 0:
            raise ValueError(f"`{name}` must be a number above 0, without quotes")
    return chosen
