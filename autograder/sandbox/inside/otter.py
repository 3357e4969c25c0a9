"""Stands in for the `otter` package, which a course's Python may lack, and runs its two kinds of test.

The warm parent imports this for an otter assignment. It holds no test: each is fetched when it is due.
"""

from __future__ import annotations

import doctest
import inspect
import io
import re
import sys
import types
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, Callable

from .cells import running_ipython
from .wire import describe

NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
FETCH = "__otter_fetch__"  # the grader pins this name to a function that gives a test file by its stem

checked: dict[str, tuple[list[Any], set[str]]] = {}  # stem -> each case's failure or None; undefined names


def _namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


class Notebook:
    def __init__(self, *_: object, **__: object) -> None:
        pass

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> None:
        names = sys._getframe(1).f_globals if global_env is None else global_env
        test = _namespace()[FETCH](question)
        if test is None:
            raise FileNotFoundError(f"There is no test called {question}")
        undefined = {name for name in test["needs"] if name not in names}
        checked[question] = [run_case(test, i, names) for i in range(test["size"])], undefined

    def check_all(self, *_: object, **__: object) -> None:
        """otter turns these off while it grades."""

    export = to_pdf = add_plugin_files = run_plugin = check_all


def results() -> dict[str, list[Any]]:
    """The checks that were made, less those that failed above the answer that they were meant for."""
    return {
        stem: failures
        for stem, (failures, undefined) in checked.items()
        if not any(failures) or undefined.isdisjoint(_namespace())
    }


def run_case(test: dict[str, Any], index: int, names: dict[str, Any] | None = None) -> dict[str, Any] | None:
    """Give what made the case fail, if anything did."""
    names = _namespace() if names is None else names
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            if test["doctests"]:
                shadowing = [name for name in test["builtins"] if not callable(names.get(name))]
                _run_doctest(test["doctests"][index], {k: v for k, v in names.items() if k not in shadowing})
            else:
                _run_function(test, index, names)
    except doctest.UnexpectedException as error:
        return describe(error.exc_info[1])
    except doctest.DocTestFailure as error:
        expected, got = (text.strip() or "nothing" for text in (error.example.want, error.got))
        return describe(AssertionError(f"expected {expected}, got {got}"))
    except BaseException as error:
        return describe(error)
    return None


class _Checker(doctest.OutputChecker):
    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        """A test written for NumPy 1 expects `True` where NumPy 2 prints `np.True_`."""
        as_before = NUMPY_SCALAR.sub(lambda found: found[1] or found[2], got)
        return super().check_output(want, got, optionflags) or super().check_output(
            want, as_before, optionflags
        )


def _run_doctest(text: str, names: dict[str, Any]) -> None:
    test = doctest.DocTestParser().get_doctest(text, names, "test", None, None)
    ipython = running_ipython()
    display = ipython.display_formatter if ipython else types.SimpleNamespace(formatters={})
    formatters, display.formatters = display.formatters, {}  # as in otter, `display()` is not output
    try:
        doctest.DebugRunner(_Checker(), verbose=False).run(test, clear_globs=False)
    finally:
        display.formatters = formatters


class test_case:
    def __init__(self, *_: object, **__: object) -> None:
        self.function: Callable[..., Any] = lambda: None

    def __call__(self, function: Callable[..., Any]) -> test_case:
        self.function = function
        return self


_loaded: dict[str, list[test_case]] = {}


def _run_function(test: dict[str, Any], index: int, names: dict[str, Any]) -> None:
    if index == 0 or test["source"] not in _loaded:  # one file's cases share its globals
        module: dict[str, Any] = {}
        exec(compile(test["source"], "<test>", "exec"), module)
        _loaded[test["source"]] = [value for value in module.values() if isinstance(value, test_case)]
    function = _loaded[test["source"]][index].function
    wanted = inspect.signature(function).parameters
    function(**{name: names if name == "env" else names.get(name) for name in wanted})


_package, _test_files = types.ModuleType("otter"), types.ModuleType("otter.test_files")
vars(_test_files).update(test_case=test_case)
vars(_package).update(Notebook=Notebook, test_files=_test_files, __path__=[], __version__="7.0.0")
sys.modules.update({"otter": _package, "otter.test_files": _test_files})
