"""Times the feedback page, the class report and the marking page on a large class.

    python benchmarks/marking.py [STUDENTS]

The class is generated, not graded: the real penguins handout, with different code, three plots and different
written answers for each student. One in a hundred has a renamed copy of another's code, and a third give the
same written answers. The marking page is the real command, driven by keyboard in Chromium.
"""

import base64
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder import course, gradebook
from autograder.formats import native
from autograder.gradebook import Gradebook
from autograder.model import Assignment, CheckResult, Output, QuestionResult, Result, Submission
from autograder.reports import feedback, look_alikes, report
from autograder.reports.publish import publish

METHODS = ["mean", "sum", "std", "min", "max", "dot", "copy", "round", "ravel", "cumsum", "dropna", "astype"]
WORDS = re.findall(r"\w+", "the error of a model is large because its test rows are one small noisy draw")
MARKS = 60

# From the key going down to the frame after the next student's name is in the page.
STOPWATCH = """() => {
    window.times = [];
    let start;
    addEventListener("keydown", (event) => { start = event.timeStamp; }, true);
    new MutationObserver(() => requestAnimationFrame(() => times.push(performance.now() - start)))
        .observe(document.getElementById("student"), { childList: true });
}"""


def code(rng: random.Random, name: str) -> str:
    def line() -> str:
        a, b, c = (f"{name}{rng.randrange(9)}" for _ in range(3))
        left, right = rng.sample(METHODS, 2)
        return f"    {a} = {b}.{left}({rng.randrange(9)}) {rng.choice('+-*/')} np.{right}({c})"

    return "\n".join(line() for _ in range(7))


def student(assignment: Assignment, n: int) -> tuple[Submission, Result]:
    rng, copies = random.Random(f"rest {n}"), n % 100 == 99
    coder, writer = random.Random(n - 1 if copies else n), random.Random(n if n % 3 else 0)
    handout = assignment.handouts[0]
    cells = []
    plots = 3
    for cell in handout.cells:
        if "raise NotImplementedError" in cell.source:
            body = code(coder, "value" if copies else "v")
            cell = replace(cell, source=re.sub(r" *raise NotImplementedError.*", body, cell.source))
        elif "plt.show()" in cell.source and (plots := plots - 1) >= 0:
            png = base64.b64encode(rng.randbytes(30_000)).decode()
            cell = replace(cell, outputs=(Output("image", f"data:image/png;base64,{png}"),))
        cells.append(cell)
    questions = []
    for q in assignment.questions:
        if q.written:
            answer = " ".join(writer.choices(WORDS, k=70)) + r", as $\sigma^2 / n$ shows."
            questions.append(QuestionResult(q.id, "written", None, answer=answer))
        else:
            share = q.points / 3
            checks = tuple(CheckResult(f"Check {c}", share * (rng.random() < 0.85), share) for c in range(3))
            right = all(check.score for check in checks)
            score = q.points if right else round(sum(check.score for check in checks), 2)
            questions.append(QuestionResult(q.id, "right" if right else "wrong", score, checks))
    notebooks = (replace(handout, cells=tuple(cells)),)
    return Submission(f"sample-{n:05}", assignment.name, notebooks), Result(tuple(questions))


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Seconds of CPU, and on the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    work(*arguments)
    return time.process_time() - cpu, time.perf_counter() - clock


def next_answer_times(out: Path, presses: int) -> list[float]:
    from playwright.sync_api import sync_playwright

    command = [str(Path(sys.executable).with_name("autograder")), "serve", "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            assert server.stdout
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector("body[aria-busy=false]")
            page.evaluate(STOPWATCH)
            for _ in range(presses):
                time.sleep(0.5)  # a very quick marker, so that publishing runs alongside
                page.keyboard.press("1")
                page.keyboard.press("Enter")
                page.wait_for_selector("body[aria-busy=false]")
            time.sleep(0.5)
            return page.evaluate("times")
        finally:
            server.terminate()


def main(size: int) -> bool:
    [assignment] = native.load(course.find(None), "penguins")
    with tempfile.TemporaryDirectory() as folder, Gradebook(Path(folder)) as book:
        gradebook.register(book, assignment)
        for n in range(size):
            submission, result = student(assignment, n)
            gradebook.record(book, gradebook.hand_in(book, submission), assignment.version, result)
        standings = gradebook.standings(book, assignment.name)

        pages = [
            timed(feedback.render, assignment, standing, *student(assignment, n))[0]
            for n, standing in enumerate(standings[:200])
        ]
        print(f"{size} students")
        print(f"feedback: {1000 * statistics.median(pages):.1f} ms of CPU (the first: {1000 * pages[0]:.0f})")
        cpu, clock = timed(report.render, book, assignment, standings)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"report with similarity: {clock:.2f} s, {cpu:.2f} s of CPU; this process peaked at {peak:.0f} MB"
        )
        found = look_alikes.find(assignment, standings, partial(gradebook.submission_of, book))
        pairs = [pair for pair in found if not pair.question]
        planted = sum(pair.students[-1].student.endswith("99") for pair in pairs)
        print(f"copied code: {planted} of {size // 100} pairs found, and {len(pairs) - planted} others")
        if size > 1000:
            return True  # the targets are for 1,000, and a page for everyone would fill a small disk

        publish(book, assignment.name)
        times = sorted(next_answer_times(book.out, min(MARKS, size - 1)))
        median, slow = statistics.median(times), times[int(0.95 * len(times))]
        print(f"save and show the next answer: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
        return clock < 10 and slow < 100


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1000) else "A target was missed.")
