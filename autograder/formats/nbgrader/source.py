"""Reads source/<assignment>/ with the steps of `nbgrader generate_assignment`, but writes nothing."""

import copy
import glob
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator

from autograder.course.fingerprint import fingerprint
from autograder.errors import UserError
from autograder.formats import imports, limits, listing
from autograder.formats.export import bundle
from autograder.formats.nbgrader import autotests, settings, stored
from autograder.formats.nbgrader.checks import Master, NbgraderChecks, Role
from autograder.model import Assignment, Question
from autograder.notebooks.names import imports as cell_imports
from autograder.notebooks.read import read as read_notebook

PRIVATE = ("submitted", "autograded", "feedback", "solution", "source_with_tests", "gradebook.db")
NO_TIMEOUT = 600  # seconds, where the course turns nbgrader's limit off
DELIMITER = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?")


@dataclass(frozen=True)
class _Stages:
    """One notebook on its way from the source to the students."""

    path: Path
    solved: NotebookNode
    master: NotebookNode  # without its solutions
    handout: NotebookNode  # without its hidden tests too


def read(root: Path, name: str | None, python: str) -> list[Assignment]:
    """Read the named assignment of the course, or all of them."""
    course = settings.enter(root)
    before, after = str(settings.folder(course, course.source_directory, "\0")).split("\0")
    notebooks = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}/*.ipynb")
    names = sorted({path.removeprefix(before).split("/")[0] for path in notebooks})
    if not names:
        raise UserError(f"{root} is not an nbgrader course: there is no {before}<assignment>{after}/*.ipynb.")
    if name and name not in names:
        raise UserError(f"There is no assignment called {name!r} in {root}. It has {', '.join(names)}.")
    private = _private(course)
    assignments = []
    for chosen in [name] if name else names:
        siblings = tuple(other for other in names if other != chosen)
        assignments.append(replace(_assignment(course, chosen, python), private=private, siblings=siblings))
    return assignments


def _private(course: CourseDirectory) -> tuple[Path, ...]:
    """Give what students' code must not read, and wherever the links among the sources lead."""
    root = Path(course.root)
    linked = listing.walk(root, course.source_directory, skip=lambda path: False).link_targets
    return (*(root / part for part in (course.source_directory, *PRIVATE)), *sorted(linked))


def _assignment(course: CourseDirectory, name: str, python: str) -> Assignment:
    folder = settings.folder(course, course.source_directory, name)
    paths = [p for p in sorted(folder.glob("[!.]*.ipynb")) if not utils.is_ignored(str(p), course.ignore)]
    notebooks = [_stages(course, name, path, python) for path in paths]
    masters = _with_unique_questions({each.path.name: list(_masters(each)) for each in notebooks})
    questions = tuple(q for each in notebooks for q in _questions(masters[each.path.name], each.solved))
    if not questions:
        raise UserError(f"{folder} has no test and no cell that is marked by hand.")

    files = _support_files(course, folder)
    needed = _imports(notebooks, files)
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    defaults = {file: files.pop(file) for file in editable if file in files}
    checks = NbgraderChecks(masters, defaults, _harmless_stderr(course), _penalised_after(course, name))
    allowed = limits.read(Path(course.root), name, _timeout(course))
    return Assignment(
        name=name,
        title=name,
        questions=questions,
        handouts=tuple(read_notebook(n.path.name, msgspec.json.encode(n.handout)) for n in notebooks),
        version=fingerprint(files | {"/checks": msgspec.json.encode([checks, allowed])}, python),
        source=folder,
        checks=checks,
        files=files,
        imports=("_sandbox.nbgrader", *needed),
        limits=allowed,
        python=python,
    )


def _support_files(course: CourseDirectory, folder: Path) -> dict[str, bytes]:
    """Read the files that nbgrader puts beside a notebook. It follows a link to a file, not to a folder."""
    paths = map(Path, sorted(utils.find_all_files(str(folder), [*course.ignore, "*.ipynb"])))
    files = {}
    for path in paths:
        name = path.relative_to(folder)
        if path.is_file() and not any(map(listing.is_litter, name.parts)):
            files[name.as_posix()] = path.read_bytes()
    if (folder / bundle.FILE).exists():  # one of our own exports
        files[bundle.FILE] = (folder / bundle.FILE).read_bytes()
    return files


def _imports(notebooks: list[_Stages], files: dict[str, bytes]) -> tuple[str, ...]:
    """Give what the solved notebooks import, themselves or through a support file."""
    cells = [cell.source for each in notebooks for cell in each.solved.cells if cell.cell_type == "code"]
    used = {f"{module.replace('.', '/')}.py" for cell in cells for module in cell_imports(cell)}
    helpers = [data.decode(errors="replace") for name, data in files.items() if name in used]
    return imports.needed([*cells, *helpers], files)


def _harmless_stderr(course: CourseDirectory) -> str:
    ignore = preprocessors.IgnorePattern(config=course.config)
    return ignore.pattern if ignore.enabled else ""


def _penalised_after(course: CourseDirectory, name: str) -> datetime | None:
    """Give the due date, if the course has a late penalty."""
    has_method = course.config.LateSubmissionPlugin.get("penalty_method", "none") != "none"
    has_plugin = "plugin_class" in course.config.AssignLatePenalties
    if has_method or has_plugin:
        return stored.due(course, name)
    return None


def _timeout(course: CourseDirectory) -> float:
    timeout = preprocessors.Execute(config=course.config).timeout
    if timeout is None or timeout <= 0:
        return NO_TIMEOUT
    return timeout


def _stages(course: CourseDirectory, name: str, path: Path, python: str) -> _Stages:
    def after(notebook: NotebookNode, *steps: str) -> NotebookNode:
        notebook = copy.deepcopy(notebook)
        for step in steps:
            notebook, _ = getattr(preprocessors, step)(config=course.config)(notebook, {})
        return notebook

    try:
        solved = after(_open(path), "ClearOutput", "IncludeHeaderFooter")
        solved = autotests.expand(solved, course, name, path, python)
        _add_margins(solved, settings.folder(course, course.release_directory, name) / path.name)
        master = after(solved, "ClearSolutions", "CheckCellMetadata")
        return _Stages(path, solved, master, after(master, "ClearHiddenTests", "ClearMarkScheme"))
    except Exception as error:  # nbgrader raises all kinds
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise UserError(f"{path} cannot be used: {cause}.") from None


def _open(path: Path) -> NotebookNode:
    notebook = MetadataValidator().upgrade_notebook_metadata(nbformat.read(path, 4))
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise ValueError(f"it is written in {language}, and only Python can be graded")
    text = path.read_text("utf-8")
    for cell in notebook.cells:  # nbformat makes up the ids that a file lacks, differently each time
        if "id" in cell and f'"{cell.id}"' not in text:
            del cell["id"]
    return notebook


def _add_margins(notebook: NotebookNode, released: Path) -> None:
    """Add a header or footer that was named on nbgrader's command line, and so is only in the release."""
    if not released.is_file():
        return
    known = {cell.source for cell in notebook.cells}

    def is_added(cell: NotebookNode) -> bool:
        return cell.source not in known and _role(cell) == "plain"

    saved = json.loads(released.read_bytes()).get("cells", [])
    cells = [nbformat.from_dict(cell | {"source": "".join(cell["source"])}) for cell in saved]
    header = list(takewhile(is_added, cells))
    footer = list(takewhile(is_added, reversed(cells)))
    notebook.cells = [*header, *notebook.cells, *reversed(footer)]


def _masters(notebook: _Stages) -> Iterator[Master]:
    for cell, given in zip(notebook.master.cells, notebook.handout.cells, strict=True):
        master = Master(_role(cell), cell.cell_type, cell.source, given.source, cell.get("id", ""))
        if master.role != "plain":
            master = replace(master, grade_id=cell.metadata.nbgrader["grade_id"])
        if master.role in ("test", "written", "task"):
            master = replace(master, question=master.grade_id, points=float(cell.metadata.nbgrader["points"]))
        yield master


def _role(cell: NotebookNode) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "written" if utils.is_grade(cell) else "answer"
    if utils.is_grade(cell):
        return "test"
    if utils.is_locked(cell):
        return "locked"
    return "plain"


def _with_unique_questions(notebooks: dict[str, list[Master]]) -> dict[str, tuple[Master, ...]]:
    """Put the notebook's name before a question's, where two notebooks share the grade_id."""
    uses = Counter(master.question for masters in notebooks.values() for master in masters)

    def unique(master: Master, file: str) -> Master:
        if master.question and uses[master.question] > 1:
            return replace(master, question=f"{Path(file).stem}.{master.question}")
        return master

    return {file: tuple(unique(master, file) for master in masters) for file, masters in notebooks.items()}


def _questions(masters: Sequence[Master], solved: NotebookNode) -> Iterator[Question]:
    text_above = ""
    for master, cell in zip(masters, solved.cells, strict=True):
        if master.role == "test":
            yield Question(master.question, master.points)
        elif master.role == "task":
            yield _written(master, prompt=master.given, model=_mark_scheme(master))
        elif master.role == "written" and master.kind == "code":
            yield _written(master, prompt=text_above, model=f"```python\n{cell.source}\n```")
        elif master.role == "written":
            yield _written(master, prompt=text_above, model=cell.source)
        elif master.kind == "markdown":
            text_above = master.given


def _mark_scheme(task: Master) -> str:
    given = set(task.given.splitlines())
    return "\n".join(line for line in task.source.splitlines() if line not in given)


def _written(master: Master, prompt: str, model: str) -> Question:
    model = DELIMITER.sub("", model)
    return Question(master.question, master.points, written=True, prompt=prompt, model_answer=model)
