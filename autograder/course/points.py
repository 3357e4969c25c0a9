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
    """Parse the instructor's code, which starts at that line of that file."""
    try:
        return names.parse(code)
    except SyntaxError as error:
        line = first_line + (error.lineno or 1) - 1
        raise UserError(f"{path}, line {line}: {error.msg}.") from None


def declared(folder: Path) -> list[Declared]:
    """Each check's question and points."""
    return [check for path in sorted(folder.glob("test_*.py")) for check in _declared_in(path)]


def _declared_in(path: Path) -> list[Declared]:
    found: dict[str, Declared] = {}
    for node in parse(text_of(path), path).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            where = f"{path}, line {node.lineno}"
            if node.name in found:
                raise UserError(f"{where}: a second `{node.name}` would hide the first. Rename it.")
            found[node.name] = _declaration(node, where)
    return list(found.values())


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
