"""The panel of a distribution: its density over the sample's histogram."""

import textwrap

import numpy as np
from matplotlib.axes import Axes

from ogive.numerics.arrays import Floats
from ogive.reports import Document
from ogive.reports.canvas import BLUE, INK, LEGEND_CHARACTERS, PALE, RED, describe, spelled

_MOST_BINS = 80
_FINEST_STEP = 1e-3  # as a share of a bin; finer rounding leaves no mark


def draw_distribution(axes: Axes, result: Document, sample: Floats, level: str) -> None:
    if sample.size:
        edges = _bin_edges(sample)
        heights = np.histogram(sample, edges)[0] / sample.size / np.diff(edges)
        axes.stairs(heights, edges, fill=True, color=PALE, label=f"{sample.size:,} values")
    found = result.get("distribution")
    if found is None:
        return
    axes.plot(found["x"], found["density"], color=BLUE, lw=1.6, label="fitted density")
    if modes := found["modes"]:
        places, peaks = ([mode[key] for mode in modes] for key in ("x", "density"))
        listed = ", ".join(spelled(*places))
        label = textwrap.fill(f"{'modes' if modes[1:] else 'mode'} {listed}", LEGEND_CHARACTERS)
        axes.plot(places, peaks, "^", color=RED, mfc="white", label=label)
    median = found["quantiles"]["0.5"]
    if median["value"] is not None:
        axes.axvline(median["value"], color=INK, lw=0.8, ls="--", label=describe("median", median))
        axes.plot([], [], " ", label=f"{level} interval in brackets")


def _bin_edges(sample: Floats) -> Floats:
    """By the finer of Rice's rule and Freedman and Diaconis's, which suits a long tail."""
    values = np.unique(sample)
    if values.size == 1:
        half = abs(values[0]) / 100 or 0.5
        return np.array([values[0] - half, values[0] + half])
    span, middle = np.ptp(values), np.ptp(np.quantile(sample, [0.25, 0.75]))
    width = min(span / 2, 2 * middle or span) / np.cbrt(sample.size)
    width = max(width, span / _MOST_BINS)
    if not np.finfo(float).tiny < width < np.inf:
        return values[[0, -1]]
    # Rounded values get whole steps to a bin, or the bars would form a comb.
    step = max(np.diff(values).min(), width * _FINEST_STEP)
    width = step * np.ceil(width / step) if values.size < sample.size else width
    start = values[0] - min(step, width) / 2
    edges: Floats = np.unique(start + width * np.arange((values[-1] - start) // width + 2))
    return edges
