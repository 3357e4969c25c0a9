"""`make benchmark`: us and both real peers on the same submissions, in one run, with empty results folders.

    python -m benchmarks.peers [light|stacking ...]

The peers take seconds for each student, so they grade only the first few, and their time for the class is
scaled from that. Every mark that they give is compared with ours.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt

from autograder import course
from autograder.course import sample
from autograder.gradebook import Gradebook, standings
from autograder.grading.engine import cores
from benchmarks import light
from benchmarks.timing import autograder, timed
from tests.formats.courses import nbgrader_marks, otter_run, save, tool
from tests.formats.test_export import filled_in
from tests.support import ROOT

Marks = dict[str, dict[str, float]]
OUR_FORMAT, FLOOR = "autograder, its own format", "the floor"


def with_students(root: Path, students: list[str]) -> Path:
    """A fresh copy of the nbgrader course, with only these students."""
    folder = Path(tempfile.mkdtemp(dir=root)) / "course"
    shutil.copytree(root / "nbgrader", folder, ignore=shutil.ignore_patterns("submitted"))
    for student in students:
        shutil.copytree(root / "nbgrader/submitted" / student, folder / "submitted" / student)
    return folder


def nbgrader(name: str, folder: Path) -> Marks:
    tool("nbgrader", "autograde", name, cwd=folder)
    tool("nbgrader", "generate_feedback", name, cwd=folder)
    return nbgrader_marks(folder, name)


def otter(archive: Path, folder: Path) -> Marks:
    return {
        path.parts[-3]: otter_run(archive, path, folder / "run")[1]
        for path in folder.glob("submitted/*/*/*.ipynb")
    }


def peer(run: Callable[[Path], Marks], root: Path, students: list[str], copies: int) -> tuple[float, Marks]:
    """Seconds for each student, with `copies` of the tool side by side."""
    folders = [with_students(root, students[i::copies]) for i in range(copies)]
    began = time.perf_counter()
    with ThreadPoolExecutor(copies) as pool:
        marks = {student: row for part in pool.map(run, folders) for student, row in part.items()}
    return (time.perf_counter() - began) / len(students), marks


def ours(name: str, submitted: Path, *options: object) -> tuple[float, Marks]:
    """Marks that follow-through touched are left out, since the peers have no such thing."""
    out = Path(tempfile.mkdtemp(dir=submitted.parents[1]))
    seconds = autograder("grade", submitted, "--assignment", name, "--out", out, *options).wall
    with Gradebook(out) as book:
        rows = standings(book, name)
    assert len(list(out.glob("*/feedback/*.html"))) == len(rows)
    return seconds, {
        row.student: {q.id: q.score for q in row.questions if not q.written and not q.result.follow_through}
        for row in rows
    }


def compare(
    name: str, root: Path, our_course: Path, archive: Path, few: int, their_formats: bool
) -> dict[str, float]:
    submitted = root / "nbgrader/submitted"
    students = sorted(path.name for path in submitted.iterdir())
    size, first = len(students), with_students(root, students[:few]) / "submitted"
    formats = {OUR_FORMAT: ("--course", our_course)}
    if their_formats:
        formats["autograder, nbgrader's format"] = ("--nbgrader", root / "nbgrader")
        formats["autograder, otter's format"] = ("--otter", archive)

    seconds, small, marks = {}, {}, {}
    for label, options in formats.items():
        small[label], _ = ours(name, first, *options)
        seconds[label], marks[label] = ours(name, submitted, *options)
    floor = (sys.executable, "-m", "benchmarks.floor", our_course, name)
    seconds[FLOOR] = timed(*floor, submitted, cwd=ROOT).wall
    small[f"{FLOOR}, with every cell"] = timed(*floor, first, "every-cell", cwd=ROOT).wall
    for tool_name, run in (("nbgrader", partial(nbgrader, name)), ("otter", partial(otter, archive))):
        for label, copies in ((tool_name, 1), (f"{tool_name} on {cores()} cores", cores())):
            each, marks[label] = peer(run, root, students[:few], copies)
            seconds[label], small[label] = each * size, each * few

    compared = 0
    for label, rows in marks.items():
        for student, row in rows.items():
            for question, score in marks[OUR_FORMAT][student].items():
                assert abs(row[question] - score) < 1e-4, f"{label} differs on {student}, {question}"
                compared += label != OUR_FORMAT
    print(
        f"\n{name}: all {compared} marks that were compared agree. Seconds, and times faster than each peer:"
    )
    for count, table in ((size, seconds), (few, small)):
        print(f"  {count} students")
        for label, taken in table.items():
            ratios = "".join(f"{table[p] / taken:8.1f}x {p}" for p in ("nbgrader", "otter"))
            print(f"    {label:32}{taken:8.2f}{ratios * (label in formats)}")
    print(f"  We take {seconds[OUR_FORMAT] / seconds[FLOOR]:.2f} times as long as the floor.", flush=True)
    return seconds


def run_light(root: Path) -> None:
    light.write_class(light.nbgrader_course(root / "nbgrader"), 500)
    archive = light.otter_archive(root / "light.zip")
    chart(compare("light", root, light.our_course(root / "ours"), archive, few=30, their_formats=True))


def run_stacking(root: Path) -> None:
    name, folder = "stacking", root / "nbgrader"
    autograder("convert", name, folder, "--to", "nbgrader", "--course", ROOT)
    autograder("convert", name, root / "otter", "--to", "otter", "--course", ROOT)
    tool("nbgrader", "generate_assignment", name, cwd=folder)
    for student, notebook in sample.notebooks(course.read(ROOT / "solutions" / name), 200):
        cells = filled_in(folder / f"release/{name}/{name}.ipynb", notebook)
        save(folder / "submitted" / student / name / f"{name}.ipynb", cells)
    compare(name, root, ROOT, next(root.glob("otter/*/autograder/*.zip")), few=4, their_formats=False)


def chart(seconds: dict[str, float]) -> None:
    labels = sorted(seconds, key=seconds.get)
    colours = ["#2166ac" if label.startswith("autograder") else "#999999" for label in labels]
    figure, axes = plt.subplots(figsize=(8, 3.4), layout="constrained")
    bars = axes.barh(labels, [seconds[label] for label in labels], color=colours)
    axes.bar_label(
        bars, [f"{seconds[label]:,.{int(seconds[label] < 100)}f} s" for label in labels], padding=4
    )
    axes.set(xlabel="Seconds (the peers' are scaled up from 30 submissions)", xmargin=0.12)
    axes.set_title(f"Grading 500 light submissions on {cores()} cores", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs/benchmark.png", dpi=110)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("light", "stacking"):
        with tempfile.TemporaryDirectory() as scratch:
            {"light": run_light, "stacking": run_stacking}[chosen](Path(scratch))
