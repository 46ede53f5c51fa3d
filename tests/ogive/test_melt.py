import numpy as np
import pytest

import ogive
from benchmarks import reference
from ogive.operations import FIT
from ogive.readers import File, Upload
from ogive.schemas.files import FileOptions
from ogive.submission import Submission
from tests.marks import needs_reference_files
from tests.ogive.assays import EXAMPLES, expit, values

DEGREES = np.arange(25, 95.1, 0.5)


def melted(y):
    return ogive.categorize(DEGREES, np.random.default_rng(0).normal(y, 0.004), assay="melt")


def test_each_transition_is_reported_and_a_well_without_protein_has_none():
    analysis = ogive.fit(ogive.read(EXAMPLES / "melt.csv"))
    found = [[phase.x.value for phase in result.phases] for result in analysis]
    assert found == [pytest.approx(each, abs=0.4) for each in ([52], [58.5], [47, 63], [])]
    assert [values(result)["tm"] for result in analysis] == [*(each[0] for each in found[:3]), None]


def test_neither_a_high_start_nor_a_steep_aggregation_moves_tm():
    unfolding = expit((DEGREES - 55) / 2)
    y = 2 * np.exp(-(DEGREES - 25) / 6) + unfolding * expit(-(DEGREES - 75))
    assert values(melted(y))["tm"] == pytest.approx(55, abs=0.4)


def test_dna_melts_where_it_falls_fastest():
    result = melted((1.6 - 0.01 * DEGREES) * expit(-(DEGREES - 82) / 0.7))
    assert values(result)["tm"] == pytest.approx(82, abs=0.3)
    (phase,) = result.phases
    assert phase.slope.low < phase.slope.value < phase.slope.high < 0


@pytest.mark.parametrize("y", [np.exp(-DEGREES / 30), 1 - DEGREES / 200, 0 * DEGREES])
def test_a_dye_that_only_fades_has_no_tm(y):
    result = melted(y)
    assert (result.call, result.category, values(result)) == (
        "no_transition",
        "no_signal",
        {"tm": None},
    )


@needs_reference_files
def test_asking_for_a_melt_reads_the_melt_of_a_cyclers_file():
    (path,) = (reference.SHARED / "cases" / "files").glob("*lightcycler*")
    upload = Upload([File(path.name, path.read_bytes())], None, FileOptions())
    for assay, axis in (("auto", "cycle"), ("melt", "temperature")):
        submission = Submission.of_upload(FIT, upload, {"options": {"assay": assay}})
        assert submission.experiment.axis == axis
