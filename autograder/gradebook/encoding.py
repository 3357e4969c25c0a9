"""How values are written in the gradebook."""

import hashlib
import json
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def storable(text: str) -> str:
    """The text without half surrogate pairs, which Python allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def encode(value: object) -> str:
    try:
        return msgspec.json.encode(value).decode()
    except UnicodeEncodeError:
        text = storable(json.dumps(msgspec.to_builtins(value), ensure_ascii=False))
        return encode(json.loads(text))  # json writes NaN, which msgspec would not read back


def decode(text: str, kind: type[T]) -> T:
    return _decoder(kind).decode(text)  # type: ignore[arg-type]


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder:
    return msgspec.json.Decoder(kind)


def digest(value: object) -> str:
    return hashlib.sha256(encode(value).encode()).hexdigest()[:32]


def read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def write_time(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def now() -> str:
    return datetime.now(UTC).isoformat()
