"""Runs cells as Jupyter does, one top-level statement at a time."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import os
import re
import sys
import types
from dataclasses import dataclass
from typing import Any, Callable

from . import ipython, outputs
from .protocol import CellRequest
from .wire import Description, describe

ANY_MAGIC = "[%!]"
NEEDLESS_MAGIC = (
    r"%(?:matplotlib|config|load_ext|reload_ext|autoreload)\b|[%!].*\b(?:pip3?|conda|apt-get)\b.*install"
)
ANNOTATIONS = 0x1000000  # `from __future__ import annotations` lasts from cell to cell
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class _Pause:
    """Where a cell stopped for want of a name, which a later cell may define."""

    needs: str
    position: int
    namespace: dict[str, Any]  # a copy, as it then was


@dataclass
class _Outcome:
    error: Description | None = None  # the first
    value: str | None = None
    stopped: bool = False  # from here on, only imports and new definitions may run
    out_of_memory: bool = False


class Shell:
    def __init__(self) -> None:
        sys.modules["__main__"] = module = types.ModuleType("__main__")
        self.namespace = vars(module)
        self.home = ""  # the scratch folder
        self.on_statement: Callable[[int], None] = lambda position: None
        self._ipython = ipython.start(module)
        self._pins: dict[str, Any] = {}
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._failed_imports: set[str] = set()  # the names that they would have bound
        self._paused: dict[str, _Pause] = {}  # by the cell's name

    def pin(self, stand_ins: dict[str, Any]) -> None:
        """Give these names values that outlast the student's own definitions."""
        self._pins.update(stand_ins)
        self.namespace.update(stand_ins)

    def answer(self, fields: dict[str, Any]) -> dict[str, Any] | None:
        """Run a `CellRequest`, or resume it if it is paused. Gives None if it still lacks its name."""
        cell = CellRequest(**fields)
        pause = self._paused.get(cell.name)
        if pause is None:
            return self._run(cell, first=0, newer={})
        if pause.needs not in self.namespace:
            return None
        del self._paused[cell.name]
        newer = {
            name: value for name, value in self.namespace.items() if pause.namespace.get(name) is not value
        }
        return self._run(cell, first=pause.position, newer=newer)

    def _run(self, cell: CellRequest, first: int, newer: dict[str, Any]) -> dict[str, Any]:
        """Run a cell from statement `first`. `newer` holds what the cells below it have defined."""
        shown = outputs.start(cell.output_limit, draw=cell.show)
        try:
            statements = self._parse(cell.name, cell.source).body
        except Exception as error:
            outcome = _Outcome(describe(error))
        else:
            outcome = self._run_statements(cell, statements, first)
        if outcome.out_of_memory:  # the grader starts again, without this statement
            return {"error": outcome.error, "value": None, "outputs": []}
        self.namespace.update(newer)  # the last definition counts, whichever ran last
        with contextlib.suppress(Exception):
            outputs.show()
        return {"error": outcome.error, "value": outcome.value, "outputs": shown.items}

    def _run_statements(self, cell: CellRequest, statements: list[ast.stmt], first: int) -> _Outcome:
        outcome = _Outcome()
        for position, statement in enumerate(statements[first:], first):
            if position == cell.cut:
                outcome.stopped = True
                continue
            if outcome.stopped and not self._runs_after_a_failure(cell, statement):
                continue
            self.on_statement(position)
            try:
                outcome.value = self._execute(cell, statement, is_last=statement is statements[-1])
            except MemoryError as error:
                return _Outcome(describe(error), out_of_memory=True)
            except BaseException as error:
                if outcome.error is None:
                    outcome.error = describe(error)
                if cell.strict or not self._is_about_this_machine(statement, error):
                    self._stop(cell, position, error, outcome)
            self.namespace.update(self._pins)
            self._come_home()
        return outcome

    def _stop(self, cell: CellRequest, position: int, error: BaseException, outcome: _Outcome) -> None:
        """Stop a cell. If all that it lacks is a name, it can be resumed from here."""
        needs = _undefined_name(error)
        if needs and not outcome.stopped:
            self._paused[cell.name] = _Pause(needs, position, dict(self.namespace))
        outcome.stopped = True

    def _parse(self, name: str, source: str) -> ast.Module:
        """Parse a cell, turning to IPython only if it has magics that matter."""
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        with contextlib.suppress(SyntaxError):
            return ast.parse(source, name)
        source = _without(NEEDLESS_MAGIC, source)
        with contextlib.suppress(SyntaxError):
            return ast.parse(source, name)
        if self._ipython:
            return ast.parse(self._ipython.transform_cell(source), name)
        return ast.parse(_without(ANY_MAGIC, source), name)

    def _execute(self, cell: CellRequest, statement: ast.stmt, *, is_last: bool) -> str | None:
        """Run one statement. Gives the repr of its value, if Jupyter would show one and it is wanted."""
        gives_value = is_last and not cell.source.rstrip().endswith(";")
        if gives_value and isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), cell.name, "eval", self._flags, dont_inherit=True)
        else:
            code = compile(ast.Module([statement], []), cell.name, "exec", self._flags, dont_inherit=True)
        self._flags |= code.co_flags & ANNOTATIONS
        value = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            value = asyncio.run(value)
        if value is None:
            return None
        self.namespace["_"] = value
        return _display(value) if cell.show else None

    def _runs_after_a_failure(self, cell: CellRequest, statement: ast.stmt) -> bool:
        """Imports and new definitions still run, unless the cell is strict: other questions need them."""
        if cell.strict:
            return False
        if isinstance(statement, DEFINITIONS):
            return statement.name not in self.namespace
        return isinstance(statement, IMPORTS)

    def _is_about_this_machine(self, statement: ast.stmt, error: BaseException) -> bool:
        """Is the failure a missing package or folder? That did not stop the cell on the student's machine."""
        if isinstance(statement, IMPORTS):
            self._failed_imports.update(
                (alias.asname or alias.name).split(".")[0] for alias in statement.names
            )
            return True
        if isinstance(error, OSError) and isinstance(statement, ast.Expr):
            return ast.unparse(statement).startswith("os.chdir(")
        if type(error).__name__ == "UsageError":  # an unknown magic
            return True
        return isinstance(error, ImportError) or _undefined_name(error) in self._failed_imports

    def _come_home(self) -> None:
        """Undo an `os.chdir` that left the scratch folder, since there is nothing to read outside it."""
        with contextlib.suppress(OSError):
            if os.getcwd().startswith(self.home):
                return
        os.chdir(self.home)


def _without(magic: str, source: str) -> str:
    """Put `pass` in place of each line that starts with this pattern."""
    return re.sub(rf"(?m)^([ \t]*)(?:{magic}).*$", r"\1pass", source)


def _display(value: object) -> str | None:
    """Add a value to the cell's outputs, and give the start of its repr. A broken repr fails no cell."""
    try:
        text = repr(value)
        outputs.current.write("text", text + "\n")
        return text[:1000]
    except Exception:
        return None


def _undefined_name(error: BaseException) -> str:
    """The name that a NameError is about, or nothing for any other error."""
    if type(error) is not NameError:
        return ""
    found = re.match(r"name '(\w+)'", str(error))
    return found[1] if found else ""
