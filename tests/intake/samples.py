"""Two small assignments, and ways to hand them in."""

import io
import json
import zipfile
from pathlib import Path

from autograder import intake
from autograder.model import Assignment, Person, Question, Roster


def ipynb(*sources):
    """A notebook's bytes. A source that starts with "md:" is a markdown cell."""
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": source[3:]}
        if source.startswith("md:")
        else {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


def answers(name, body, *more):
    functions = {"sums": ("add", "total"), "words": ("shout", "count")}[name]
    cells = [f"def {function}(x):\n    {body}" for function in functions]
    return ipynb(f"md:# All about {name}", "import collections", *cells, *more)


def assignment(name, *ids):
    handout = intake.notebook.read(f"{name}.ipynb", answers(name, "raise NotImplementedError"))
    questions = tuple(Question(id, 5) for id in ids)
    return Assignment(
        name=name,
        title=name.title(),
        questions=questions,
        handouts=(handout,),
        version="1",
        source=Path(),
        files={"given.csv": b"a\n1\n"},
    )


SUMS, WORDS = assignment("sums", "add", "total"), assignment("words", "shout", "count")
BLANK = answers("sums", "raise NotImplementedError")
DONE, OTHER_COPY = answers("sums", "return 1"), answers("sums", "y = 2\n    return y")
DONE_WORDS = answers("words", "return 1")


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def hand_in(folder, names):
    """Write a finished notebook, each with a line of its own, under each name."""
    return write(folder, {name: answers("sums", f"return {n}") for n, name in enumerate(names.split(", "))})


def roster(ids):
    return Roster(Person(id) for id in ids.split())


def last_line(submission, notebook=0):
    return submission.notebooks[notebook].cells[-1].source.splitlines()[-1].strip()


def collect(path, assignments=(SUMS, WORDS), **options):
    """Submissions by student, or by "student words" for that assignment."""
    found = {}
    for submission in intake.collect(path, assignments, **options):
        key = submission.student + " words" * (submission.assignment == "words")
        assert key not in found
        found[key] = submission
    return found


def reviews(submission):
    return " ".join(note.text for note in submission.notes if note.review)


def remarks(submission):
    return " ".join(note.text for note in submission.notes if not note.review)
