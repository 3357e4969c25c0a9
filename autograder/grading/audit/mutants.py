"""Small slips made on purpose in the reference. One that keeps full marks shows a gap in the checks."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

from autograder.course.source import Part
from autograder.notebooks.names import parse

OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.Pow: ast.Mult},
    **{ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.And: ast.Or, ast.Or: ast.And},
    **{
        ast.Lt: ast.GtE,
        ast.LtE: ast.Gt,
        ast.Gt: ast.LtE,
        ast.GtE: ast.Lt,
        ast.Eq: ast.NotEq,
        ast.NotEq: ast.Eq,
    },
    **{ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot, ast.IsNot: ast.Is},
}
WORDS = {"min": "max", "argmin": "argmax", "idxmin": "idxmax", "train": "test", "zeros": "ones"}
WORDS |= {new: old for old, new in WORDS.items()} | {
    "mean": "sum",
    "sum": "mean",
    "iloc": "loc",
    "var": "std",
    "std": "var",
}


def mutants(part: Part) -> Iterator[tuple[str, str]]:
    """Each mutant's name, and the question's cell with that one change in it."""
    tree = parse(part.solved)
    codes, names = {ast.unparse(tree)}, Counter[str]()
    for node in list(ast.walk(tree)):
        for field, value in ast.iter_fields(node):
            for position, child in enumerate(value if isinstance(value, list) else [value]):
                for variant in _variants(child) if getattr(child, "lineno", 0) in part.secret else ():
                    setattr(
                        node,
                        field,
                        [*value[:position], variant, *value[position + 1 :]]
                        if isinstance(value, list)
                        else variant,
                    )
                    code = ast.unparse(ast.fix_missing_locations(tree))
                    setattr(node, field, value)
                    if code not in codes:
                        codes.add(code)
                        name = f"{part.question and part.question.id}: {_short(child)} -> {_short(variant)}"
                        names[name] += 1
                        yield name + (f" ({names[name]})" if names[name] > 1 else ""), code


def _variants(node: Any) -> Iterator[Any]:
    def changed(**fields: Any) -> Any:
        variant = copy.copy(node)
        vars(variant).update(fields)
        return variant

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield changed(op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield changed(ops=[OPERATORS[type(op)](), *rest])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1 if isinstance(value, int) else value / 2)
        case ast.Name(id=word, ctx=ast.Load()) if _swapped(word) != word:
            yield changed(id=_swapped(word))
        case ast.Attribute(attr=word) if word in WORDS:
            yield changed(attr=WORDS[word])
        case ast.If() | ast.IfExp():
            yield changed(test=ast.Constant(False))
        case (
            ast.Call(func=ast.Attribute(value=value, attr="copy"))
            | ast.Call(func=ast.Name(id="clone"), args=[value])
        ):
            yield value
        case ast.Call(keywords=keywords):
            yield from (changed(keywords=[k for k in keywords if k is not dropped]) for dropped in keywords)
    if (
        isinstance(node, ast.AugAssign | ast.Break | ast.Continue | ast.Assign)
        or isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
    ):
        yield ast.Pass()


def _swapped(name: str) -> str:
    return (
        WORDS.get(name, name)
        if name in ("min", "max")
        else "_".join(WORDS[w] if w in ("train", "test") else w for w in name.split("_"))
    )


def _short(node: ast.AST) -> str:
    return ast.unparse(node).splitlines()[0].replace('"', "'")
