"""Edits are made word for word, and leave all else as the file and its map say."""

import json

import pytest

from ogive.readers import File, Upload
from ogive.schemas.errors import InputError
from ogive.schemas.files import FileOptions

ROWS = {"A1": "wt,LB", "A2": "wt,LB", "A3": "blank,LB"}
TABLE = "well,strain,medium,time (h),od\n" + "".join(
    f"{well},{labels},{x},{x}\n" for well, labels in ROWS.items() for x in range(5)
)


def read(edits, layout=None):
    upload = Upload(
        [File("run.csv", TABLE.encode())],
        layout,
        FileOptions(),
        map_edits=json.dumps(edits).encode(),
    )
    return upload.experiment("required")


def edited(well, **edit):
    wells = read({"wells": {well: edit}}).wells
    return wells.mapped[wells.ids.index(well)]


def test_an_edit_changes_only_what_it_names():
    experiment = read({"wells": {"A2": {"excluded": True}}}, b"well,dose (nM)\nA1,1\nA2,1\n")
    first, second, _ = experiment.wells.mapped
    assert second == first.model_copy(update={"excluded": True})
    assert (first.sample, first.factors, first.concentration) == ("wt", {"medium": "LB"}, 1)
    assert experiment.units.concentration == "nM"
    assert experiment.map_columns[-1].taken_as == "excluded"
    assert len(experiment.source.map_edits_sha256) == 64


def test_null_empties_a_field_and_a_factor_may_have_any_name():
    well = edited("A1", sample=None, factors={"medium": None, "notes": "cold"})
    assert (well.sample, well.factors) == (None, {"notes": "cold"})


@pytest.mark.parametrize(
    ("well", "edit", "role"),
    [
        ("A1", {"sample": "medium only"}, "blank"),
        ("A1", {"sample": "blank", "role": "sample"}, "sample"),
        ("A1", {"sample": "standard", "concentration": 5}, "standard"),
        ("A3", {"sample": "mutant"}, "sample"),
        ("A3", {"role": "negative"}, "negative"),
        ("A3", {"excluded": True}, "blank"),
    ],
)
def test_a_role_follows_the_name_unless_it_is_given(well, edit, role):
    found = edited(well, **edit)
    assert (found.role, found.blank) == (role, role == "blank")


def test_wells_that_the_file_lacks_are_named():
    (warning,) = read({"wells": {"A1": {}, "H12": {"role": "blank"}}}).warnings
    assert (warning.code, "H12" in warning.message) == ("wells_not_in_file", True)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"wells": {"H12": {}}}, "the file has"),
        ({"wells": {"A1": {"concentration": -1}}}, "wells.A1.concentration"),
        ([], "the JSON"),
    ],
)
def test_refusals(edits, words):
    with pytest.raises(InputError, match=words):
        read(edits)
