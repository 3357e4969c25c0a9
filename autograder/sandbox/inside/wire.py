"""Turns values into the plain data that may leave the sandbox. `sandbox.channel` reads it back."""

from __future__ import annotations

import itertools
import json
import struct
import sys
import traceback
from collections import abc, deque
from typing import Any

HEADER = struct.Struct("<II")  # the lengths of a JSON tree, and of the bytes that it points into
MOST_TREE, MOST_BYTES = 8 << 20, 64 << 20
MOST_ITEMS, MOST_KEYS, MOST_DEPTH = 1_000_000, 20_000, 30


class TooLarge(Exception):
    pass


def describe(error: BaseException) -> dict[str, Any]:
    try:
        text = str(error)[:2000]
    except BaseException:
        text = ""
    frames = [
        [frame.f_code.co_filename, line or 0, frame.f_code.co_name]
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith("<cell")
    ]
    if isinstance(error, SyntaxError):
        frames.append([str(error.filename), error.lineno or 0, "<module>"])
    return {"types": [kind.__name__ for kind in type(error).__mro__], "text": text, "frames": frames[-20:]}


def encode(message: Any, handles: list[Any]) -> bytes:
    """Whatever is not plain data is appended to `handles`, and its position sent in its place."""
    blob = bytearray()
    counter = itertools.count()
    np: Any = sys.modules.get("numpy")
    pd: Any = sys.modules.get("pandas")

    def each(values: Any, depth: int) -> list[Any]:
        return [node(value, depth + 1) for value in values]

    def store(data: bytes) -> list[int]:
        blob.extend(data)
        if len(blob) > MOST_BYTES:
            raise TooLarge
        return [len(blob) - len(data), len(data)]

    def array(values: Any, depth: int) -> list[Any]:
        values = np.asarray(values)
        if values.dtype.kind in "biufcmM":
            native = values.astype(values.dtype.newbyteorder("<"), copy=False)
            return ["array", list(values.shape), native.dtype.str, *store(native.tobytes())]
        return ["objects", list(values.shape), each(values.ravel().tolist(), depth)]

    def labels(index: Any, depth: int) -> list[Any]:
        return [array(index, depth), node(index.name, depth + 1)]

    def node(value: Any, depth: int) -> Any:
        if depth > MOST_DEPTH or next(counter) > MOST_ITEMS:
            raise TooLarge
        if value is None or isinstance(value, (bool, int, float, str)):
            return value
        if isinstance(value, (bytes, bytearray)):
            return ["bytes", *store(bytes(value))]
        if isinstance(value, abc.Mapping):
            return ["dict", each(value.keys(), depth), each(value.values(), depth)]
        if isinstance(value, (list, range, deque, abc.MappingView, abc.Iterator)):
            return ["list", each(value, depth)]
        if isinstance(value, (tuple, set, frozenset)):
            return ["tuple" if isinstance(value, tuple) else "set", each(value, depth)]
        if np and isinstance(value, np.generic):
            return float(value) if value.dtype.kind == "f" else node(value.item(), depth + 1)
        if np and isinstance(value, np.ndarray):
            return array(value, depth)
        if pd and isinstance(value, (pd.Index, pd.api.extensions.ExtensionArray)):
            return array(value, depth)
        if pd and isinstance(value, pd.Series):
            return ["series", array(value, depth), labels(value.index, depth), node(value.name, depth + 1)]
        if pd and isinstance(value, pd.DataFrame):
            columns = [array(column, depth) for _, column in value.items()]
            return ["frame", columns, labels(value.index, depth), labels(value.columns, depth)]
        if pd and value is pd.NA:
            return float("nan")
        if value is Ellipsis:
            return ["..."]
        handles.append(value)
        return ["handle", len(handles) - 1, type(value).__name__]

    tree = json.dumps(node(message, 0), separators=(",", ":")).encode()
    if len(tree) > MOST_TREE:
        raise TooLarge
    return HEADER.pack(len(tree), len(blob)) + tree + blob
