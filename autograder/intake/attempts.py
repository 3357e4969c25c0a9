"""Keeps one attempt of the several that Blackboard and Brightspace download."""

from collections import defaultdict
from datetime import datetime

from autograder.intake.files import NOTEBOOK_OR_ZIP, File
from autograder.model import Note


def latest(files: list[File]) -> tuple[list[File], list[Note]]:
    """Keep the files of each assignment's last attempt that has a notebook, and those that have no time."""
    by_task: dict[str, dict[datetime, list[File]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if file.label and file.label.time:
            by_task[file.label.task][file.label.time].append(file)
    counted, notes = {}, []
    for task, attempts in by_task.items():
        with_notebook = [time for time, held in attempts.items() if _has_notebook(held)]
        last = counted[task] = max(with_notebook or attempts)
        if last < max(attempts):
            text = f"The last attempt has no notebook, so that of {last:%Y-%m-%d %H:%M} was marked."
            notes.append(Note(text, review=True))
        elif len(attempts) > 1:
            notes.append(
                Note(f"The last of {len(attempts)} attempts was marked, from {last:%Y-%m-%d %H:%M}.")
            )
    return [file for file in files if _counts(file, counted)], notes


def _has_notebook(files: list[File]) -> bool:
    return any(file.suffix in NOTEBOOK_OR_ZIP for file in files)


def _counts(file: File, counted: dict[str, datetime]) -> bool:
    if not file.label or not file.label.time:
        return True
    return file.label.time == counted[file.label.task]
