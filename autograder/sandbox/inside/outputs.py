"""Collects what a cell shows. It is also the matplotlib backend, so that `plt.show()` never waits."""

from __future__ import annotations

import io
import sys
from typing import Any

MOST_FIGURES = 12


class Outputs:
    """One cell's outputs, each a kind and its data. `limit` counts characters of text."""

    def __init__(self, limit: int = 0, *, draw: bool = False) -> None:
        self.items: list[list[Any]] = []
        self.characters_left = limit
        self.figures_left = MOST_FIGURES if draw else 0

    def write(self, kind: str, text: str) -> None:
        if self.characters_left <= 0 or not text:
            return
        kept = text[: self.characters_left]
        self.characters_left -= len(text)
        if self.characters_left <= 0:
            kept += "\n[The rest was cut: this cell reached the output limit.]"
        if self.items and self.items[-1][0] == kind:
            self.items[-1][1] += kept
        else:
            self.items.append([kind, kept])


current = Outputs()


class Stream(io.TextIOBase):
    """Takes the place of stdout or stderr, and writes to the current cell's outputs."""

    encoding = "utf-8"

    def __init__(self, kind: str, fd: int) -> None:
        self.kind, self.fd = kind, fd

    def write(self, text: str) -> int:
        current.write(self.kind, text)
        return len(text)

    def fileno(self) -> int:
        return self.fd

    def close(self) -> None:
        pass


def start(limit: int = 0, *, draw: bool = False) -> Outputs:
    """Begin a new collection. By default it keeps nothing."""
    global current
    current = Outputs(limit, draw=draw)
    sys.stdout, sys.stderr = Stream("text", 1), Stream("stderr", 2)
    return current


def show(*_: object, **__: object) -> None:
    """Draw the open figures, if anyone will see them, and close them as Jupyter does."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or not pyplot.get_fignums():
        return
    try:
        for number in pyplot.get_fignums()[: current.figures_left]:
            image = io.BytesIO()
            pyplot.figure(number).savefig(image, format="png", dpi=80)
            current.items.append(["image", image.getvalue()])
            current.figures_left -= 1
    except Exception as error:  # a bad label shows only when drawn, and must not fail the cell
        current.write("text", f"[A figure could not be drawn: {error}]")
    pyplot.close("all")


def __getattr__(name: str) -> Any:
    """Give matplotlib its canvas, which is imported only when a notebook plots."""
    if name != "FigureCanvas":
        raise AttributeError(name)
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    globals()[name] = FigureCanvasAgg  # matplotlib goes on to copy this module's names
    return FigureCanvasAgg
