"""The warnings that go with a forecast."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ogive.fitting.notices import outlier_warnings
from ogive.operations.forecast.grid import Grid, as_curve
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import ForecastOptions
from ogive.schemas.results import Notice

FEW_READINGS = 12
PLATEAU_SEEN = 0.9  # of the change


def warnings_of(found: Outlook, grid: Grid, options: ForecastOptions) -> Iterator[Notice]:
    n, plateau = grid.y.size, found.plateau
    if found.spikes is not None:
        readings = replace(as_curve(grid.y), x=grid.x(np.arange(1.0 - n, 1)))
        yield from (notice for _, notice in outlier_warnings(readings, found.spikes))
    table = {
        "few_readings": (
            n < FEW_READINGS,
            f"With fewer than {FEW_READINGS} readings, the forecast and its band are rough.",
        ),
        "period_not_used": (
            options.period not in (None, found.backtest.period),
            "The readings hold less than two periods, so no season was used.",
        ),
        "long_horizon": (
            options.horizon > n and not found.network.is_exact,
            "The forecast is longer than the readings, and can show only what they have shown.",
        ),
        "limited": (
            np.ptp(found.path) > found.network.limit / 2,
            "The forecast grows without bound, and was held at its limit from there on.",
        ),
        "plateau_not_reached": (
            plateau and plateau.made < PLATEAU_SEEN,
            "The curve is still moving at the last reading, so its plateau is extrapolated.",
        ),
        "not_converged": (
            plateau and not plateau.converged,
            "Too few growth curves were found that fit, so the intervals may be too narrow.",
        ),
        "undetermined": (
            plateau and np.isnan(plateau.estimate).any(),
            "The curve shows no clear sign of levelling off: its plateau may lie far further out.",
        ),
    }
    for code, (applies, message) in table.items():
        if applies:
            yield Notice(code=code, message=message)


def crossing_warnings(steps: float, earliest: float) -> Iterator[Notice]:
    if math.isnan(steps) and not math.isnan(earliest):
        message = (
            "The forecast stays short of the threshold, but its band does not: it may be crossed "
            "within the horizon, from the low end of x_at_threshold on."
        )
        yield Notice(code="threshold_may_be_crossed", message=message)
    elif math.isnan(steps):
        message = "Neither the forecast nor its band crosses the threshold within the horizon."
        yield Notice(code="threshold_not_crossed", message=message)
    elif steps <= 0:
        message = "The readings have already crossed the threshold; x_at_threshold says when."
        yield Notice(code="threshold_already_crossed", message=message)
