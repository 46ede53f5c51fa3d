"""Forecast wells: clean, resample, forecast, report."""

import math
from typing import NamedTuple

import numpy as np

from ogive.assays.assay import Assay
from ogive.experiment.wells import Wells
from ogive.fitting.columns import MetricColumns
from ogive.fitting.fitted import STDERR
from ogive.numerics.arrays import Floats, nullable
from ogive.operations.cleaning import clean, refuse_lopsided
from ogive.operations.forecast.backtest import LEAST_HISTORY
from ogive.operations.forecast.crossing import crossing
from ogive.operations.forecast.ensemble import outlook
from ogive.operations.forecast.grid import Grid, on_grid
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import (
    BacktestError,
    Forecast,
    ForecastOptions,
    Member,
    NetworkChoice,
)
from ogive.operations.forecast.warnings import crossing_warnings, warnings_of
from ogive.operations.results import Results
from ogive.schemas.results import Notice

LEAST_STEPS = LEAST_HISTORY + 1

_CONSTANT = Notice(
    code="constant",
    message="All readings are the same, so the forecast repeats them and its band has no width.",
)


class _Answer(NamedTuple):
    """All but the forecast itself."""

    members: list[Member]
    period: int
    backtest: BacktestError | None = None
    lrf: NetworkChoice | None = None


# Candidates that do not suit a series overflow or divide by zero, and lose the backtest.
@np.errstate(all="ignore")
def forecast(wells: Wells, options: ForecastOptions, _: Assay) -> Results:
    results = Results(wells)
    series, readings = clean(wells.placed("optional"), results.notices, LEAST_STEPS)
    usable = refuse_lopsided(series, readings, results.notices)
    series, readings = series[usable], readings.select(usable)
    for well, first, end in zip(series.tolist(), readings.first, readings.last + 1, strict=True):
        grid = on_grid(readings.x[first:end], readings.y[first:end], readings.weight[first:end])
        _continue(results, well, grid, options)
    return results


def _continue(results: Results, well: int, grid: Grid, options: ForecastOptions) -> None:
    y, alone = grid.y, np.array([well])
    if y.size < LEAST_STEPS:
        message = f"At least {LEAST_STEPS} readings at clearly different x are needed."
        return results.notices.fail(alone, "too_few_points", message)
    warnings = [grid.notice] if grid.notice else []
    metrics: dict[str, Floats] = {}  # each is its value, low and high
    if y.min() == y.max():
        rows = np.full((3, options.horizon), y[0])
        answer = _Answer([Member(name="level", weight=1, rmse=0)], period=1)
        warnings.append(_CONSTANT)
    else:
        # A power of two loses no digit, and the origin is kept for transforms that need one.
        unit = math.ldexp(0.5, math.frexp(np.abs(y).max())[1])
        found = outlook(y / unit, options)
        future = found.backtest.future(found.path)
        rows = unit * (
            future + grid.widening * (np.array([future, found.low, found.high]) - future)
        )
        answer, y = _answer(found, unit), unit * found.backtest.y
        warnings += warnings_of(found, grid, options)
        if plateau := found.plateau:
            names = ["maximum", "final_level"] if plateau.is_maximum else ["final_level"]
            metrics = dict.fromkeys(names, unit * plateau.estimate)
    x = grid.x(np.arange(1.0, options.horizon + 1))
    if not (np.isfinite(rows).all() and np.isfinite(x[-1])):
        message = "The forecast overflows a 64-bit number; use larger units or a shorter horizon."
        return results.notices.fail(alone, "out_of_range", message)
    if options.threshold is not None:
        steps = crossing(y, rows, options.threshold, options.level)
        metrics["x_at_threshold"] = grid.x(steps)
        warnings += crossing_warnings(*steps[:2])

    expected, low, high = rows.tolist()
    path = Forecast(x=x.tolist(), y=expected, low=low, high=high)
    for name, value in (answer._asdict() | {"forecast": path, "step": grid.step}).items():
        results.fields[name][well] = value
    # These intervals are lopsided, so no standard error describes them.
    table = np.insert(np.reshape([*metrics.values()], (1, -1, 3)), STDERR, np.nan, axis=2)
    results.metrics.append(MetricColumns(alone, list(metrics), table))
    results.notices.warnings[well] += warnings
    return None


def _answer(found: Outlook, unit: float) -> _Answer:
    backtest, best = found.backtest, found.network.best
    errors = backtest.errors(found.path)
    member_errors = nullable(unit * np.sqrt(backtest.mse(found.paths)))
    return _Answer(
        members=[
            Member(name=name, weight=weight, rmse=rmse)
            for (name, weight), rmse in zip(found.weights.items(), member_errors, strict=True)
        ],
        period=backtest.period,
        backtest=BacktestError(
            horizon=backtest.steps,
            origins=len(backtest.origins),
            mae=unit * np.abs(errors).mean(),
            rmse=unit * np.sqrt(np.square(errors).mean()),
            naive_mae=unit * np.abs(backtest.naive_errors).mean(),
        ),
        lrf=NetworkChoice.model_validate(vars(best) | {"order": best.orders[0]}),
    )
