"""A student's notebook as HTML: its text, maths, code, plots and errors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from autograder.model import Cell, CellRun, Notebook, Output
from autograder.notebooks import names
from autograder.reports import highlight, markup

_SELF_CHECKS = {"role": "check"}  # the handout's tag on its self-check machinery
_LONGEST_UNFOLDED = 13  # lines of that machinery
_LEFT_OUT = Markup('<p class="absent">Too long to show here. This has no effect on the mark.</p>')


@dataclass
class Allowance:
    """What one page may still spend, so that no notebook makes it slow. Usual ones spend a fraction."""

    pieces: int = 3_000  # cells and outputs
    effort: int = 20_000  # on markdown: see markup.effort
    # The rest count characters.
    coloured: int = 30_000
    html: int = 400_000
    text: int = 1_000_000
    images: int = 30_000_000

    def markdown(self, text: str, attachments: Mapping[str, str]) -> Markup:
        self.images -= len(text) + sum(map(len, attachments.values()))
        if self.effort <= 0 or self.images <= 0:
            return self.output(Output("text", text))
        self.effort -= min(markup.effort(text), markup.HEAVIEST)
        return markup.markdown(text, attachments)

    def output(self, output: Output) -> Markup:
        self.pieces -= 1
        if output.kind == "markdown":
            return self.markdown(output.data, {})
        if output.kind == "image":
            return self._image(output.data)
        if output.kind == "html":
            return self._html(output.data)
        return self._plain(output.data)

    def code(self, source: str) -> Markup:
        self.text -= min(len(source), markup.LONGEST)
        if self.text <= 0:
            return _LEFT_OUT
        if len(source) > self.coloured:
            return highlight.uncoloured(markup.shorten(source))
        self.coloured -= len(source)
        return highlight.coloured(source)

    def _image(self, uri: str) -> Markup:
        self.images -= len(uri)
        if self.images <= 0:
            return _LEFT_OUT
        return markup.image(uri, "Plot")

    def _html(self, text: str) -> Markup:
        self.html -= min(len(text), markup.LONGEST)
        self.images -= len(text)
        if self.html <= 0 or self.images <= 0:
            return _LEFT_OUT
        return markup.html(text)

    def _plain(self, text: str) -> Markup:
        self.text -= min(len(text), markup.LONGEST)
        if self.text <= 0:
            return _LEFT_OUT
        return markup.plain(text)


def render(notebooks: Sequence[Notebook], runs: Iterable[CellRun], only: str | None = None) -> list[Markup]:
    """The HTML of each notebook, or of just the cells that define the name `only`."""
    allowance = Allowance()
    run_of = {(run.notebook, run.cell): run for run in runs}
    rendered = []
    for number, notebook in enumerate(notebooks):
        parts: list[str] = []
        for position, cell in enumerate(notebook.cells):
            if only is not None and only not in _defined_in(cell):
                continue
            allowance.pieces -= 1
            if allowance.pieces < 0:
                parts.append(_LEFT_OUT)
                break
            if cell.source.strip() or cell.outputs:
                attributes = (
                    f'class="cell {cell.kind}" id="{anchor(number, position)}" data-n="{position + 1}"'
                )
                body = _cell(cell, run_of.get((number, position)), allowance)
                parts.append(f"<div {attributes}>{body}</div>")
        rendered.append(Markup("".join(parts)))
    return rendered


def anchor(notebook: int, cell: int) -> str:
    """The id of a cell's element, for links to it."""
    return f"cell-{notebook + 1}-{cell + 1}"


def definitions(notebooks: Sequence[Notebook]) -> dict[str, str]:
    """For each top-level name, the anchor of the last cell that defines it."""
    anchors = {}
    for number, notebook in enumerate(notebooks):
        for position, cell in enumerate(notebook.cells[: Allowance.pieces]):
            for name in _defined_in(cell):
                anchors[name] = anchor(number, position)
    return anchors


def _defined_in(cell: Cell) -> frozenset[str]:
    if cell.kind != "code":
        return frozenset()
    return _top_level_names(cell.source[: markup.LONGEST])


@lru_cache(maxsize=512)
def _top_level_names(source: str) -> frozenset[str]:
    # Indented lines are left out, or a method called `predict` would pass for the answer to `predict`.
    unindented = [line for line in source.split("\n") if not line.startswith((" ", "\t"))]
    return names.definitions("\n".join(unindented)).names


def _cell(cell: Cell, run: CellRun | None, allowance: Allowance) -> str:
    if cell.kind == "markdown":
        return f'<div class="prose">{allowance.markdown(cell.source, cell.attachments)}</div>'
    if cell.kind == "raw":
        return allowance.output(Output("text", cell.source))
    return "".join([_source(cell, allowance), *_outputs(cell, run, allowance)])


def _source(cell: Cell, allowance: Allowance) -> str:
    code = allowance.code(cell.source)
    is_machinery = cell.metadata.get("autograder") == _SELF_CHECKS
    if is_machinery and cell.source.count("\n") >= _LONGEST_UNFOLDED:
        return f"<details><summary>Code provided for the self-checks</summary>{code}</details>"
    return code


def _outputs(cell: Cell, run: CellRun | None, allowance: Allowance) -> list[str]:
    """The outputs that the student saved, or else the grader's, and then any error that the grader met."""
    outputs = cell.outputs
    if run and not outputs:
        outputs = run.outputs
    parts = []
    for output in outputs:
        if allowance.pieces < 0:
            break
        parts.append(f'<div class="output prose {output.kind}">{allowance.output(output)}</div>')
    if run and run.error:
        error = markup.plain(markup.shorten(run.error, 4_000))
        parts.append(f'<div class="output error"><b>When the grader ran this cell</b>{error}</div>')
    return parts
