"""Which global names a cell binds and which it needs, read from its text."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (*FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LONGEST = 100_000  # a longer cell is not parsed on the trusted side
_DEFINITION = re.compile(r"\n(?:[ \t]{0,80}def[ \t]+(\w+)[ \t]*\(|class +(\w+) *[(:]|(\w+)[ \t]*=(?!=))")


@dataclass(frozen=True)
class Names:
    binds: dict[str, frozenset[str]]  # each with the global names that its value may depend on
    needs: frozenset[str]  # read before the cell binds them
    functions: frozenset[str] = frozenset()  # those of `binds` that read other names only when called


@lru_cache(maxsize=8192)
def names(source: str) -> Names:
    try:
        if len(source) <= LONGEST:
            return _scan(_parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    words = frozenset(re.findall(r"[^\W\d]\w*", source[:LONGEST]))
    return Names(dict.fromkeys(definitions(source).names, words), words)


@dataclass(frozen=True)
class Definitions:
    functions: frozenset[str]  # and classes
    variables: frozenset[str]

    @property
    def names(self) -> frozenset[str]:
        return self.functions | self.variables


def definitions(text: str) -> Definitions:
    """What the text seems to define, without parsing it. It need not be valid Python."""
    found = _DEFINITION.findall("\n" + text)
    functions = {function or cls for function, cls, _ in found}
    variables = {variable for _, _, variable in found}
    return Definitions(frozenset(functions - {""}), frozenset(variables - {""}))


def _parse(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            source = re.sub(r"(?m)^([ \t]*)%time(?:it)? ", r"\1", source)
            return ast.parse(re.sub(r"(?m)^([ \t]*)[%!].*$", r"\1pass", source))


def _scan(tree: ast.Module) -> Names:
    bound: dict[str, frozenset[str] | None] = {}
    needs: set[str] = set()
    reads: set[str] = set()
    functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and _is_lazy(node)}

    def read(found: set[str]) -> None:
        reads.update(found)
        needs.update(name for name in found if name not in bound)

    def visit(node: ast.AST) -> None:
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                bound[node.id] = None
            else:
                read({node.id})
        elif isinstance(node, ast.alias):
            bound[(node.asname or node.name).split(".")[0]] = frozenset()
        elif isinstance(node, SCOPES):
            free = _free(node)
            if isinstance(node, FUNCTIONS):
                bound[node.name] = frozenset(free)
            read(free)
        else:
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                read({node.target.id})
            children = list(ast.iter_child_nodes(node))
            for child in reversed(children) if isinstance(node, ast.Assign | ast.AnnAssign) else children:
                visit(child)

    visit(tree)
    anything = frozenset(reads)  # a variable may have been changed by any line of its cell
    binds = {name: anything if uses is None else uses for name, uses in bound.items()}
    return Names(binds, frozenset(needs), frozenset(name for name in functions if bound[name] is not None))


def _is_lazy(function: ast.FunctionDef) -> bool:
    defaults = [*function.args.defaults, *function.args.kw_defaults]
    return not function.decorator_list and all(isinstance(d, ast.Constant | None) for d in defaults)


def _free(scope: ast.AST) -> set[str]:
    loaded, local, outer = set[str](), set[str](), set[str]()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (loaded if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, FUNCTIONS) and node is not scope:
            local.add(node.name)
        elif isinstance(node, ast.Global):
            outer.update(node.names)
        elif isinstance(node, ast.arguments):  # in `def f(X=X)`, the default is the global
            outer.update(d.id for d in (*node.defaults, *node.kw_defaults) if isinstance(d, ast.Name))
    return loaded - local | outer
