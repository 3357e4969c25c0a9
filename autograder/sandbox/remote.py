"""Students' objects as the trusted side sees them: values that are copied out, and handles on the rest."""

import builtins
import io
import pickle
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from autograder.sandbox.channel import Garbled, decode
from autograder.sandbox.inside.calls import Calls

# exchange(request, react) sends a request. `react` turns each message that comes back into a reply, or None.
Exchange = Callable[[bytes, Callable[[bytes], bytes | None]], None]
LIBRARY_ERRORS = {"NotFittedError", "LinAlgError", "InvalidParameterError", "TooLarge"}
# No other private name is forwarded: NumPy would follow `__array_interface__` to any address it was given.
FORWARDED = ("__sklearn_clone__", "__sklearn_tags__")


@dataclass(frozen=True)
class Failure:
    """An exception as the sandbox reported it. All but `kind` may carry hidden inputs."""

    types: list[str]
    text: str
    frames: list[tuple[str, int, str]]  # file, line and function, in the student's cells only

    @property
    def kind(self) -> str:
        return next((t for t in self.types if _is_builtin_error(t) or t in LIBRARY_ERRORS), "Exception")

    def __str__(self) -> str:
        return f"{''.join(self.types[:1])[:80]}: {self.text[:2000]}"


def _is_builtin_error(name: str) -> bool:
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


class Raised(Exception):
    """The student's code raised an exception."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure


class _NoAttribute(Raised, AttributeError):
    pass


class Handle:
    """An object that stays in the sandbox, such as a function or a fitted model. It equals only itself."""

    def __init__(self, remote: "Remote", number: int, kind: str) -> None:
        self._remote, self._number, self._kind = remote, number, kind

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._remote.request("call", self, args, kwargs)

    def arguments_after(self, *args: Any, **kwargs: Any) -> Any:
        """Call the function, and give its arguments as it left them."""
        return self._remote.request("arguments_after", self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in FORWARDED:
            raise AttributeError(name)
        return self._remote.request("getattr", self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._remote.request("getitem", self, key)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._remote.request("list", self))

    def __bool__(self) -> bool:
        raise TypeError(f"{self!r} is neither true nor false")

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def __repr__(self) -> str:
        return f"<a {self._kind} in the sandbox>"


class Remote:
    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._callbacks: list[Callable[..., Any]] = []

    def request(self, action: str, *args: Any) -> Any:
        outcome: list[Any] = []

        def react(message: bytes) -> bytes | None:
            match decode(message, lambda *fields: Handle(self, *fields)):
                case (str("value"), value):
                    outcome.extend((value, None))
                case (str("raised"), dict(failure)):
                    outcome.extend((None, convert(failure, Failure)))
                case (str("callback"), (int(n), tuple(args), dict(kwargs))) if 0 <= n < len(self._callbacks):
                    return self._call_back(self._callbacks[n], args, kwargs)
                case _:
                    raise Garbled("not a reply")
            return None

        self._exchange(self._dump((action, *args)), react)
        value, failure = outcome
        if failure:
            raise (_NoAttribute if action == "getattr" else Raised)(failure)
        return value

    def _call_back(self, function: Callable[..., Any], args: Any, kwargs: Any) -> bytes:
        try:
            return self._dump(("value", function(*args, **kwargs)))
        except Exception as error:  # its text could quote the reference
            kind = next(t.__name__ for t in type(error).__mro__ if _is_builtin_error(t.__name__))
            return self._dump(("raised", kind))

    def _dump(self, message: Any) -> bytes:
        remote, file = self, io.BytesIO()

        class Pickler(pickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                if type(value) is Handle:
                    return _Pointer, ("handle", value._number)
                if type(value) is types.FunctionType and _is_private(value):
                    remote._callbacks.append(value)
                    return _Pointer, ("callback", len(remote._callbacks) - 1)
                return NotImplemented

        Pickler(file, protocol=4).dump(message)
        return file.getvalue()


class _Pointer:
    """Only its name is pickled. The sandbox loads it as a way to its handles and our callbacks."""


def _is_private(function: types.FunctionType) -> bool:
    """Is it from the checks or the reference? Then it runs here, and the sandbox gets a stand-in."""
    module = sys.modules.get(function.__module__)
    file = getattr(module, "__file__", None) or ""
    installed = "-packages" in file or (function.__module__ or "").split(".")[0] in sys.stdlib_module_names
    ours = (function.__module__ or "").startswith("autograder.") or "/bundled/" in file
    return not installed or ours or "<" in function.__qualname__


def convert(value: Any, kind: Any) -> Any:
    """Check that a value from the sandbox has the shape that our own worker would give it."""
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, TypeError):
        raise Garbled("not the expected reply") from None


def local(namespace: dict[str, Any]) -> Remote:
    """The course's own code, unconfined, but seen through the same channel as a student's."""
    reactions: list[Any] = []
    calls = Calls(namespace, lambda message: reactions[-1](message))

    def exchange(request: bytes, react: Callable[[bytes], bytes | None]) -> None:
        reactions.append(react)
        try:
            react(calls.answer(request))
        finally:
            reactions.pop()

    return Remote(exchange)
