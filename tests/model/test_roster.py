import pytest

from autograder.model import LmsDetails, Person, Roster
from autograder.model.identity import is_someone_else

ROSTER = Roster(
    [
        Person("s17", "Sample One", ("one@example.edu",)),
        Person("lee", "Sample Lee"),
        Person("kim"),
        Person("17"),
    ]
)


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("s17_penguins_final", "s17"),
        ("ML-fall-S17 hw2", "S17"),
        ("hw1_one@example.edu", "one@example.edu"),
        ("lee_penguins", "lee"),
        ("sample_lee_hw2", "lee"),
        ("stat_301_kim_hw1", "kim"),
        ("stat_301_17_hw1", "17"),
        ("hw_17", None),
        ("c_lee", None),
        ("other_lee_hw1", None),
        ("s17@other.example", None),
        ("s170_hw", None),
        ("s09_with_s17", None),
    ],
)
def test_an_id_is_found_in_a_name_only_where_it_cannot_be_part_of_another(name, id):
    assert ROSTER.ids_within([name], ["penguins"]).get(name) == id


def test_two_files_that_share_a_word_make_no_pattern():
    assert ROSTER.ids_within(["other_lee", "other_kim"]) == {}
    assert len(ROSTER.ids_within(["other_lee", "other_kim", "other_s17"])) == 3


@pytest.mark.parametrize(
    ("name", "id"),
    [("Sample One", None), ("sample one", None), ("sone Sample One", "sone"), ("Sample Van One", None)],
)
def test_brightspaces_first_word_is_a_username_only_where_it_looks_like_one(name, id):
    person = Roster([Person("sample"), Person("sone")]).find("7001", LmsDetails("brightspace", name))
    assert (person and person.id) == id


@pytest.mark.parametrize(
    ("name", "address", "differs"),
    [
        ("One, Sample", "", False),
        ("Sample Middle One", "", False),
        ("Sampel Oné", "", False),
        ("Sample Married", "one@example.edu", False),
        ("", "", False),
        ("Sample Two", "", True),
        ("Sample Two", "s1@example.edu", True),
        ("", "two@example.edu", True),
    ],
)
def test_a_respelled_name_is_the_same_person_and_another_name_is_not(name, address, differs):
    before = Person("s1", "Sample One", ("one@example.edu", "s1@example.edu"))
    assert is_someone_else(before, Person("s1", name, (address,) if address else ())) == differs


def test_a_main_id_comes_before_the_start_of_someone_elses_address():
    assert Roster([Person("alee", aliases=("al",)), Person("al")]).with_id("al").id == "al"
