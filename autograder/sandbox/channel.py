"""Reads what leaves the sandbox: bounded, plain data and nothing else. `inside.wire` writes it."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from autograder.sandbox.inside.wire import HEADER, MOST_BYTES, MOST_DEPTH, MOST_ITEMS, MOST_KEYS, MOST_TREE

DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|<f16|<c(8|16)|<[mM]8\[(D|h|m|s|ms|us|ns)\]")
ARRAY_COST, TABLE_COST = 20, 500  # in items, by what each takes to build


class Garbled(Exception):
    """The bytes are not a message, or the message is past a limit."""


def length(header: bytes | bytearray) -> int:
    """The whole message's length, from its first bytes."""
    tree, blob = HEADER.unpack_from(header)
    if tree > MOST_TREE or blob > MOST_BYTES:
        raise Garbled("too long")
    return HEADER.size + tree + blob


def decode(message: bytes, handle: Callable[[int, str], object]) -> Any:
    try:
        end = HEADER.size + HEADER.unpack_from(message)[0]
        return _Reader(memoryview(message)[end:], handle).node(json.loads(message[HEADER.size : end]), 0)
    except Exception as error:
        raise Garbled(type(error).__name__) from None


class _Reader:
    def __init__(self, blob: memoryview, handle: Callable[[int, str], object]) -> None:
        self.blob, self.handle = blob, handle
        self.items, self.keys, self.read = 0, 0, 0

    def node(self, tree: Any, depth: int) -> Any:
        self._charge(items=1)
        if depth > MOST_DEPTH + 2:
            raise ValueError
        match tree:
            case None | int() | float():
                return tree
            case str():
                return tree if tree.isascii() else tree.encode(errors="replace").decode()
            case ["list", list(items)]:
                return self._each(items, depth)
            case ["tuple", list(items)]:
                return tuple(self._each(items, depth))
            case ["set", list(items)]:
                return set(self._keys(items, depth))
            case ["dict", list(keys), list(values)]:
                return dict(zip(self._keys(keys, depth), self._each(values, depth), strict=True))
            case ["bytes", int(start), int(size)]:
                return bytes(self._slice(start, size))
            case ["handle", int(number), str(kind)]:
                return self.handle(number, self.node(kind[:80], depth))
            case ["..."]:
                return ...
            case ["series" | "frame", *_]:
                return self._table(tree, depth)
        return self._array(tree, depth)

    def _array(self, tree: Any, depth: int) -> Any:
        import numpy as np

        self._charge(items=ARRAY_COST)
        match tree:
            case ["array", list(shape), str(dtype), int(start), int(size)] if DTYPE.fullmatch(dtype):
                flat = np.frombuffer(self._slice(start, size), dtype).copy()
            case ["objects", list(shape), list(items)]:
                flat = np.fromiter(self._each(items, depth), object, len(items))
            case _:
                raise ValueError
        if len(shape) > 8 or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError
        if not flat.size:  # an empty array could claim any number of rows
            self._charge(items=math.prod(n for n in shape if n))
        return flat.reshape(shape)

    def _table(self, tree: Any, depth: int) -> Any:
        import pandas as pd

        def labels(values: Any, name: Any) -> Any:
            return pd.Index(self._array(values, depth), name=self.node(name, depth + 1), tupleize_cols=False)

        self._charge(items=TABLE_COST)
        kind, data, index, last = tree
        if kind == "series":
            return pd.Series(self._array(data, depth), labels(*index), name=self.node(last, depth + 1))
        self._charge(items=len(data) * TABLE_COST // 5)
        columns = [self._array(column, depth) for column in data]
        if any(column.ndim != 1 for column in columns):
            raise ValueError
        frame = pd.DataFrame(dict(enumerate(columns)), labels(*index))
        frame.columns = labels(*last)
        return frame

    def _each(self, items: list[Any], depth: int) -> list[Any]:
        return [self.node(item, depth + 1) for item in items]

    def _keys(self, items: list[Any], depth: int) -> list[Any]:
        self._charge(keys=len(items))
        keys = [frozenset(key) if isinstance(key, set) else key for key in self._each(items, depth)]
        if len(keys) - len({hash(key) for key in keys}) > 100:  # made to collide, to take quadratic time
            raise ValueError
        return keys

    def _slice(self, start: int, size: int) -> memoryview:
        """Slices follow one another, so that a small message cannot repeat its bytes into a huge value."""
        self.read += size
        if start < 0 or size < 0 or self.read > len(self.blob):
            raise ValueError
        return self.blob[start : start + size]

    def _charge(self, items: int = 0, keys: int = 0) -> None:
        self.items += items
        self.keys += keys
        if self.items > MOST_ITEMS or self.keys > MOST_KEYS:
            raise ValueError
