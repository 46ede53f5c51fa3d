"""A fit as a value: its curve, band and inverse, before and after it has been stored."""

import numpy as np
import pytest

import ogive
from ogive.experiment.wells import Wells
from ogive.fitting.curve import FittedCurve
from ogive.models.catalogue import CATALOGUE
from ogive.numerics.jit import Kernel
from ogive.operations import OPERATIONS
from ogive_worker.store.packing import pack_fits, unpack_fits
from tests.ogive.curves import PULSE, RISE, X, noisy

AT = [0.0, 3.3, 9.0, 12.5, 24.0]
STEP = np.where(X > 11.2, 2.0, 0.1)  # its rates end at their bounds
ROWS = np.array([noisy(RISE), noisy(PULSE), noisy(STEP), noisy(X / 12)])
WELLS = Wells.from_rows(np.array(np.broadcast_arrays(X, ROWS, 1.0)))
FITS = [
    ("categorize", {}),
    *(("fit", {"model": model}) for model in ("auto", *sorted(CATALOGUE.keys() - {"formula"}))),
    ("fit", {"model": "formula", "formula": "a + k / (1 + exp(-r * (x - c)))"}),
]


def numbers(curve):
    return np.array([curve.y, curve.slope, curve.low, curve.high], dtype=float)


@pytest.mark.parametrize(("name", "options"), FITS, ids=str)
@pytest.mark.parametrize("interpreted", [False, True], ids=["compiled", "interpreted"])
def test_a_stored_fit_gives_the_curve_and_crossing_of_its_result(
    name, options, interpreted, monkeypatch
):
    operation, threshold = OPERATIONS[name], {"threshold": 1.0} if name == "fit" else {}
    results = operation.run(WELLS, operation.options(at=AT, **options, **threshold))
    stored = unpack_fits(pack_fits([each.fit for each in results.fits], results.rivals))
    monkeypatch.setattr(Kernel, "interpreted", interpreted)
    fitted = [
        (at, each.fit) for at, each in enumerate(results.objects(operation.result)) if each.fit
    ]
    assert len(fitted) >= 3
    for well, fit in fitted:
        curve = FittedCurve.of(well, *stored)
        assert curve.model == fit.model
        np.testing.assert_allclose(numbers(curve.predict(AT)), numbers(fit.curve), 1e-5, 1e-7)
        if threshold and not interpreted and fit.metrics["x_at_threshold"].value:
            assert curve.invert(1.0) == fit.metrics["x_at_threshold"]


@pytest.mark.parametrize(
    "options", [{"model": "gompertz"}, {"model": "4pl"}, {"model": "formula", "formula": "a+b*x"}]
)
def test_the_parameters_and_covariance_are_in_the_users_units(options):
    y = noisy(3 + 2 * X if "formula" in options else 50 * RISE, 0.5, seed=1)
    analysis = ogive.fit(
        ogive.Experiment(Wells.from_rows(np.array([[X], [y], [X * 0 + 1]]))), **options
    )
    curve, reported = analysis.curve("0"), analysis["0"].fit.parameters
    assert curve.parameters == pytest.approx({name: each.value for name, each in reported.items()})
    errors = np.sqrt(curve.covariance.diagonal())
    assert errors == pytest.approx([each.stderr for each in reported.values()])


@pytest.mark.parametrize("interpreted", [False, True], ids=["compiled", "interpreted"])
def test_the_fit_of_a_distribution_is_its_cdf_and_its_inverse_the_quantile(
    interpreted, monkeypatch
):
    sample = np.random.default_rng(0).lognormal(0, 0.5, 300)
    wells = Wells.from_rows(np.array([[sample * np.nan], [sample], [sample * 0 + 1]]))
    analysis = ogive.distribution(ogive.Experiment(wells))
    found, curve = analysis["0"].distribution, analysis.curve("0")
    monkeypatch.setattr(Kernel, "interpreted", interpreted)
    assert curve.predict(found.x).y == pytest.approx(found.cdf, abs=1e-9)
    assert curve.invert(0.75).value == pytest.approx(found.quantiles["0.75"].value, rel=1e-5)
