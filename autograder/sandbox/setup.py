"""What the sandbox needs to know of an assignment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.model import Assignment, Limits


@dataclass(frozen=True, kw_only=True)
class Setup:
    name: str  # for messages
    limits: Limits
    python: str = ""  # the interpreter for students' code, if not this one
    imports: tuple[str, ...] = ()  # modules for the warm parent to load
    preloads: tuple[str, ...] = ()  # more of them, which may be missing
    private: tuple[Path, ...] = ()  # must stay unreadable, even if inside Python's own folders

    @classmethod
    def of(cls, assignment: Assignment) -> Self:
        return cls(
            name=assignment.name,
            limits=assignment.limits,
            python=assignment.python,
            imports=assignment.imports,
            preloads=assignment.preloads,
            private=(assignment.source, *assignment.private),
        )
