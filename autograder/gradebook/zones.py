"""The class's time zone, as text that can be stored."""

import warnings
from datetime import datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo


def this_machines_zone() -> str:
    """A name such as Europe/Paris or, if the machine's setting has none, an offset such as +0100."""
    import tzlocal

    try:
        with warnings.catch_warnings(action="ignore"):
            return ZoneInfo(tzlocal.get_localzone_name()).key
    except (LookupError, ValueError, TypeError, OSError):
        return f"{datetime.now().astimezone():%z}"


@cache
def zone(text: str) -> tzinfo:
    if not text.startswith(("+", "-")):
        return ZoneInfo(text)
    offset = datetime.strptime(text, "%z").tzinfo
    assert offset
    return offset
