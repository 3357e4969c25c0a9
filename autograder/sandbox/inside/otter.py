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
from typing import Any, Callable, NamedTuple, TypedDict

from . import ipython
from .wire import Description, describe

NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
FETCH = "__otter_fetch__"  # the grader pins this name to a function that gives a test file by its stem


class TestFile(TypedDict):
    """One of otter's test files, as the grader sends it. It has either doctests or a source."""

    size: int  # how many cases it has
    doctests: list[str]
    source: str
    needs: list[str]  # the notebook's names that it uses
    builtins: list[str]  # those that it calls, which a notebook's variable must not hide


class _Checked(NamedTuple):
    failures: list[Description | None]  # one for each case
    undefined: set[str]  # names that the test needed, and the notebook had not yet defined


_checked: dict[str, _Checked] = {}  # by the test file's stem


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
        failures = [run_case(test, index, names) for index in range(test["size"])]
        _checked[question] = _Checked(failures, undefined)

    def check_all(self, *_: object, **__: object) -> None:
        """otter turns these off while it grades."""

    export = to_pdf = add_plugin_files = run_plugin = check_all


def results() -> dict[str, list[Description | None]]:
    """The checks that were made, less those that failed above the answer that they were meant for."""
    return {
        stem: failures
        for stem, (failures, undefined) in _checked.items()
        if not any(failures) or undefined.isdisjoint(_namespace())
    }


def run_case(test: TestFile, index: int, names: dict[str, Any] | None = None) -> Description | None:
    """Run one case, and give what made it fail, if anything did."""
    names = _namespace() if names is None else names
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            if test["doctests"]:
                _run_doctest(test["doctests"][index], _unshadowed(names, test["builtins"]))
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


def _unshadowed(names: dict[str, Any], builtins: list[str]) -> dict[str, Any]:
    """Copy a namespace without the variables that hide these builtins, such as `sum = 3`."""
    hiding = {name for name in builtins if not callable(names.get(name))}
    return {name: value for name, value in names.items() if name not in hiding}


class _Checker(doctest.OutputChecker):
    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        """Also accept `np.True_` for `True`, and the like, which a test written for NumPy 1 expects."""
        if super().check_output(want, got, optionflags):
            return True
        as_in_numpy_1 = NUMPY_SCALAR.sub(lambda found: found[1] or found[2], got)
        return super().check_output(want, as_in_numpy_1, optionflags)


def _run_doctest(text: str, names: dict[str, Any]) -> None:
    test = doctest.DocTestParser().get_doctest(text, names, "test", None, None)
    shell = ipython.running()
    display: Any = shell.display_formatter if shell else types.SimpleNamespace(formatters={})
    formatters, display.formatters = display.formatters, {}  # as in otter, `display()` is not output
    try:
        doctest.DebugRunner(_Checker(), verbose=False).run(test, clear_globs=False)
    finally:
        display.formatters = formatters


class test_case:
    """otter's decorator for a case that is written as a function."""

    def __init__(self, *_: object, **__: object) -> None:
        self.function: Callable[..., Any] = lambda: None

    def __call__(self, function: Callable[..., Any]) -> test_case:
        self.function = function
        return self


_loaded: dict[str, list[test_case]] = {}


def _run_function(test: TestFile, index: int, names: dict[str, Any]) -> None:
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
