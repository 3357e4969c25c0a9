"""Every kind of file that a class hands in, in one run of the real command."""

import csv
import html
import json

import nbformat
import pytest

from tests.intake.samples import write, zipped
from tests.support import CENTRE, LARGEST, MEAN, RIGHT, SET_UP, cli, grades, markdown, notebook, tiny_course

DONE = notebook(*RIGHT)
SCRIPT = "".join(f"# In[{n}]:\n\n\n{cell}\n\n\n" for n, cell in enumerate(["def oops(:", *RIGHT]))
FULL = ("graded", "5", "")


def changed(each=None, **top):
    document = json.loads(DONE) | top
    for cell in document["cells"]:
        cell.update(each or {})
    return json.dumps(document, indent=1)


def cases(blank):
    """Student -> (files, with {} for the student; status; score; words on the feedback page)."""
    one = "{}.ipynb"
    version_3 = nbformat.writes(nbformat.reads(DONE, 4), 3)
    colab = changed({"metadata": {"id": "aB3", "colab": {}}}, nbformat_minor=0, metadata={"colab": {}})
    clutter = {"{}/.ipynb_checkpoints/hw-checkpoint.ipynb": blank, "{}/__MACOSX/._hw.ipynb": "\0"}
    nested = DONE
    for name in ("hw.ipynb", "a.zip", "b.zip", "c.zip"):
        nested = zipped({name: nested})
    return {
        "duplicated": ({one: notebook(*RIGHT, MEAN, MEAN)}, *FULL),
        "deleted": ({one: notebook(SET_UP, MEAN, CENTRE)}, "graded", "4", ""),
        "split": ({one: notebook(*SET_UP.split("\n\n"), MEAN + "\n" + CENTRE, LARGEST)}, *FULL),
        "reordered": ({one: notebook(CENTRE, SET_UP, LARGEST, MEAN)}, *FULL),
        "stripped": (
            {one: json.dumps({"cells": [{"cell_type": "code", "source": c} for c in RIGHT]})},
            *FULL,
        ),
        "colab": ({one: colab}, *FULL),
        "vscode": ({one: changed({"metadata": {"vscode": {"languageId": "python"}}})}, *FULL),
        "markdown": ({one: notebook(SET_UP, MEAN, markdown(CENTRE), LARGEST)}, "review", "3", "centre"),
        "raw": (
            {one: notebook(SET_UP, MEAN, CENTRE, markdown(LARGEST) | {"cell_type": "raw"})},
            "review",
            "4",
            "largest",
        ),
        "kernel": ({one: changed(metadata={"kernelspec": {"name": "conda-env-mine"}})}, *FULL),
        "format3": ({one: version_3}, *FULL),
        "no-ids": ({one: changed(nbformat_minor=5)}, *FULL),
        "same-ids": ({one: changed({"id": "same"}, nbformat_minor=5)}, *FULL),
        "windows": ({one: "\ufeff" + changed().replace("\n", "\r\n").replace("\\n", "\\r\\n")}, *FULL),
        "renamed": ({"{}/hw (1).ipynb": DONE}, *FULL),
        "upper": ({"{}.IPYNB": DONE}, *FULL),
        "text": ({"{}.ipynb.txt": DONE}, "graded", "5", "despite its ending"),
        "json": ({"{}.ipynb.json": DONE}, *FULL),
        "zipped": ({"{}.zip": zipped({"hw.ipynb": DONE})}, *FULL),
        "nested": ({"{}/a/b.zip": zipped({"c/d.zip": zipped({"e/hw.ipynb": DONE})})}, *FULL),
        "script": ({"{}.py": SCRIPT}, "graded", "5", "split into cells"),
        "helper": (
            {
                "{}/hw.ipynb": notebook(SET_UP, "from mine import mean", CENTRE, LARGEST),
                "{}/mine.py": "from numpy import mean",
            },
            *FULL,
        ),
        "clutter": ({"{}/hw.ipynb": DONE, "{}/.DS_Store": "\0", **clutter}, *FULL),
        "with-blank": (
            {"{}/tiny.ipynb": blank, "{}/done.ipynb": DONE},
            "graded",
            "5",
            "is the blank handout",
        ),
        "two-copies": (
            {"{}/a.ipynb": DONE, "{}/b.ipynb": notebook(SET_UP, MEAN)},
            "review",
            "5",
            "a.ipynb was marked",
        ),
        "untouched": ({one: blank}, "review", "0", "handout"),
        "another": (
            {one: notebook("def sort(words):\n    return words")},
            "review",
            "0",
            "another assignment",
        ),
        "empty": ({one: ""}, "unreadable", "", "is empty"),
        "truncated": ({one: DONE[:200]}, "unreadable", "", "truncated"),
        "pdf": ({one: "%PDF-1.7"}, "unreadable", "", "is a PDF"),
        "html": ({"{}.html": "<!DOCTYPE html>"}, "unreadable", "", "(HTML)"),
        "conflict": (
            {one: changed().replace("\n", "\n<<<<<<< HEAD\n", 1)},
            "unreadable",
            "",
            "merge conflict",
        ),
        "Zoé de l'Échantillon": ({one: DONE}, *FULL),
        "学生": ({one: DONE}, *FULL),
        "Case": ({one: DONE}, *FULL),
        "case": ({one: notebook(SET_UP, MEAN)}, "graded", "2", ""),
        "huge": ({"{}.zip": zipped({"hw.ipynb": bytes(51 << 20)})}, "unreadable", "", "limit of 50 MB"),
        "bomb": (
            {"{}.zip": zipped({"hw.ipynb": DONE, "x": bytes(101 << 20)})},
            "unreadable",
            "",
            "limit of 100 MB",
        ),
        "deep": ({"{}.zip": nested}, "unreadable", "", "3 zips nested"),
        "escape": ({"{}.zip": zipped({"../../hw.ipynb": DONE})}, "unreadable", "", "points outside"),
        "link": ({}, "unreadable", "", "points outside"),
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tiny_course(tmp_path_factory.mktemp("course"))
    cli("build", "--course", folder)
    return folder


def test_every_kind_of_file_gets_its_result(course, tmp_path):
    expected = cases((course / "assignments/tiny/tiny.ipynb").read_text())
    for student, (files, *_) in expected.items():
        write(tmp_path / "in", {name.format(student): data for name, data in files.items()})
    (tmp_path / "in/link.ipynb").symlink_to(tmp_path / "in/Case.ipynb")
    cli("grade", tmp_path / "in", "--course", course, "--out", tmp_path / "out")

    found = {student: (row["status"], row["score"]) for student, row in grades(tmp_path / "out").items()}
    assert found == {student: (status, score) for student, (_, status, score, _) in expected.items()}
    for student, (*_, words) in expected.items():
        if words:
            assert words in html.unescape((tmp_path / f"out/tiny/feedback/{student}.html").read_text())


def test_the_roster_and_the_order_of_uploads_decide_whose_mark_is_whose(course, tmp_path):
    less = notebook(SET_UP, MEAN)
    files = {"onestudent_1001_5001_hw.ipynb": DONE, "onestudent_1001_7001_hw-1.ipynb": less}
    files |= {f"emailed/stat_301_{id}_hw1.ipynb": DONE for id in ("2001", "2002", "2003")}
    files |= {"extension/s4.ipynb": less, "HW 1_c_lee_attempt_2026-03-02-09-15-00_hw.ipynb": DONE}
    write(tmp_path / "in", files)
    write(tmp_path, {"roster.csv": "student\n1001\n2001\n2002\n2003\ns4\nlee\n"})
    cli("grade", "in", "--course", course, "--roster", "roster.csv", cwd=tmp_path)
    scores = {student: row["score"] for student, row in grades(tmp_path / "results").items() if row["score"]}
    assert scores == {"1001": "2", "2001": "5", "2002": "5", "2003": "5", "s4": "2", "c_lee": "5"}


@pytest.mark.parametrize(
    ("layout", "found", "scores"),
    [
        ("sections", "a file for each student", {"left": "5", "right": "2"}),
        ("folders", "a folder for each student", {"one": "5"}),
    ],
)
def test_the_command_asks_about_two_readings_and_takes_the_answer(course, tmp_path, layout, found, scores):
    write(tmp_path, {"in/one/left.ipynb": DONE, "in/one/right.ipynb": notebook(SET_UP, MEAN)})
    asked = cli("grade", "in", "--course", course, cwd=tmp_path, status=None)
    assert asked.returncode and f"--layout {layout}" in " ".join(asked.stderr.split())
    assert not (tmp_path / "results").exists()

    done = cli("grade", "in", "--course", course, "--layout", layout, cwd=tmp_path)
    assert f"Found {found}." in done.stdout
    assert {student: row["score"] for student, row in grades(tmp_path / "results").items()} == scores


def test_a_download_and_its_sheet_give_an_upload(course, tmp_path):
    download = {"onestudent_1001_7_hw.ipynb": DONE, "twostudent_1002_8_hw.ipynb": notebook(SET_UP, MEAN)}
    sheet = "Student;ID;Section;Quiz (1);Week 1 (2)\n    Points Possible;;;5,00;7,50\n"
    sheet += "One, Student;1001;A;;\nTwo, Student;1002;A;;\nThree, Student;1003;A;;\n"
    write(tmp_path, {"submissions.zip": zipped(download), "sheet.csv": sheet})
    grade = ("grade", "submissions.zip", "--course", course, "--roster", "sheet.csv")
    asked = cli(*grade, cwd=tmp_path, status=None)
    assert asked.returncode and "--column" in asked.stderr

    assert "(missing): 1 (1003)" in cli(*grade, "--column", "week 1", cwd=tmp_path).stdout
    rows = csv.reader((tmp_path / "results/tiny/upload.csv").read_text().splitlines())
    assert [(row[1], row[3]) for row in rows] == [
        ("ID", "Week 1 (2)"),
        ("", "7.5"),
        ("1001", "7.5"),
        ("1002", "3"),
    ]
