"""Compares an answer with what was expected: its type, then its shape, then its values.

Students read these messages, so none holds a size, name or value: any could carry a hidden input.
"""

import numbers
import reprlib
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

SHORT = reprlib.Repr()
SHORT.maxother = SHORT.maxstring = 300
SHORT.maxlist = SHORT.maxtuple = 12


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
    return Expectation(got, what, got)


def _is(value: Any, pandas_type: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], pandas_type))


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | np.bool_)


def _is_sequence(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    return is_array or isinstance(value, list | tuple | range) or _is(value, "Series") or _is(value, "Index")


def _numeric(value: Any) -> np.ndarray | None:
    if isinstance(value, list | tuple) and not all(_is_number(v) or _is_sequence(v) for v in value):
        return None
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biuf" or array.dtype.kind == "O" and all(map(_is_number, array.flat)):
            return array.astype(float)
    except (ValueError, TypeError, OverflowError):
        pass
    return None


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "an array"
    if _is_number(value):
        return "a number"
    names = {
        str: "text",
        type(None): "None (is a `return` missing?)",
        dict: "a dictionary",
        type(...): "`...`",
    }
    plain = type(value).__name__ in ("list", "tuple", "set", "DataFrame", "Series")
    return names.get(type(value), f"a {type(value).__name__}" if plain else "another kind of object")


@dataclass(frozen=True)
class Expectation:
    got: Any
    what: str
    whole: Any  # what `got` is a part of

    def number(self) -> float:
        single = _is_number(self.got) or isinstance(self.got, np.ndarray) and self.got.size == 1
        value = _numeric(self.got) if single else None
        if value is None:
            self._wrong_type("a number")
        return value.item()

    def items(self, n: int | None = None) -> list[Any]:
        if not (_is_sequence(self.got) or isinstance(self.got, set)):
            self._wrong_type("a list, tuple or array")
        if n is not None and len(self.got) != n:
            self._fail(f"has too {'few' if len(self.got) < n else 'many'} items", f"{n} items")
        return sorted(self.got, key=repr) if isinstance(self.got, set) else list(self.got)

    def array(self, shape: tuple[int | None, ...] | None = None) -> np.ndarray:
        if not (_is_sequence(self.got) or _is(self.got, "DataFrame")):
            self._wrong_type("an array")
        array = _numeric(self.got)
        if array is None:
            self._fail("should hold only numbers, in rows of one length")
        if shape is not None and array.ndim != len(shape):
            many = "few" if array.ndim < len(shape) else "many"
            self._fail(f"has too {many} dimensions: it should be {len(shape)}-dimensional", shape)
        axes = (
            ("items",) if array.ndim == 1 else ("rows", "columns", *["entries on its last axes"] * array.ndim)
        )
        for size, wanted, axis in zip(array.shape, shape or (), axes, strict=False):
            if wanted is not None and size != wanted:
                self._fail(f"has the wrong shape: too {'few' if size < wanted else 'many'} {axis}", shape)
        return array

    def frame(self) -> Any:
        if not _is(self.got, "DataFrame"):
            self._wrong_type("a DataFrame")
        return self.got

    def between(self, low: float, high: float, mistake: str = "") -> None:
        value = self.number()
        if not low <= value <= high:
            self._fail(
                "is too low" if value < low else "is too high" if value > high else "is NaN",
                (low, high),
                mistake,
            )

    def same_items(self, expected: Any, mistake: str = "") -> None:
        def tally(items: Any) -> Counter[Any]:
            return Counter(tuple(item) if _is_sequence(item) else item for item in items)

        try:
            got, wanted = tally(self.items()), tally(expected)
        except TypeError:
            self._fail("holds the wrong kind of items", expected)
        if got != wanted:
            fault = (
                "lacks some items"
                if got < wanted
                else "has extra items"
                if got > wanted
                else "holds the wrong items"
            )
            items = sorted(got.elements(), key=repr)
            replace(self, whole=items)._fail(fault, expected, mistake)

    def close_to(self, expected: Any, rtol: float = 1e-6, atol: float = 1e-8, mistake: str = "") -> None:
        def compare(part: Any, wanted: Any, what: str) -> None:
            Expectation(part, what, self.whole).close_to(wanted, rtol, atol, mistake)

        if _is(expected, "DataFrame"):
            frame = self._like(expected)
            for column in expected.columns:
                compare(frame[column].to_numpy(), expected[column].to_numpy(), f"a column of {self.what}")
        elif isinstance(expected, dict):
            mapping = self.got.to_dict() if _is(self.got, "Series") and self.got.index.is_unique else self.got
            if not isinstance(mapping, dict):
                self._wrong_type("a dictionary")
            if mapping.keys() != expected.keys():
                self._fail("does not have the keys that were asked for", list(expected))
            for key, value in expected.items():
                compare(mapping[key], value, f"a value in {self.what}")
        elif isinstance(expected, set | frozenset):
            self.same_items(expected, mistake)
        elif (wanted := _numeric(expected)) is not None:
            got = np.asarray(self.array(wanted.shape) if wanted.ndim else self.number())
            if not np.allclose(got, wanted, rtol, atol, equal_nan=True):
                if np.isfinite(wanted).all() and not np.isfinite(got).all():
                    self._fail("holds NaN or infinity", expected)
                self._fail(
                    "has the right shape, but wrong values" if got.ndim else "has the wrong value",
                    expected,
                    mistake,
                )
        elif _is_sequence(expected):
            if isinstance(self.got, set):
                self._wrong_type("a list, which keeps its order")
            for part, value in zip(self.items(len(expected)), expected, strict=True):
                compare(
                    part, value, self.what if self.what.startswith("an item") else f"an item of {self.what}"
                )
        elif isinstance(expected, str) or expected is None:
            if not isinstance(self.got, str) and self.got is not None:
                self._wrong_type("text" if expected is not None else "None")
            if self.got != expected:
                self._fail(
                    "has the wrong value" if self.got is not None else f"is {_kind(None)}", expected, mistake
                )
        else:
            raise TypeError(
                f"close_to cannot compare with a {type(expected).__name__}: compare what it does instead"
            )

    def _like(self, expected: Any) -> Any:
        frame = self.frame()
        got, wanted = Counter(frame.columns), Counter(expected.columns)
        if got != wanted:
            fault = (
                "lacks some columns"
                if got < wanted
                else "has extra columns"
                if got > wanted
                else "has wrongly named columns"
            )
            self._fail(fault, list(expected.columns))
        if len(frame) != len(expected):
            self._fail(
                f"has too {'few' if len(frame) < len(expected) else 'many'} rows", f"{len(expected)} rows"
            )
        if list(frame.index) != list(expected.index):
            self._fail("has the wrong index (row labels)", expected.index)
        return frame

    def _wrong_type(self, wanted: str) -> NoReturn:
        self._fail(f"should be {wanted}, but is {_kind(self.got)}")

    def _fail(self, fault: str, expected: Any = None, mistake: str = "") -> NoReturn:
        __tracebackhide__ = True
        detail = f"Got {SHORT.repr(self.got)}" + (
            "." if expected is None else f", expected {SHORT.repr(expected)}."
        )
        message = f"{self.what} {fault}."
        if message.split()[0] in ("the", "a", "an", "each", "your", "its"):  # not a name, whose case matters
            message = message[0].upper() + message[1:]
        raise Wrong(message, mistake, detail, self.whole, self._is_same)

    def _is_same(self, other: Any) -> bool:
        try:
            expect(self.whole).close_to(other, rtol=1e-5)
        except Exception:  # whatever the student returned, this may only fail to name a mistake
            return False
        return True
