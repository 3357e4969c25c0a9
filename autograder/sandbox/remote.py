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

React = Callable[[bytes], bytes | None]  # turns a message into the reply to it, or None if it is the last
Exchange = Callable[[bytes, React], None]  # sends a request, and reacts to each message that comes back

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
        """The most specific of its types that we know by name, and so can safely show."""
        for name in self.types:
            if _is_builtin_error(name) or name in LIBRARY_ERRORS:
                return name
        return "Exception"

    def __str__(self) -> str:
        name = self.types[0] if self.types else ""
        return f"{name[:80]}: {self.text[:2000]}"


def _is_builtin_error(name: str) -> bool:
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


class Raised(Exception):
    """The student's code raised an exception."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure


class _NoAttribute(Raised, AttributeError):
    """Lets `hasattr` work on a handle."""


class Handle:
    """An object that stays in the sandbox, such as a function or a fitted model. It equals only itself."""

    def __init__(self, remote: "Remote", number: int, kind: str) -> None:
        self._remote = remote
        self._number = number
        self._kind = kind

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
    """Makes requests of a namespace. `inside.calls` answers them."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._callbacks: list[Callable[..., Any]] = []

    def request(self, action: str, *args: Any) -> Any:
        """Have the sandbox do one of its actions, and give the value or raise what it raised."""
        value: Any = None
        failure: Failure | None = None

        def react(message: bytes) -> bytes | None:
            nonlocal value, failure
            match decode(message, self._handle):
                case (str("value"), result):
                    value = result
                case (str("raised"), dict(description)):
                    failure = convert(description, Failure)
                case (str("callback"), (int(n), tuple(args), dict(kwargs))) if 0 <= n < len(self._callbacks):
                    return self._call_back(self._callbacks[n], args, kwargs)
                case _:
                    raise Garbled("not a reply")
            return None

        self._exchange(self._dump((action, *args)), react)
        if failure is None:
            return value
        if action == "getattr":
            raise _NoAttribute(failure)
        raise Raised(failure)

    def _handle(self, number: int, kind: str) -> Handle:
        return Handle(self, number, kind)

    def _call_back(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> bytes:
        """Run a function for its stand-in. An error's text could quote the reference, so is left out."""
        try:
            return self._dump(("value", function(*args, **kwargs)))
        except Exception as error:
            names = [kind.__name__ for kind in type(error).__mro__]
            return self._dump(("raised", next(filter(_is_builtin_error, names))))

    def _dump(self, message: object) -> bytes:
        file = io.BytesIO()
        _Pickler(file, self._callbacks).dump(message)
        return file.getvalue()


class _Pickler(pickle.Pickler):
    """Writes a pointer in place of each handle and private function. The latter are added to `callbacks`."""

    def __init__(self, file: io.BytesIO, callbacks: list[Callable[..., Any]]) -> None:
        super().__init__(file, protocol=4)
        self._callbacks = callbacks

    def reducer_override(self, value: Any) -> Any:
        if type(value) is Handle:
            return _Pointer, ("handle", value._number)
        if type(value) is types.FunctionType and _is_private(value):
            self._callbacks.append(value)
            return _Pointer, ("callback", len(self._callbacks) - 1)
        return NotImplemented


class _Pointer:
    """Only its name is pickled. The sandbox loads it as a way to its handles and our callbacks."""


def _is_private(function: types.FunctionType) -> bool:
    """Is it from the checks or the reference? Then it runs here, and the sandbox gets a stand-in."""
    if "<" in function.__qualname__:  # a lambda or a nested function cannot be pickled by name
        return True
    module = function.__module__ or ""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    if module.startswith("autograder.") or "/bundled/" in file:
        return True
    installed = "-packages" in file or module.split(".")[0] in sys.stdlib_module_names
    return not installed


def convert(value: Any, kind: Any) -> Any:
    """Check that a value from the sandbox has the shape that our own worker would give it."""
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, TypeError):
        raise Garbled("not the expected reply") from None


def local(namespace: dict[str, Any]) -> Remote:
    """Give the course's own code, unconfined, but seen through the same channel as a student's."""
    reactions: list[Callable[[bytes], Any]] = []  # one for each open request, the innermost last
    calls = Calls(namespace, lambda message: reactions[-1](message))

    def exchange(request: bytes, react: React) -> None:
        reactions.append(react)
        try:
            react(calls.answer(request))
        finally:
            reactions.pop()

    return Remote(exchange)
