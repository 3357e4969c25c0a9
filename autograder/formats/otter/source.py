"""Reads an autograder.zip."""

import builtins
import contextlib
import doctest
import json
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from otter.nbmeta_config import NBMetadataConfig
from otter.test_files import OKTestFile, TestCase, TestFile, create_test_file

from autograder.course.fingerprint import fingerprint
from autograder.errors import UserError
from autograder.formats import imports, limits
from autograder.formats.otter.checks import Case, OtterChecks, Test
from autograder.formats.shadowing import used_builtins
from autograder.model import Assignment, Question, Scale
from autograder.notebooks.names import names, parse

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
    """Read the zip's assignment, and call it `name` if that is given."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        _unzip(archive, root)
        config = _config(archive, root / "otter_config.json")
        files = _support_files(root / "files")
        tests = _tests(archive, root)
    name = name or _name(archive, config)
    checks = OtterChecks(tests, _seeding(config), _plugins_that_matter(config))
    allowed = limits.read(archive.parent, name, SECONDS)
    return Assignment(
        name=name,
        title=name,
        questions=tuple(Question(t.name, sum(case.points for case in t.cases)) for t in tests.values()),
        handouts=(),
        version=fingerprint(files | {"/checks": msgspec.json.encode([checks, allowed, config])}, python),
        source=archive,
        checks=checks,
        files=files,
        imports=("_sandbox.otter", *_seeded_modules(config)),
        preloads=_imports(tests.values(), files),
        limits=allowed,
        python=python,
        scale=Scale(config.points_possible, config.score_threshold),
    )


def _unzip(archive: Path, root: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(root)
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise UserError(f"{archive} cannot be opened as a zip: {error}.") from None
    (root / "files").mkdir(exist_ok=True)


def _support_files(folder: Path) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _tests(archive: Path, root: Path) -> dict[str, Test]:
    """Read tests/, by the files' stems. Reading one runs it, so that is done among the support files."""
    sys.path.append(str(root / "files"))
    with contextlib.chdir(root / "files"):
        tests = {path.stem: _test(archive, path) for path in _test_files(root)}
    if not tests:
        raise UserError(f"{archive} is not an otter autograder.zip: it has no tests/*.py.")
    if len({test.name for test in tests.values()}) < len(tests):
        raise UserError(f"Two files of tests/ in {archive} have the same `name`. Give each its own.")
    return tests


def _plugins_that_matter(config: _Config) -> tuple[str, ...]:
    plugins: list[str] = []
    for entry in config.plugins:
        if isinstance(entry, str):
            plugins.append(entry)
        else:
            plugins += entry.keys()  # each with its settings
    return tuple(plugin for plugin in plugins if not plugin.endswith(NO_EFFECT_ON_MARKS))


def _imports(tests: Iterable[Test], files: Iterable[str]) -> tuple[str, ...]:
    """Give what the tests import, also within functions, unless they are ready for it to be missing."""
    code = [part for test in tests for part in _code(test.source, test.cases) if "ImportError" not in part]
    return imports.needed([line.strip() for part in code for line in part.splitlines()], files)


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
    """List the test files, with q2 before q10."""
    paths = root.glob("tests/[!.]*.py")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.stem))


def _name(archive: Path, config: _Config) -> str:
    """Name the assignment. `otter assign` calls its zip NAME-autograder_TIME.zip."""
    name = config.assignment_name or re.sub(r"[-_]autograder(_[\dT_]+)?$", "", archive.stem)
    return re.sub(r"[^\w .-]+", "-", name).strip(" .-") or "autograder"


def _seeded_modules(config: _Config) -> tuple[str, ...]:
    if config.seed is None or config.seed_variable:
        return ()
    return SEEDED


def _seeding(config: _Config) -> str:
    """Write the code that otter runs before every cell."""
    if config.seed is None:
        return ""
    if config.seed_variable:
        return f"{config.seed_variable} = {config.seed}"
    return "; ".join(f"__import__('importlib').import_module('{m}').seed({config.seed})" for m in SEEDED)


def _test(archive: Path, path: Path) -> Test:
    try:
        parsed = _parse(path)
        is_doctest = isinstance(parsed, OKTestFile)
        cases = tuple(_case(case, case.body if is_doctest else "") for case in parsed.test_cases)
        source = "" if is_doctest else parsed.source
        code = _code(source, cases)
    except Exception as error:  # the file is the course's own code
        raise UserError(
            f"tests/{path.name} in {archive} cannot be used: {type(error).__name__}: {error}."
        ) from None
    if is_doctest:
        needs = {name for part in code for name in names(part).needs} - vars(builtins).keys()
    else:
        needs = {name for case in parsed.test_cases for name in case.body._get_func_params()}
    return Test(
        name=str(parsed.name),
        cases=cases,
        all_or_nothing=bool(parsed.all_or_nothing),
        source=source,
        needs=tuple(sorted(needs)),
        builtins=tuple(sorted(_builtins_used(code))),
    )


def _case(case: TestCase, doctest_text: str) -> Case:
    return Case(
        name=str(case.name),
        points=case.points,
        hidden=bool(case.hidden),
        doctest=doctest_text,
        success_message=str(case.success_message or ""),
        failure_message=str(case.failure_message or ""),
    )


def _builtins_used(code: list[str]) -> set[str]:
    used: set[str] = set()
    for part in code:
        with contextlib.suppress(SyntaxError):
            used |= {node.id for node in used_builtins(parse(part))}
    return used


def _parse(path: Path) -> TestFile:
    """Let otter read the file. A module that exists only where the tests run is left empty meanwhile."""
    while True:
        try:
            return create_test_file(str(path), NBMetadataConfig())
        except ModuleNotFoundError as error:
            if not error.name or error.name in sys.modules:
                raise
            from unittest.mock import MagicMock

            sys.modules[error.name] = MagicMock(__path__=[], __spec__=None)


def _code(source: str, cases: Iterable[Case]) -> list[str]:
    """Give a test's Python: the file's own, and then each doctest's."""
    code = [source]
    for case in cases:
        examples = doctest.DocTestParser().get_examples(case.doctest)
        code.append("".join(example.source for example in examples))
    return code
