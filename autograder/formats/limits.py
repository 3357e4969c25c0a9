"""The limits of a peer's assignment, which has no assignment.toml."""

import tomllib
from dataclasses import asdict
from pathlib import Path

import msgspec

from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.model import Limits

FILE = "autograder.toml"


def read(folder: Path, assignment: str, seconds: float) -> Limits:
    """From the file's [limits] table, and then from its [limits.ASSIGNMENT]."""
    path, known = folder / FILE, asdict(Limits())
    try:
        tables = tomllib.loads(text_of(path)) if path.exists() else {}
        table = tables.pop("limits", {})
        for name in tables:
            raise ValueError(f"`{name}` is outside the table [limits]")
        chosen = {k: v for k, v in table.items() if not isinstance(v, dict)} | table.get(assignment, {})
        for name, value in chosen.items():
            if name not in known:
                raise ValueError(f"there is no limit `{name}`. The limits are {', '.join(known)}")
            if not isinstance(value, int | float) or not value > 0:
                raise ValueError(f"`{name}` must be a number above 0, without quotes")
        seconds = chosen.setdefault("seconds", seconds)
        return msgspec.convert({"total_seconds": max(200, 20 * seconds)} | chosen, Limits)
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{path}: {error}.") from None
