"""Where the title ends and the username starts, in a Blackboard name."""

import pytest

from tests.intake.samples import collect, hand_in, reviews, roster, write

ATTEMPT = "_attempt_2026-03-02-09-15-00"


def download(folder, heads):
    return hand_in(folder, ", ".join(f"{head}{ATTEMPT}_hw.ipynb" for head in heads))


@pytest.mark.parametrize("title", ["HW 1", "HW_1", "Unit_2_final report", "sums"])
@pytest.mark.parametrize("others", [[], ["sone"], ["c_kim"], ["c_kim", "c_park"], ["lee"]])
def test_the_end_of_a_username_is_never_another_students(tmp_path, title, others):
    usernames = ["c_lee", *others]
    download(tmp_path, [f"{title}_{username}" for username in usernames])
    listed = roster("lee kim sone")
    assert sorted(collect(tmp_path, roster=listed)) == sorted(usernames)
    assert list(collect(tmp_path / f"{title}_c_lee{ATTEMPT}_hw.ipynb", roster=listed)) == ["c_lee"]


def test_a_name_that_nothing_splits_comes_up_for_review(tmp_path):
    download(tmp_path, ["Lab_intro_lee"])
    assert '"intro_lee" or "lee"' in reviews(collect(tmp_path, roster=roster("lee"))["intro_lee"])


@pytest.mark.parametrize(
    ("heads", "listed", "students"),
    [
        (["Lab_intro_lee", "Lab_intro_c_kim"], "", ["c_kim", "lee"]),
        (["HW 1_c_lee"], "lee c_lee", ["c_lee"]),
        (["HW_1_sone", "HW_2_stwo"], "", ["sone", "stwo"]),
    ],
)
def test_the_roster_or_the_other_names_split_it(tmp_path, heads, listed, students):
    found = collect(download(tmp_path, heads), roster=roster(listed))
    assert sorted(found) == students
    assert not any(map(reviews, found.values()))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_one_receipt_gives_the_title_for_everyone(tmp_path, encoding):
    download(tmp_path, ["Lab_a_sone", "Lab_a_c_lee"])
    write(tmp_path, {f"Lab_a_sone{ATTEMPT}.txt": "Name: Zoé Sample (sone)\r\n".encode(encoding)})
    found = collect(tmp_path, roster=roster("lee"))
    assert (sorted(found), found["sone"].lms.name) == (["c_lee", "sone"], "Zoé Sample")
