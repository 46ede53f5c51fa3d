"""Warnings about what was done to a series' readings, and about what they leave unseen."""

from collections.abc import Iterator

import numpy as np

from ogive.batch import Flags
from ogive.categorization.decision import Decision
from ogive.categorization.evidence import Evidence
from ogive.outliers import LEAST_READINGS
from ogive.schemas.results import Notice

# A level counts as seen if the fitted curve comes within this share of the change to it.
SEEN = 0.1
LISTED_OUTLIERS = 5


def cautions(
    evidence: Evidence, decision: Decision, at: list[float] | None
) -> Iterator[tuple[int, Notice]]:
    """Each with the number of its curve."""
    readings, fits = evidence.readings, evidence.fits
    for curve in np.flatnonzero(readings.count(fits.spikes)).tolist():
        span = slice(*readings.offsets[curve : curve + 2])
        x = readings.x[span][fits.spikes[span]]
        places = ", ".join(f"{value:.10g}" for value in x[:LISTED_OUTLIERS])
        more = f" and {x.size - LISTED_OUTLIERS} more" if x.size > LISTED_OUTLIERS else ""
        message = f"Left out as isolated spikes: the readings at x = {places}{more}."
        yield curve, Notice(code="outliers", message=message)

    single, double = fits.both
    is_single, is_double = decision.is_single, decision.is_double
    chosen = is_single | is_double
    final_ratio = double.parameter("final_ratio")
    yield from _each(
        readings.lengths < LEAST_READINGS,
        "few_readings",
        f"With fewer than {LEAST_READINGS} readings, a weak signal or a decline may be missed.",
    )
    yield from _each(
        chosen & fits.reweighted,
        "weighted",
        "The noise grows with the signal, so high readings were given less weight.",
    )
    yield from _each(
        chosen & (np.where(is_single, single.first_share, double.first_share) > SEEN),
        "baseline_not_seen",
        "The rise began before the first reading; the baseline and the lag are extrapolated.",
    )
    yield from _each(
        is_single & (single.last_share < 1 - SEEN),
        "plateau_not_reached",
        "The curve is still rising at the last reading; the maximum is extrapolated.",
    )
    yield from _each(
        is_double & (double.last_share - final_ratio > SEEN * (1 - final_ratio)),
        "decline_not_finished",
        "The curve is still falling at the last reading; the final level is extrapolated.",
    )
    if at:
        outside = (min(at) < readings.x[readings.first]) | (max(at) > readings.x[readings.last])
        yield from _each(
            chosen & outside,
            "extrapolation",
            "Some of the x values in `at` lie outside the readings.",
        )


def _each(applies: Flags, code: str, message: str) -> Iterator[tuple[int, Notice]]:
    for curve in applies.nonzero()[0].tolist():
        yield curve, Notice(code=code, message=message)
