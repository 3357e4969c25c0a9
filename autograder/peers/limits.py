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
        table = tomllib.loads(text_of(path)).get("limits", {}) if path.exists() else {}
        chosen = {k: v for k, v in table.items() if not isinstance(v, dict)} | table.get(assignment, {})
        for name, value in chosen.items():
            if name not in known or not value > 0:
                raise ValueError(f"`{name}` must be one of {', '.join(known)}, and above 0")
        seconds = chosen.setdefault("seconds", seconds)
        return msgspec.convert({"total_seconds": max(200, 20 * seconds)} | chosen, Limits)
    except (ValueError, TypeError, AttributeError) as error:
        raise UserError(f"{path} has a fault in its [limits]: {error}.") from None
