"""Runs cells as Jupyter does, one top-level statement at a time."""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
import linecache
import os
import re
import subprocess
import sys
import types
from typing import Any, Callable

from . import outputs
from .wire import describe

HARMLESS = (
    r"%(?:matplotlib|config|load_ext|reload_ext|autoreload)\b|[%!].*\b(?:pip3?|conda|apt-get)\b.*install"
)
ANNOTATIONS = 0x1000000  # `from __future__ import annotations` lasts from cell to cell
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def without(magics: str, source: str) -> str:
    return re.sub(rf"(?m)^([ \t]*)(?:{magics}).*$", r"\1pass", source)


def _ipython(module: types.ModuleType) -> Any:
    try:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
    except ImportError:  # a course's own Python may have none
        vars(builtins)["display"] = print
        return None

    class Headless(InteractiveShell):
        def enable_gui(self, gui: object = None) -> None:
            pass

        def enable_matplotlib(self, gui: object = None) -> tuple[None, None]:
            return None, None

        def ask_exit(self) -> None:
            raise SystemExit

        def system(self, cmd: str) -> None:
            done = subprocess.run(self.var_expand(cmd, depth=1), shell=True, capture_output=True)
            print((done.stdout + done.stderr).decode(errors="replace"), end="")

    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor"}})
    return Headless.instance(user_module=module, config=config)


def running_ipython() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


class Shell:
    def __init__(self) -> None:
        sys.modules["__main__"] = module = types.ModuleType("__main__")
        self.namespace = vars(module)
        self.ipython = _ipython(module)
        self.home = ""
        self.progress: Callable[[int], None] = lambda statement: None
        self.pins: dict[str, Any] = {}  # stand-ins that outlast the student's own definitions
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.absent: set[str] = set()  # names whose import failed
        self.waiting: dict[str, tuple[str, int, dict[str, Any]]] = {}

    def run(self, name: str, source: str, cut: int | None, room: int, show: bool, strict: bool) -> Any:
        """Run a cell, treating statement `cut` as failed. A cell that lacked a name resumes where it was."""
        lacked, first, then = self.waiting.get(name, ("", 0, self.namespace))
        if lacked and lacked not in self.namespace:
            return None
        self.waiting.pop(name, None)
        later = {k: v for k, v in self.namespace.items() if then.get(k) is not v} if lacked else {}
        shown = outputs.start(room, draw=show)
        error = value = None
        try:
            body = self._parse(name, source).body
        except Exception as failure:
            body, error = [], describe(failure)
        stopped = False
        for position, node in list(enumerate(body))[first:]:
            stopped = stopped or position == cut
            if position == cut or stopped and (strict or not self._is_worth_saving(node)):
                continue
            self.progress(position)
            try:
                last = node is body[-1] and not source.rstrip().endswith(";")
                value = self._execute(name, node, last, show)
            except BaseException as failure:
                if isinstance(failure, MemoryError):  # the grader starts again, without this statement
                    return {"error": describe(failure), "value": None, "outputs": []}
                error = error or describe(failure)
                if strict or not self._is_about_this_machine(node, failure):
                    lacking = _undefined(failure)
                    if lacking and not stopped:
                        self.waiting[name] = (lacking, position, dict(self.namespace))
                    stopped = True
            self.namespace.update(self.pins)
            self._come_home()
        self.namespace.update(later)  # the last definition counts, whichever ran last
        with contextlib.suppress(Exception):
            outputs.show()
        return {"error": error, "value": value, "outputs": shown.items}

    def _parse(self, name: str, source: str) -> ast.Module:
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        with contextlib.suppress(SyntaxError):
            return ast.parse(source, name)
        source = without(HARMLESS, source)
        with contextlib.suppress(SyntaxError):
            return ast.parse(source, name)
        return ast.parse(
            self.ipython.transform_cell(source) if self.ipython else without("[%!]", source), name
        )

    def _execute(self, name: str, node: ast.stmt, last: bool, show: bool) -> str | None:
        if last and isinstance(node, ast.Expr):
            code = compile(ast.Expression(node.value), name, "eval", self.flags, True)
        else:
            code = compile(ast.Module([node], []), name, "exec", self.flags, True)
        self.flags |= code.co_flags & ANNOTATIONS
        value = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            value = asyncio.run(value)
        if value is None:
            return None
        self.namespace["_"] = value
        with contextlib.suppress(Exception):
            if show:
                text = repr(value)
                outputs.current.write("text", text + "\n")
                return text[:1000]
        return None

    def _is_worth_saving(self, node: ast.stmt) -> bool:
        """After a failure, a cell's imports and new definitions still run: other questions need them."""
        return isinstance(node, IMPORTS) or isinstance(node, DEFINITIONS) and node.name not in self.namespace

    def _is_about_this_machine(self, node: ast.stmt, failure: BaseException) -> bool:
        """A missing package or folder did not stop the cell on the student's machine, so nor does it here."""
        if isinstance(node, IMPORTS):
            self.absent.update((alias.asname or alias.name).split(".")[0] for alias in node.names)
            return True
        if isinstance(failure, OSError) and isinstance(node, ast.Expr):
            return ast.unparse(node).startswith("os.chdir(")
        if type(failure).__name__ == "UsageError":  # an unknown magic
            return True
        return isinstance(failure, ImportError) or _undefined(failure) in self.absent

    def _come_home(self) -> None:
        """Outside the scratch folder there is nothing to read, so `os.chdir` to there is undone."""
        with contextlib.suppress(OSError):
            if os.getcwd().startswith(self.home):
                return
        os.chdir(self.home)


def _undefined(failure: BaseException) -> str:
    found = type(failure) is NameError and re.match(r"name '(\w+)'", str(failure))
    return found[1] if found else ""
