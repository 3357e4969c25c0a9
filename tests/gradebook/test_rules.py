import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import gradebook
from autograder.errors import UserError
from autograder.gradebook import TOTAL, Gradebook, deadline_file
from autograder.model import LmsDetails, Person, Submission
from tests.gradebook.samples import HOMEWORK, declare, enrol, grade, marks

DEADLINE = 'timezone = "Europe/Paris"\npercent_per_day = 10\n[hw]\ndue = "2026-03-02 23:59"\n'


@pytest.mark.parametrize(
    ("extra", "at", "score"),
    [
        ("", "2026-03-02 23:59:59", 6),
        ("", "2026-03-03 00:00", 5),
        ("", "2026-03-02 23:00Z", 5),
        ("", "2026-03-03 23:59", 5),
        ("", "2026-03-04 00:00", 4),
        ("", "2026-04-01 00:00", 0),
        ("grace_minutes = 15", "2026-03-03 00:14", 6),
        ("grace_minutes = 15", "2026-03-03 00:15", 5),
        ("max_percent = 25", "2026-04-01 00:00", 3.5),
        ("points_per_day = 0.5", "2026-03-04 00:00", 5),
    ],
)
def test_penalties(book, extra, at, score):
    declare(book, deadlines=DEADLINE + extra)
    grade(book, "s1", at=at)
    gradebook.read_rules(book, "hw")
    standing = gradebook.standing(book, "hw", "s1")
    assert (standing.raw_score, standing.score, standing.penalty) == (6, score, 6 - score)


@pytest.mark.parametrize("due", ["2026-03-02", '"2 March 2026"', "2026-03-02T22:59:00Z", '"3/2/2026"'])
def test_ways_to_write_the_deadline(book, due):
    declare(book, deadlines=b"\xef\xbb\xbf" + DEADLINE.replace('"2026-03-02 23:59"', due).encode())
    grade(book, "in time", at="2026-03-02 23:59")
    grade(book, "late", at="2026-03-03 00:00")
    if "/" in due:
        with pytest.raises(UserError, match="could be 02 March or 03 February"):
            marks(book)
    else:
        assert marks(book) == {"in time": ("graded", 6), "late": ("graded", 5)}


def test_the_penalty_goes_when_the_deadline_moves_and_nothing_is_regraded(book):
    folder = declare(book, deadlines=DEADLINE)
    grade(book, "s1", at="2026-03-04 12:00")
    assert marks(book) == {"s1": ("graded", 4)}
    (folder / "deadlines.toml").write_text(DEADLINE.replace("03-02", "03-04"))
    assert marks(book) == {"s1": ("graded", 6)}
    assert gradebook.ungraded(book, "hw") == []
    assert "due 2026-03-04 23:59" in book.history("hw")[-1].text


def test_an_overridden_total_is_final(book):
    declare(book, deadlines=DEADLINE)
    grade(book, "s1", at="2026-03-04 12:00")
    gradebook.set_mark(book, "hw", "s1", TOTAL, who="ta", points=6)
    assert marks(book) == {"s1": ("graded", 6)}


@pytest.mark.parametrize(
    "extensions",
    [
        "student,due\nzoé,2026-03-04\n",
        "student,days\nzoé,2\n",
        "student,days\nzoé,2\nzoé,1\n",
        "\ufeffStudent ID;Extra days;Reason\r\nzoé;1,75;ill\r\n;;\r\n",
        "Extensions,,\n\nName,ID,New due date\nStudent One, ZOÉ ,4 Mar 2026 5:00 PM\n".encode("cp1252"),
        "Student\tExtension\nzoé\t2 days\n".encode("utf-16"),
        "sep=;\nStudent;Extension\nzoé;2026-03-04\n",
        "email,date,days\none@example.edu,2026-03-20,2\nother,2026-03-20,0\n",
        "Student,E-mail,Days\nStudent One,one@example.edu,2\n",
        "student,date,time\nzoé,2026-03-04,12:00\nother,2026-03-03,23:59\n",
        "assignment,student,days\nHW,zoé,2\nnext,other,9\n",
    ],
)
def test_extension_lists_as_spreadsheets_save_them(book, extensions):
    enrol(book, [Person("zoé", aliases=("one@example.edu",)), Person("other")])
    declare(book, deadlines=DEADLINE, extensions=extensions)
    grade(book, "zoé", at="2026-03-04 12:00")
    grade(book, "other", at="2026-03-04 12:00")
    assert marks(book)["zoé"] == ("graded", 6)
    assert marks(book)["other"][1] < 6


def test_a_day_of_extension_ends_at_the_same_hour_when_the_clocks_change(book):
    declare(book, deadlines=DEADLINE.replace("03-02", "10-24"), extensions="student,days\ns1,1")
    grade(book, "s1", at="2026-10-25 23:59+01:00")
    assert marks(book) == {"s1": ("graded", 6)}


def test_the_timestamp_list_comes_before_the_lms_and_may_name_files(book):
    times = "student,submitted\ns1.ipynb,2026-03-04 12:00\ns2,2026-03-01 12:00\ns1,2026-03-01 12:00\n"
    declare(book, deadlines=DEADLINE, timestamps=times)
    grade(book, "s1")
    grade(book, "s2", at="2026-03-09 12:00")
    assert marks(book) == {"s1": ("graded", 4), "s2": ("graded", 6)}


def test_what_cannot_be_applied_is_said(book):
    declare(book, deadlines=DEADLINE, extensions="student,due\ntypo,2026-03-09\ns1,2025-03-09", team="")
    grade(book, "s1")
    grade(book, "flagged", lms=LmsDetails(late=True))
    assert marks(book) == {"flagged": ("review", 6), "s1": ("graded", 6)}
    said = "\n".join(gradebook.warnings(book, "hw", gradebook.standings(book, "hw")))
    for part in (
        "team.csv is not read",
        "names typo",
        "no late penalty, for flagged, s1",
        "s1 until 2025-03-09",
    ):
        assert part in said


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"deadlines": "[hw]\ndue = 2 March"}, r"deadlines.toml: .*line 2"),
        ({"deadlines": DEADLINE + "penalty = 5"}, "no setting called penalty"),
        ({"deadlines": DEADLINE + 'max_percent = "50%"'}, "max_percent must be a number"),
        ({"deadlines": DEADLINE + 'timezone = "Paris"'}, "Paris is no time zone"),
        ({"deadlines": 'due = "2026-03-02"'}, "below its assignment's name"),
        ({"deadlines": b"\x00\x81\x8d\xff\x00"}, "not text"),
        ({"extensions": "student,due\ns1,04/03/2026"}, "line 2: .* could be"),
        ({"extensions": "student,hours\ns1,48"}, "needs a column"),
        ({"extensions": "student,days\ns1,-2"}, "line 2: an extension must be"),
        ({"extensions": "student,days\n,2"}, "line 2: there is no student"),
        ({"teams": "student,team\ns1,a\ns1,b"}, "line 3: s1 is in both a and b"),
        (
            {"deadlines": DEADLINE + "[next]\ndue = 2026-04-01", "extensions": "student,due\ns1,2026-04-09"},
            "line 2: several assignments",
        ),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(book, files, message):
    declare(book, **files)
    with pytest.raises(UserError, match=message):
        marks(book)


def test_any_values_give_marks_or_a_message(book):
    grade(book, "s1", at="2026-03-04 12:00Z")
    odd = [
        "9999-12-31",
        "0001-01-01T00:00:00+14:00",
        "31/12/99",
        "nan",
        "1e999",
        "-1",
        "true",
        "[]",
        "12:00:00",
    ]
    values = st.sampled_from(odd) | st.text('0123456789-:./, Td"', max_size=12)

    @settings(max_examples=60, derandomize=True, database=None, deadline=None)
    @given(st.sampled_from([*deadline_file.MOST, "timezone", "due", "days", "extension", "until"]), values)
    def check(key, value):
        settings = {"due": "2026-03-02"} | ({} if key in ("days", "extension", "until") else {key: value})
        deadlines = "[hw]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items())
        declare(book, deadlines=deadlines, extensions=f"student,days,{key}\ns1,1,{value}")
        try:
            assert 0 <= marks(book)["s1"][1] <= 6
        except UserError as error:
            assert "deadlines.toml" in str(error) or "extensions.csv" in str(error)

    check()


def test_the_class_folder_is_followed_when_moved_and_remembered_when_gone(tmp_path):
    with Gradebook(tmp_path / "a" / "results") as book:
        gradebook.register(book, HOMEWORK)
        declare(book, deadlines=DEADLINE)
        grade(book, "s1", at="2026-03-04 12:00")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    with Gradebook(moved / "results") as book:
        assert marks(book) == {"s1": ("graded", 4)}
        shutil.rmtree(moved / "class")
        assert marks(book) == {"s1": ("graded", 4)}
        assert "is gone" in gradebook.warnings(book, "hw", [])[0]


def test_a_team_shares_one_mark_one_extension_and_one_turn_with_the_marker(book):
    teams = "student,team\ns1,red\ns2,red\ns3,red\n"
    declare(book, deadlines=DEADLINE, teams=teams, extensions="student,days\ns3,1")
    grade(book, "s1", 2, "Because", at="2026-03-01 12:00")
    gradebook.read_rules(book, "hw")
    gradebook.set_mark(book, "hw", "s3", "why", who="ta", points=3)
    grade(book, "s2", 6, "Because", at="2026-03-04 12:00")
    grade(book, "solo", 1, at="2026-03-01 12:00")
    assert marks(book) == dict.fromkeys(["s1", "s2", "s3"], ("graded", 8)) | {"solo": ("graded", 1)}
    assert [(a.student, a.points) for a in gradebook.answers(book, "hw", "why")] == [("s2", 3)]
    grade(book, "s3", 6, "Because", at="2026-03-09 12:00")  # the same file again makes nobody later
    assert marks(book)["s3"] == ("graded", 8)


def test_a_team_may_hand_in_under_its_name(book):
    declare(book, teams="student,team\ns1,red\ns2,Red\n")
    grade(book, "red", 5)
    assert marks(book) == {"s1": ("graded", 5), "s2": ("graded", 5)}


def test_a_team_whose_last_word_is_unclear_is_for_review(book):
    declare(book, teams="student,team\na1,a\na2,a\nb1,b\nb2,b\n")
    grade(book, "a1", 5)
    grade(book, "a2", 3)
    grade(book, "b1", 4)
    gradebook.hand_in(book, Submission("b2", "hw", unreadable="It is a PDF."))
    assert list(marks(book).values()) == [("review", 3)] * 2 + [("review", 4)] * 2


def test_teams_on_a_class_list_share_a_mark_unless_they_worked_apart(book):
    enrol(book, [Person(id, team=id[0]) for id in ("a1", "a2", "b1", "b2")])
    for student, score in ("a1", 5), ("b1", 4), ("b2", 3):
        grade(book, student, score, at="2026-03-01 12:00")
    assert [score for _, score in marks(book).values()] == [5, 5, 4, 3]
    assert "teams b, members handed in different work" in gradebook.warnings(book, "hw", [])[0]


def test_ids_are_found_as_spreadsheets_respell_them(book):
    declare(book, deadlines=DEADLINE, extensions="student,days\n7,2\nzoe\u0301,2\nann,2\n")
    for student in "007", "Zoé", "ann", "Ann":
        grade(book, student, at="2026-03-04 12:00")
    assert [student for student, (_, score) in marks(book).items() if score < 6] == ["Ann"]
