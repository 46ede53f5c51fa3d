import numpy as np
import pytest

import ogive
from tests.ogive.assays import EXAMPLES, codes, expit, plate, values

CYCLES = np.arange(1.0, 41)
RATE = 0.65


def well(center, height=2000, baseline=1000, seed=0, noise=3):
    """On a baseline that slopes, and settles in the first cycles."""
    drift = baseline * (1 + 0.002 * CYCLES - 0.05 * np.exp(-CYCLES / 1.5))
    curve = drift + height * expit(RATE * (CYCLES - center))
    return np.random.default_rng(seed).normal(curve, noise)


@pytest.mark.parametrize("center", [9, 20, 33])
def test_cq_is_the_second_derivative_maximum_whatever_the_baseline(center):
    found = values(ogive.fit(CYCLES, well(center), assay="qpcr"))
    assert found["cq"] == pytest.approx(center - 1.317 / RATE, abs=0.15)
    assert found["efficiency"] == pytest.approx(np.exp(RATE), rel=0.06)


def test_a_tenfold_series_is_evenly_spaced_and_has_one_model():
    analysis = ogive.fit(ogive.read(EXAMPLES / "qpcr.csv"))
    cq = [values(analysis[f"A{column}"])["cq"] for column in range(1, 7)]
    assert (np.diff(cq[:5]), cq[5]) == (pytest.approx([3.4] * 4, abs=0.15), None)
    assert (analysis.summary, analysis.units.metrics["cq"]) == ({"logistic": 12}, "cycle")
    assert [codes(result) for result in analysis] == [[]] * 12


def test_a_late_well_amplified_though_it_has_not_levelled_off():
    result = ogive.categorize(CYCLES, well(40), assay="qpcr")
    assert (result.call, result.category) == ("amplified", "sigmoidal")
    assert values(result)["cq"] == pytest.approx(38, abs=0.5)


def test_a_plate_of_negatives_alone_has_no_cq(tmp_path):
    wells = {f"A{i}": well(20, 0, 500 * i, i) for i in range(1, 13)}
    analysis = ogive.categorize(plate(tmp_path, "Cycle", CYCLES, wells))
    assert analysis.summary == {"no_signal": 12}
    assert {values(result)["cq"] for result in analysis} == {None}


def test_a_dim_dye_amplifies_beside_a_bright_one_and_a_faint_bump_does_not(tmp_path):
    wells = {f"A{i}": well(22, 20_000, seed=i) for i in range(1, 5)}
    wells |= {"dim": well(25, 600, 300, noise=1), "bump": well(30, 150, 300, noise=4)}
    analysis = ogive.fit(plate(tmp_path, "Cycle", CYCLES, wells))
    assert (analysis["dim"].call, analysis["bump"].call) == ("amplified", "not_amplified")


def test_the_unit_of_fluorescence_changes_nothing():
    one, other = (values(ogive.fit(CYCLES, f * well(25), assay="qpcr")) for f in (1, 1e-7))
    assert one == pytest.approx(other)
