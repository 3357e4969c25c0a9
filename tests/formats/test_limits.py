import pytest

from autograder.errors import UserError
from autograder.formats import limits


def test_an_assignments_table_goes_over_the_courses(tmp_path):
    (tmp_path / "autograder.toml").write_text("[limits]\nseconds = 5\nfile_mb = 7\n[limits.hw]\nseconds = 9")
    own, other = (limits.read(tmp_path, name, 30) for name in ("hw", "other"))
    assert (own.seconds, own.file_mb, other.seconds) == (9, 7, 5)


@pytest.mark.parametrize(
    ("text", "told"),
    [("seconds = 5", "outside"), ("[limits]\nsecs = 5", "no limit"), ("[limits]\nseconds = '5'", "a number")],
)
def test_a_mistyped_limit_is_not_ignored(tmp_path, text, told):
    (tmp_path / "autograder.toml").write_text(text)
    with pytest.raises(UserError, match=told):
        limits.read(tmp_path, "hw", 30)
