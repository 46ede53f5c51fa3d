"""Doses, dilutions, flags and headers as people type them."""

import pytest

from ogive.readers import File, FileError, Upload
from ogive.schemas.files import FileOptions

PLATE = "Time (h),A1,A2,A3\n0,1,1,1\n1,2,2,2\n2,3,3,3\n"
DOSED = "Time (h),A1,A2\nconc (nM),10,20\n0,1,1\n1,2,2\n2,3,3\n"


def read(text, layout=None):
    upload = Upload([File(None, text.encode())], layout and layout.encode(), FileOptions())
    return upload.experiment("required")


def under(heading, *cells):
    """The table with this x."""
    return read("\n".join([f"{heading};a;b", *(f"{x};{y};{y}" for y, x in enumerate(cells, 5))]))


def mapped(heading, *cells):
    rows = (f"A{at};wt;{cell}" for at, cell in enumerate(cells, 1))
    return read(PLATE, "\n".join([f"well;sample;{heading}", *rows]))


def x_of(experiment):
    return experiment.wells.x[experiment.wells.points(0)].tolist()


def field(experiment, name):
    return [getattr(well, name) for well in experiment.wells.mapped]


def codes(experiment):
    return [warning.code for warning in experiment.warnings]


@pytest.mark.parametrize(
    ("cells", "doses", "unit"),
    [
        (("0", "10 nM", "100 nM", "1 uM"), [0, 10, 100, 1000], "nM"),
        (("0,5 µM", "5 µM", "50 µM"), [0.5, 5, 50], "µM"),
        (("1 M", "2 M", "4 M"), [1, 2, 4], "M"),
        (("10 mM", "100 mM", "1 M"), [10, 100, 1000], "mM"),
    ],
)
def test_doses_may_bring_their_units(cells, doses, unit):
    found = under("Dose", *cells)
    assert (x_of(found), found.units.x, found.axis) == (doses, unit, "dose")


def test_a_dose_without_the_unit_of_the_others_is_refused():
    with pytest.raises(FileError, match='"10" in line 3, column 1 is not a concentration in mM'):
        under("Dose", "0", "10", "500", "1 mM")


def test_a_logarithm_is_no_dose():
    assert under("Concentration (log nM)", 0, 1, 2).axis is None
    assert field(mapped("Conc (log10 nM)", 0, 1, 2), "concentration") == [None] * 3


@pytest.mark.parametrize(
    ("heading", "x"), [("AGE (DAYS)", [24, 48, 72]), ("x (m)", [1, 2, 3]), ("x (d)", [24, 48, 72])]
)
def test_the_unit_in_a_heading(heading, x):
    assert x_of(under(heading, 1, 2, 3)) == x


def test_a_date_may_begin_with_its_month():
    dates = "Feb 28, 2025 11:00 PM", "March 1, 2025 1:00 AM", "Mar. 1 2025 02:30"
    assert x_of(under("Time", *dates)) == [0, 2, 3.5]


@pytest.mark.parametrize(
    ("second", "warnings"), [("RT,5.5,6.5", ["rows_without_x"]), ("°C,RFU,RFU", [])]
)
def test_a_melts_second_row_is_not_its_header(second, warnings):
    found = read(f"Temperature,apo,holo\n{second}\n30,1,2\n50,3,4\n70,2,3\n")
    assert (found.wells.ids, found.axis, codes(found)) == (["apo", "holo"], "temperature", warnings)


def test_a_melts_temperature_may_come_last():
    assert x_of(read("apo,holo,Temperature\n1,2,30\n3,4,50\n2,3,70\n")) == [30, 50, 70]


@pytest.mark.parametrize(
    ("cells", "dilutions", "warnings"),
    [
        (("1:1.000", "1:10.000", "2,5"), [1000, 10_000, 2.5], []),
        (("1:1,000", "1,000x", "2.5"), [1000, 1000, 2.5], []),
        (("1:1.000", "1:10", ""), [1, 10, None], ["assumed_decimal_mark"]),
        (("Neat", "1:10", "n/a"), [1, 10, None], []),
        (("1", "1:10", "10^2"), [None] * 3, ["unread_dilutions"]),
    ],
)
def test_dilutions(cells, dilutions, warnings):
    found = mapped("Dilution", *cells)
    assert (field(found, "dilution"), codes(found)) == (dilutions, warnings)


@pytest.mark.parametrize("unit", ["", " nM"])
def test_a_map_warns_of_a_decimal_mark_that_nothing_settles(unit):
    found = mapped("Conc", f"1.000{unit}", f"100{unit}", f"10{unit}")
    assert codes(found) == ["assumed_decimal_mark"]


@pytest.mark.parametrize("heading", ["Include", "Exclude"])
def test_a_flag_means_what_it_says_under_either_heading(heading):
    assert field(mapped(heading, "include", "Exclude", ""), "excluded") == [False, True, False]


def test_concentrations_in_two_units_are_never_put_together():
    second = DOSED.replace("A", "B").replace("nM", "uM")
    with pytest.raises(FileError, match="are in uM, and not in nM"):
        read(f"{DOSED}\n{second}")
    with pytest.raises(FileError, match="of the plate map are in uM, and not in nM"):
        read(DOSED, "well,conc (uM)\nA1,5\n")
    assert read(DOSED, "well,conc (uM)\nA1,5\nA2,6\n").units.concentration == "uM"
