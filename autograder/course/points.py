"""What each question is worth, read from the checks' text so that no check has to be imported."""

import ast
from dataclasses import dataclass
from pathlib import Path

from autograder.course.settings import text_of
from autograder.errors import UserError
from autograder.notebooks import names

USAGE = 'Write @pytest.mark.question("name", points=1) above it, with a plain name and a number above 0'


@dataclass(frozen=True)
class Declared:
    question: str
    points: float
    where: str


def parse(code: str, path: object, first_line: int = 1) -> ast.Module:
    try:
        return names.parse(code)
    except SyntaxError as error:
        raise UserError(f"{path}, line {first_line - 1 + (error.lineno or 1)}: {error.msg}.") from None


def declared(folder: Path) -> list[Declared]:
    found = []
    for path in sorted(folder.glob("test_*.py")):
        seen = set()
        for node in ast.walk(parse(text_of(path), path)):
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test") and node.col_offset == 0:
                where = f"{path}, line {node.lineno}"
                if node.name in seen:
                    raise UserError(f"{where}: a second `{node.name}` would hide the first. Rename it.")
                seen.add(node.name)
                found.append(_declaration(node, where))
    return found


def _declaration(check: ast.FunctionDef, where: str) -> Declared:
    for decorator in check.decorator_list:
        match decorator:
            case ast.Call(
                func=ast.Attribute(attr="question"),
                args=[ast.Constant(value=str(question))],
                keywords=[ast.keyword(arg="points", value=ast.Constant(value=int(points) | float(points)))],
            ) if points > 0:
                return Declared(question, points, where)
    raise UserError(f"{where}: `{check.name}` does not say what it is worth. {USAGE}.")
