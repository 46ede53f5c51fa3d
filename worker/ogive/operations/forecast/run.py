"""Forecast wells: clean, resample, forecast, report."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ogive.assays.assay import Assay
from ogive.assays.growth import GROWTH
from ogive.assays.growth.reader import are_optical_densities, limits_of
from ogive.experiment.clock import time_at
from ogive.experiment.wells import Wells
from ogive.fitting.columns import MetricColumns
from ogive.numerics.arrays import Floats
from ogive.numerics.scaling import STDERR
from ogive.operations.cleaning import clean, refuse_lopsided
from ogive.operations.forecast.crossing import band_crossing, over_gaps
from ogive.operations.forecast.culture.future import Histories
from ogive.operations.forecast.culture.outlooks import Culture, culture_outlooks
from ogive.operations.forecast.ensemble import exact_outlook, general_outlook
from ogive.operations.forecast.grid import Grid, on_grids
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import (
    LEAST_READINGS,
    Crossing,
    Forecast,
    ForecastOptions,
    Member,
)
from ogive.operations.forecast.warnings import (
    CONSTANT,
    REFERENCES_NOT_USED,
    crossing_warnings,
    length_warnings,
)
from ogive.operations.results import Results

WELLS_AT_ONCE = 128  # a culture with gaps takes the memory of many
SHOWN_BEYOND = 1.5  # without a horizon, the forecast goes so many times as far as the crossing


# Candidates that do not suit a series overflow or divide by zero, and lose the backtest.
@np.errstate(all="ignore")
def forecast(wells: Wells, options: ForecastOptions, assay: Assay) -> Results:
    results = Results(wells)
    series, readings = clean(wells.placed("optional"), results.notices, LEAST_READINGS)
    usable = refuse_lopsided(series, readings, results.notices)
    alike: dict[bytes, dict[int, Grid]] = defaultdict(dict)
    for well, grid in zip(series[usable].tolist(), on_grids(readings.select(usable)), strict=True):
        if grid.y.size >= LEAST_READINGS:
            alike[grid.read.tobytes()][well] = grid
        else:
            message = f"At least {LEAST_READINGS} readings at clearly different x are needed."
            results.notices.fail(np.array([well]), "too_few_points", message)

    by_names: dict[tuple[str, ...], dict[int, list[Floats]]] = defaultdict(dict)
    for grids in _batches(alike.values()):
        for well, found in zip(grids, _outlooks(wells, grids, options, assay), strict=True):
            metrics = _report(results, well, grids[well], found, options)
            if metrics is not None:
                by_names[tuple(metrics)][well] = [*metrics.values()]
    for names, rows in by_names.items():
        table = np.reshape([*rows.values()], (len(rows), len(names), 3))
        # These intervals are lopsided, so no standard error describes them.
        table = np.insert(table, STDERR, np.nan, axis=2)
        results.metrics.append(MetricColumns(np.array([*rows]), [*names], table))
    return results


def _batches(groups: Iterable[dict[int, Grid]]) -> Iterator[dict[int, Grid]]:
    for group in groups:
        wells = iter(group.items())
        while batch := dict(islice(wells, WELLS_AT_ONCE)):
            yield batch


def _outlooks(
    wells: Wells, by_well: dict[int, Grid], options: ForecastOptions, assay: Assay
) -> Iterator[Outlook]:
    """Of wells that were read at the same steps."""
    grids = [*by_well.values()]
    y = np.array([grid.y for grid in grids])
    facts = {name: values[[*by_well]] for name, values in wells.plate_facts.items()}
    horizon, is_od = options.steps(y.shape[1]), are_optical_densities(y) & (assay is GROWTH)
    sign = np.where(is_od, 1, facts.get("sign", np.nan))
    cultures: list[Culture | None] = [None] * len(y)
    if options.allows_cultures:
        histories = Histories(y, grids[0].read, is_od, sign, facts.get("analogues"))
        cultures = culture_outlooks(grids, histories, horizon, options)
    is_constant, is_known = y.min(axis=1) == y.max(axis=1), ~np.isnan(sign)
    for row, (grid, culture) in enumerate(zip(grids, cultures, strict=True)):
        if is_constant[row]:
            level = Member(name="level", weight=1, rmse=0)
            found = Outlook(np.full((3, horizon), y[row, 0]), [level], warnings=[CONSTANT])
        elif culture is None or not culture.is_likely:
            found = general_outlook(grid, horizon, options)
            if culture and not found.is_exact:  # the band must hold a stop
                found.rows[1] = np.minimum(found.rows[1], culture.outlook.rows[1])
                found.rows[2] = np.maximum(found.rows[2], culture.outlook.rows[2])
        elif not is_known[row] and (exact := exact_outlook(grid, horizon, options)):
            found = replace(exact, plateaus=culture.outlook.plateaus)
        else:
            yield culture.outlook  # it has its own limits and crossing
            continue
        if is_od[row]:
            found.rows = found.rows.clip(*limits_of(y[row : row + 1]))
        if options.threshold is not None:
            found.crossing = band_crossing(grid.y, found.rows, options.threshold, options.level)
        yield found


def _report(
    results: Results, well: int, grid: Grid, found: Outlook, options: ForecastOptions
) -> dict[str, Floats] | None:
    """Fills in the well's fields and warnings, and returns its metrics unless it has failed."""
    count, rows, metrics = grid.y.size, found.rows, dict(found.plateaus)
    warnings = [*filter(None, [grid.notice]), *found.warnings]
    warnings += length_warnings(grid.read, found, options)
    if "has_references" in results.wells.plate_facts and not options.allows_cultures:
        warnings.append(REFERENCES_NOT_USED)
    fields: dict[str, object] = {
        name: getattr(found, name) for name in ("members", "period", "backtest", "lrf")
    }
    if found.crossing is not None:
        step, earliest, _, chance = found.crossing.tolist()
        metrics["x_at_threshold"] = when = grid.x(over_gaps(found.crossing, grid.read)[:3])
        warnings += crossing_warnings(step, earliest, chance)
        fields["crossing"] = _crossing(chance, when, results.wells.plate_facts.get("clock"), well)
        if options.horizon is None:
            reach = SHOWN_BEYOND * step  # NaN without a crossing
            rows = rows[:, : math.ceil(reach) if reach > count else count]
    x = grid.x(np.arange(1.0, rows.shape[1] + 1))
    if not (np.isfinite(rows).all() and math.isfinite(x[-1])):
        message = "The forecast overflows a 64-bit number; use larger units or a shorter horizon."
        results.notices.fail(np.array([well]), "out_of_range", message)
        return None

    expected, low, high = rows.tolist()
    path = Forecast(x=x.tolist(), y=expected, low=low, high=high)
    for name, value in (fields | {"forecast": path, "step": grid.step}).items():
        results.fields[name][well] = value
    results.notices.warnings[well] += warnings
    return metrics


def _crossing(chance: float, hours: Floats, clocks: Floats | None, well: int) -> Crossing:
    if clocks is None:
        return Crossing(probability=chance)
    time, earliest, latest = (time_at(clocks[well], each) for each in hours.tolist())
    return Crossing(probability=chance, time=time, earliest=earliest, latest=latest)
