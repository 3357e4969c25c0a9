"""Answers the grader's requests about one namespace."""

from __future__ import annotations

import builtins
import io
import operator
import pickle
from typing import Any, Callable

from .wire import describe, encode


def _arguments_after(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    encode(function(*args, **kwargs), [])  # a generator does its work only when it is read
    return args


class _Unpickler(pickle.Unpickler):
    """Loads a request, turning each `_Pointer(kind, number)` in it into `follow(kind, number)`."""

    def __init__(self, data: bytes, follow: Callable[[str, int], Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._follow = follow

    def find_class(self, module: str, name: str) -> Any:
        if name == "_Pointer":
            return self._follow
        return super().find_class(module, name)


class Calls:
    """Does what a `Remote` asks, and keeps the objects that the grader holds handles on.

    `ask` carries a message to the grader and waits for the reply, when students' code calls a stand-in.
    """

    def __init__(self, namespace: dict[str, Any], ask: Callable[[bytes], bytes]) -> None:
        self.ask = ask
        self.handles: list[Any] = []
        self.actions: dict[str, Callable[..., Any]] = {
            "get": lambda name: [namespace[name]] if name in namespace else [],
            "call": lambda function, args, kwargs: function(*args, **kwargs),
            "arguments_after": _arguments_after,
            "getattr": getattr,
            "getitem": operator.getitem,
            "list": list,
        }

    def answer(self, request: bytes) -> bytes:
        try:
            action, *args = self._load(request)
            return encode(("value", self.actions[action](*args)), self.handles)
        except BaseException as error:
            return encode(("raised", describe(error)), [])

    def _load(self, data: bytes) -> Any:
        return _Unpickler(data, self._follow).load()

    def _follow(self, kind: str, number: int) -> Any:
        return self.handles[number] if kind == "handle" else self._stand_in(number)

    def _stand_in(self, number: int) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            message = encode(("callback", (number, args, kwargs)), self.handles)
            kind, value = self._load(self.ask(message))
            if kind == "raised":
                raise getattr(builtins, value)()
            return value

        return stand_in
