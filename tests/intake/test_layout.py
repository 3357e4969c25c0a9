"""Whose each file is, and which assignment it is for."""

import os
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from autograder import intake
from autograder.errors import UserError
from autograder.model import Person, Roster
from tests.intake.samples import (
    BLANK,
    DONE,
    DONE_WORDS,
    OTHER_COPY,
    SUMS,
    WORDS,
    answers,
    collect,
    ipynb,
    remarks,
    reviews,
    write,
    zipped,
)

LAYOUTS = {
    "s1.ipynb, s2.ipynb": "s1, s2",
    "s1/hw.ipynb, s2/anything.ipynb": "s1, s2",
    "s1/hw.ipynb": "s1",
    "s1/thoughts.ipynb": "s1",
    "one/hw.ipynb, one/hw (1).ipynb": "one",
    "one/one_v1.ipynb, one/one_v2.ipynb, one/scratch.ipynb": "one",
    "wrapper/s1.ipynb": "s1",
    "download/one.ipynb, download/two.ipynb": "one, two",
    "wrapper/one.ipynb, wrapper/two.ipynb, wrapper/three.ipynb, wrapper/four.ipynb": "one, two, three, four",
    "wrapper/one/hw.ipynb, wrapper/two/hw.ipynb": "one, two",
    "cs101/a/hw.ipynb, cs101/b/hw.ipynb, cs101/c/hw.ipynb, cs101/d/hw.ipynb": "a, b, c, d",
    "one/ml1.ipynb, late/two/ml1.ipynb, three/hw.ipynb": "one, two, three",
    "one/draft.ipynb, one/final.ipynb": "one",
    "s1/left.ipynb, s1/right.ipynb": "s1",
    "one/left.ipynb, one/right.ipynb, two/left.ipynb, two/right.ipynb": "one, two",
    "one/a1.ipynb, two/a1.ipynb, three/a1.ipynb, three/a2.ipynb": "one, two, three",
    "one/thoughts.ipynb, two/mine.ipynb": "one, two",
    "s1.ipynb, s2.ipynb, extension/s4.ipynb, unwell/s5.ipynb": "s1, s2, s4, s5",
    "s1/hw.ipynb, s2/hw.ipynb, unwell/s4/hw.ipynb": "s1, s2, s4",
    "one.ipynb, two.ipynb, extension/four.ipynb": "one, two, four",
    "cs101/cs101_s1.ipynb, cs101/cs101_s2.ipynb": "cs101_s1, cs101_s2",
    "s1@example.edu.ipynb, S1.ipynb, s1.ipynb": "s1@example.edu, S1, s1",
    "outer/inner/s1/hw.ipynb, outer/inner/s2/hw.ipynb": "s1, s2",
    "cs101/term2/s1.ipynb, cs101/term2/s2.ipynb": "s1, s2",
    "submissions/one/hw.ipynb": "one",
    "sums/s1.ipynb, words/s1.ipynb, words/s2.ipynb": "s1, s1 words, s2 words",
    "s1/sums/hw.ipynb, s1/words/hw.ipynb, s2/sums/hw.ipynb": "s1, s1 words, s2",
    "s1/sums.ipynb, s1/words.ipynb": "s1, s1 words",
    "monday/s1.ipynb, monday/s2.ipynb, friday/s3.ipynb, friday/s4.ipynb": "s1, s2, s3, s4",
    "s1.ipynb, late/s2.ipynb, section-b/s3.ipynb": "s1, s2, s3",
    "s1/left.ipynb, s1/right.ipynb, s2/left.ipynb, s2/right.ipynb": "s1, s2",
    "s1/left.ipynb, s1/right.ipynb, s2.ipynb": "s1, s2",
    "s1/deep/er/still/hw.ipynb, s2.ipynb": "s1, s2",
    "one/sums/hw.ipynb, one/essay/a.ipynb, one/quiz/b.ipynb": "one",
    "submission_1/hw.ipynb, submission_2/hw.ipynb": "submission_1, submission_2",
    "s1 (1).ipynb, s2.ipynb, s2-Copy1.ipynb, Copy of s3.ipynb": "s1, s2, s3",
    "hw.ipynb, hw (1).ipynb": "hw, hw (1)",
    "hw_1_2_one.ipynb, hw_1_2_two.ipynb": "hw_1_2_one, hw_1_2_two",
    "Ab.ipynb, ab.ipynb, Zoé Two.ipynb, 学生.ipynb, j.r.ipynb": "Ab, ab, Zoé Two, 学生, j.r",
    "s1.IPYNB, s2.ipynb.txt, s3.ipynb.json, s4.json, s5.txt, s6": "s1, s2, s3, s4, s5, s6",
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(("names", "students"), LAYOUTS.items())
def test_each_layout_gives_its_students(tmp_path, names, students, as_zip):
    files = {name: DONE_WORDS if "words" in name else DONE for name in names.split(", ")}
    path = write(tmp_path, {"all.zip": zipped(files)}) / "all.zip" if as_zip else write(tmp_path, files)
    found = collect(path)
    assert sorted(found) == sorted(students.split(", "))
    assert all(s.notebooks and not reviews(s) for s in found.values())


@pytest.mark.parametrize(("names", "students"), [(["one", "two"], ["one", "two"]), (["hw"], ["cs101"])])
def test_a_folder_named_like_an_id_is_a_class_if_it_holds_other_names(tmp_path, names, students):
    (tmp_path / "cs101").mkdir()
    for name in names:
        (tmp_path / "cs101" / f"{name}.ipynb").write_bytes(DONE)
    assert [each.student for each in intake.collect(tmp_path / "cs101", [SUMS])] == students


def test_zips_of_one_student_and_of_a_class(tmp_path):
    otter = {"sums.ipynb": DONE, ".OTTER_LOG": "x", "__zip_filename__": "x", "sums.pdf": "%PDF"}
    files = {
        "s1.zip": zipped({"hw.ipynb": DONE}),
        "s2.zip": zipped({"s9/s8.ipynb": DONE, "s9/helper.py": "x = 1"}),
        "s3/sums_2026_11_02T09_15_00_123456.zip": zipped(otter),
        "s4_2026_11_02T09_15_00_123456.zip": zipped(otter),
        "submissions.zip": zipped({"s5.ipynb": DONE, "s6.zip": zipped({"hw.ipynb": DONE})}),
    }
    found = collect(write(tmp_path, files))
    assert sorted(found) == ["s1", "s2", "s3", "s4_2026_11_02T09_15_00_123456", "s5", "s6"]
    assert (found["s2"].files, found["s3"].files) == ({"helper.py": b"x = 1"}, {})
    assert list(collect(tmp_path / "s1.zip")) == ["s1"]


def test_blank_handouts_in_a_zipped_course_folder_are_not_hand_ins(tmp_path):
    course = zipped({"sums/sums.ipynb": BLANK, "words/words.ipynb": DONE_WORDS})
    [(key, submission)] = collect(write(tmp_path, {"s1.zip": course})).items()
    assert (key, reviews(submission)) == ("s1 words", "")


def test_one_notebook_or_one_students_folder(tmp_path):
    write(tmp_path, {"s1.ipynb": DONE, "s2/hw.ipynb": DONE, "s3.pdf": "%PDF"})
    assert list(collect(tmp_path / "s1.ipynb")) == ["s1"]
    assert list(collect(tmp_path / "s2/hw.ipynb")) == list(collect(tmp_path / "s2")) == ["s2"]


def test_other_assignments_folders_are_skipped_when_one_is_named(tmp_path):
    write(tmp_path, {"sums/s1.ipynb": DONE, "words/s1.ipynb": DONE_WORDS, "words/s2.ipynb": DONE_WORDS})
    [submission] = collect(tmp_path, [SUMS], others=["words"]).values()
    assert (submission.student, submission.notes) == ("s1", ())


def test_a_stray_file_joins_its_students_folder(tmp_path):
    assert list(collect(write(tmp_path, {"s0.ipynb": DONE, "s1.txt": "", "s1 (1)/a.pdf": ""}))) == [
        "s0",
        "s1",
    ]


def test_a_roster_settles_doubtful_names(tmp_path):
    write(tmp_path, {"one/left.ipynb": DONE, "one/right.ipynb": DONE})
    assert list(collect(tmp_path, roster=Roster([Person("left")]))) == ["left", "right"]
    assert list(collect(tmp_path, roster=Roster([Person("one")]))) == ["one"]
    write(tmp_path, {"two_sums_final.ipynb": DONE})
    assert "taken to be the work of two" in remarks(
        collect(tmp_path, roster=Roster([Person("one"), Person("two")]))["two"]
    )


def test_one_id_in_two_places_is_never_merged_silently(tmp_path):
    files = {"s1.ipynb": DONE, "s1 (1).ipynb": OTHER_COPY, "s2.ipynb": DONE, "late/s2.ipynb": OTHER_COPY}
    found = collect(write(tmp_path, files))
    assert "s1 (1).ipynb was marked" in reviews(found["s1"])
    assert "late/s2.ipynb was marked" in reviews(found["s2"])


def test_nobody_is_dropped_for_having_no_notebook(tmp_path):
    files = {
        "s1.ipynb": DONE_WORDS,
        "s2.pdf": "%PDF",
        "s3/.ipynb_checkpoints/a.ipynb": DONE,
        "s4.rar": "Rar!",
    }
    files |= {
        "s5.py": "",
        "s6.zip": "PK",
        "s1.pdf": "%PDF",
        "README.txt": "",
        "marks.csv": "",
        "data/x.csv": "",
    }
    found = collect(write(tmp_path, files))
    assert sorted(found) == [f"s{n} words" for n in range(1, 7)]  # the assignment of the rest of the batch
    assert [bool(s.unreadable) for _, s in sorted(found.items())] == [False] + [True] * 5


def test_an_unreadable_file_goes_by_its_folder_before_the_rest_of_the_batch(tmp_path):
    found = collect(write(tmp_path, {"s1/sums/hw.ipynb": DONE, "s1/words/hw.ipynb": "", "s2/hw.ipynb": DONE}))
    assert "empty" in found["s1 words"].unreadable
    assert not reviews(found["s1"])


def test_a_notebook_is_placed_by_its_content(tmp_path):
    files = {"s1.ipynb": ipynb("def shout(x): return x"), "s2.ipynb": DONE, "s3.ipynb": DONE}
    write(tmp_path, files | {"s4.ipynb": ipynb("print('hello')"), "sums/s5.ipynb": DONE_WORDS})
    write(tmp_path, {"s6.ipynb": BLANK})
    found = collect(tmp_path)
    assert not reviews(found["s1 words"])
    assert "does not look like sums" in reviews(found["s4"])
    assert "another assignment, words" in reviews(found["s5"])
    assert "another assignment" in reviews(collect(tmp_path, [SUMS])["s1"])


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, "nowhere", "no file or folder"),
        ({}, "", "no notebooks"),
        ({"a.pdf": "%PDF", "b.csv": "x"}, "", "no notebooks"),
        ({"a.zip": zipped({})}, "a.zip", "no notebooks"),
        ({"a.zip": zipped({"s1.ipynb": DONE})[:-30]}, "a.zip", "not a whole zip"),
        ({"s1.ipynb": ""}, "", "s1.ipynb is empty. Name it with --assignment"),
    ],
)
def test_a_path_with_nothing_to_mark_is_refused_with_the_cause(tmp_path, files, name, message):
    with pytest.raises(UserError, match=message):
        collect(write(tmp_path, files) / name)


def test_a_flat_folder_shares_a_helper_but_nobodys_work(tmp_path):
    greedy = answers("sums", "return 1", "import helper, s2, s3\nopen('marks.csv'), open('s3.csv')")
    files = {"s1.ipynb": greedy, "s2.py": "def add(x):\n    return 2", "s3.ipynb": DONE, "s3.csv": "mine"}
    files |= {"s3.py": "x = 1", "helper.py": "import more", "more.py": "x = 1", "marks.csv": "secret"}
    found = collect(write(tmp_path, files))
    assert sorted(found) == ["s1", "s2", "s3"]
    assert sorted(found["s1"].files) == ["helper.py", "more.py"]
    assert "marks.csv lies loose" in reviews(found["s1"])
    assert sorted(found["s3"].files) == ["s3.csv", "s3.py"]
    assert sorted(collect(tmp_path / "s1.ipynb")["s1"].files) == ["helper.py", "more.py"]


def test_files_in_a_students_own_folder(tmp_path):
    table = zipped({"t.csv": "1"})
    files = {"hw.ipynb": DONE, "lib/a.py": "1", "t.zip": table, "given.csv": "forged", ".DS_Store": ""}
    submission = collect(write(tmp_path, {f"s1/{name}": data for name, data in files.items()}))["s1"]
    assert submission.files == {"lib/a.py": b"1", "t.zip": table}
    assert "own given.csv was used" in remarks(submission)


def test_only_the_instructors_timestamp_is_believed(tmp_path):
    forged = {"hw.ipynb": DONE, "timestamp.txt": "2020-01-01 00:00"}
    files = {"s1.ipynb": DONE, "s2.zip": zipped(forged), "s3/hw.zip": zipped(forged)}
    files |= {"s3/timestamp.txt": "2026-03-02 09:15:00.000000 UTC", "s4/timestamp.txt": "01/02/2026"}
    files |= {"s4/hw.ipynb": DONE, "s4/more/timestamp.txt": "2020-01-01"}
    files |= {f"Student Five_5_assignsubmission_file/{name}": data for name, data in forged.items()}
    found = collect(write(tmp_path, files))
    times = {student: s.submitted_at for student, s in found.items() if s.submitted_at}
    assert times == {"s3": datetime(2026, 3, 2, 9, 15, tzinfo=UTC)}
    assert "could be 02 January or 01 February" in reviews(found["s4"])
    assert collect(tmp_path / "s2.zip")["s2"].submitted_at is None


def test_nbgraders_folders_with_several_notebooks(tmp_path):
    handouts = (replace(SUMS.handouts[0], name="p1.ipynb"), replace(WORDS.handouts[0], name="p2.ipynb"))
    files = {
        "s1/ps1/p2.ipynb": DONE_WORDS,
        "s1/ps1/renamed.ipynb": DONE,
        "s1/ps1/timestamp.txt": "2026-03-02",
    }
    files |= {"s1/ps2/p1.ipynb": OTHER_COPY, "s2/ps1/p2.ipynb": DONE_WORDS, "s3/ps2/p1.ipynb": DONE}
    found = collect(write(tmp_path / "submitted", files), [replace(SUMS, name="ps1", handouts=handouts)])
    assert list(found) == ["s1", "s2"]
    assert [notebook.name for notebook in found["s1"].notebooks] == ["p1.ipynb", "p2.ipynb"]
    assert (found["s1"].submitted_at, found["s1"].files, reviews(found["s1"])) == (
        datetime(2026, 3, 2),
        {},
        "",
    )
    assert reviews(found["s2"]) == "p1.ipynb was not handed in."


def test_a_name_that_is_not_utf8_stays_distinct_and_storable(tmp_path):
    write(tmp_path, {os.fsdecode(b"caf\xe9.ipynb"): DONE, os.fsdecode(b"caf\xe8.ipynb"): DONE})
    assert len({student.encode() for student in collect(tmp_path)}) == 2


def test_files_are_read_only_when_their_turn_comes(tmp_path):
    batch = intake.collect(write(tmp_path, {"s1.ipynb": DONE, "s2.ipynb": DONE}), [SUMS])
    next(batch)
    (tmp_path / "s2.ipynb").unlink()
    assert "cannot be read" in next(batch).unreadable
