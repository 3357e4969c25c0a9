"""Compares an answer with what was expected: its type, then its shape, then its values.

Students read these messages, so none holds a size, name or value: any could carry a hidden input.
"""

import numbers
import reprlib
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

SHORT = reprlib.Repr()
SHORT.maxother = SHORT.maxstring = 300
SHORT.maxlist = SHORT.maxtuple = 12
KINDS = {str: "text", type(None): "None (is a `return` missing?)", dict: "a dictionary", type(...): "`...`"}

Part = tuple[Any, Any, str]  # a part of the answer, the same part of what was expected, and what to call it


class Wrong(AssertionError):
    """A failed check. `same` tells whether another failure's `got` is the same answer as this one's."""

    def __init__(
        self,
        message: str,
        mistake: str = "",
        detail: str = "",
        got: Any = None,
        same: Callable[[Any], bool] | None = None,
    ) -> None:
        super().__init__(f"{message} {detail}".strip())
        self.message, self.mistake, self.detail, self.got, self.same = message, mistake, detail, got, same


def require(condition: object, message: str, mistake: str = "") -> None:
    """Fail with `message`, which the student reads. `mistake` is the id of a known wrong answer."""
    __tracebackhide__ = True
    if not condition:
        raise Wrong(message, mistake)


def expect(got: Any, what: str = "the result") -> "Expectation":
    """Start a comparison. `what` is what its messages call the answer."""
    return Expectation(got, what, got)


def _is(value: Any, pandas_type: str) -> bool:
    """Is the value of this pandas type? An assignment that does not use pandas is spared its import."""
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], pandas_type))


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | np.bool_)


def _is_sequence(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range) or _is(value, "Series") or _is(value, "Index")


def _numeric(value: Any) -> np.ndarray | None:
    """The value as an array of floats, or None if it holds anything but numbers in rows of one length."""
    if isinstance(value, list | tuple) and not all(_is_number(v) or _is_sequence(v) for v in value):
        return None
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array.astype(float)
        if array.dtype.kind == "O" and all(map(_is_number, array.flat)):
            return array.astype(float)
    except (ValueError, TypeError, OverflowError):
        pass
    return None


def _kind(value: Any) -> str:
    """What to call a value's type. The name of a student's own class could carry a hidden input."""
    if isinstance(value, np.ndarray):
        return "an array"
    if _is_number(value):
        return "a number"
    if type(value).__name__ in ("list", "tuple", "set", "DataFrame", "Series"):
        return f"a {type(value).__name__}"
    return KINDS.get(type(value), "another kind of object")


def _too(size: int, wanted: int) -> str:
    return "too few" if size < wanted else "too many"


def _axis_name(axis: int, dimensions: int) -> str:
    if dimensions == 1:
        return "items"
    return {0: "rows", 1: "columns"}.get(axis, "entries on its last axes")


def _tally(items: Iterable[Any]) -> Counter[Any]:
    return Counter(tuple(item) if _is_sequence(item) else item for item in items)


def _difference(got: Counter[Any], wanted: Counter[Any], things: str, otherwise: str) -> str:
    if got < wanted:
        return f"lacks some {things}"
    if got > wanted:
        return f"has extra {things}"
    return otherwise


@dataclass(frozen=True)
class Expectation:
    got: Any
    what: str
    whole: Any  # what `got` is a part of

    def number(self) -> float:
        """Require one number, and give it."""
        is_array_of_one = isinstance(self.got, np.ndarray) and self.got.size == 1
        value = _numeric(self.got) if _is_number(self.got) or is_array_of_one else None
        if value is None:
            self._wrong_type("a number")
        return value.item()

    def items(self, n: int | None = None) -> list[Any]:
        """Require a sequence or a set, of `n` items if that is given, and give its items."""
        if not (_is_sequence(self.got) or isinstance(self.got, set)):
            self._wrong_type("a list, tuple or array")
        if n is not None and len(self.got) != n:
            self._fail(f"has {_too(len(self.got), n)} items", f"{n} items")
        return sorted(self.got, key=repr) if isinstance(self.got, set) else list(self.got)

    def array(self, shape: tuple[int | None, ...] | None = None) -> np.ndarray:
        """Require an array of numbers, and give it. None in `shape` allows any size on that axis."""
        if not (_is_sequence(self.got) or _is(self.got, "DataFrame")):
            self._wrong_type("an array")
        array = _numeric(self.got)
        if array is None:
            self._fail("should hold only numbers, in rows of one length")
        if shape is None:
            return array
        if array.ndim != len(shape):
            fault = f"has {_too(array.ndim, len(shape))} dimensions"
            self._fail(f"{fault}: it should be {len(shape)}-dimensional", shape)
        for axis, (size, wanted) in enumerate(zip(array.shape, shape, strict=True)):
            if wanted is not None and size != wanted:
                self._fail(f"has the wrong shape: {_too(size, wanted)} {_axis_name(axis, array.ndim)}", shape)
        return array

    def frame(self) -> Any:
        """Require a DataFrame, and give it."""
        if not _is(self.got, "DataFrame"):
            self._wrong_type("a DataFrame")
        return self.got

    def between(self, low: float, high: float, mistake: str = "") -> None:
        """Require a number from `low` to `high`."""
        value = self.number()
        if value < low:
            self._fail("is too low", (low, high), mistake)
        if value > high:
            self._fail("is too high", (low, high), mistake)
        if not low <= value <= high:
            self._fail("is NaN", (low, high), mistake)

    def same_items(self, expected: Any, mistake: str = "") -> None:
        """Require these items, in any order."""
        try:
            got, wanted = _tally(self.items()), _tally(expected)
        except TypeError:
            self._fail("holds the wrong kind of items", expected)
        if got != wanted:
            fault = _difference(got, wanted, "items", otherwise="holds the wrong items")
            replace(self, whole=sorted(got.elements(), key=repr))._fail(fault, expected, mistake)

    def close_to(self, expected: Any, rtol: float = 1e-6, atol: float = 1e-8, mistake: str = "") -> None:
        """Require the type and shape of `expected`, and its values within the tolerances."""
        parts: Iterable[Part] = ()
        if _is(expected, "DataFrame"):
            parts = self._columns(expected)
        elif isinstance(expected, dict):
            parts = self._values(expected)
        elif isinstance(expected, set | frozenset):
            self.same_items(expected, mistake)
        elif (wanted := _numeric(expected)) is not None:
            self._same_numbers(expected, wanted, rtol, atol, mistake)
        elif _is_sequence(expected):
            parts = self._items_in_order(expected)
        elif isinstance(expected, str) or expected is None:
            self._same_text(expected, mistake)
        else:
            kind = type(expected).__name__
            raise TypeError(f"close_to cannot compare with a {kind}: compare what it does instead")
        for got, value, what in parts:
            Expectation(got, what, self.whole).close_to(value, rtol, atol, mistake)

    def _columns(self, expected: Any) -> Iterator[Part]:
        frame = self.frame()
        got, wanted = Counter(frame.columns), Counter(expected.columns)
        if got != wanted:
            fault = _difference(got, wanted, "columns", otherwise="has wrongly named columns")
            self._fail(fault, list(expected.columns))
        if len(frame) != len(expected):
            self._fail(f"has {_too(len(frame), len(expected))} rows", f"{len(expected)} rows")
        if list(frame.index) != list(expected.index):
            self._fail("has the wrong index (row labels)", expected.index)
        for column in expected.columns:
            yield frame[column].to_numpy(), expected[column].to_numpy(), f"a column of {self.what}"

    def _values(self, expected: dict[Any, Any]) -> Iterator[Part]:
        mapping = self.got
        if _is(mapping, "Series") and mapping.index.is_unique:
            mapping = mapping.to_dict()
        if not isinstance(mapping, dict):
            self._wrong_type("a dictionary")
        if mapping.keys() != expected.keys():
            self._fail("does not have the keys that were asked for", list(expected))
        for key, value in expected.items():
            yield mapping[key], value, f"a value in {self.what}"

    def _items_in_order(self, expected: Any) -> Iterator[Part]:
        if isinstance(self.got, set):
            self._wrong_type("a list, which keeps its order")
        what = self.what if self.what.startswith("an item") else f"an item of {self.what}"
        for item, value in zip(self.items(len(expected)), expected, strict=True):
            yield item, value, what

    def _same_numbers(
        self, expected: Any, wanted: np.ndarray, rtol: float, atol: float, mistake: str
    ) -> None:
        got = np.asarray(self.array(wanted.shape) if wanted.ndim else self.number())
        if np.allclose(got, wanted, rtol, atol, equal_nan=True):
            return
        if np.isfinite(wanted).all() and not np.isfinite(got).all():
            self._fail("holds NaN or infinity", expected)
        fault = "has the right shape, but wrong values" if got.ndim else "has the wrong value"
        self._fail(fault, expected, mistake)

    def _same_text(self, expected: str | None, mistake: str) -> None:
        if not isinstance(self.got, str) and self.got is not None:
            self._wrong_type("None" if expected is None else "text")
        if self.got != expected:
            fault = f"is {_kind(None)}" if self.got is None else "has the wrong value"
            self._fail(fault, expected, mistake)

    def _wrong_type(self, wanted: str) -> NoReturn:
        self._fail(f"should be {wanted}, but is {_kind(self.got)}")

    def _fail(self, fault: str, expected: Any = None, mistake: str = "") -> NoReturn:
        __tracebackhide__ = True
        detail = f"Got {SHORT.repr(self.got)}"
        if expected is not None:
            detail += f", expected {SHORT.repr(expected)}"
        message = f"{self.what} {fault}."
        if message.split()[0] in ("the", "a", "an", "each", "your", "its"):  # not a name, whose case matters
            message = message[0].upper() + message[1:]
        raise Wrong(message, mistake, f"{detail}.", self.whole, self._is_same)

    def _is_same(self, other: Any) -> bool:
        try:
            expect(self.whole).close_to(other, rtol=1e-5)
        except Exception:  # whatever the student returned, this may only fail to name a mistake
            return False
        return True
