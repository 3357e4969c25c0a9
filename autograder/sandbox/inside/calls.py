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


class Calls:
    """`ask` carries a message to the grader and waits for the reply, when students' code calls a stand-in."""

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
        calls = self

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return calls._follow if name == "_Pointer" else super().find_class(module, name)

        return Unpickler(io.BytesIO(data)).load()

    def _follow(self, kind: str, number: int) -> Any:
        return self.handles[number] if kind == "handle" else self._stand_in(number)

    def _stand_in(self, number: int) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            kind, value = self._load(self.ask(encode(("callback", (number, args, kwargs)), self.handles)))
            if kind == "raised":
                raise getattr(builtins, value)()
            return value

        return stand_in
