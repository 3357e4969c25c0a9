"""Turns values into the plain data that may leave the sandbox. `sandbox.channel` reads it back."""

from __future__ import annotations

import json
import struct
import sys
import traceback
from collections import abc, deque
from typing import Any, TypedDict

from .protocol import CELL_PREFIX

HEADER = struct.Struct("<II")  # the lengths of a JSON tree, and of the bytes that it points into
FORK_ENDED = HEADER.pack(0, 0)  # the empty message
MOST_TREE = 8 << 20
MOST_BYTES = 64 << 20
MOST_ITEMS = 1_000_000
MOST_KEYS = 20_000
MOST_DEPTH = 30


class TooLarge(Exception):
    pass


class Description(TypedDict):
    """An exception as plain data. The grader reads it as a `Failure`."""

    types: list[str]
    text: str
    frames: list[list[Any]]


def describe(error: BaseException) -> Description:
    try:
        text = str(error)[:2000]
    except BaseException:
        text = ""
    frames = [
        [frame.f_code.co_filename, line or 0, frame.f_code.co_name]
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(CELL_PREFIX)
    ]
    if isinstance(error, SyntaxError):
        frames.append([str(error.filename), error.lineno or 0, "<module>"])
    return {"types": [kind.__name__ for kind in type(error).__mro__], "text": text, "frames": frames[-20:]}


def encode(message: Any, handles: list[Any]) -> bytes:
    """Write a message. Whatever is not plain data is added to `handles`, and its position sent instead."""
    writer = _Writer(handles)
    tree = json.dumps(writer.node(message, 0), separators=(",", ":")).encode()
    if len(tree) > MOST_TREE:
        raise TooLarge
    return HEADER.pack(len(tree), len(writer.blob)) + tree + writer.blob


class _Writer:
    """Builds a tree in which all but a scalar is a list that begins with its kind."""

    def __init__(self, handles: list[Any]) -> None:
        self.blob = bytearray()
        self._handles = handles
        self._items = 0
        # Never imported here: if the notebook has not loaded them, no value is theirs.
        self._numpy: Any = sys.modules.get("numpy")
        self._pandas: Any = sys.modules.get("pandas")

    def node(self, value: Any, depth: int) -> Any:
        if depth > MOST_DEPTH or self._items > MOST_ITEMS:
            raise TooLarge
        self._items += 1
        if value is None or isinstance(value, (bool, int, float, str)):
            return value
        if isinstance(value, (bytes, bytearray)):
            return ["bytes", *self._store(bytes(value))]
        if isinstance(value, abc.Mapping):
            return ["dict", self._each(value.keys(), depth), self._each(value.values(), depth)]
        if isinstance(value, (list, range, deque, abc.MappingView, abc.Iterator)):
            return ["list", self._each(value, depth)]
        if isinstance(value, tuple):
            return ["tuple", self._each(value, depth)]
        if isinstance(value, (set, frozenset)):
            return ["set", self._each(value, depth)]
        if value is Ellipsis:
            return ["..."]
        return self._library_node(value, depth)

    def _library_node(self, value: Any, depth: int) -> Any:
        np, pd = self._numpy, self._pandas
        if np and isinstance(value, np.generic):
            return float(value) if value.dtype.kind == "f" else self.node(value.item(), depth + 1)
        if np and isinstance(value, np.ndarray):
            return self._array(value, depth)
        if pd and isinstance(value, (pd.Index, pd.api.extensions.ExtensionArray)):
            return self._array(value, depth)
        if pd and isinstance(value, pd.Series):
            data = self._array(value, depth)
            return ["series", data, self._labels(value.index, depth), self.node(value.name, depth + 1)]
        if pd and isinstance(value, pd.DataFrame):
            columns = [self._array(column, depth) for _, column in value.items()]
            return ["frame", columns, self._labels(value.index, depth), self._labels(value.columns, depth)]
        if pd and value is pd.NA:
            return float("nan")
        self._handles.append(value)
        return ["handle", len(self._handles) - 1, type(value).__name__]

    def _each(self, values: Any, depth: int) -> list[Any]:
        return [self.node(value, depth + 1) for value in values]

    def _store(self, data: bytes) -> tuple[int, int]:
        """Add bytes to the blob, and give their start and size."""
        start = len(self.blob)
        self.blob.extend(data)
        if len(self.blob) > MOST_BYTES:
            raise TooLarge
        return start, len(data)

    def _array(self, values: Any, depth: int) -> list[Any]:
        array = self._numpy.asarray(values)
        if array.dtype.kind in "biufcmM":  # numbers, dates and durations
            little_endian = array.astype(array.dtype.newbyteorder("<"), copy=False)
            return [
                "array",
                list(array.shape),
                little_endian.dtype.str,
                *self._store(little_endian.tobytes()),
            ]
        return ["objects", list(array.shape), self._each(array.ravel().tolist(), depth)]

    def _labels(self, index: Any, depth: int) -> list[Any]:
        return [self._array(index, depth), self.node(index.name, depth + 1)]
