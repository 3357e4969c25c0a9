"""Works out which packages another machine needs to mark an assignment."""

import ast
from importlib import metadata

from autograder.course.fingerprint import own_code
from autograder.formats.imports import package_of
from autograder.model import Assignment

KERNEL = "autograder.formats.export.kernel"
PLOTTING = "matplotlib"  # a notebook can draw through pandas, without importing it


def text(assignment: Assignment) -> bytes:
    """Write an export's requirements.txt, with the versions that the checks were audited with here."""
    modules = {*assignment.imports, *assignment.checks.modules(assignment), *_reached_from(KERNEL), PLOTTING}
    lines = [f"{name}>={public_version(name)}\n" for name in sorted(distributions(modules))]
    return "".join(lines).encode()


def distributions(modules: set[str]) -> set[str]:
    """Name what pip has to install for these modules, besides this package."""
    providers = metadata.packages_distributions()
    names = {name for module in modules for name in providers.get(package_of(module), ())}
    return names - {"autograder"}


def public_version(distribution: str) -> str:
    """Give the installed version without a suffix such as +cpu, which a requirement cannot compare with."""
    return metadata.version(distribution).partition("+")[0]


def _reached_from(start: str) -> set[str]:
    """Give every module that importing `start` leads to, by following the imports of our own code."""
    ours = {_module_name(path): code for path, code in own_code().items()}
    found: set[str] = set()
    pending = {start}
    while pending:
        module = pending.pop()
        found.add(module)
        package = module.rpartition(".")[0]  # is imported first
        pending |= {package, *_imported(ours.get(module, b""))} - found
    return found


def _imported(code: bytes) -> set[str]:
    """Give what a module imports at its top. In `from a import b`, b may be a module too."""
    found: set[str] = set()
    for statement in ast.parse(code).body:
        if isinstance(statement, ast.Import):
            found.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and not statement.level:
            found.update(f"{statement.module}.{alias.name}" for alias in statement.names)
    return found


def _module_name(path: str) -> str:
    return f"autograder/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
