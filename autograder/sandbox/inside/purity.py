"""Tells which answers cannot change anything by being checked.

Those need no fork, which costs more than most checks do.
When in doubt it says no. A student who makes it lie can spoil only their own later questions.
"""

from __future__ import annotations

import re
import sys
import threading
from dis import opmap
from types import CodeType, FunctionType, ModuleType
from typing import Any

CONSTANTS = (bool, int, float, complex, str, bytes, range, type(None), type(...))
LIBRARIES = {"numpy", "pandas", "scipy", "sklearn"}
LIBRARIES |= {"collections", "copy", "itertools", "math", "random", "statistics"}
UNTAMED = {opmap[f"{verb}_{what}"] for verb in ("STORE", "DELETE") for what in ("GLOBAL", "ATTR")}
UNTAMED.add(opmap["LOAD_NAME"])  # the body of a class
# Ways round the other rules, and the settings of those libraries.
SUSPECT = re.compile(
    r"_.*|set(?!_axis|_index|_params|diff1d|$).*|.*option.*|register.*|errstate|config_context"
    r"|(get|del)attr|globals|locals|vars|eval|exec|open|get_ipython|os|sys"
)


def is_harmless(name: str, namespace: dict[str, Any]) -> bool:
    try:
        if threading.active_count() != 1:
            return False
        return _is_copied(namespace.get(name)) or _Inspector(namespace).cannot_change(namespace[name])
    except Exception:
        return False


class _Inspector:
    """Follows an answer through every global name that it uses."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._seen: set[int] = set()

    def cannot_change(self, value: Any) -> bool:
        kind = type(value)
        if kind in CONSTANTS or id(value) in self._seen:
            return True
        self._seen.add(id(value))
        if kind in (tuple, frozenset):
            return all(map(self.cannot_change, value))
        if kind is FunctionType and value.__globals__ is self._namespace:
            return self._is_stateless(value)
        if kind is ModuleType:
            return value.__name__.split(".")[0] in LIBRARIES
        return _is_library_function(value)

    def _is_stateless(self, function: FunctionType) -> bool:
        if function.__closure__ or vars(function):
            return False
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        return all(map(self.cannot_change, defaults)) and self._is_tame(function.__code__)

    def _is_tame(self, code: CodeType) -> bool:
        names = code.co_names
        steps = list(zip(code.co_code[::2], code.co_code[1::2]))  # each an opcode and its argument
        if any(step in UNTAMED for step, _ in steps) or any(map(SUSPECT.fullmatch, names)):
            return False
        if len(names) > 127:  # a name's position would no longer fit in one byte
            return False
        shift = 1 if sys.version_info >= (3, 11) else 0
        used = {names[n >> shift] for step, n in steps if step == opmap["LOAD_GLOBAL"]}
        imported = {names[n].split(".")[0] for step, n in steps if step == opmap["IMPORT_NAME"]}
        inner = (constant for constant in code.co_consts if type(constant) is CodeType)
        return (
            imported <= LIBRARIES
            and all(map(self.cannot_change, map(self._namespace.get, used)))
            and all(map(self._is_tame, inner))
        )


def _is_library_function(value: Any) -> bool:
    """Is it a library's function or class, or a stand-in? These have a name, and a model has none."""
    module = getattr(value, "__module__", None)
    name = getattr(value, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str) or SUSPECT.fullmatch(name):
        return False
    is_method = type(getattr(value, "__self__", None)) not in (type(None), ModuleType)
    return not is_method and module.split(".")[0] in (*LIBRARIES, __package__)


def _is_copied(value: Any) -> bool:
    """Is it plain data, of which checks get only a copy?"""
    if type(value) in (list, tuple, set, dict):
        return len(value) < 1000 and all(map(_is_copied, value.values() if type(value) is dict else value))
    if type(value).__module__.split(".")[0] in ("numpy", "pandas") and hasattr(value, "ndim"):
        return sys.modules["numpy"].asarray(value).dtype.kind != "O"
    return type(value) in CONSTANTS
