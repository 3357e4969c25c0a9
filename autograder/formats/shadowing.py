"""A student's variable called `sum` or `list` must not break a test that uses Python's own."""

import ast
import builtins
import contextlib
from collections.abc import Collection

BUILTINS = "__import__('builtins')"


def used_builtins(tree: ast.AST) -> list[ast.Name]:
    """Where the code calls a builtin, or compares a type with one."""
    places: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            places.append(node.func)
            if getattr(node.func, "id", "") == "isinstance":
                places += [inner for kind in node.args[1:] for inner in ast.walk(kind)]
        elif isinstance(node, ast.Compare) and ast.unparse(node.left).startswith("type("):
            places += [inner for kind in node.comparators for inner in ast.walk(kind)]
    return [node for node in set(places) if isinstance(node, ast.Name) and node.id in vars(builtins)]


def unshadowed(source: str, bound: Collection[str]) -> str:
    """The code, made to pass over any of the names `bound` that then holds no function."""
    if vars(builtins).keys().isdisjoint(bound):
        return source
    lines = source.encode().split(b"\n")
    with contextlib.suppress(SyntaxError):
        tree = ast.parse(source)
        # Before Python 3.12, an f-string cannot hold the quotes that the repair has.
        quoted = {inner for n in ast.walk(tree) if isinstance(n, ast.JoinedStr) for inner in ast.walk(n)}
        for node in sorted(set(used_builtins(tree)) - quoted, key=lambda node: -node.col_offset):
            if node.id in bound:
                line = lines[node.lineno - 1]
                repair = f"({node.id} if {BUILTINS}.callable({node.id}) else {BUILTINS}.{node.id})".encode()
                lines[node.lineno - 1] = line[: node.col_offset] + repair + line[node.end_col_offset :]
    return b"\n".join(lines).decode()
