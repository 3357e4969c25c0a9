"""The class's time zone, as text that can be stored."""

import warnings
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo


def this_machines_zone() -> str:
    """A name such as Europe/Paris or, if the machine's setting has none, an offset such as +0100."""
    import tzlocal

    now = datetime.now().astimezone()
    with suppress(LookupError, ValueError, TypeError, OSError), warnings.catch_warnings(action="ignore"):
        named = ZoneInfo(tzlocal.get_localzone_name())
        if now.astimezone(named).utcoffset() == now.utcoffset():  # tzlocal passes over a TZ that has no name
            return named.key
    return f"{now:%z}"


@cache
def zone(text: str) -> tzinfo:
    if not text.startswith(("+", "-")):
        return ZoneInfo(text)
    offset = datetime.strptime(text, "%z").tzinfo
    assert offset
    return offset
