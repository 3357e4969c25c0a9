"""Reads source/<assignment>/ with the steps of `nbgrader generate_assignment`, but writes nothing."""

import copy
import glob
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import msgspec
import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator

from autograder.course.fingerprint import fingerprint, imports_of
from autograder.errors import UserError
from autograder.formats import imports, limits
from autograder.formats.export import bundle
from autograder.formats.nbgrader import autotests, settings, stored
from autograder.formats.nbgrader.checks import Master, NbgraderChecks, Role
from autograder.model import Assignment, Question
from autograder.notebooks import read as intake

PRIVATE = ("submitted", "autograded", "feedback", "solution", "source_with_tests", "gradebook.db")
NO_TIMEOUT = 600  # seconds, where the course turns nbgrader's limit off


def read(root: Path, name: str | None, python: str) -> list[Assignment]:
    course = settings.enter(root)
    pattern = str(settings.folder(course, course.source_directory, "\0"))
    before, after = pattern.split("\0")
    notebooks = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}/*.ipynb")
    names = sorted({path.removeprefix(before).split("/")[0] for path in notebooks})
    if not names:
        raise UserError(f"{root} is not an nbgrader course: there is no {before}<assignment>{after}/*.ipynb.")
    if name and name not in names:
        raise UserError(f"There is no assignment called {name!r} in {root}. It has {', '.join(names)}.")
    return [_assignment(course, each, names, python) for each in ([name] if name else names)]


def _assignment(course: CourseDirectory, name: str, names: list[str], python: str) -> Assignment:
    folder, config = settings.folder(course, course.source_directory, name), course.config
    paths = [p for p in sorted(folder.glob("[!.]*.ipynb")) if not utils.is_ignored(str(p), course.ignore)]
    stages = {path: _stages(course, name, path, python) for path in paths}
    masters = {path.name: list(_masters(*notebooks[1:])) for path, notebooks in stages.items()}
    uses = Counter(m.grade_id for cells in masters.values() for m in cells if m.question)
    questions = []
    for path, (solved, *_) in stages.items():
        cells = masters[path.name]
        for i, master in enumerate(cells):
            if master.question and uses[master.grade_id] > 1:
                cells[i] = replace(master, question=f"{path.stem}.{master.grade_id}")
            if master.question:
                questions.append(_question(cells, i, solved.cells[i]))
    if not questions:
        raise UserError(f"{folder} has no test and no cell that is marked by hand.")

    support = map(Path, sorted(utils.find_all_files(str(folder), [*course.ignore, "*.ipynb"])))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in support}
    if (folder / bundle.FILE).exists():  # one of our own exports
        files[bundle.FILE] = (folder / bundle.FILE).read_bytes()
    solutions = [c.source for solved, *_ in stages.values() for c in solved.cells if c.cell_type == "code"]
    used = {f"{module.replace('.', '/')}.py" for module in imports_of(solutions)}
    modules = [data.decode(errors="replace") for file, data in files.items() if file in used]
    needed = imports.needed([*solutions, *modules], files)
    editable = config.Autograde.get("exclude_overwriting", {}).get(name, [])
    defaults = {file: files.pop(file) for file in editable if file in files}
    ignore = preprocessors.IgnorePattern(config=config)
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    due = (
        stored.due(course, name) if method != "none" or "plugin_class" in config.AssignLatePenalties else None
    )
    notebooks = {file: tuple(cells) for file, cells in masters.items()}
    checks = NbgraderChecks(notebooks, defaults, ignore.pattern if ignore.enabled else "", due)
    timeout = preprocessors.Execute(config=config).timeout or 0
    allowed = limits.read(Path(course.root), name, timeout if timeout > 0 else NO_TIMEOUT)
    return Assignment(
        name=name,
        title=name,
        questions=tuple(questions),
        handouts=tuple(intake.read(p.name, msgspec.json.encode(nbs[2])) for p, nbs in stages.items()),
        version=fingerprint(
            files | {"/checks": msgspec.json.encode(checks), "/limits": repr(allowed).encode()}, python
        ),
        source=folder,
        files=files,
        imports=("_sandbox.nbgrader", *needed),
        limits=allowed,
        python=python,
        private=tuple(Path(course.root, part) for part in (course.source_directory, *PRIVATE)),
        checks=checks,
        siblings=tuple(other for other in names if other != name),
    )


def _stages(course: CourseDirectory, name: str, path: Path, python: str) -> list[NotebookNode]:
    """The notebook with its solutions, without them, and as students get it."""

    def after(notebook: NotebookNode, *steps: str) -> NotebookNode:
        notebook = copy.deepcopy(notebook)
        for step in steps:
            notebook, _ = getattr(preprocessors, step)(config=course.config)(notebook, {})
        return notebook

    try:
        solved = MetadataValidator().upgrade_notebook_metadata(nbformat.read(path, 4))
        language = solved.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise ValueError(f"it is written in {language}, and only Python can be graded")
        text = path.read_text("utf-8")
        for cell in solved.cells:  # nbformat makes up the ids that a file lacks, differently each time
            if "id" in cell and f'"{cell.id}"' not in text:
                del cell["id"]
        solved = after(solved, "ClearOutput", "IncludeHeaderFooter")
        solved = autotests.expand(solved, course, name, path, python)
        _add_margins(solved, settings.folder(course, course.release_directory, name) / path.name)
        master = after(solved, "ClearSolutions", "CheckCellMetadata")
        return [solved, master, after(master, "ClearHiddenTests", "ClearMarkScheme")]
    except Exception as error:  # nbgrader raises all kinds
        cause = " ".join(str(error).split())[:300].rstrip(".") or type(error).__name__
        raise UserError(f"{path} cannot be used: {cause}.") from None


def _add_margins(notebook: NotebookNode, released: Path) -> None:
    """A header or footer that was named on nbgrader's command line is only in the release."""
    if released.is_file():
        known = {cell.source for cell in notebook.cells}
        cells = json.loads(released.read_bytes()).get("cells", [])
        cells = [nbformat.from_dict(cell | {"source": "".join(cell["source"])}) for cell in cells]
        header, footer = (
            list(takewhile(lambda cell: cell.source not in known and _role(cell) == "plain", end))
            for end in (cells, cells[::-1])
        )
        notebook.cells = [*header, *notebook.cells, *footer[::-1]]


def _masters(master: NotebookNode, handout: NotebookNode) -> Iterator[Master]:
    for cell, given in zip(master.cells, handout.cells, strict=True):
        role, about = _role(cell), cell.metadata.get("nbgrader", {})
        grade_id = "" if role == "plain" else about["grade_id"]
        marks = (grade_id, float(about["points"])) if role in ("test", "written", "task") else ()
        yield Master(role, cell.cell_type, cell.source, given.source, cell.get("id", ""), grade_id, *marks)


def _role(cell: NotebookNode) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "written" if utils.is_grade(cell) else "answer"
    return "test" if utils.is_grade(cell) else "locked" if utils.is_locked(cell) else "plain"


def _question(cells: list[Master], position: int, solved: NotebookNode) -> Question:
    master = cells[position]
    if master.role == "test":
        return Question(master.question, master.points)
    if master.role == "task":
        prompt, given = master.given, set(master.given.splitlines())
        model = "\n".join(line for line in master.source.splitlines() if line not in given)
    else:
        above = (m.given for m in cells[:position][::-1] if m.kind == "markdown" and not m.question)
        prompt = next(above, "")
        model = f"```python\n{solved.source}\n```" if master.kind == "code" else solved.source
    model = re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", model)
    return Question(master.question, master.points, written=True, prompt=prompt, model_answer=model)
