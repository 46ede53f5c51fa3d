"""The standard curve of each plate and target, and the quantities of the other wells."""

from collections import defaultdict

import numpy as np

from ogive.conclusions.calibration import PARAMETERS, Calibration
from ogive.conclusions.measures import Measures
from ogive.experiment.blocks import at_most
from ogive.numerics.arrays import Floats, nullable
from ogive.schemas.plates import Quantity, Standard, StandardCurve
from ogive.schemas.results import Estimate, Notice, name_some
from ogive.schemas.wells import Level

LEAST_STANDARDS = 3  # different amounts
LEAST_NOISE = 0.05  # of the highest reading: noise is in proportion to the signal down to here
RECOVERY = 25.0  # in percent: how far a standard may be read back from its amount
DRAWN = 40  # points of the curve that are reported
Key = tuple[str | None, frozenset[tuple[str, Level]]]


@np.errstate(all="ignore")
def quantify(
    measures: Measures, metric: str, model: str, level: float
) -> tuple[list[StandardCurve], list[Quantity], list[Notice]]:
    standards: dict[Key, list[int]] = defaultdict(list)
    unknown_amounts, warnings = [], []
    for place, well in enumerate(measures.contents):
        if well.role == "standard" and not well.excluded:
            if well.concentration is None:
                unknown_amounts.append(measures.ids[place])
            else:
                standards[well.plate, frozenset(well.factors.items())].append(place)
    if unknown_amounts:
        message = (
            "These standards have no concentration in the map, and were left out: "
            f"{name_some(unknown_amounts)}."
        )
        warnings.append(Notice(code="standard_without_amount", message=message))
    if not standards:
        return [], [], warnings
    values, unknowns, orphans = measures.counted(metric), defaultdict(list), []
    by_plate = defaultdict(list)
    for key in standards:
        by_plate[key[0]].append(key)
    for place, well in enumerate(measures.contents):
        if well.role not in ("standard", "blank"):
            keys = [key for key in by_plate[well.plate] if key[1] <= well.factors.items()]
            if keys:
                unknowns[max(keys, key=lambda key: len(key[1]))].append(place)
            else:
                orphans.append(measures.ids[place])

    curves, quantities = [], []
    if orphans:
        message = (
            "These have no standards with their plate and their factors, and so no quantity: "
            f"{name_some(orphans)}."
        )
        warnings.append(Notice(code="no_standards", message=message))
    is_cq = metric == "cq"
    raw = np.abs(values + measures.wells.subtracted())
    for key, wells in standards.items():
        wells = [i for i in wells if np.isfinite(values[i])]
        wells = [i for i in wells if measures.contents[i].concentration or not is_cq]
        x = np.array([measures.contents[i].concentration for i in wells], dtype=float)
        everyone = [*wells, *unknowns[key]]
        share = raw[everyone] / raw[wells].max(initial=0)
        sigma = np.ones(len(everyone)) if is_cq else np.fmax(share, LEAST_NOISE)
        curve = _calibrate(model, x, values[wells], sigma[: x.size], is_cq=is_cq)
        if curve is None:
            named = name_some([measures.ids[i] for i in standards[key]])
            message = (
                f"There is no standard curve from {named}. "
                f"It needs {LEAST_STANDARDS} amounts or more, more readings than the model has "
                "parameters, and a signal that changes with the amount."
            )
            warnings.append(Notice(code="too_few_standards", message=message))
            continue
        table = curve.read_back(values[everyone], sigma, level)
        found = _standards(measures, wells, x, values[wells], table[: x.size, 0])
        least, most = _quantifiable(curve, x, values[wells])
        curves.append(_summary(key, metric, curve, found, (least, most)))
        quantities += _quantities(measures, unknowns[key], values, table[x.size :], curves)
    return curves, quantities, warnings


def _calibrate(
    model: str, x: Floats, y: Floats, sigma: Floats, *, is_cq: bool
) -> Calibration | None:
    def fit(model: str) -> Calibration | None:
        needed = PARAMETERS[model]
        enough = np.unique(x).size >= max(needed, LEAST_STANDARDS) and x.size > needed
        usable = enough and np.ptp(y) > 0 and np.unique(x[x > 0]).size > 1
        return Calibration.fit(model, x, y, sigma, log_x=is_cq) if usable else None

    if model != "auto" or is_cq:
        return fit("line" if is_cq else model)
    line, curve = fit("line"), fit("4pl")
    if line is None or curve is None:
        return line or curve
    return curve if curve.variance < line.variance else line


def _standards(
    measures: Measures, wells: list[int], x: Floats, y: Floats, read: Floats
) -> list[Standard]:
    rows = zip(wells, x.tolist(), y.tolist(), nullable(100 * read / x), strict=True)
    return [
        Standard(well=measures.ids[i], concentration=amount, value=value, recovery=recovery)
        for i, amount, value, recovery in rows
    ]


def _quantifiable(curve: Calibration, x: Floats, y: Floats) -> tuple[float, float]:
    """The lowest and highest standards whose mean is read back near its amount; or NaN."""
    amounts = np.unique(x[x > 0])
    means = np.array([y[x == amount].mean() for amount in amounts])
    # To first order, since the outermost are as often just beyond the curve as on it.
    slope = np.interp(amounts, curve.x, np.gradient(curve.y, curve.x))
    error = (means - np.interp(amounts, curve.x, curve.y)) / slope / amounts
    good = amounts[100 * np.abs(error) <= RECOVERY]
    return (float(good[0]), float(good[-1])) if good.size > 1 else (np.nan, np.nan)


def _summary(
    key: Key, metric: str, curve: Calibration, standards: list[Standard], ends: tuple[float, float]
) -> StandardCurve:
    efficiency = np.power(10, -1 / curve.parameters["slope"]) if metric == "cq" else np.nan
    least, most, efficiency = nullable(np.array([*ends, efficiency]))
    return StandardCurve(
        plate=key[0],
        factors=dict(sorted(key[1])),
        metric=metric,
        model=curve.model,
        parameters=dict(
            zip(curve.parameters, nullable(np.array([*curve.parameters.values()])), strict=True)
        ),
        efficiency=efficiency,
        lowest=least,
        highest=most,
        standards=standards,
        x=at_most(DRAWN, curve.x).tolist(),
        y=at_most(DRAWN, curve.y).tolist(),
    )


def _quantities(
    measures: Measures, wells: list[int], values: Floats, table: Floats, curves: list[StandardCurve]
) -> list[Quantity]:
    """By the last of the curves."""
    least, most = np.array([curves[-1].lowest, curves[-1].highest], dtype=float)
    value, _, low, high = table.T.copy()
    below = (value < least) | (np.isnan(value) & ~np.isnan(high))
    above = (value > most) | (np.isnan(value) & ~np.isnan(low))
    table[below | above | np.isnan(least)] = np.nan
    table[below, 3], table[above, 2] = np.fmax(high[below], least), np.fmin(low[above], most)
    table *= np.array([measures.contents[i].dilution or 1 for i in wells])[:, None]
    rows = zip(wells, nullable(values[wells]), nullable(table), strict=True)
    return [
        Quantity(
            well=measures.ids[i],
            sample=measures.contents[i].sample,
            plate=measures.contents[i].plate,
            dilution=measures.contents[i].dilution,
            curve=len(curves) - 1,
            value=value,
            quantity=Estimate(*fields),
        )
        for i, value, fields in rows
    ]
