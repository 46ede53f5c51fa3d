"""The panel of a forecast: readings, forecast, band and threshold."""

import numpy as np
from matplotlib.axes import Axes

from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup
from ogive.reports.canvas import BLUE, GREY, INK, PALE, RED, describe, draw_band, thinned

_STRETCHES = 1_000  # about the pixels across a panel


def draw_forecast(
    axes: Axes, job: Document, result: Document, x: Floats, y: Floats, level: str
) -> None:
    ahead, expected, low, high = (
        np.array(result["forecast"][key]) for key in ("x", "y", "low", "high")
    )
    axes.plot(*thinned(x, y, _STRETCHES), color=INK, lw=1, label="readings")
    if ahead.size == 1:
        axes.plot(ahead, expected, "o", color=BLUE, label="forecast")
        axes.vlines(ahead, low, high, color=BLUE, label=f"{level} prediction interval")
    else:
        axes.plot(ahead, expected, color=BLUE, lw=1.6, ls="--", label="forecast")
        draw_band(axes, ahead, low, high, BLUE, f"{level} prediction band")
    axes.axvline(x[-1], color=PALE, lw=0.8, zorder=0)
    threshold = lookup(job, "provenance.options.threshold")
    if threshold is not None:
        axes.axhline(threshold, color=GREY, lw=0.8, ls=":", label=f"threshold {threshold:g}")
        crossing = lookup(result, "metrics.x_at_threshold")
        if lookup(crossing, "value") is not None:
            label = describe("x_at_threshold", crossing)
            if (chance := lookup(result, "crossing.probability")) is not None and chance < 1:
                label += f", chance {min(chance, 0.99):.0%}"
            axes.plot(crossing["value"], threshold, "D", color=RED, mfc="white", label=label)
