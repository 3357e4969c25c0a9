"""Small slips made on purpose in the reference. One that keeps full marks shows a gap in the checks."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course.source import Part
from autograder.notebooks.names import parse

OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
OPPOSITES = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("idxmin", "idxmax"),
    ("train", "test"),
    ("zeros", "ones"),
    ("mean", "sum"),
    ("var", "std"),
]
WORDS = dict(OPPOSITES) | {second: first for first, second in OPPOSITES} | {"iloc": "loc"}


def mutants(question: str, part: Part) -> Iterator[tuple[str, str]]:
    """Each mutant's name, and the question's cell with that one change in it."""
    tree = parse(part.solved)
    seen = {ast.unparse(tree)}
    uses: Counter[str] = Counter()
    for parent, field, node in list(_nodes(tree)):
        if getattr(node, "lineno", 0) not in part.secret:
            continue
        for variant in _variants(node):
            with _replaced(parent, field, node, variant):
                code = ast.unparse(ast.fix_missing_locations(tree))
            if code in seen:
                continue
            seen.add(code)
            name = f"{question}: {_short(node)} -> {_short(variant)}"
            uses[name] += 1
            yield (name if uses[name] == 1 else f"{name} ({uses[name]})"), code


def _nodes(tree: ast.AST) -> Iterator[tuple[ast.AST, str, ast.AST]]:
    """Each node, after its parent and the parent's field that holds it."""
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            yield from ((parent, field, child) for child in children if isinstance(child, ast.AST))


@contextmanager
def _replaced(parent: ast.AST, field: str, node: ast.AST, variant: ast.AST) -> Iterator[None]:
    original = getattr(parent, field)
    if isinstance(original, list):
        setattr(parent, field, [variant if child is node else child for child in original])
    else:
        setattr(parent, field, variant)
    yield
    setattr(parent, field, original)


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    yield from _with_another_value(node)
    yield from _with_something_left_out(node)
    match node:
        case ast.AugAssign() | ast.Assign() | ast.Break() | ast.Continue() | ast.Expr(value=ast.Call()):
            yield ast.Pass()


def _with_another_value(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield _changed(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield _changed(node, ops=[OPERATORS[type(op)](), *rest])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1 if isinstance(value, int) else value / 2)
        case ast.Name(id=word, ctx=ast.Load()) if _swapped(word) != word:
            yield _changed(node, id=_swapped(word))
        case ast.Attribute(attr=word) if word in WORDS:
            yield _changed(node, attr=WORDS[word])


def _with_something_left_out(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.If() | ast.IfExp():
            yield _changed(node, test=ast.Constant(value=False))
        case ast.Call(func=ast.Attribute(value=value, attr="copy")):
            yield value
        case ast.Call(func=ast.Name(id="clone"), args=[value]):
            yield value
        case ast.Call(keywords=keywords):
            for dropped in keywords:
                yield _changed(node, keywords=[keyword for keyword in keywords if keyword is not dropped])


def _changed(node: ast.AST, **fields: object) -> ast.AST:
    variant = copy.copy(node)
    vars(variant).update(fields)
    return variant


def _swapped(name: str) -> str:
    """The name with `min` for `max`, or `train` for `test`, or the other way round."""
    if name in ("min", "max"):
        return WORDS[name]
    return "_".join(WORDS[word] if word in ("train", "test") else word for word in name.split("_"))


def _short(node: ast.AST) -> str:
    return ast.unparse(node).splitlines()[0].replace('"', "'")
