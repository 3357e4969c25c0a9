"""Reads an autograder.zip."""

import ast
import builtins
import contextlib
import doctest
import json
import re
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import msgspec
from otter.nbmeta_config import NBMetadataConfig
from otter.test_files import OKTestFile, create_test_file

from autograder.course.fingerprint import fingerprint
from autograder.errors import UserError
from autograder.formats import imports, limits
from autograder.formats.otter.checks import Case, OtterChecks, Test
from autograder.formats.shadowing import used_builtins
from autograder.model import Assignment, Question, Scale
from autograder.notebooks.names import names

SECONDS = 60  # for one cell or case. otter itself has no limit.
SEEDED = ("numpy.random", "random")
NO_EFFECT_ON_MARKS = ("RateLimiting", "GmailNotifications")


class _Config(msgspec.Struct):
    """The settings that matter here. otter's own class for them cannot be imported without pandas."""

    assignment_name: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None
    seed: int | None = None
    seed_variable: str | None = None
    lang: str = "python"
    grade_from_log: bool = False
    plugins: list[str | dict[str, Any]] = []


def read(archive: Path, name: str | None, python: str) -> Assignment:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(folder)
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
            raise UserError(f"{archive} cannot be opened as a zip: {error}.") from None
        root = Path(folder)
        config = _config(archive, root / "otter_config.json")
        (root / "files").mkdir(exist_ok=True)
        support = sorted(path for path in (root / "files").rglob("*") if path.is_file())
        files = {path.relative_to(root / "files").as_posix(): path.read_bytes() for path in support}
        sys.path.append(str(root / "files"))
        with contextlib.chdir(root / "files"):
            tests = {path.stem: _test(archive, path) for path in _test_files(root)}
    if not tests:
        raise UserError(f"{archive} is not an otter autograder.zip: it has no tests/*.py.")
    if len({test.name for test in tests.values()}) < len(tests):
        raise UserError(f"Two files of tests/ in {archive} have the same `name`. Give each its own.")

    name = name or _name(archive, config)
    plugins = [
        plugin for entry in config.plugins for plugin in ([entry] if isinstance(entry, str) else entry)
    ]
    unrun = tuple(plugin for plugin in plugins if not plugin.endswith(NO_EFFECT_ON_MARKS))
    checks = OtterChecks(tests, _seeding(config), unrun)
    allowed = limits.read(archive.parent, name, SECONDS)
    code = [part for test in tests.values() for part in _code(test) if "ImportError" not in part]
    lines = [line.strip() for part in code for line in part.splitlines()]  # also those within functions
    return Assignment(
        name=name,
        title=name,
        questions=tuple(Question(t.name, sum(case.points for case in t.cases)) for t in tests.values()),
        handouts=(),
        version=fingerprint(
            files | {"/checks": msgspec.json.encode(checks), "/settings": repr((allowed, config)).encode()},
            python,
        ),
        source=archive,
        files=files,
        imports=("_sandbox.otter", *SEEDED * (config.seed is not None and not config.seed_variable)),
        preloads=imports.needed(lines, files),
        limits=allowed,
        python=python,
        checks=checks,
        scale=Scale(config.points_possible, config.score_threshold),
    )


def _config(archive: Path, path: Path) -> _Config:
    try:
        config = msgspec.convert(json.loads(path.read_bytes()) if path.exists() else {}, _Config)
    except ValueError as error:
        raise UserError(f"{path.name} in {archive} cannot be read: {error}.") from None
    if config.lang != "python":
        raise UserError(f"{archive} is for the language {config.lang}, and only Python can be graded.")
    if config.grade_from_log:
        raise UserError(
            f"{archive} sets grade_from_log, and logs are not read. Build it without that setting."
        )
    return config


def _test_files(root: Path) -> list[Path]:
    """With q2 before q10."""
    paths = root.glob("tests/[!.]*.py")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.stem))


def _name(archive: Path, config: _Config) -> str:
    """`otter assign` calls its zip NAME-autograder_TIME.zip."""
    name = config.assignment_name or re.sub(r"[-_]autograder(_[\dT_]+)?$", "", archive.stem)
    return re.sub(r"[^\w .-]+", "-", name).strip(" .-") or "autograder"


def _seeding(config: _Config) -> str:
    if config.seed is None:
        return ""
    if config.seed_variable:
        return f"{config.seed_variable} = {config.seed}"
    return "; ".join(f"__import__('importlib').import_module('{m}').seed({config.seed})" for m in SEEDED)


def _test(archive: Path, path: Path) -> Test:
    try:
        parsed = _parse(path)
        is_ok = isinstance(parsed, OKTestFile)
        cases = tuple(
            Case(
                str(case.name),
                case.points,
                bool(case.hidden),
                case.body if is_ok else "",
                str(case.success_message or ""),
                str(case.failure_message or ""),
            )
            for case in parsed.test_cases
        )
        source = "" if is_ok else parsed.source
        code = _code(Test("", cases, False, source, (), ()))
    except Exception as error:  # the file is the course's own code
        raise UserError(
            f"tests/{path.name} in {archive} cannot be used: {type(error).__name__}: {error}."
        ) from None
    if is_ok:
        needs = {name for part in code for name in names(part).needs} - vars(builtins).keys()
    else:
        needs = {name for case in parsed.test_cases for name in case.body._get_func_params()}
    called: set[str] = set()
    for part in code:
        with contextlib.suppress(SyntaxError):
            called |= {node.id for node in used_builtins(ast.parse(part))}
    found = (tuple(sorted(needs)), tuple(sorted(called)))
    return Test(str(parsed.name), cases, bool(parsed.all_or_nothing), source, *found)


def _parse(path: Path) -> Any:
    """Only names and points are read here, so a module that exists only where the tests run is left empty."""
    while True:
        try:
            return create_test_file(str(path), NBMetadataConfig())
        except ModuleNotFoundError as error:
            if not error.name or error.name in sys.modules:
                raise
            from unittest.mock import MagicMock

            sys.modules[error.name] = MagicMock(__path__=[], __spec__=None)


def _code(test: Test) -> list[str]:
    examples = (doctest.DocTestParser().get_examples(case.doctest) for case in test.cases)
    return [test.source, *("".join(example.source for example in case) for case in examples)]
