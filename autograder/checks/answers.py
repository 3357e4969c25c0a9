"""What a check's `student` and `reference` are."""

import contextlib
import copy
import hashlib
import pickle
import sys
import tempfile
import types
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autograder.model import Assignment
from autograder.notebooks.names import names, parse
from autograder.sandbox import scratch
from autograder.sandbox.remote import Remote, local

MOST_REMEMBERED = 100 << 20  # bytes of the reference's results
ENTRY_SIZE = 200  # what each one takes besides its pickle
CANNOT_PICKLE = (pickle.PicklingError, AttributeError, TypeError)


class Missing(Exception):
    """The notebook does not define the name, or leaves it as `...`."""


class Student:
    """A notebook's names, as attributes. Its own members are private, so that they hide none of those."""

    def __init__(self, remote: Remote, former_names: Mapping[str, str] | None = None) -> None:
        self._remote = remote
        self._former_names = former_names or {}  # what the notebook calls questions that were renamed
        self._seen: dict[str, Any] = {}  # a generator can be read only once

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._seen:
            self._seen[name] = self._remote.request("get", self._former_names.get(name, name))
        match self._seen[name]:
            case [value] if value is not ...:
                return copy.deepcopy(value)
        raise Missing(name)


class Reference:
    """The solved notebook's names, as attributes. Each call is made once, however many students need it."""

    def __init__(self, assignment: Assignment) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="autograder-")
        scratch.fill(Path(self._folder.name), assignment.files, None)
        module = types.ModuleType(f"reference_{assignment.version}")
        sys.modules[module.__name__] = module
        self._namespace = vars(module) | {"display": print}
        self._results: dict[bytes, bytes] = {}
        self._room = MOST_REMEMBERED
        sys.path.insert(0, self._folder.name)
        np.random.seed(0)
        for source in assignment.checks.solution():
            self._execute(source, self._namespace)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._namespace:
            raise AttributeError(f"the reference has no `{name}`")
        value = self._namespace[name]
        if isinstance(value, types.FunctionType):
            return lambda *args, **kwargs: self._remembered(name, value, args, kwargs)
        return _copy(value)

    def _remembered(self, name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Call the function, unless it was called with equal arguments before."""
        try:
            call = pickle.dumps((args, kwargs), 4)
        except CANNOT_PICKLE:
            return _listed(function(*args, **kwargs))
        key = hashlib.sha256(name.encode() + call).digest()
        if key in self._results:
            return pickle.loads(self._results[key])
        args, kwargs = pickle.loads(call)  # or the first student's check alone would see what it changed
        result = _listed(function(*args, **kwargs))
        with contextlib.suppress(*CANNOT_PICKLE):
            if self._room > 0:
                self._results[key] = pickle.dumps(result, 4)
                self._room -= len(self._results[key]) + ENTRY_SIZE
        return result

    def _execute(self, source: str, namespace: dict[str, Any]) -> None:
        code = compile(parse(source), "<cell of the reference>", "exec")
        with at_home(self):
            exec(code, namespace)


def at_home(reference: Reference) -> contextlib.AbstractContextManager[None]:
    """Work in the folder that has the assignment's data."""
    return contextlib.chdir(reference._folder.name)


def as_student(reference: Reference, code: str = "") -> Student:
    """The reference in a student's place, with the cell `code` run on top."""
    namespace = dict(reference._namespace)
    namespace.update({name: _copy(namespace[name]) for name in names(code).needs if name in namespace})
    reference._execute(code, namespace)
    return Student(local(namespace))


def names_asked_of(student: Student) -> set[str]:
    """The names that checks have read so far."""
    return set(student._seen)


def _copy(value: Any) -> Any:
    return value if isinstance(value, types.ModuleType) else copy.deepcopy(value)


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) else value
