"""A written answer is the student's own text, whichever handout they hold."""

from dataclasses import replace

import pytest

from autograder import course
from autograder.course.handout import PLACEHOLDER
from autograder.formats import native
from autograder.formats.native.releases import Releases
from autograder.formats.native.written import Reader
from autograder.grading.engine import Engine
from autograder.model import Cell, Submission
from autograder.notebooks.write import dumps
from tests.support import cli, grades, tiny_course

BELOW = "\n# %% [markdown]\n# That was the last qestion. Save your work.\n\n# %%\nlast = 1\n"
EARLIER_QUESTION = """\
# %% [markdown] written="first"
# What is a mean?
# ### BEGIN RUBRIC
# - 1: Says what it is.
# ### END RUBRIC

# %% [markdown] written="why"
"""
SLIPS = {
    "typo in the prompt": ("Why centre", "Why center"),
    "longer prompt": ("the values?", "the values? Be brief."),
    "typo below": ("qestion", "question"),
    "worth": ("- 1: Says why", "- 3: Says why"),
    "renumbered": ('# %% [markdown] written="why"\n', EARLIER_QUESTION),
    "text inserted": ("# That was", "# Well done.\n\n# %% [markdown]\n# That was"),
    "text removed": ("# %% [markdown]\n# That was the last qestion. Save your work.\n", ""),
}
REWRITES = {
    "new prompt": ("Why centre the values?", "Explain what subtracting the mean is for."),
    "shorter prompt": (" the values?", ""),
    "new text below": ("That was the last qestion. Save your work.", "The end."),
}


@pytest.fixture
def folder(tmp_path):
    folder = tiny_course(tmp_path, written=True) / "solutions/tiny"
    with open(folder / "notebook.py", "a") as source:
        source.write(BELOW)
    return folder


def edit(folder, old, new):
    text = (folder / "notebook.py").read_text()
    assert old in text
    (folder / "notebook.py").write_text(text.replace(old, new))


def typed(notebook, old, new):
    cells = tuple(replace(cell, source=cell.source.replace(old, new)) for cell in notebook.cells)
    assert cells != notebook.cells
    return replace(notebook, cells=cells)


def answer(folder, notebook, *earlier):
    assignment = replace(native.assignment(course.read(folder)), earlier_handouts=earlier)
    return Reader(notebook, Releases(assignment)).answer("why").answer


def copies(handout):
    """Answered in its cell, in the prompt's cell, in a cell of their own, and not at all."""
    own_cell = (*handout.cells[:-4], Cell("markdown", "To compare."), *handout.cells[-4:])
    return [
        typed(handout, PLACEHOLDER, "To compare."),
        typed(handout, "the values?", "the values?\n\nTo compare."),
        replace(handout, cells=own_cell),
        handout,
    ]


@pytest.mark.parametrize("change", [*SLIPS, *REWRITES])
def test_an_answer_is_the_same_after_its_handout_changed(folder, change):
    first = course.read(folder).notebook()
    edit(folder, *(SLIPS | REWRITES)[change])
    assert [answer(folder, copy, first) for copy in copies(first)] == ["To compare."] * 3 + [""]


@pytest.mark.parametrize("change", SLIPS)
def test_small_changes_need_no_copy_of_the_earlier_handout(folder, change):
    first = course.read(folder).notebook()
    edit(folder, *SLIPS[change])
    assert [answer(folder, copy) for copy in copies(first)] == ["To compare."] * 3 + [""]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Why centre the values?", "We centre the values to compare."),
        ("Save your work.", "Save your work. To compare."),
        ("That was the last qestion. Save your work.", "To compare."),
    ],
)
def test_what_a_student_typed_over_the_handouts_text_is_kept(folder, old, new):
    assert answer(folder, typed(course.read(folder).notebook(), old, new)).endswith(new)


@pytest.mark.parametrize("fixed", ["Why centre", "Why center"])
def test_an_answer_typed_between_the_sentences_of_a_prompt_is_kept(folder, fixed):
    edit(folder, "the values?", "the values? Why scale them?")
    copy = typed(course.read(folder).notebook(), "values? Why", "values? To compare. Why")
    edit(folder, "Why centre", fixed)
    assert "To compare." in answer(folder, copy)


def test_a_gap_filled_in_the_prompt_is_an_answer(folder):
    edit(folder, "Why centre the values?", "After centring, the mean of the values is ___.")
    assert answer(folder, typed(course.read(folder).notebook(), "___", "0")).endswith("is 0.")


def test_a_hand_mark_outlasts_corrections_and_a_blank_stays_zero(folder, tmp_path):
    cli("build", cwd=tmp_path)
    material = course.read(folder)
    (tmp_path / "in").mkdir()
    for student, text in {"s1": "To compare.", "s2": PLACEHOLDER}.items():
        (tmp_path / f"in/{student}.ipynb").write_bytes(dumps(material.notebook({"why": text})))
    cli("grade", "in", cwd=tmp_path)
    cli("mark", "s1", "why", 1, cwd=tmp_path)
    for change in (REWRITES["new prompt"], SLIPS["typo below"], SLIPS["worth"]):
        edit(folder, *change)
        cli("build", cwd=tmp_path)
    cli("grade", "in", cwd=tmp_path)
    rows = grades(tmp_path / "results")
    assert (rows["s1"]["why"], rows["s2"]["why"], rows["s2"]["status"]) == ("1", "0", "graded")


def test_an_answer_under_a_former_label_is_found_once_the_rename_is_recorded(folder):
    submission = Submission("s1", "tiny", (course.read(folder).notebook({"why": "To compare."}),))
    edit(folder, 'written="why"', 'written="reason"')
    assignment = native.assignment(course.read(folder))
    results = []
    for renamed in ({}, {"why": "reason"}):
        with Engine(replace(assignment, renamed=renamed), 1) as engine:
            results += [result for _, result in engine.grade([("s1", submission)])]
    unrecorded, recorded = results
    [note] = unrecorded.notes
    assert note.review and "`why`" in note.text and "`reason`" in note.text
    assert (recorded.questions[-1].answer, recorded.notes) == ("To compare.", ())
