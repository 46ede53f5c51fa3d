"""Plate maps."""

import pytest

from ogive.readers import FileError, apply_layout
from ogive.schemas.files import FileSeries
from tests.ogive import exports
from tests.ogive.exports import as_text, as_workbook

LIST = [
    ["Well", "Sample", "Conc (µM)", "Exclude", "medium"],
    ["A01", "wt", 0.5, "", "LB"],
    ["a2", "mutant", 2.0, "yes", "M9"],
    ["B1", "Blank", "", "no", "LB"],
    ["B2", "wt", 0.0, "", ""],
]
BY_ROW_AND_COLUMN = [
    ["Row", "Column", *LIST[0][1:]],
    *([well[0], int(well[1:]), *rest] for well, *rest in LIST[1:]),
]
LAYERS = {
    name: [["A", LIST[1][at], LIST[2][at]], ["B", LIST[3][at], LIST[4][at]]]
    for at, name in enumerate(LIST[0])
    if at
}
IN_CORNERS = [row for name, rows in LAYERS.items() for row in ([name, 1, 2], *rows, [])]
UNDER_TITLES = [row for name, rows in LAYERS.items() for row in ([name], ["", 1, 2], *rows)]
SIDE_BY_SIDE = [
    [cell for name, rows in LAYERS.items() for cell in (*[[name, 1, 2], *rows][line], "")]
    for line in range(3)
]
IN_MARGIN = [
    ["", 1, 2],
    *(
        [rows[line][0] if name == "Sample" else "", *rows[line][1:], name]
        for line in range(2)
        for name, rows in LAYERS.items()
    ),
]


def mapped(data, ids=("A1", "A2", "B1", "B2")):
    series = [FileSeries(id=name, x=[0], y=[1]) for name in ids]
    notices = apply_layout(series, data.encode() if isinstance(data, str) else data)
    return series, {notice.code: notice.message for notice in notices}


@pytest.mark.parametrize(
    "rows", [LIST, BY_ROW_AND_COLUMN, IN_CORNERS, UNDER_TITLES, SIDE_BY_SIDE, IN_MARGIN]
)
@pytest.mark.parametrize(
    "save",
    [
        as_text,
        lambda rows: as_text(rows, ";", "cp1252", spell=lambda v: repr(v).replace(".", ",")),
        lambda rows: as_text([["Map of plate 7"], [], *rows], "\t", "utf-16"),
        lambda rows: as_workbook(Readings=exports.in_long_form(exports.plate()), Map=rows),
    ],
)
def test_each_form_gives_the_same_wells(rows, save):
    series, warnings = mapped(save(rows))
    assert [(s.sample, s.blank, s.concentration, s.excluded, s.metadata) for s in series] == [
        ("wt", False, 0.5, False, {"medium": "LB"}),
        ("mutant", False, 2, True, {"medium": "M9"}),
        ("Blank", True, None, False, {"medium": "LB"}),
        ("wt", False, 0, False, {}),
    ]
    assert not warnings


def test_a_lone_grid_names_the_samples():
    series, warnings = mapped(",1,2\nA,wt,mut\nB,blank,\n")
    assert [one.sample for one in series] == ["wt", "mut", "blank", None]
    assert [one.blank for one in series] == [False, False, True, False]
    assert "B2" in warnings["wells_not_in_layout"]


@pytest.mark.parametrize(
    ("name", "cells", "groups"),
    [
        ("replicate", ["1", "2"], [None, None]),
        ("Rep", ["rep1", "rep2"], [None, None]),
        ("replicate", ["wt low", "wt high"], ["wt low", "wt high"]),
        ("group", ["1", "2"], ["1", "2"]),
    ],
)
def test_only_names_of_groups_are_groups(name, cells, groups):
    series, _ = mapped(f"well,{name}\nA1,{cells[0]}\nA2,{cells[1]}\n", ["A1", "A2"])
    assert [one.group for one in series] == groups
    assert [name in one.metadata for one in series] == [group is None for group in groups]


@pytest.mark.parametrize("text", ["well,blank\nA1,TRUE\nA2,0\n", "well,type\nA1,BLK\nA2,sample\n"])
def test_blanks_are_flagged_or_named(text):
    assert [one.blank for one in mapped(text, ["A1", "A2"])[0]] == [True, False]


def test_concentrations_are_brought_to_one_unit():
    series, warnings = mapped("well,dose\nA1,10 µM\nA2,500nM\nB1,1 mM\nB2,0\n")
    assert [one.concentration for one in series] == [10, 0.5, 1000, 0]
    assert "µM" in warnings["converted_concentrations"]


def test_series_need_not_be_wells():
    series, warnings = mapped("id,strain\n101,wt\n102,mut\n103,wt\n", ["101", "102"])
    assert [one.sample for one in series] == ["wt", "mut"]
    assert "103" in warnings["wells_not_in_file"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("well,sample\nH1,wt\nH2,wt\n", 'names "H1", "H2" but the file has "A1"'),
        ("well,sample\nA1,wt\nA01,mut\n", '"A01" in line 3, column 1 is also in line 2'),
        ("well,conc\nA1,high\nA2,5\n", '"high" in line 2, column 2 is not a concentration'),
        ("well,conc\nA1,-1\n", '"-1" in line 2, column 2 is not a concentration'),
        ("well,conc\nA1,1 µM\nA2,1 mg/L\n", "not a concentration in µM"),
        ("well,exclude\nA1,maybe\n", '"maybe" in line 2, column 2 is neither yes nor no'),
        ("well,conc\nA1,0,5\n", "line 2 has more cells"),
        ("A1,wt\nA2,mut\n", "has no header"),
        ("just words\n", "no plate map"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(FileError, match=cause) as raised:
        mapped(text)
    assert raised.value.field == "layout"
