"""What a cell defines, needs and imports, read from its text without running it."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LONGEST = 100_000  # a longer cell is not parsed on the trusted side

_DEFINITION = re.compile(r"\n(?:[ \t]{0,80}def[ \t]+(\w+)[ \t]*\(|class +(\w+) *[(:]|(\w+)[ \t]*=(?!=))")
_TIMING_MAGIC = re.compile(r"^([ \t]*)%time(?:it(?: +-[nrp] ?\d+| +-[tcqo]\b)*)? +", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)


@dataclass(frozen=True)
class Names:
    binds: dict[str, frozenset[str]]  # each with the global names that its value may depend on
    needs: frozenset[str]  # read before the cell binds them
    functions: frozenset[str] = frozenset()  # those of `binds` that read other names only when called


@dataclass(frozen=True)
class Definitions:
    functions: frozenset[str]  # and classes
    variables: frozenset[str]

    @property
    def names(self) -> frozenset[str]:
        return self.functions | self.variables


def parse(source: str) -> ast.Module:
    """Parse a cell that may hold IPython's magics, or raise SyntaxError. Every line keeps its number.

    `%time` leaves the statement that it times. Any other magic or shell command becomes `pass`.
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            untimed = _TIMING_MAGIC.sub(r"\1", source)
            return ast.parse(_OTHER_MAGIC.sub(r"\1pass", untimed))


def try_parse(source: str) -> ast.Module | None:
    """Parse a cell that nobody vouches for. Gives None if it is invalid, too long or too deep."""
    if len(source) > LONGEST:
        return None
    try:
        return parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=8192)
def names(source: str) -> Names:
    """The global names that a cell binds and needs. One that cannot be parsed may need any of its words."""
    tree = try_parse(source)
    if tree is None:
        return _guess(source)
    return names_in(tree)


def names_in(tree: ast.Module) -> Names:
    """The same for code that is parsed already."""
    try:
        return _Scan().run(tree)
    except RecursionError:
        every = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        words = frozenset(node.id for node in every)
        stored = [node.id for node in every if isinstance(node.ctx, ast.Store)]
        defined = [node.name for node in tree.body if isinstance(node, DEFINITIONS)]
        return Names(dict.fromkeys(stored + defined, words), words)


def definitions(text: str) -> Definitions:
    """What the text seems to define, without parsing it. It need not be valid Python."""
    found = _DEFINITION.findall("\n" + text)
    functions = {function or cls for function, cls, _ in found}
    variables = {variable for _, _, variable in found}
    return Definitions(frozenset(functions - {""}), frozenset(variables - {""}))


def imports(source: str) -> tuple[str, ...]:
    """The modules that a cell always imports, in order: none from inside an `if`, `try` or `def`."""
    if "import" not in source:
        return ()
    tree = try_parse(source)
    if tree is None:
        return ()
    found = []
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            found += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            found.append(statement.module)
    return tuple(dict.fromkeys(found))


def _guess(source: str) -> Names:
    words = frozenset(re.findall(r"[^\W\d]\w*", source[:LONGEST]))
    return Names(dict.fromkeys(definitions(source).names, words), words)


class _Scan:
    """Walks a cell in the order in which it runs."""

    def __init__(self) -> None:
        self.bound: dict[str, frozenset[str] | None] = {}  # None for a variable
        self.needs: set[str] = set()
        self.reads: set[str] = set()

    def run(self, tree: ast.Module) -> Names:
        self.visit(tree)
        anything = frozenset(self.reads)  # a variable may have been changed by any line of its cell
        binds = {name: anything if uses is None else uses for name, uses in self.bound.items()}
        lazy = [node.name for node in tree.body if isinstance(node, ast.FunctionDef) and _is_lazy(node)]
        functions = frozenset(name for name in lazy if self.bound[name] is not None)
        return Names(binds, frozenset(self.needs), functions)

    def read(self, found: set[str]) -> None:
        self.reads.update(found)
        self.needs.update(name for name in found if name not in self.bound)

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.bound[node.id] = None
        elif isinstance(node, ast.Name):
            self.read({node.id})
        elif isinstance(node, ast.alias):
            self.bound[(node.asname or node.name).split(".")[0]] = frozenset()
        elif isinstance(node, SCOPES):
            free = _free(node)
            if isinstance(node, DEFINITIONS):
                self.bound[node.name] = frozenset(free)
            self.read(free)
        else:
            self.visit_children(node)

    def visit_children(self, node: ast.AST) -> None:
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            self.read({node.target.id})
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Assign | ast.AnnAssign):
            children.reverse()  # the value is worked out before the target is bound
        for child in children:
            self.visit(child)


def _is_lazy(function: ast.FunctionDef) -> bool:
    """Does defining this function read no other name?"""
    defaults = [*function.args.defaults, *function.args.kw_defaults]
    return not function.decorator_list and all(isinstance(d, ast.Constant | None) for d in defaults)


def _free(scope: ast.AST) -> set[str]:
    """The global names that a function, class or comprehension uses."""
    loaded, local, outer = set[str](), set[str](), set[str]()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            loaded.add(node.id)
        elif isinstance(node, ast.Name):
            local.add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, DEFINITIONS) and node is not scope:
            local.add(node.name)
        elif isinstance(node, ast.Global):
            outer.update(node.names)
        elif isinstance(node, ast.arguments):  # in `def f(X=X)`, the default is the global
            outer.update(d.id for d in (*node.defaults, *node.kw_defaults) if isinstance(d, ast.Name))
    return (loaded - local) | outer
