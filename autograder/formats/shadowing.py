"""A student's variable called `sum` or `list` must not break a test that uses Python's own."""

import ast
import builtins
from collections.abc import Collection

BUILTINS = "__import__('builtins')"


def used_builtins(tree: ast.AST) -> set[ast.Name]:
    """Find where the code calls a builtin, or compares a type with one."""
    places: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            places.append(node.func)
        for kind in _types_compared(node):
            places += ast.walk(kind)
    return {node for node in places if isinstance(node, ast.Name) and node.id in vars(builtins)}


def _types_compared(node: ast.AST) -> list[ast.expr]:
    """Give the T of `isinstance(x, T)` or of `type(x) == T`."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
        return node.args[1:]
    if isinstance(node, ast.Compare) and ast.unparse(node.left).startswith("type("):
        return node.comparators
    return []


def unshadowed(source: str, bound: Collection[str]) -> str:
    """Rewrite the code to use the builtin in place of any name in `bound` that then holds no function."""
    if vars(builtins).keys().isdisjoint(bound):
        return source
    try:
        tree = ast.parse(source)  # with magics left out, the columns would be wrong
    except SyntaxError:
        return source
    shadowed = [node for node in used_builtins(tree) - _in_f_strings(tree) if node.id in bound]
    lines = source.encode().split(b"\n")  # columns are counted in bytes
    for node in sorted(shadowed, key=lambda node: node.col_offset, reverse=True):
        line = lines[node.lineno - 1]
        repair = f"({node.id} if {BUILTINS}.callable({node.id}) else {BUILTINS}.{node.id})".encode()
        lines[node.lineno - 1] = line[: node.col_offset] + repair + line[node.end_col_offset :]
    return b"\n".join(lines).decode()


def _in_f_strings(tree: ast.AST) -> set[ast.AST]:
    """Find what cannot be repaired: before Python 3.12, an f-string cannot hold the repair's quotes."""
    strings = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
    return {inner for string in strings for inner in ast.walk(string)}
