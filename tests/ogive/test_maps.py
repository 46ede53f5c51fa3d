"""Plate maps as people write them: who is whose replicate, and which blank serves whom."""

import numpy as np
import pytest
from scipy.special import expit

import ogive
from ogive.readers import File, Upload
from ogive.schemas.files import FileOptions
from tests.ogive.exports import as_text, as_workbook

HOURS = np.linspace(0, 24, 25)
WELLS = [f"{row}{column}" for row in "ABC" for column in (1, 2, 3)]
A, B, C = WELLS[:3], WELLS[3:6], WELLS[6:]
# The last blank is of a darker medium, so that it shows which was subtracted.
MEDIUM = dict.fromkeys(WELLS, 0.1) | {"C3": 0.4}
RISES = {"A": 1.0, "B": 0.55, "C": 0}
READINGS = [MEDIUM[well] + RISES[well[0]] * expit(HOURS - 10) for well in WELLS]
PLATE = as_text([["Time [h]", *WELLS], *np.c_[HOURS, np.transpose(READINGS)].round(6).tolist()])
STRAINS = "WT,WT,WT,mut,mut,mut,blank,blank,blank"


def rows_of(**columns):
    """Each column is its cells, with commas between. In a heading, _ is a space."""
    cells = [text.split(",") for text in columns.values()]
    header = ["Well", *(name.replace("_", " ") for name in columns)]
    return [header, *map(list, zip(WELLS, *cells, strict=True))]


def analysed(layout, *files):
    files = [File(*each) for each in files or [("plate.csv", PLATE)]]
    return ogive.categorize(Upload(files, layout, FileOptions()).experiment("required"))


def mapped(**columns):
    return analysed(as_text(rows_of(**columns)))


def groups(analysis):
    return [group.wells for group in analysis.plate.groups if group.role != "blank"]


def subtracted(analysis):
    levels = (analysis[well].well.subtracted for well in ("A1", "B1"))
    return [level and round(level, 6) for level in levels]


def uses(analysis):
    return {column.name: column.taken_as for column in analysis.map_columns}


def codes(analysis):
    return [warning.code for warning in analysis.warnings]


@pytest.mark.parametrize(
    ("heading", "labels", "use"),
    [
        ("Replicate", "bio rep 1,bio rep 2,bio rep 3", "replicate"),
        ("Biological_Replicate", "mouse 1,mouse 2,mouse 3", "replicate"),
        ("Rep", "Monday,Tuesday,Friday", "replicate"),
        ("TechRep", "a,b,b", "replicate"),
        ("Replicate_no", "B1T1,B1T2,B2T1", "replicate"),
        ("Culture", "rep 1,rep 2,rep 3", "replicate"),
        ("Repeat", "I,II,III", "replicate"),
        ("Column", "1,2,3", "replicate"),
        ("Notes", "bubble,,looks odd", "remark"),
        ("Lab_comments", "fine,fine,cloudy", "remark"),
    ],
)
def test_a_replicates_label_or_a_remark_neither_pools_nor_parts_wells(heading, labels, use):
    analysis = mapped(Strain=STRAINS, **{heading: ",".join([labels] * 3)})
    assert groups(analysis) == [A, B]
    assert uses(analysis) == {"Strain": "sample", heading.replace("_", " "): use}
    assert subtracted(analysis) == [0.2, 0.2]


@pytest.mark.parametrize("ids", ["S1,S2,S3,S4,S5,S6,S7,S8,S9", "w_1,w_2,w_3,m_1,m_2,m_3,,,"])
def test_an_id_for_each_well_only_tells_replicates_apart(ids):
    assert groups(mapped(Sample_ID=ids, Strain=STRAINS)) == [A, B]


@pytest.mark.parametrize(
    ("heading", "levels"),
    [
        ("Treatment", "none,none,heat"),
        ("Group", "control,control,treated"),
        ("Type", "control,control,treated"),
        ("Status", "infected,infected,uninfected"),
        ("Temperature", "30,30,37"),
        ("Day", "1,1,2"),
        ("Batch", "1,1,2"),
        ("Name", "IPTG 10,IPTG 10,IPTG 20"),
        ("Compound", "a,a,b"),
        ("Concentration", "Low,Low,High"),
        ("Dilution", "1:10,1:10,1:100"),
        ("Inducer", "+,+,-"),
        ("Allele", "Aa,Aa,aa"),
        ("Whatever", "x,x,"),
    ],
)
def test_wells_that_differ_in_anything_else_are_never_averaged(heading, levels):
    analysis = mapped(Strain=STRAINS, **{heading: f"{levels},{levels},,,"})
    assert groups(analysis) == [A[:2], A[2:], B[:2], B[2:]]
    assert len({group.name for group in analysis.plate.groups}) == 5
    assert subtracted(analysis) == [0.2, 0.2]


def test_a_replicate_column_that_names_conditions_keeps_them_apart():
    analysis = mapped(Strain="WT,WT,WT,WT,WT,WT,blank,blank,blank", Rep="lo,lo,lo,hi,hi,hi,,,")
    assert groups(analysis) == [A, B]


@pytest.mark.parametrize(
    "name",
    [
        *("LB blank", "blank LB", "Blank (LB)", "blank_1", "BLK", "MediaBlank", "medium only"),
        *("LB only", "no cells", "sterile control", "uninoculated"),
    ],
)
def test_blanks_go_by_many_names(name):
    assert subtracted(mapped(Strain=STRAINS.replace("blank", name))) == [0.2, 0.2]


@pytest.mark.parametrize("name", ["blanket", "non-blank", "sterile mutant", "phage only", "empty"])
def test_other_names_are_samples(name):
    assert subtracted(mapped(Strain=STRAINS.replace("blank", name))) == [None, None]


TWO_MEDIA = "LB,LB,LB,M9,M9,M9,LB,LB,M9"
ONE_STRAIN = "WT,WT,WT,WT,WT,WT,blank,blank,blank"


@pytest.mark.parametrize(
    "columns",
    [
        {"Strain": ONE_STRAIN, "Medium": TWO_MEDIA},
        {"Strain": ONE_STRAIN, "Condition": "rich,rich,rich,poor,poor,poor,rich,rich,poor"},
        {"Strain": ONE_STRAIN, "Medium": TWO_MEDIA.lower().replace("lb", "LB", 2)},
        {"Strain": "WT,WT,WT,WT,WT,WT,LB blank,LB blank,M9 blank", "Media": "LB,LB,LB,M9,M9,M9,,,"},
        {"Sample": "WT LB,WT LB,WT LB,WT M9,WT M9,WT M9,LB blank,LB blank,M9 blank"},
        {"Strain": "WT,WT,WT,mut,mut,mut,WT,WT,mut", "Type": "sample," * 6 + "blank,blank,blank"},
        {"Strain": ONE_STRAIN, "Drug": "none,none,none,dye,dye,dye,none,,dye"},
        {"Strain": ONE_STRAIN, "Dose": "0,0,0,5,5,5,0,0,5"},
        {"Medium": TWO_MEDIA, "Bacteria": ONE_STRAIN},
    ],
)
def test_a_blank_serves_its_own_medium(columns):
    analysis = mapped(**columns)
    assert (groups(analysis), subtracted(analysis)) == ([A, B], [0.1, 0.4])
    assert [blank.wells for blank in analysis.plate.blanks] == [C[:2], C[2:]]
    assert not {"no_blank", "blank_differs"} & set(codes(analysis))


@pytest.mark.parametrize(
    ("columns", "levels", "code"),
    [
        ({"Strain": ONE_STRAIN, "Medium": "a,a,a,b,b,b,a,a,a"}, [0.2, None], "no_blank"),
        ({"Strain": ONE_STRAIN, "Cond": "LB,LB,LB,M9,M9,M9,LB,LB,LB"}, [0.2, None], "no_blank"),
        ({"Strain": "WT,WT,WT,mut,mut,mut,LB blank,LB blank,M9 blank"}, [None, None], "no_blank"),
        ({"Strain": ONE_STRAIN, "Drug": "a,a,a,b,b,b,a,a,a"}, [0.2, 0.2], "blank_differs"),
    ],
)
def test_a_well_without_a_blank_of_its_own_is_named(columns, levels, code):
    analysis = mapped(**columns)
    assert (subtracted(analysis), codes(analysis)) == (
        levels,
        [code, *["blank_unknown"] * (None in levels)],
    )
    assert "B1" in analysis.warnings[0].message


def test_an_unknown_heading_names_the_samples():
    analysis = mapped(Bacteria=STRAINS, Replicate="1,2,3,1,2,3,1,2,3")
    assert (groups(analysis), subtracted(analysis)) == ([A, B], [0.2, 0.2])
    assert uses(analysis) == {"Bacteria": "sample", "Replicate": "replicate"}


def test_case_and_spacing_make_no_other_sample_or_level():
    analysis = mapped(
        Strain="WT,wt.,WT ,mut A,Mut  a,MUT A,blank,Blank,BLANK",
        Salt="10 µM,10uM,10 μM,1,1.0,1,,,",
    )
    assert (groups(analysis), codes(analysis)) == ([A, B], ["merged_spellings"])
    assert [group.sample for group in analysis.plate.groups] == ["WT", "mut A", "blank"]


@pytest.mark.parametrize("units", [["", "", "uM"], ["unit", "-", "[uM]"]])
def test_a_row_of_units_gives_the_unit(units):
    header, *body = rows_of(Sample=STRAINS, Concentration="1,1000 nM,1,2,2,2,,,")
    analysis = analysed(as_text([header, units, *body]))
    assert [group.concentration for group in analysis.plate.groups] == [1, 2, None]
    assert analysis.units.concentration == "uM"


def test_a_column_of_units_is_converted():
    analysis = mapped(Sample=STRAINS, Conc="1,1000,1,2,2,2,,,", Unit="uM,nM,uM,mM,mM,mM,,,")
    assert [group.concentration for group in analysis.plate.groups] == [1, 2000, None]


def test_roles_and_dilutions_are_read():
    analysis = mapped(
        Role="Std,Pos ctrl,NTC,sample,Unknown,,blank,BLK,Blank", Dilution="1:10,10x,100,,,,,,"
    )
    roles = ["standard", "positive", "negative", *["sample"] * 3, *["blank"] * 3]
    assert [result.well.role if result.well else "sample" for result in analysis] == roles
    assert [analysis[well].well.dilution for well in A] == [10, 10, 100]


def as_grids(rows):
    return [
        row
        for at, name in enumerate(rows[0][1:], start=1)
        for cells in [[well[at] for well in rows[1:]]]
        for row in ([name, 1, 2, 3], ["A", *cells[:3]], ["B", *cells[3:6]], ["C", *cells[6:]], [])
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_text(rows, ";", "cp1252"),
        lambda rows: as_text([["Map", "of Monday"], [], *rows], "\t", "utf-16"),
        lambda rows: as_text([[cell.upper() for cell in row] for row in rows]),
        lambda rows: as_text([each for row in rows for each in (row, [""] * len(row))]),
        lambda rows: as_workbook(Map=rows),
        lambda rows: as_text(as_grids(rows)),
    ],
)
def test_a_map_saved_another_way_gives_the_same_groups(save):
    rows = rows_of(
        Strain=ONE_STRAIN, Medium=TWO_MEDIA, Replicate="rep 1,rep 2,rep 3," * 2 + "1,2,1"
    )
    analysis = analysed(save(rows))
    assert (groups(analysis), subtracted(analysis)) == ([A, B], [0.1, 0.4])


def test_an_exports_own_results_are_no_factors():
    results = [["Max V", 1, 2, 3], *([row, 0.1 + at, 0.2, 0.3] for at, row in enumerate("ABC"))]
    export = as_text(as_grids(rows_of(Sample=STRAINS))) + PLATE + b"\n" + as_text(results)
    analysis = analysed(export, ("export.csv", export))
    assert (groups(analysis), uses(analysis)["Max V"]) == ([A, B], "remark")


def test_the_labels_of_a_long_table_are_its_map():
    labels = zip(WELLS, ONE_STRAIN.split(","), TWO_MEDIA.split(","), READINGS, strict=True)
    rows = [[*own, x, y] for *own, ys in labels for x, y in np.c_[HOURS, ys].tolist()]
    table = as_text([["well", "strain", "medium", "hours", "od"], *rows])
    analysis = analysed(None, ("long.csv", table))
    assert (groups(analysis), subtracted(analysis)) == ([A, B], [0.1, 0.4])


def dose_responses(wells):
    """Of wells given as (EC50, dose, further fields)."""
    series = [
        {"y": (expit(HOURS - 10) / (1 + dose / ec50)).tolist(), "concentration": dose} | fields
        for ec50, dose, fields in wells
    ]
    request = ogive.operations.CATEGORIZE.request(x=HOURS.tolist(), series=series)
    experiment = ogive.Experiment(ogive.experiment.wells.Wells.from_request(request))
    found = ogive.categorize(experiment).plate.dose_responses
    return {each.name: (round(each.fit.metrics["ec50"].value, 2), len(each.x)) for each in found}


DOSES = (0.1, 0.3, 1, 3, 10, 30)


def test_each_drug_has_its_own_ec50_and_shares_the_untreated_wells():
    wells = [
        (ec50, dose, {"sample": "wt", "factors": {"drug": drug}})
        for drug, ec50 in (("amp", 1), ("kan", 4))
        for dose in DOSES
    ]
    wells.append((1, 0, {"sample": "wt", "factors": {"drug": "none"}}))
    assert dose_responses(wells) == {"wt, drug=amp": (1, 7), "wt, drug=kan": (4, 7)}


def test_untreated_wells_begin_only_the_series_of_their_own_plate():
    wells = [
        (ec50, dose, {"sample": "wt", "plate": plate, "factors": {"drug": drug}})
        for drug, ec50, plate in (("amp", 1, "p"), ("kan", 4, "q"))
        for dose in DOSES
    ]
    wells.append((1, 0, {"sample": "wt", "plate": "p", "factors": {"drug": "DMSO"}}))
    assert dose_responses(wells) == {"wt, drug=amp": (1, 7), "wt, drug=kan": (4, 6)}


def test_a_label_that_restates_the_dose_does_not_break_the_series():
    wells = [
        (2, dose, {"sample": "wt", "group": f"wt {dose}", "factors": {"step": step}})
        for step, dose in enumerate(DOSES)
    ]
    assert dose_responses(wells) == {"wt": (2, 6)}
