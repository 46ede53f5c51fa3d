"""The panels of a fitted curve: readings, fit, band, landmarks and residuals."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup
from ogive.reports.canvas import GREY, INK, describe, draw_band, spelled
from ogive.reports.doses import DoseAxis
from ogive.reports.headlines import assay_of, bound, unit

_MANY_READINGS = 5_000  # more are embedded in an SVG as one image
_MOST_DOSE_TICKS = 8
_ROUNDING = 1e-9  # in decades
# The band and the levels may widen the view by this share of the readings' range, and no more.
_REACH = 0.3
_LANDMARKS = {
    "lag": ">",
    "midpoint": "o",
    "ec50": "o",
    "x_at_maximum": "^",
    "decline_midpoint": "v",
    "x_at_threshold": "D",
}
_LEVELS = {"baseline": ":", "maximum": "--", "final_level": "-."}


def draw_readings(axes: Axes, x: Floats, y: Floats, **style: Any) -> None:
    size = float(np.clip(30 / math.sqrt(x.size or 1), 1.5, 4))
    many = x.size > _MANY_READINGS
    axes.plot(x, y, "o", ms=size, mew=0, color=INK, alpha=0.7, rasterized=many, **style)


def draw_fit(
    main: Axes,
    below: Axes | None,
    job: Document,
    fit: Document,
    colour: str,
    x: Floats,
    y: Floats,
    axis: DoseAxis | None,
    level: str,
) -> None:
    """With its residuals `below`. An assay draws its own landmarks."""
    curve = np.array([fit["curve"][key] for key in ("x", "y", "low", "high")], dtype=float)
    curve = curve[:, curve[0].argsort()]
    residuals = y - np.interp(x, curve[0], curve[1], left=np.nan, right=np.nan)
    at, fitted, low, high = curve[:, (curve[0] >= x[0]) & (curve[0] <= x[-1])]
    label = f"{fit['model']} fit"
    if fit["r_squared"] is not None:
        label += f"\nR² = {fit['r_squared']:.4f}"

    places = axis.place(at) if axis else at
    scaled = places >= axis.start - _ROUNDING if axis else np.full(at.size, True)
    main.plot(places[scaled], fitted[scaled], color=colour, lw=1.6, label=label)
    draw_band(main, places[scaled], low[scaled], high[scaled], colour, f"{level} confidence band")
    if axis and axis.zero is not None and at[:1].tolist() == [0]:
        stub = axis.zero + (axis.start - axis.zero) * np.array([-0.25, 0.25])
        main.plot(stub, fitted[[0, 0]], color=colour, lw=1.6)
        draw_band(main, stub, low[[0, 0]], high[[0, 0]], colour, "")

    least, most = (float(extreme(np.append(y, fitted))) for extreme in (np.nanmin, np.nanmax))
    reach = _REACH * (most - least)
    is_general = not assay_of(job).metrics
    if is_general:
        _draw_levels(main, fit, least - reach, most + reach)
    bottom, top = main.get_ylim()
    if reach:
        main.set_ylim(max(bottom, least - 1.1 * reach), min(top, most + 1.1 * reach))
    names = _LANDMARKS if is_general else ["x_at_threshold"]
    _draw_landmarks(main, job, fit, names, at[scaled], fitted[scaled], axis)
    if below is None:
        return

    below.axhline(0, color=colour, lw=0.8)
    draw_readings(below, axis.place(x) if axis else x, residuals)
    below.set_ylabel("residual", size=9)
    below.yaxis.set_major_locator(MaxNLocator(3, symmetric=True))
    if widest := np.abs(residuals[np.isfinite(residuals)]).max(initial=0):
        below.set_ylim(-1.15 * widest, 1.15 * widest)


def _draw_levels(axes: Axes, fit: Document, least: float, most: float) -> None:
    drawn = set()
    for name, dashes in _LEVELS.items():
        value = lookup(fit, f"metrics.{name}.value")
        if value is None or not least <= value <= most:
            continue
        text = spelled(value, least, most)[0]
        if text not in drawn:
            drawn.add(text)
            axes.axhline(value, color=GREY, lw=0.7, ls=dashes, zorder=1, label=f"{name} {text}")


def _draw_landmarks(
    axes: Axes,
    job: Document,
    fit: Document,
    names: Iterable[str],
    at: Floats,
    fitted: Floats,
    axis: DoseAxis | None,
) -> None:
    """Each stands on the curve. One beyond the readings is only listed."""
    for name in names:
        marker, estimate = _LANDMARKS[name], fit["metrics"].get(name)
        if estimate is None or ((value := estimate["value"]) is None and not bound(estimate)):
            continue
        label = describe(name, estimate, unit(job, name))
        if value is None or not at.size or not at[0] <= value <= at[-1]:
            axes.plot([], [], " ", label=f"{label}\nbeyond the readings")
            continue
        place, height = math.log10(value) if axis else value, np.interp(value, at, fitted)
        axes.plot([place, place], [axes.get_ylim()[0], height], color=GREY, lw=0.5, scaley=False)
        axes.plot(place, height, marker, ms=7, mfc="white", mec=INK, mew=1.1, label=label)


def mark_doses(axes: Axes, axis: DoseAxis) -> None:
    """Label the axis in doses, and break it between 0 and the rest."""
    decades = np.arange(math.floor(axis.start), math.ceil(axis.end) + 1)

    def ticks(multiples: range | tuple[int, ...]) -> Floats:
        places: Floats = np.add.outer(decades, np.log10(multiples)).ravel()
        return places[(places >= axis.start - _ROUNDING) & (places <= axis.end + _ROUNDING)]

    choices = (ticks((1,)), ticks((1, 2, 5)), ticks(range(1, 10)))
    major = next((each for each in choices if each.size > 2), np.unique([axis.start, axis.end]))
    stride = math.ceil(major.size / _MOST_DOSE_TICKS)
    labels = {place: f"{10**place:.4g}" for place in major[::stride].tolist()}
    if axis.zero is not None:
        labels[axis.zero] = "0"
        gap = (axis.zero + axis.start) / 2
        sign = axes.text(gap, 0, "//", size=8, ha="center", va="center", backgroundcolor="white")
        sign.set_transform(axes.get_xaxis_transform())
    axes.set_xticks(list(labels), list(labels.values()))
    axes.set_xticks(choices[-1 if stride == 1 else 0], minor=True)
