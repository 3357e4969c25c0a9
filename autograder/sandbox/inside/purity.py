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
    seen = set()

    def cannot_change(value: Any) -> bool:
        kind = type(value)
        if kind in CONSTANTS or id(value) in seen:
            return True
        seen.add(id(value))
        if kind in (tuple, frozenset):
            return all(map(cannot_change, value))
        if kind is FunctionType and value.__globals__ is namespace:
            defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
            return (
                not (value.__closure__ or vars(value))
                and all(map(cannot_change, defaults))
                and is_tame(value.__code__)
            )
        if kind is ModuleType:
            return value.__name__.split(".")[0] in LIBRARIES
        # A library's functions and classes have a name. Its objects, such as a model, have none.
        home, called = (getattr(value, attribute, None) for attribute in ("__module__", "__name__"))
        is_named = isinstance(home, str) and isinstance(called, str) and not SUSPECT.fullmatch(called)
        bound = type(getattr(value, "__self__", None)) not in (type(None), ModuleType)
        return is_named and not bound and str(home).split(".")[0] in (*LIBRARIES, __package__)

    def is_tame(code: CodeType) -> bool:
        names, steps = code.co_names, list(zip(code.co_code[::2], code.co_code[1::2]))
        if {step for step, _ in steps} & UNTAMED or len(names) > 127 or any(map(SUSPECT.fullmatch, names)):
            return False
        shift = sys.version_info >= (3, 11)
        used = {names[n >> shift] for step, n in steps if step == opmap["LOAD_GLOBAL"]}
        imported = {names[n].split(".")[0] for step, n in steps if step == opmap["IMPORT_NAME"]}
        inner = (constant for constant in code.co_consts if type(constant) is CodeType)
        return (
            imported <= LIBRARIES
            and all(map(cannot_change, map(namespace.get, used)))
            and all(map(is_tame, inner))
        )

    try:
        return threading.active_count() == 1 and (
            _is_copied(namespace.get(name)) or cannot_change(namespace[name])
        )
    except Exception:
        return False


def _is_copied(value: Any) -> bool:
    """Is it plain data, of which checks get only a copy?"""
    if type(value) in (list, tuple, set, dict):
        return len(value) < 1000 and all(map(_is_copied, value.values() if type(value) is dict else value))
    if type(value).__module__.split(".")[0] in ("numpy", "pandas") and hasattr(value, "ndim"):
        return sys.modules["numpy"].asarray(value).dtype.kind != "O"
    return type(value) in CONSTANTS
