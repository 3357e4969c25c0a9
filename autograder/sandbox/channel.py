"""Reads what leaves the sandbox: bounded, plain data and nothing else. `inside.wire` writes it."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from autograder.sandbox.inside.wire import HEADER, MOST_BYTES, MOST_DEPTH, MOST_ITEMS, MOST_KEYS, MOST_TREE

DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|<f16|<c(8|16)|<[mM]8\[(D|h|m|s|ms|us|ns)\]")
MOST_DIMENSIONS = 8
MOST_COLLISIONS = 100  # among the hashes of one set's or dict's keys
# In items, by what each takes to build.
ARRAY_COST = 20
COLUMN_COST = 100
TABLE_COST = 500

MakeHandle = Callable[[int, str], object]  # from an object's number and the name of its type


class Garbled(Exception):
    """The bytes are not a message, or the message is past a limit."""


def length(header: bytes | bytearray) -> int:
    """The whole message's length, from its first bytes."""
    tree, blob = HEADER.unpack_from(header)
    if tree > MOST_TREE or blob > MOST_BYTES:
        raise Garbled("too long")
    return HEADER.size + tree + blob


def decode(message: bytes, make_handle: MakeHandle) -> Any:
    """Read a message's value. Whatever goes wrong is raised as Garbled, with none of the message's text."""
    try:
        tree_size, _ = HEADER.unpack_from(message)
        end = HEADER.size + tree_size
        tree = json.loads(message[HEADER.size : end])
        return _Reader(memoryview(message)[end:], make_handle).node(tree, 0)
    except Exception as error:
        raise Garbled(type(error).__name__) from None


class _Reader:
    """Builds a value from its tree, counting the cost so that a small message cannot take long."""

    def __init__(self, blob: memoryview, make_handle: MakeHandle) -> None:
        self._blob = blob
        self._make_handle = make_handle
        self._items_built = 0
        self._keys_built = 0
        self._bytes_read = 0

    def node(self, tree: Any, depth: int) -> Any:
        self._charge(items=1)
        if depth > MOST_DEPTH + 2:
            raise ValueError
        match tree:
            case None | int() | float():
                return tree
            case str():  # which JSON lets hold half of a surrogate pair
                return tree if tree.isascii() else tree.encode(errors="replace").decode()
            case ["list", list(items)]:
                return self._each(items, depth)
            case ["tuple", list(items)]:
                return tuple(self._each(items, depth))
            case ["set", list(items)]:
                return set(self._keys(items, depth))
            case ["dict", list(keys), list(values)]:
                return dict(zip(self._keys(keys, depth), self._each(values, depth), strict=True))
        return self._special_node(tree, depth)

    def _special_node(self, tree: Any, depth: int) -> Any:
        match tree:
            case ["bytes", int(start), int(size)]:
                return bytes(self._slice(start, size))
            case ["handle", int(number), str(kind)]:
                return self._make_handle(number, self.node(kind[:80], depth))
            case ["..."]:
                return ...
            case ["series", data, index, name]:
                return self._series(data, index, name, depth)
            case ["frame", columns, index, header]:
                return self._frame(columns, index, header, depth)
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
        if len(shape) > MOST_DIMENSIONS or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError
        if not flat.size:  # an empty array could claim any number of rows
            self._charge(items=math.prod(n for n in shape if n))
        return flat.reshape(shape)

    def _series(self, data: Any, index: Any, name: Any, depth: int) -> Any:
        import pandas as pd

        self._charge(items=TABLE_COST)
        return pd.Series(
            self._array(data, depth), self._labels(index, depth), name=self.node(name, depth + 1)
        )

    def _frame(self, columns: Any, index: Any, header: Any, depth: int) -> Any:
        import pandas as pd

        self._charge(items=TABLE_COST + len(columns) * COLUMN_COST)
        arrays = [self._array(column, depth) for column in columns]
        if any(array.ndim != 1 for array in arrays):
            raise ValueError
        frame = pd.DataFrame(dict(enumerate(arrays)), self._labels(index, depth))
        frame.columns = self._labels(header, depth)
        return frame

    def _labels(self, tree: Any, depth: int) -> Any:
        import pandas as pd

        values, name = tree
        return pd.Index(self._array(values, depth), name=self.node(name, depth + 1), tupleize_cols=False)

    def _each(self, items: list[Any], depth: int) -> list[Any]:
        return [self.node(item, depth + 1) for item in items]

    def _keys(self, items: list[Any], depth: int) -> list[Any]:
        self._charge(keys=len(items))
        keys = [frozenset(key) if isinstance(key, set) else key for key in self._each(items, depth)]
        collisions = len(keys) - len({hash(key) for key in keys})
        if collisions > MOST_COLLISIONS:  # made to collide, to take quadratic time
            raise ValueError
        return keys

    def _slice(self, start: int, size: int) -> memoryview:
        """Take bytes from the blob, but no more in all than it holds, or repeats could make a huge value."""
        self._bytes_read += size
        if start < 0 or size < 0 or self._bytes_read > len(self._blob):
            raise ValueError
        return self._blob[start : start + size]

    def _charge(self, items: int = 0, keys: int = 0) -> None:
        self._items_built += items
        self._keys_built += keys
        if self._items_built > MOST_ITEMS or self._keys_built > MOST_KEYS:
            raise ValueError
