"""What a cell means, given its column."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from exes_client.errors import BadInput
from exes_client.schemas.imports import ImportOptions
from exes_ingest.cells.attribute_values import attribute_values
from exes_ingest.cells.dates import Dates
from exes_ingest.cells.lists import Lists
from exes_ingest.cells.names import NameLists
from exes_ingest.cells.numbers import Numbers
from tests.support.importing import profiles
from tests.support.spellings import parquet_of


def names_in(lists):
    return [[item.name for item in lists.items(cell)] for cell in lists.cells]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["[sql, go]", "[c]", "[]"], [["sql", "go"], ["c"], []]),
        (['{sql,"tax, EU",NULL}'], [["sql", "tax, EU"]]),
        (["{sql=3, go=1}"], [["sql", "go"]]),
        (["R&D; Q&amp;A; caf&#233;"], [["R&D", "Q&A", "café"]]),
        (["[EU] tax, audit [UK]"], [["[EU] tax", "audit [UK]"]]),
        (["Tax (EU, UK), Go"], [["Tax (EU, UK)", "Go"]]),
        (
            ["a; b", "c; Oil, gas and coal", "Oil, gas and coal"],
            [["a", "b"], ["c", "Oil, gas and coal"], ["Oil, gas and coal"]],
        ),
        (["Cloud (AWS; GCP); Go", "['Go', nan]"], [["Cloud (AWS; GCP)", "Go"], ["Go", "nan"]]),
        (["a; b", "c; d", "a, e"], [["a", "b"], ["c", "d"], ["a", "e"]]),
    ],
)
def test_lists(cells, expected):
    assert names_in(Lists(cells)) == expected


def test_an_option_names_the_separator():
    assert names_in(Lists(["a, b/c;d"], "/")) == [["a, b", "c;d"]]


@pytest.mark.parametrize("cell", ['["sql", "g', '{"sql": [1, 2, 3]}', '[{"x": 1}]', '["' * 10**5])
def test_a_structure_that_cannot_be_read_is_refused(cell):
    with pytest.raises(BadInput):
        Lists([cell]).items(cell)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Lind, K., Oduya, M.-T."], [["Lind, K.", "Oduya, M.-T."]]),
        (["Lind, K., & Oduya, M."], [["Lind, K.", "Oduya, M."]]),
        (["Lind K., Oduya M."], [["Lind K.", "Oduya M."]]),
        (["Lind, Kay and Oduya, Mo", "Park, Di"], [["Lind, Kay", "Oduya, Mo"], ["Park, Di"]]),
        (["Lind, Kay; Oduya, Mo", "Park, Di"], [["Lind, Kay", "Oduya, Mo"], ["Park, Di"]]),
        (["Kay Lind, Jr., Mo Oduya and Di Park"], [["Kay Lind, Jr.", "Mo Oduya", "Di Park"]]),
        (["Kay, Mo", "Mo, Di"], [["Kay", "Mo"], ["Mo", "Di"]]),
        (["e1, e2"], [["e1", "e2"]]),
    ],
)
def test_a_name_s_parts_stay_together(cells, expected):
    assert names_in(NameLists(cells, ImportOptions())) == expected


def test_a_table_of_people_settles_whether_a_comma_parts_names(load):
    files = {"people.csv": "name\nKay\nMo\n", "w.csv": 'project,members,tags\nP,"Kay, Mo",Go\n'}
    assert profiles(load(files)[0]) == {"Kay": {"Go": 1}, "Mo": {"Go": 1}}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,250", "2,5"], [1.25, 2.5]),
        (["1.250"], [1.25]),
        (["1 234,5", "1'234", "1\u202f234", "0,125"], [1234.5, 1234, 1234, 0.125]),
        (["12,34,567", "−2", ".5", "1e3"], [1234567, -2, 0.5, 1000]),
        (["1,2,3", "1.2.3", ".", "e5"], [None] * 4),
    ],
)
def test_numbers(cells, expected):
    assert list(map(Numbers(cells, None).value, cells)) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2.5e3", "１２", "n/a"], ["2500", "12", ""]),
        (["52,000", "61,500.50"], ["52000", "61500.50"]),
        (["52,000", "61,500"], ["52,000", "61,500"]),
        (["007", "1.10"], ["007", "1.10"]),
        (["3E1", "4E2"], ["3E1", "4E2"]),
        (["01/02/2020", "12/31/2021"], ["2020-01-02", "2021-12-31"]),
        (["01/02/2020"], ["01/02/2020"]),
    ],
)
def test_attributes(cells, expected):
    assert attribute_values(cells, ImportOptions()) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2021", "25/12/2020"],
        ["4/3/2021 9:05 AM", "12/25/2020"],
        ["04.03.2021", "12.25.2020"],
        ["03.04.2021"],
        ["03/04/21", "25/12/99"],
        ["03/Apr/21 9:05 AM"],
        ["Saturday, April 3rd, 2021"],
        ["44289"],
    ],
)
def test_a_column_settles_its_dates(cells):
    assert Dates(cells, None).day(cells[0]) == date(2021, 4, 3)


def test_dates_in_both_orders_are_refused():
    with pytest.raises(BadInput, match="another order"):
        Dates(["25/12/2020", "12/25/2020"], None).day("25/12/2020")


def test_typed_cells_keep_their_structure(load):
    people = pa.array([Decimal("10.000"), Decimal("2.500")], pa.decimal128(9, 3))
    for skills in (
        pa.array([[("Go", 3)], [("a, b", 1)]], pa.map_(pa.string(), pa.int8())),
        pa.array([[{"skill": "Go", "rating": 3.0}], [{"skill": "a, b", "rating": None}]]),
        pa.array([{"Go": 3, "a, b": None}, {"Go": None, "a, b": 1}]),
    ):
        network, _ = load({"x.parquet": parquet_of(pa.table({"id": people, "skill": skills}))})
        assert profiles(network) == {"10": {"Go": 3}, "2.5": {"a, b": 1}}


def test_one_item_with_a_number_in_brackets_is_a_name(load):
    network, _ = load({"x.csv": "id,skills\na,Python (3); Coach 1:1; Plan 1:50\n"})
    assert profiles(network) == {"a": {"Python (3)": 1, "Coach 1:1": 1, "Plan 1:50": 1}}


def test_a_stray_full_stop_makes_no_second_tag(load):
    network, _ = load({"x.csv": "project,members,tags\nP,a,go.;Inc.\nQ,a,go\n"})
    assert profiles(network) == {"a": {"go": 2, "Inc.": 1}}
