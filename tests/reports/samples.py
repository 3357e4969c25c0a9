"""A small graded class for the pages to show, and a browser to show them in."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from autograder import gradebook
from autograder.gradebook import Gradebook
from autograder.model import (
    Assignment,
    Cell,
    CellRun,
    CheckResult,
    Mistake,
    Note,
    Notebook,
    Output,
    Question,
    QuestionResult,
    Result,
    RubricItem,
    Submission,
)
from autograder.reports.publish import publish

PIXEL = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
RUBRIC = (RubricItem(1, "Names the noise"), RubricItem(2, "Explains the optimism"))
HANDOUT = Notebook("lab.ipynb", (Cell("markdown", r"# Means: $\bar y = \frac1n \sum_i y_i$"),))
LAB = Assignment(
    name="lab",
    title="A small lab",
    questions=(
        Question("mean", 2),
        Question("spread", 2),
        Question("why", 3, True, "Why do the splits disagree?", "MODEL-ANSWER", RUBRIC),
    ),
    handouts=(HANDOUT,),
    version="1",
    source=Path("solutions/lab"),
)
OFF_BY_ONE = Mistake("last", "The last value is never added.", "Count what `range` gives.")
RIGHT = QuestionResult("mean", "right", 2, (CheckResult("Averages a list", 2, 2),))
WRONG = QuestionResult(
    "mean",
    "wrong",
    0.5,
    (
        CheckResult("Gives a number", 0.5, 0.5),
        CheckResult("Averages a list", 0, 1.5, "Too low.", "HIDDEN-INPUT"),
    ),
    OFF_BY_ONE,
)
BLANK = QuestionResult("spread", "blank", 0)

SCRIPTS = "\n\n".join(
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "\"'></pre></code></title></textarea><svg onload=alert(1)>",
        "<iframe srcdoc='<script>alert(1)</script>'></iframe>",
        "[link](javascript:alert(1)) <a href='javascript:alert(1)'>link</a>",
        r"$\text{<img src=x onerror=alert(1)>} \href{javascript:alert(1)}{x}$",
        '<a title="$x$ onfocus=alert(1) autofocus" href="https://$\\text{" onfocus="alert(1)}$">link</a>',
        "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)></style>",
        "<style>body{display:none}</style><meta http-equiv=refresh content='0;url=about:blank'>",
        "<form id=points><input name=token></form> ![remote](https://pictures.invalid/a.png)",
    ]
)
SCRIPTED = "<img src=x onerror=alert(1)>"  # a student's id, taken from a file's name


def hand_in(book, student, answer="It is noise.", *, mean=RIGHT, cells=(), runs=(), error="", **fields):
    notebook = Notebook(fields.setdefault("origin", f"{student}.ipynb"), (*HANDOUT.cells, *cells))
    attempt = gradebook.hand_in(book, Submission(student, "lab", (notebook,), **fields))
    why = QuestionResult("why", "written", None, answer=answer) if answer else replace(BLANK, id="why")
    gradebook.record(book, attempt, "1", Result((mean, BLANK, why), tuple(runs), error=error))


def hand_in_scripts(book):
    kinds = ("text", "stderr", "error", "html", "markdown", "image")
    outputs = (*(Output(kind, SCRIPTS) for kind in kinds), Output("image", f'{PIXEL}" onload="alert(1)'))
    source = f"def mean(values):\n    pass\n{SCRIPTS}"
    hand_in(
        book,
        SCRIPTED,
        SCRIPTS,
        mean=replace(WRONG, checks=(CheckResult("Runs", 0, 2, SCRIPTS, SCRIPTS),)),
        cells=[Cell("markdown", SCRIPTS), Cell("raw", SCRIPTS), Cell("code", source, outputs=outputs)],
        runs=[CellRun(0, 3, SCRIPTS)],
        notes=(Note(SCRIPTS, review=True),),
    )


def graded_class(out):
    with Gradebook(out) as book:
        gradebook.register(book, LAB)
        hand_in(book, "sample-1", "The first answer, with $x^2$.")
        hand_in(book, "sample-2", "The second answer.", mean=WRONG)
        hand_in(
            book, "sample-3", "The third answer.", notes=(Note("Chose sample-3 (1).ipynb of two.", True),)
        )
        hand_in(book, "sample-4", "")
        publish(book, "lab")


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


def watch(page, own):
    """A growing list of what must never happen: dialogs, script errors, and requests outside `own`."""
    seen = []
    page.on("dialog", lambda dialog: (seen.append(f"dialog {dialog.message}"), dialog.dismiss()))
    page.on("pageerror", lambda error: seen.append(str(error)))
    page.route(
        lambda url: not url.startswith(own), lambda route: (seen.append(route.request.url), route.abort())
    )
    return seen


def live_parts(page):
    """The elements that could run or load something, whether or not a policy would stop them."""
    return page.evaluate(
        """() => [...document.querySelectorAll("main *")].filter((e) =>
            e.matches("script, style, iframe, form, meta, [href^=javascript], img:not([src^='data:'])")
            || e.getAttributeNames().some((name) => name.startsWith("on"))).map((e) => e.outerHTML)"""
    )
