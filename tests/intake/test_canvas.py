"""Several uploads of one student in one folder, as two Canvas downloads leave them."""

from dataclasses import replace

import pytest

from autograder import intake
from tests.intake.samples import (
    BLANK,
    DONE,
    DONE_WORDS,
    OTHER_COPY,
    SUMS,
    WORDS,
    answers,
    collect,
    hand_in,
    last_line,
    remarks,
    reviews,
    roster,
    write,
    zipped,
)

LONGER, SHORTER = OTHER_COPY, DONE


def uploads(folder, files, assignment=SUMS):
    write(folder, {f"onestudent_1001_{name}": data for name, data in files.items()})
    return collect(folder, [assignment])["1001"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("5001_hw.ipynb", "7001_hw-1.ipynb"),
        ("999_hw-1.ipynb", "7001_hw-2.ipynb"),
        ("5001_hw.ipynb", "7001_hw (1).ipynb"),
        ("5001_hw.ipynb", "7001_hw-0b7e6c52-7d1f-4c0a-9a51-3f2f6f1f9d10.ipynb"),
    ],
)
def test_the_later_upload_counts_and_not_the_longer(tmp_path, earlier, later):
    found = uploads(tmp_path, {earlier: LONGER, later: SHORTER})
    assert (last_line(found), found.lms.sequence, reviews(found)) == ("return 1", 7001, "")
    assert (found.origin, found.files) == (f"onestudent_1001_{later}", {})
    assert "uploaded after" in remarks(found)


def test_a_later_zip_counts_with_its_own_files(tmp_path):
    earlier = zipped({"hw.ipynb": LONGER, "helper.py": "old"})
    later = zipped({"hw.ipynb": SHORTER, "helper.py": "new"})
    found = uploads(tmp_path, {"5001_hw.zip": earlier, "7001_hw-1.zip": later})
    assert (last_line(found), found.files, reviews(found)) == ("return 1", {"helper.py": b"new"}, "")


def test_a_later_upload_under_another_name_counts_and_comes_up_for_review(tmp_path):
    found = uploads(tmp_path, {"5001_hw.ipynb": LONGER, "7001_better.ipynb": SHORTER})
    assert last_line(found) == "return 1"
    assert "Two different copies" in reviews(found)


@pytest.mark.parametrize(
    ("later", "cause"),
    [(BLANK, "blank handout"), (DONE[:90], "truncated"), (b"", "empty"), (DONE_WORDS, "not part of this")],
)
def test_a_later_upload_with_no_work_in_it_leaves_the_earlier_for_review(tmp_path, later, cause):
    found = uploads(tmp_path, {"5001_hw.ipynb": LONGER, "7001_hw-1.ipynb": later})
    assert (last_line(found), found.lms.sequence) == ("return y", 5001)
    assert cause in reviews(found)


def test_an_earlier_release_of_the_handout_is_blank_too(tmp_path):
    first = answers("sums", "raise NotImplementedError", "values = [1, 2, 30]")
    corrected = replace(SUMS, earlier_handouts=(intake.notebook.read("sums.ipynb", first),))
    found = uploads(tmp_path, {"5001_hw.ipynb": DONE, "7001_hw-1.ipynb": first}, corrected)
    assert "blank handout" in reviews(found)


@pytest.mark.parametrize("earlier", [BLANK, DONE[:90]])
def test_a_bad_upload_that_was_replaced_needs_no_review(tmp_path, earlier):
    found = uploads(tmp_path, {"5001_hw.ipynb": earlier, "7001_hw-1.ipynb": DONE})
    assert (last_line(found), reviews(found)) == ("return 1", "")


def test_lateness_is_that_of_the_upload_that_counts(tmp_path):
    found = collect(hand_in(tmp_path / "a", "one_1001_5001_hw.ipynb, one_LATE_1001_7001_hw-1.ipynb"))["1001"]
    assert (found.lms.late, reviews(found)) == (True, "")
    found = collect(hand_in(tmp_path / "b", "one_LATE_1001_5001_hw.ipynb, one_1001_7001_hw-1.ipynb"))["1001"]
    assert not found.lms.late and "Two different copies" in reviews(found)


def test_a_later_helper_replaces_the_earlier_but_a_second_table_does_not(tmp_path):
    files = {"900_hw.ipynb": LONGER, "901_helper.py": "old", "7002_helper-1.py": "new"}
    files |= {"7003_t.csv": "first", "7004_t-1.csv": "second"}
    files["7001_hw-1.ipynb"] = answers("sums", "return 1", "open('t.csv'), open('t-1.csv')")
    found = uploads(tmp_path, files).files
    assert (found["helper.py"], found["t.csv"], found["t-1.csv"]) == (b"new", b"first", b"second")


def test_each_of_several_notebooks_has_its_own_last_upload(tmp_path):
    handouts = (replace(SUMS.handouts[0], name="p1.ipynb"), replace(WORDS.handouts[0], name="p2.ipynb"))
    files = {"5001_p1.ipynb": DONE, "5002_p2.ipynb": answers("words", "y = 2\n    return y")}
    found = uploads(tmp_path, files | {"7001_p2-1.ipynb": DONE_WORDS}, replace(SUMS, handouts=handouts))
    assert [notebook.name for notebook in found.notebooks] == ["p1.ipynb", "p2.ipynb"]
    assert (last_line(found, 1), found.lms.sequence, reviews(found)) == ("return 1", 7001, "")


def test_a_roster_of_other_ids_takes_nobody_out_of_a_canvas_download(tmp_path):
    hand_in(tmp_path, "one_1001_5001_s2_hw.ipynb, two_1002_5002_hw.ipynb, three_1003_5003_hw.ipynb")
    assert sorted(collect(tmp_path, roster=roster("s2 5002"))) == ["1001", "1002", "1003"]
