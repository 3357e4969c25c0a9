"""Times each command on small and large classes, against its target where it has one.

python -m benchmarks.commands [overhead|start|scale ...]
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from autograder import course
from autograder.course import sample
from autograder.notebooks.write import dumps
from benchmarks import light
from benchmarks.timing import autograder, timed
from tests.support import AUTOGRADER, ROOT, hand_in, tiny_course


def show(what: str, value: float, unit: str = "s", target: float | None = None) -> None:
    verdict = "" if target is None else f"  (target {target:g}: {'met' if value <= target else 'MISSED'})"
    print(f"{what:62}{value:9.2f} {unit}{verdict}", flush=True)


def sample_class(root: Path, name: str, size: int) -> Path:
    (root / name).mkdir()
    for student, notebook in sample.notebooks(course.read(ROOT / "solutions" / name), size):
        (root / name / f"{student}.ipynb").write_bytes(dumps(notebook))
    return root / name


def overhead(root: Path, size: int = 200) -> None:
    """The grader's own CPU time: all of it, start-up and pages included, less the floor's."""
    submitted = sample_class(root, "penguins", size)
    whole = autograder("grade", submitted, "--out", root / "out", cwd=ROOT)
    floor = timed(sys.executable, "-m", "benchmarks.floor", ROOT, "penguins", submitted, cwd=ROOT)
    show(f"grade, {size} penguins notebooks", whole.wall)
    show("  CPU for each, in all", 1000 * whole.cpu / size, "ms")
    show(
        "  CPU for each, beyond the students' code and the checks",
        1000 * (whole.cpu - floor.cpu) / size,
        "ms",
        100,
    )


def interrupt(root: Path) -> float:
    """Seconds from Ctrl-C, in the middle of endless loops, until no process is left."""
    hand_in(tiny_course(root) / "in", {f"s{n}": ["while True: pass"] for n in range(4)})
    with subprocess.Popen([AUTOGRADER, "grade", "in"], cwd=root, stderr=subprocess.DEVNULL) as run:
        time.sleep(3)
        family, began = psutil.Process(run.pid).children(recursive=True), time.perf_counter()
        run.send_signal(signal.SIGINT)
    assert not psutil.wait_procs(family, 10)[1]
    return time.perf_counter() - began


def start(root: Path) -> None:
    show("--help", autograder("--help").wall, target=0.3)
    show("Ctrl-C", interrupt(root / "endless"), target=2)
    one = sample_class(root, "penguins", 1) / "sample-01.ipynb"
    show("grade, one penguins notebook", autograder("grade", one, cwd=root).wall, target=4)
    show("grade --sample", autograder("grade", "--sample", cwd=root).wall, target=60)
    for command in (
        "doctor",
        "init course",
        "new extra --course course",
        "build --course course",
        "audit extra --course course",
        "convert penguins to-nbgrader --to nbgrader",
        "convert penguins to-otter --to otter",
        "gradescope penguins",
    ):
        show(command, autograder(*command.split(), cwd=root).wall)


def scale(root: Path) -> None:
    seconds = {}
    for size in (1000, 10_000):
        folder = light.our_course(root / str(size))
        light.write_class(light.nbgrader_course(folder / "nbgrader"), size)
        rows = "".join(f'"Student, {n}",{n},sample-{n:05},A,\n' for n in range(size))
        (folder / "sheet.csv").write_text(
            f"Student,ID,SIS Login ID,Section,light (1)\nPoints Possible,,,,10\n{rows}"
        )
        first = autograder("grade", "nbgrader/submitted", cwd=folder, memory=True)
        seconds[size] = first.wall
        show(f"grade, {size} light notebooks", first.wall)
        show("  peak memory of all processes", first.megabytes, "MB", 1000)
        again = autograder("grade", "nbgrader/submitted", cwd=folder)
        show("  again, unchanged", again.wall, target=2 if size == 1000 else None)
        for command in (
            "export",
            "history",
            "mark sample-00007 scale 0.5",
            "export --roster sheet.csv",
            "grade nbgrader/submitted --roster sheet.csv",
            "attempts sample-00007",
            "separate sample-00007",
            "join sample-00007 7",
            "remove sample-00008",
            "regrade sample-00009",
            "award scale",
        ):
            show(f"  {command}", autograder(*command.split(), cwd=folder).wall)
    show("10,000 against 1,000", seconds[10_000] / seconds[1000], "x", 11)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("overhead", "start", "scale"):
        with tempfile.TemporaryDirectory() as scratch:
            {"overhead": overhead, "start": start, "scale": scale}[chosen](Path(scratch))
