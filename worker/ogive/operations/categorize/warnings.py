"""Warnings about what was done to a series' readings, and about what they leave unseen."""

from collections.abc import Iterator

import numpy as np

from ogive.fitting.notices import extrapolation_warnings, outlier_warnings, warnings_where
from ogive.models.regression import SEEN
from ogive.numerics.outliers import LEAST_READINGS
from ogive.operations.categorize.decision import Decision
from ogive.operations.categorize.evidence import Evidence
from ogive.schemas.results import Notice


def warnings_of(
    evidence: Evidence, decision: Decision, at: list[float] | None
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its curve."""
    readings, fits = evidence.readings, evidence.fits
    if np.count_nonzero(fits.spikes):
        yield from outlier_warnings(readings, fits.spikes)
    single, double = fits.both
    is_single, is_double = decision.is_single, decision.is_double
    chosen = is_single | is_double
    final_ratio = double.parameter("final_ratio")
    yield from warnings_where(
        readings.lengths < LEAST_READINGS,
        "few_readings",
        f"With fewer than {LEAST_READINGS} readings, a weak signal or a decline may be missed. "
        "Read more often.",
    )
    yield from warnings_where(
        chosen & fits.reweighted,
        "weighted",
        "The noise grows with the signal, so high readings were given less weight.",
    )
    yield from warnings_where(
        chosen & (np.where(is_single, single.first_share, double.first_share) > SEEN),
        "baseline_not_seen",
        "The rise began before the first reading; the baseline and the lag are extrapolated. "
        "Start reading earlier.",
    )
    yield from warnings_where(
        is_single & (single.last_share < 1 - SEEN),
        "plateau_not_reached",
        "The curve is still rising at the last reading; the maximum is extrapolated. "
        "Read for longer.",
    )
    yield from warnings_where(
        is_double & (double.last_share - final_ratio > SEEN * (1 - final_ratio)),
        "decline_not_finished",
        "The curve is still falling at the last reading; the final level is extrapolated. "
        "Read for longer.",
    )
    yield from extrapolation_warnings(readings, at, chosen)
