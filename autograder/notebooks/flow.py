"""Which names a value is worked out from, followed one top-level statement at a time."""

import ast
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from autograder.notebooks.names import SCOPES, names, names_in, try_parse

ONLY_SHOW = ("print", "display")


@dataclass(frozen=True)
class Statement:
    lines: range
    binds: frozenset[str]
    alters: frozenset[str]  # in place, perhaps: `table` in `table["a"] = 1` and in `table.dropna()`
    reads: frozenset[str]
    is_import: bool = False

    @property
    def touches(self) -> frozenset[str]:
        return self.binds | self.alters


@lru_cache(maxsize=4096)
def statements(source: str) -> tuple[Statement, ...]:
    """The cell's top-level statements. A cell that cannot be parsed counts as one."""
    tree = try_parse(source)
    if tree:
        return tuple(map(_statement, tree.body))
    guess = names(source)
    return (Statement(range(source.count("\n") + 2), frozenset(guess.binds), frozenset(), guess.needs),)


def literals(node: ast.AST | None) -> frozenset[object]:
    """The numbers and strings that are written out in the code."""
    if node is None:
        return frozenset()
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return frozenset(value for value in constants if value is not None and value is not ...)


def ingredients(wanted: Iterable[str], program: Collection[Statement]) -> set[str]:
    """These names, and every name that their values may depend on."""
    modules = {name for statement in program if statement.is_import for name in statement.binds}
    inputs: dict[str, set[str]] = {}
    for statement in program:
        # `np.mean(values)` does not make all that uses NumPy depend on `values`.
        for name in statement.binds | (statement.alters - modules):
            inputs.setdefault(name, set()).update(statement.reads)
    found = set(wanted)
    pending = list(found)
    while pending:
        more = inputs.get(pending.pop(), set()) - found
        found |= more
        pending += more
    return found


def _statement(node: ast.stmt) -> Statement:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    first = min([node.lineno, *(each.lineno for each in decorators)])
    found = names_in(ast.Module([node], []))
    return Statement(
        lines=range(first, (node.end_lineno or first) + 1),
        binds=frozenset(found.binds),
        alters=_altered(node),
        reads=found.needs,
        is_import=isinstance(node, ast.Import | ast.ImportFrom),
    )


def _altered(statement: ast.stmt) -> frozenset[str]:
    targets: list[ast.expr] = []
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id=function))) if function in ONLY_SHOW:
                pass
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner), args=arguments)):
                targets += [owner, *arguments]
            case ast.Expr(value=ast.Call(args=arguments)):
                targets += arguments
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                targets.append(node.value)
            case _ if not isinstance(node, SCOPES):
                pending += ast.iter_child_nodes(node)
    return frozenset(filter(None, map(_root, targets)))


def _root(expression: ast.expr) -> str:
    """The `a` of `a.b[0]`."""
    while isinstance(expression, ast.Attribute | ast.Subscript):
        expression = expression.value
    return expression.id if isinstance(expression, ast.Name) else ""
