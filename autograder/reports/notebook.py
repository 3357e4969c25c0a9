"""A student's notebook as HTML: its text, maths, code, plots and errors."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from autograder.model import Cell, CellRun, Notebook, Output
from autograder.reports import markup

_SET_UP = {"role": "check"}  # the handout's tag on its self-check machinery
_LEFT_OUT = Markup('<p class="absent">Too long to show here. This has no effect on the mark.</p>')


@dataclass
class Allowance:
    """What one page may still spend, so that no notebook makes it slow. Usual ones spend a fraction."""

    pieces: int = 3_000
    effort: int = 20_000
    html: int = 400_000
    text: int = 1_000_000
    images: int = 30_000_000

    def markdown(self, text: str, attachments: Mapping[str, str]) -> Markup:
        self.images -= len(text) + sum(map(len, attachments.values()))
        if self.effort > 0 and self.images > 0:
            self.effort -= min(markup.effort(text), markup.HEAVIEST)
            return markup.markdown(text, attachments)
        return self.output(Output("text", text))

    def output(self, output: Output) -> Markup:
        kind, data = output.kind, output.data
        self.pieces -= 1
        if kind == "markdown":
            return self.markdown(data, {})
        if kind == "image":
            self.images -= len(data)
            return markup.image(data, "Plot") if self.images > 0 else _LEFT_OUT
        if kind == "html":
            self.html -= min(len(data), markup.LONGEST)
            self.images -= len(data)
            return markup.html(data) if self.html > 0 and self.images > 0 else _LEFT_OUT
        self.text -= min(len(data), markup.LONGEST)
        return markup.plain(data) if self.text > 0 else _LEFT_OUT

    def code(self, source: str) -> Markup:
        self.text -= min(len(source), markup.LONGEST)
        return markup.code(source) if self.text > 0 else _LEFT_OUT


def render(notebooks: Sequence[Notebook], runs: Iterable[CellRun], only: str | None = None) -> list[Markup]:
    """The HTML of each notebook, or of just the cells that define the name `only`."""
    allowance = Allowance()
    run_of = {(run.notebook, run.cell): run for run in runs}
    rendered = []
    for n, notebook in enumerate(notebooks):
        parts: list[str] = []
        for c, cell in enumerate(notebook.cells):
            if only is not None and only not in _names(cell):
                continue
            run = run_of.get((n, c))
            allowance.pieces -= 1
            if allowance.pieces < 0:
                parts.append(_LEFT_OUT)
                break
            if cell.source.strip() or cell.outputs:
                body = _cell(cell, run, allowance)
                parts.append(
                    f'<div class="cell {cell.kind}" id="{anchor(n, c)}" data-n="{c + 1}">{body}</div>'
                )
        rendered.append(Markup("".join(parts)))
    return rendered


def anchor(notebook: int, cell: int) -> str:
    return f"cell-{notebook + 1}-{cell + 1}"


def definitions(notebooks: Sequence[Notebook]) -> dict[str, str]:
    """For each top-level name, the anchor of the last cell that defines it."""
    return {
        name: anchor(n, c)
        for n, notebook in enumerate(notebooks)
        for c, cell in enumerate(notebook.cells[: Allowance.pieces])
        for name in _names(cell)
    }


def _names(cell: Cell) -> list[str]:
    return _defined(cell.source[: markup.LONGEST]) if cell.kind == "code" else []


@lru_cache(maxsize=512)
def _defined(source: str) -> list[str]:
    return [
        "".join(names) for names in re.findall(r"^(?:(?:def|class) +(\w+)|(\w+) *=)", source, re.MULTILINE)
    ]


def _cell(cell: Cell, run: CellRun | None, allowance: Allowance) -> str:
    if cell.kind == "markdown":
        return f'<div class="prose">{allowance.markdown(cell.source, cell.attachments)}</div>'
    if cell.kind == "raw":
        return allowance.output(Output("text", cell.source))
    parts: list[str] = [allowance.code(cell.source)]
    if cell.metadata.get("autograder") == _SET_UP and cell.source.count("\n") > 12:
        parts = [f"<details><summary>Code provided for the self-checks</summary>{parts[0]}</details>"]
    for output in cell.outputs or (run.outputs if run else ()):
        if allowance.pieces < 0:
            break
        parts.append(f'<div class="output prose {output.kind}">{allowance.output(output)}</div>')
    if run and run.error:
        error = markup.plain(markup.shorten(run.error, 4_000))
        parts.append(f'<div class="output error"><b>When the grader ran this cell</b>{error}</div>')
    return "".join(parts)
