"""Reads deadlines.toml."""

import tomllib
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.errors import UserError
from autograder.files import tables
from autograder.files.text import decode
from autograder.gradebook.rules import Deadline

MOST = {"grace_minutes": 10**6, "percent_per_day": 100, "points_per_day": 10**6, "max_percent": 100}
_RATES = {"percent_per_day", "points_per_day"}
_EXAMPLE = 'due = "2026-03-02 23:59"'


def read(path: Path) -> dict[str, Deadline]:
    """Each assignment's deadline. Settings above the first table hold for all."""
    text = decode(path.read_bytes())
    if "\0" in text:
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}. Write each setting like this: {_EXAMPLE}") from None
    common = {key: value for key, value in document.items() if not isinstance(value, dict)}
    if "due" in common:
        raise UserError(f"{path}: put `due` below its assignment's name in brackets, such as [penguins].")
    deadlines = {}
    for name, own in document.items():
        if isinstance(own, dict):
            try:
                deadlines[name] = _deadline(common, own)
            except ValueError as error:
                raise UserError(f"{path}, [{name}]: {error}") from None
    return deadlines


def typed_time(text: str, end_of_day: bool) -> datetime:
    """A time in one of the class's files. Raises ValueError, also for a year that must be a slip."""
    time = tables.moment(text, end_of_day=end_of_day)
    if not 2000 <= time.year < 3000:
        raise ValueError(f'"{text.strip()}" is in the year {time.year}. Check it.')
    return time


def _deadline(common: dict[str, Any], own: dict[str, Any]) -> Deadline:
    if _RATES & own.keys():  # an assignment's own rate replaces the common one, of either kind
        common = {key: value for key, value in common.items() if key not in _RATES}
    settings = common | own
    allowed = [field.name for field in fields(Deadline)]
    if unknown := settings.keys() - allowed:
        raise ValueError(f"there is no setting called {min(unknown)}. The settings are {', '.join(allowed)}.")
    if "due" not in settings:
        raise ValueError(f"say when it is due, like this: {_EXAMPLE}")
    if settings.keys() >= _RATES:
        raise ValueError("give percent_per_day or points_per_day, not both.")
    for key in MOST.keys() & settings.keys():
        if type(settings[key]) not in (int, float) or not 0 <= settings[key] <= MOST[key]:
            raise ValueError(f"{key} must be a number from 0 to {MOST[key]}, without quotes.")
    if "timezone" in settings:
        _check_zone(settings["timezone"])
    settings["due"] = typed_time(str(settings["due"]), end_of_day=True)
    return Deadline(**settings)


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise ValueError(f'{name} is no time zone. Use a name like "Europe/Paris".') from None
