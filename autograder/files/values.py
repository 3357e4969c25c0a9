"""Reads numbers and dates as people type them. One that could mean two things raises ValueError."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")  # 1,234
_GROUPED = re.compile(
    r"[+-]?\d{1,3}(?P<gap>[.,' \xa0])\d{3}(?:(?P=gap)\d{3})*(?!(?P=gap))[.,]\d+"
)  # 1.000,50
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")

_PLACE = re.compile(r"[A-Za-z]+/[\w/+-]+")  # Europe/Paris, as in nbgrader's timestamps
_YEAR = re.compile(r"(?<![\d:+])(19|20)\d\d|\d[./-]\w+[./-]\d\d")
_DATE_FORM = "write it like 2026-03-02 17:00"


def number(text: str) -> float:
    """Read a number with a decimal point or comma."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f'"{text}" could be {whole} or {decimal}; write one of those')
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["gap"], "")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f'"{text}" is not a number; write it like 8.5')
    return float(text.replace(",", "."))


def moment(text: str, *, end_of_day: bool = False) -> datetime:
    """Read a date and time, with a zone only if one is typed. A date alone is that day's start or end."""
    typed = " ".join(text.split())
    before, _, place = typed.rpartition(" ")
    if _PLACE.fullmatch(place):
        with suppress(LookupError, OSError):
            zone = ZoneInfo(place)
            return moment(before, end_of_day=end_of_day).replace(tzinfo=zone).astimezone(UTC)
    one, other = _two_readings(typed)
    if one.date() != other.date():
        if (one.year, one.month, one.day) == (other.year, other.day, other.month):
            raise ValueError(f'"{typed}" could be {one:%d %B} or {other:%d %B}; {_DATE_FORM}')
        raise ValueError(f'"{typed}" is not a whole date; {_DATE_FORM}')
    has_time = one.hour == other.hour
    if end_of_day and not has_time:
        return one.replace(hour=23, minute=59, second=59)
    return one


def _two_readings(typed: str) -> tuple[datetime, datetime]:
    """Parse with the month first, then with the day first.

    The two have different defaults, so they also differ in whatever the text leaves out.
    """
    from dateutil import parser

    text = _as_dateutil_expects(typed)
    if not _YEAR.search(text):
        raise ValueError(f'"{typed}" is not a date with its year; {_DATE_FORM}')
    starts_with_year = bool(re.match(r"\D*\d{4}", text))
    try:
        one = parser.parse(text, default=datetime(2000, 1, 1), dayfirst=False, tzinfos=_zone)
        other = parser.parse(
            text, default=datetime(2004, 3, 3, 1), dayfirst=not starts_with_year, tzinfos=_zone
        )
        one.utcoffset()  # raises for an offset of a day or more
    except LookupError as name:
        raise ValueError(f'"{typed}" names the zone {name}; write its offset, such as -05:00') from None
    except (ValueError, ArithmeticError):
        raise ValueError(f'"{typed}" is not a date; {_DATE_FORM}') from None
    return one, other


def _as_dateutil_expects(text: str) -> str:
    # People mean "ahead of UTC" by UTC+2, where dateutil follows POSIX and reads it as behind.
    text = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[+-]\d)", "", text)
    text = re.sub(r"(?i)(?<= )(\d\d?)[.h](\d\d)(?=$| ?[ap]m| [+-])", r"\1:\2", text)  # 17.30, 17h30
    return re.sub(r"(?i)\bnoon\b", "12:00", text)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """Make a zone from an offset. Abbreviations are refused: CST, IST and BST each stand for several."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise LookupError(name)
    return None
