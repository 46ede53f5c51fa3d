"""What an assay found, drawn on one well's readings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from ogive.numerics.arrays import Floats
from ogive.numerics.scaling import Dimension
from ogive.reports import Document, lookup
from ogive.reports.canvas import GREY, INK, RED, describe
from ogive.reports.cultures import DEPTH, above_blank, tangent
from ogive.reports.curve_plot import draw_readings
from ogive.reports.doses import DoseAxis
from ogive.reports.headlines import assay_of, unit


def draw_answers(
    axes: Axes, job: Document, result: Document, x: Floats, axis: DoseAxis | None
) -> None:
    """The headline metrics go in the legend. Those that are places are marked, as are phases."""
    assay, metrics = assay_of(job), result.get("metrics") or {}
    places = [name for name, kind in assay.metrics.items() if kind is Dimension.POSITION]
    marked = ["lag"] if assay.logarithmic == "y" else places
    for name in dict.fromkeys([*assay.headline, *marked]) if metrics else ():
        if all(each is None for each in metrics[name].values()):
            continue
        label, value = describe(name, metrics[name], unit(job, name)), metrics[name]["value"]
        if name in marked and value is not None and x.size and x[0] <= value <= x[-1]:
            axes.axvline(
                np.log10(value) if axis else value, color=INK, lw=0.9, ls="--", label=label
            )
        else:
            axes.plot([], [], " ", label=label)
    phases = result.get("phases") or ()
    if phases[1:] and assay.logarithmic != "y":
        _draw_phases(axes, result)


def _draw_phases(axes: Axes, result: Document) -> None:
    x, y = ([phase[key]["value"] for phase in result["phases"]] for key in "xy")
    label = f"{len(x)} steepest points"
    axes.plot(x, y, "D", ms=6, mfc="white", mec=INK, mew=1.1, zorder=4, label=label)


def draw_culture(axes: Axes, result: Document, x: Floats, y: Floats) -> None:
    """ln N, whose slope is the specific growth rate, with the tangent that gives rate and lag."""
    n = above_blank(result, y)
    seen = n > DEPTH * n.max()
    axes.set_yscale("log")
    draw_readings(axes, x[seen], n[seen], label="readings")
    bottom, top = axes.get_ylim()
    if (line := tangent(result, top)) is not None:
        axes.plot(*line, color=RED, lw=1.3, scalex=False, label="tangent")
        axes.axhline(line[1, 0], color=GREY, lw=0.7, ls=":", label="inoculum")
        axes.set_ylim(min(bottom, line[1, 0] / 1.2), top)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if top < 300 * bottom else (1,)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def grows(job: Document, result: Document) -> bool:
    """Whether it has a logarithm worth drawing."""
    has_rate = lookup(result, "metrics.growth_rate.value") is not None
    return has_rate and assay_of(job).logarithmic == "y"
