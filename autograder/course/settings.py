"""Reads assignment.toml."""

import re
import tomllib
from dataclasses import fields, replace
from pathlib import Path

import msgspec

from autograder.errors import UserError
from autograder.files.text import decode
from autograder.model import Limits


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    seed: int = 0
    data: tuple[str, ...] = ()
    sample: int = 0
    limits: Limits = Limits()
    equivalent: dict[str, str] = {}


def text_of(path: Path) -> str:
    """The text of one of the instructor's files, with each line ending in a line feed."""
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fault(folder: Path, word: str, message: str) -> UserError:
    """An error that points to the first line of the settings with `word` in it."""
    path = folder / "assignment.toml"
    lines = (n for n, line in enumerate(text_of(path).splitlines(), 1) if word in line.split("#")[0])
    return UserError(f"{path}, line {next(lines, 1)}: {message}")


def read(folder: Path) -> Settings:
    path = folder / "assignment.toml"
    try:
        table = tomllib.loads(text_of(path))
        settings = msgspec.convert(table, Settings)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}.") from None
    except msgspec.ValidationError as error:
        raise fault(folder, re.findall(r"\w+", str(error))[-1], f"{error}.") from None
    _check_limits(folder, table.get("limits", {}))
    if settings.seed < 0:
        raise fault(folder, "seed", "`seed` cannot be negative.")
    if "total_seconds" in table.get("limits", {}):
        return settings
    limits = replace(settings.limits, total_seconds=max(60, 10 * settings.limits.seconds))
    return msgspec.structs.replace(settings, limits=limits)


def _check_limits(folder: Path, limits: dict[str, float]) -> None:
    known = [field.name for field in fields(Limits)]
    for name, value in limits.items():
        if name not in known:
            raise fault(folder, name, f"there is no limit `{name}`. The limits are {', '.join(known)}.")
        if not value > 0:  # which NaN is not
            raise fault(folder, name, f"`{name}` must be above 0.")
