"""Pictures of what a job concludes from its wells together."""

from collections.abc import Callable, Sequence
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogive.experiment.wells import Wells
from ogive.reports import Document, Format, NothingToDrawError, View, lookup, metrics_of
from ogive.reports.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PINK,
    RED,
    SKY,
    describe,
    printable,
    readings,
    render,
    x_unit,
)
from ogive.reports.curve_plot import mark_doses
from ogive.reports.doses import DoseAxis, has_doses
from ogive.reports.headlines import headline, titled, unit
from ogive.reports.plots import MOST_CURVES

_PENS = list(product(("-", "--", ":", "-."), (BLUE, RED, GREEN, ORANGE, PINK, SKY)))
_MOST_GROUPS = 96
_NAME, _SIGNIFICANT = 32, 0.05


def draw_view(
    job: Document, results: Sequence[Document], wells: Wells, view: View, format: Format
) -> bytes:
    figure = Figure((9, 5.4), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    title = _VIEWS[view](axes, job, results, wells)
    axes.set_title(title, loc="left", size=11, weight="bold")
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    return render(figure, format)


def _plain(text: str | None) -> str:
    """A user's text, which must start neither mathematics nor an entry that a legend hides."""
    return " " + printable(text or "", _NAME).replace("$", r"\$")


def _some(items: list[Document], most: int, title: str, lacking: str) -> tuple[list[Document], str]:
    if not items:
        raise NothingToDrawError(f"This view needs {lacking}.")
    return items[:most], title + f" (the first {most} of {len(items):,})" * (len(items) > most)


def _curves(axes: Axes, job: Document, *_: object) -> str:
    groups = [each for each in lookup(job, "plate.groups") or () if each.get("curve")]
    groups = [each for each in groups if each["role"] != "blank"]  # which are as they were read
    groups, title = _some(groups, MOST_CURVES, "Mean ± SD of replicates", "replicates of a curve")
    for group, (dashes, colour) in zip(groups, _PENS, strict=False):
        x, y, sd = (np.array(group["curve"][key], dtype=float) for key in ("x", "y", "sd"))
        axes.plot(x, y, ls=dashes, color=colour, label=_plain(group["name"]))
        axes.fill_between(x, y - sd, y + sd, color=colour, alpha=0.18, lw=0)
    axes.set(
        xlabel=_plain(titled("x", x_unit(job))),
        ylabel=_plain(titled("reading", lookup(job, "units.y"))),
    )
    return title


def _groups(axes: Axes, job: Document, results: Sequence[Document], _: Wells) -> str:
    groups = [each for each in lookup(job, "plate.groups") or () if each.get("role") != "blank"]
    names = headline(job, results)
    groups, title = _some(
        groups if names else [], _MOST_GROUPS, "Replicates, with their mean ± SD", "a plate map"
    )
    by_id, metric = {result["id"]: result for result in results}, names[0]
    p_values = {
        each["name"]: each["adjusted_p_value"]
        for each in lookup(job, "plate.comparisons") or ()
        if each["metric"] == metric
    }
    labels = []
    for row, group in enumerate(groups):
        found = np.array([_counted(group, well, by_id, metric) for well in group["wells"]], float)
        colours = [RED if well in group.get("odd_wells", ()) else BLUE for well in group["wells"]]
        places = row + np.linspace(-0.25, 0.25, len(found) + 2)[1:-1]
        axes.scatter(found, places, 16, colours, linewidths=0, zorder=3)
        if (known := found[~np.isnan(found)]).size:
            sd = known.std(ddof=1) if known.size > 1 else None
            axes.errorbar(known.mean(), row, xerr=sd, fmt="|", ms=10, color=INK, lw=0.8)
        name = group.get("name") or group["sample"]
        p = p_values.get(name)
        labels.append(
            _plain(name) + ("" if p is None else f"  p = {p:.2g}" + " *" * (p < _SIGNIFICANT))
        )
    axes.set_yticks(range(len(groups)), labels, size=8)
    axes.set(xlabel=_plain(titled(metric, unit(job, metric))), ylim=(len(groups) - 0.4, -0.6))
    axes.figure.set_size_inches(9, max(3, 1 + 0.22 * len(groups)))  # type: ignore[union-attr]
    return title + "; p is adjusted" * bool(p_values)


def _counted(group: Document, well: str, results: Document, metric: str) -> float | None:
    """As in the group's mean."""
    if metric == "growth_rate" and well in group.get("wells_without_growth", ()):
        return 0.0
    value: float | None = lookup(metrics_of(results.get(well, {})), f"{metric}.value")
    return value


def _doses(axes: Axes, job: Document, results: Sequence[Document], wells: Wells) -> str:
    responses = [each for each in lookup(job, "plate.dose_responses") or () if each["x"]]
    labels = (
        titled("concentration", lookup(job, "units.concentration")),
        responses and responses[0]["metric"],
    )
    if has_doses(job):
        places = {name: place for place, name in enumerate(wells.ids)}
        points = ((each, wells.points(places[each["id"]])) for each in results)
        responses = [
            each
            | dict(
                zip("xy", readings(job, wells.x[own], wells.y[own]), strict=True), name=each["id"]
            )
            for each, own in points
        ]
        labels = titled("dose", x_unit(job)), "response"
    responses, title = _some(responses, MOST_CURVES, "Dose responses", "doses")
    if not (axis := DoseAxis.of(np.concatenate([each["x"] for each in responses]))):
        raise NothingToDrawError("This view needs doses above 0.")
    for response, (dashes, colour) in zip(responses, _PENS, strict=False):
        x, label = np.array(response["x"]), _plain(response.get("name") or response["sample"])
        if (ec50 := metrics_of(response).get("ec50")) and any(ec50.values()):
            label += ": " + describe("ec50", ec50).replace("\n", " ")
        axes.plot(axis.place(x), response["y"], "o", ms=3.5, mew=0, color=colour, alpha=0.6)
        curve = lookup(response, "fit.curve") or {"x": [], "y": []}
        at, y = (np.array(curve[key], dtype=float) for key in "xy")
        axes.plot(np.log10(at[at > 0]), y[at > 0], ls=dashes, color=colour, label=label)
    mark_doses(axes, axis)
    axes.set(xlabel=_plain(labels[0]), ylabel=labels[1])
    return title


def _standards(axes: Axes, job: Document, *_: object) -> str:
    curves = lookup(job, "plate.standard_curves") or []
    curves, title = _some(
        curves, MOST_CURVES, "Standards ●, and the wells read back ◇", "standards"
    )
    for number, (curve, (dashes, colour)) in enumerate(zip(curves, cycle(_PENS))):
        name = ", ".join(map(str, filter(None, [curve["plate"], *curve["factors"].values()])))
        label = f"{_plain(name)} {curve['model']}"
        label += f", efficiency {curve['efficiency']:.3f}" if curve["efficiency"] else ""
        axes.plot(curve["x"], curve["y"], ls=dashes, color=colour, label=label)
        x, y = ([each[key] for each in curve["standards"]] for key in ("concentration", "value"))
        axes.plot(x, y, "o", ms=4.5, mew=0, color=colour)
        for each in job["plate"]["quantities"]:
            if each["curve"] == number and (amount := each["quantity"]["value"]):
                axes.plot(
                    amount / (each["dilution"] or 1),
                    each["value"],
                    "D",
                    ms=5,
                    mfc="none",
                    mec=colour,
                )
    axes.set_xscale("log", nonpositive="mask")
    axes.grid(color=GREY, alpha=0.2)
    across = titled("amount", lookup(job, "units.concentration"))
    axes.set(
        xlabel=_plain(across),
        ylabel=_plain(titled(curves[0]["metric"], unit(job, curves[0]["metric"]))),
    )
    return title


_VIEWS: dict[View, Callable[[Axes, Document, Sequence[Document], Wells], str]] = {
    "curves": _curves,
    "groups": _groups,
    "doses": _doses,
    "standards": _standards,
}
