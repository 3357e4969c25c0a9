import pytest

from autograder.notebooks.names import imports, names, parse


def test_only_unconditional_imports_are_listed():
    cell = "%matplotlib inline\nimport a.b, c\nfrom d import e\nfrom . import f\nif c:\n    !ls\n    import g"
    assert imports(cell) == ("a.b", "c", "d")
    assert imports("import a\ndef broken(:") == ()


@pytest.mark.parametrize("magic", ["%time ", "%timeit -n 10 -r3 ", "%%time\n", "!ls\n"])
def test_a_magic_hides_no_name(magic):
    found = names(f"{magic}total = add(values)")
    assert (set(found.binds), found.needs) == ({"total"}, {"add", "values"})


def test_a_syntax_error_after_a_magic_keeps_its_line():
    with pytest.raises(SyntaxError) as raised:
        parse("%matplotlib inline\n\nx = = 1")
    assert raised.value.lineno == 3
