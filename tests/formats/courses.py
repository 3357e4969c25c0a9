"""Small courses in the peers' formats, their classes, and the real tools."""

import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

BIN = Path(sys.executable).parent
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def cell(source, kind="code", **metadata):
    extra = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **extra}


def tracked(grade_id, source, *flags, kind="code", **points):
    """A cell with nbgrader's metadata."""
    about = {flag: flag in flags for flag in ("grade", "solution", "locked", "task")}
    return cell(source, kind, nbgrader={"grade_id": grade_id, "schema_version": 3, **about, **points})


def save(path, cells, ids=False):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [each | {"id": f"c{n}"} for n, each in enumerate(cells)] if ids else cells
    path.write_text(
        json.dumps({"cells": cells, "metadata": KERNEL, "nbformat": 4, "nbformat_minor": 4 + ids})
    )
    return path


def cells_of(path):
    return [each | {"source": "".join(each["source"])} for each in json.loads(path.read_text())["cells"]]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tool(name, *args, cwd):
    """Run the real nbgrader or otter, with a home of its own."""
    home = {"HOME": str(cwd.parent), "PATH": f"{BIN}:{os.environ['PATH']}"}
    # A sample student has a cell with `!pip install`, which these tools really run.
    quiet = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PIP_NO_INDEX": "1"}
    command = [BIN / name, *map(str, args)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | home | quiet, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


def nbgrader_marks(course, assignment, column="auto_score"):
    """By student and question. A mark that waits for a person is None."""
    query = f"""
        SELECT s.student_id, n.name, c.name, g.{column} FROM grade g
        JOIN base_cell c ON c.id = g.cell_id JOIN notebook n ON n.id = c.notebook_id
        JOIN submitted_notebook sn ON sn.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = sn.assignment_id
        JOIN assignment a ON a.id = s.assignment_id WHERE a.name = ?"""
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        rows = db.execute(query, (assignment,)).fetchall()
    marks = {}
    for student, notebook, name, score in rows:
        shared = len({row[1] for row in rows if row[2] == name}) > 1
        marks.setdefault(student, {})[f"{notebook}.{name}" if shared else name] = score
    return marks


def otter_run(archive, submission, folder):
    """The total, and the marks by question."""
    folder.mkdir(parents=True, exist_ok=True)
    tool("otter", "run", "-a", archive, "-o", folder, submission, cwd=folder)
    results = json.loads((folder / "results.json").read_text())
    marks = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
    return results.get("score", sum(marks.values())), marks


def marks_of(row):
    """The questions' columns of a row of our grades.csv."""
    return {name: float(value) if value else None for name, value in list(row.items())[4:]}


def ok_test(name, *cases, **settings):
    cases = [{"code": case} if isinstance(case, str) else case for case in cases]
    test = {"name": name, "suites": [{"cases": cases, "type": "doctest"}], **settings}
    return f"OK_FORMAT = True\ntest = {test!r}\n"


def otter_zip(path, tests, files=None, **config):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("otter_config.json", json.dumps(config))
        for name, text in tests.items():
            archive.writestr(f"tests/{name}.py", text)
        for name, text in (files or {}).items():
            archive.writestr(f"files/{name}", text)
    return path
