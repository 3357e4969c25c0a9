from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.files import tables

CLEAN = 'id,Full name\ns1,"Müller, Zoé"\ns2,Student Two\n'


def read(tmp_path, data, **options):
    (tmp_path / "list.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return tables.read(tmp_path / "list.csv", ["ID", "full_name"], **options)


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r", "\r\n", "\n\n", "\n,\n", ",,\n")),
        *(f"ID{s}FULL NAME\ns1{s}Müller, Zoé\ns2{s}Student Two" for s in ";\t|"),
        'id , Full name\n s1 , "Müller, Zoé"\ns2, Student Two \n',
        "Class list, spring; all\nID\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("s2", "id,Full name\ns2"),
    ],
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, saved):
    table = read(tmp_path, saved)
    found = [(row[table.column("id")], row[table.column("full name")]) for row in table.rows]
    assert found == [("s1", "Müller, Zoé"), ("s2", "Student Two")]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "no rows"),
        ("a,b\n1,2", "no header row"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        ("id,name\ns1,Åsa".encode("mac-roman"), "not text in a known encoding"),
        ("id,days\n\ns1,1,5", "line 3: more cells than headings"),
        ('id,name\ns1,"One\ns2,Two\n', "line 2: a quote"),
    ],
)
def test_refusals_name_the_cause(tmp_path, saved, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, saved)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-03-02 17:00", "2026-03-02T17:00"),
        ("2026/3/2", "2026-03-02T23:59:59"),
        ("2026-03-02T00:00Z", "2026-03-02T00:00+00:00"),
        ("2026-03-02 17:00 UTC+2", "2026-03-02T17:00+02:00"),
        ("Monday, 2 March 2026, 9:15 AM", "2026-03-02T09:15"),
        ("Mar 2, 2026 5pm", "2026-03-02T17:00"),
        ("2-Mar-26", "2026-03-02T23:59:59"),
        ("13.03.2026 17.30", "2026-03-13T17:30"),
        ("3/13/26 17:30", "2026-03-13T17:30"),
        ("13/03/26", "2026-03-13T23:59:59"),
        ("03/03/2026", "2026-03-03T23:59:59"),
    ],
)
def test_dates_as_typed(typed, meant):
    assert tables.moment(typed, end_of_day=True) == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "typed",
    ["01/02/2026", "2 March", "March 2026", "2026-13-02", "2026-02-30", "46083", "2026-03-02 9:00 CST"],
)
def test_a_doubtful_date_is_refused_with_its_line_and_value(tmp_path, typed):
    table = read(tmp_path, f"Title\nid,due\ns1,{typed}")
    with pytest.raises(UserError, match=f'list.csv, line 3: "{typed}"'):
        table.moment(table.rows[0], 1)


def test_numbers_are_read_as_typed_or_refused():
    typed = ["8.5", "8,5", " -2 ", "0,125", "1,000.50", "1.000,50"]
    assert list(map(tables.number, typed)) == [8.5, 8.5, -2, 0.125, 1000.5, 1000.5]
    for doubtful in ("1,234", "nan", "", "1e999"):
        with pytest.raises(ValueError, match=f'"{doubtful}"'):
            tables.number(doubtful)


def test_no_cell_is_a_formula():
    assert [tables.inert(text)[0] for text in ("=1", " +1", "-1+A1", "@a", "\tx", "-1.5", "a")] == list(
        "'''''-a"
    )


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.binary(max_size=30) | st.text('id,;"\n\r\0 2061-/:.TZ+pm', max_size=30).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(tmp_path, data):
    try:
        table = read(tmp_path, data, header_optional=True)
        assert all(isinstance(table.moment(row, 0), datetime) for row in table.rows)
    except UserError as error:
        assert "list.csv" in str(error)
