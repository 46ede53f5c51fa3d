"""Several plates in one experiment, however they are laid out in files."""

import pytest

from ogive.readers import File, FileError, Upload
from ogive.schemas.files import FileOptions
from tests.ogive import exports
from tests.ogive.exports import as_text, as_workbook
from tests.ogive.test_maps import PLATE, STRAINS, A, analysed, as_grids, codes, rows_of
from tests.ogive.test_reports_plots import box, targets

FIRST, SECOND = exports.plate(0), exports.plate(1)
BOTH = {"Plate 1": FIRST, "Plate 2": SECOND}
TABLES = {name: exports.in_columns(readings) for name, readings in BOTH.items()}
HEADER = TABLES["Plate 1"][0]


def read(*files, layout=None, **options):
    upload = Upload([File(*each) for each in files], layout, FileOptions(**options))
    return upload.experiment("required")


def readings_of(experiment):
    wells = experiment.wells
    return {name: wells.y[wells.points(at)].tolist() for at, name in enumerate(wells.ids)}


def stacked(caption):
    return as_text([row for name, rows in TABLES.items() for row in (*caption(name), *rows, [])])


def in_long_form(header, row):
    cells = [
        row(plate, well, second, y)
        for plate, readings in BOTH.items()
        for well, ys in readings.items()
        for second, y in zip(exports.SECONDS, ys, strict=True)
    ]
    return as_text([header, *cells])


ONE_FILE = {
    "captions": stacked(lambda name: [[name]]),
    "captions with the channel": stacked(lambda name: [[f"{name} - OD600"]]),
    "settings": stacked(lambda name: [["Plate Number", name], *exports.SETTINGS, ["600"]]),
    "sheets": as_workbook(**TABLES),
    "long": in_long_form(["plate", "well", "time_s", "od"], lambda *cells: cells),
    "long, well first": in_long_form(["Well", "Time [s]", "OD", "Plate ID"], lambda p, *c: [*c, p]),
    "wide": as_text([["Plate", *HEADER], *([p, *r] for p, t in TABLES.items() for r in t[1:])]),
    "in rows": as_text(
        [
            ["Plate", "Well", *(f"{second}s" for second in exports.SECONDS)],
            *([plate, well, *ys] for plate, own in BOTH.items() for well, ys in own.items()),
        ]
    ),
}


@pytest.mark.parametrize(
    "files",
    [
        *([("export", data)] for data in ONE_FILE.values()),
        [(f"{name}.csv", as_text(rows)) for name, rows in TABLES.items()],
    ],
    ids=[*ONE_FILE, "files"],
)
def test_each_form_gives_the_same_plates(files):
    experiment = read(*files)
    assert [(plate.name, plate.wells.size) for plate in experiment.plates] == [
        (name, 12) for name in BOTH
    ]
    assert readings_of(experiment) == {
        f"{plate}/{well}": y for plate, own in BOTH.items() for well, y in own.items()
    }
    assert not experiment.warnings


@pytest.mark.parametrize("form", ["captions", "sheets", "wide"])
def test_one_plate_can_still_be_chosen_as_a_channel(form):
    assert readings_of(read(("export", ONE_FILE[form]), channel="Plate 2")) == SECOND


def test_each_channel_spans_the_plates():
    rows = [
        row
        for name in TABLES
        for row in ([name], ["OD600"], *TABLES[name], [], ["GFP"], *TABLES["Plate 2"], [])
    ]
    with pytest.raises(FileError) as refusal:
        read(("export", as_text(rows)))
    assert refusal.value.choices == ["OD600", "GFP"]
    found = read(("export", as_text(rows)), channel="gfp")
    assert readings_of(found)["Plate 1/A1"] == readings_of(found)["Plate 2/A1"] == SECOND["A1"]
    assert found.units.y == "RFU"


@pytest.mark.parametrize(
    ("second", "field", "cause"),
    [
        (as_text([["GFP"], *TABLES["Plate 2"]]), "channel", "2 channels"),
        (as_text([["OD600"], ["Time", *HEADER[1:]], *TABLES["Plate 2"][1:]]), "x_unit", '"a", "b"'),
        (b"nothing", "file", 'in "b.csv"'),
    ],
)
def test_files_that_do_not_belong_together_are_refused(second, field, cause):
    with pytest.raises(FileError, match=cause) as refusal:
        read(("a.csv", as_text([["OD600"], *TABLES["Plate 1"]])), ("b.csv", second))
    assert refusal.value.field == field


DARKER = PLATE.replace(b",0.4", b",0.7")
RUNS = ("run_1.csv", PLATE), ("run_3.csv", DARKER)
MAP = rows_of(Strain=STRAINS)
SWAPPED = rows_of(Strain="mut,mut,mut,WT,WT,WT,blank,blank,blank")


def test_one_map_serves_all_plates_and_each_has_its_own_blank():
    analysis = analysed(as_text(MAP), *RUNS)
    blanks = [(blank.plate, round(blank.y[0], 6)) for blank in analysis.plate.blanks]
    assert blanks == [("run_1", 0.2), ("run_3", 0.3)]
    wild_type = analysis.plate.groups[0]
    assert wild_type.wells == [f"{plate}/{well}" for plate in ("run_1", "run_3") for well in A]
    assert wild_type.plates == ["run_1", "run_3"]
    assert analysis.to_pandas()["plate"].tolist() == ["run_1"] * 9 + ["run_3"] * 9


def with_plates(first, second, heading="Plate"):
    body = [[name, *row] for name, rows in ((first, MAP), (second, SWAPPED)) for row in rows[1:]]
    return as_text([[heading, *MAP[0]], *body])


@pytest.mark.parametrize(
    ("layout", "warnings"),
    [
        (with_plates("run_1", "RUN_3"), []),
        (with_plates("run_1.csv", "run_3.csv", "File"), []),
        (with_plates("1", "3", "Run"), ["assumed_plates"]),
        (with_plates("Plate 1", "Plate 2"), ["assumed_plates"]),
        (as_workbook(**{"Plate 1": MAP, "Plate 2": SWAPPED}), ["assumed_plates"]),
        (
            as_text([["Plate 1"], *as_grids(MAP), ["Plate 2"], *as_grids(SWAPPED)]),
            ["assumed_plates"],
        ),
    ],
)
def test_a_map_may_tell_the_plates_apart(layout, warnings):
    analysis = analysed(layout, *RUNS)
    assert [analysis[f"run_{n}/A1"].well.sample for n in (1, 3)] == ["WT", "mut"]
    assert (codes(analysis), len(analysis.plate.groups)) == (warnings, 3)


def test_plates_that_the_map_does_not_name_are_refused():
    with pytest.raises(FileError, match='"Monday", "Friday" but those of the readings are "run_1"'):
        analysed(with_plates("Monday", "Friday"), *RUNS)


def test_one_file_takes_its_own_plate_of_a_map():
    analysis = analysed(with_plates("run_1", "run_3"), RUNS[1])
    assert (analysis["A1"].well.sample, codes(analysis)) == ("mut", ["wells_not_in_file"])


def test_a_plate_without_blanks_does_not_borrow_them():
    layout = with_plates("run_1", "run_3").replace(b"run_3,C1,blank", b"run_3,C1,x")
    layout = layout.replace(b"3,C2,blank", b"3,C2,x").replace(b"3,C3,blank", b"3,C3,x")
    analysis = analysed(layout, *RUNS)
    assert (analysis["run_3/A1"].well.subtracted, codes(analysis)) == (
        None,
        ["no_blank", "blank_unknown"],
    )


def test_each_plate_is_a_panel_of_the_picture():
    boxes = {
        name: box(each) for name, each in targets(analysed(None, *RUNS).picture("svg")).items()
    }
    assert len({tuple(each) for each in boxes.values()}) == 18
    shift = boxes["run_3/A1"] - boxes["run_1/A1"]
    assert boxes["run_3/C2"] - boxes["run_1/C2"] == pytest.approx(shift, abs=0.002)
    assert shift[1] > 3 * boxes["run_1/A1"][3]
