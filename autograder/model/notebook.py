"""A notebook, as far as marking and feedback need it."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Output:
    """Something a cell showed. For an image, `data` is a data: URI. All of it is untrusted."""

    kind: Literal["text", "stderr", "error", "html", "markdown", "image"]
    data: str


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: tuple[Output, ...] = ()  # as the student saved them: shown, never marked
    attachments: dict[str, str] = field(default_factory=dict)  # name -> data: URI


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]
