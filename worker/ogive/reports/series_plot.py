"""One series: its frame and words, around the panels of its operation."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ogive.numerics.arrays import Floats
from ogive.reports import Document, Format, TooLargeError, lookup
from ogive.reports.assay_plot import draw_answers, draw_culture, grows
from ogive.reports.canvas import (
    GREY,
    LOOKS,
    PLAIN_LOOK,
    printable,
    readings,
    render,
    source,
    write,
    x_unit,
)
from ogive.reports.curve_plot import draw_fit, draw_readings, mark_doses
from ogive.reports.distribution_plot import draw_distribution
from ogive.reports.doses import DoseAxis, has_doses
from ogive.reports.forecast_plot import draw_forecast
from ogive.reports.headlines import assay_of, titled, verdict

# Lengths are in inches, from the top left corner.
_WIDTH, _LEFT, _PANEL_WIDTH = 8.0, 0.85, 4.9
_PANEL_HEIGHT, _RESIDUALS_HEIGHT, _BETWEEN, _BOTTOM, _LINE = 3.1, 0.85, 0.2, 0.6, 0.17
_LINEAR_HEIGHT = 1.5  # below a culture's logarithm
_BLANKED = ", less the blank"
_CHARACTERS_PER_LINE, _MOST_LINES = 108, 4
_LARGEST = 1e300  # beyond this, laying out the ticks overflows


def draw_series(job: Document, result: Document, x: Floats, y: Floats, format: Format) -> bytes:
    x, y = readings(job, x, y)
    if np.abs([x, y]).max(initial=0) > _LARGEST:
        raise TooLargeError(f"Values over {_LARGEST:g} cannot be drawn. Send them in larger units.")
    is_sample = job["operation"] == "distribution"
    has_curve = not is_sample and lookup(result, "fit.curve") is not None
    is_culture = grows(job, result)
    found, notes = verdict(job, result), _notes(result)
    top = 0.6 + len(notes) * _LINE
    second = _LINEAR_HEIGHT if is_culture else _RESIDUALS_HEIGHT * has_curve
    figure = Figure((_WIDTH, top + _PANEL_HEIGHT + (second and _BETWEEN + second) + _BOTTOM))
    write(figure, _LEFT, 0.32, _title(result, found), size=11, weight="bold")
    for line, note in enumerate(notes):
        write(figure, _LEFT, 0.53 + line * _LINE, note, size=8.5, color=GREY)

    main = _panel(figure, top, _PANEL_HEIGHT)
    lowest = _panel(figure, top + _PANEL_HEIGHT + _BETWEEN, second, main) if second else main
    level = f"{100 * (lookup(job, 'provenance.options.level') or 0.95):g} %"
    across, quantity = _labels(job, result)
    if is_sample:
        draw_distribution(main, result, y, level)
        across, quantity = quantity, "density"
    elif result.get("forecast"):
        draw_forecast(main, job, result, x, y, level)
    else:
        axis = DoseAxis.of(x) if has_doses(job) else None
        if assay_of(job).metrics:
            draw_answers(main, job, result, x, axis)
        linear, residuals = (lowest, None) if is_culture else (main, lowest)
        draw_readings(linear, axis.place(x) if axis else x, y, label="readings")
        if has_curve:
            colour = LOOKS.get(found, PLAIN_LOOK).colour
            draw_fit(linear, residuals, job, result["fit"], colour, x, y, axis, level)
        if axis:
            mark_doses(lowest, axis)
        if is_culture:
            draw_culture(main, result, x, y)
            _finish(lowest, quantity)
            quantity = quantity.removesuffix(_BLANKED) + _BLANKED
    lowest.set_xlabel(across, size=9, parse_math=False)
    _finish(main, quantity, has_legend=y.size > 0)
    return render(figure, format)


def _labels(job: Document, result: Document) -> tuple[str, str]:
    unit, quantity = x_unit(job), source(job, "channel")
    if (y_unit := lookup(job, "units.y")) and y_unit not in quantity:
        quantity = titled(quantity or "reading", y_unit) if y_unit != "OD" or quantity else y_unit
    quantity = (quantity or "y") + _BLANKED * (lookup(result, "well.subtracted") is not None)
    across = "dose" if has_doses(job) else "time" if unit == "h" else "x"
    across = "temperature" if unit == "°C" else across
    return unit if unit in ("cycle", "read") else titled(across, unit), quantity


def _finish(axes: Axes, quantity: str, *, has_legend: bool = True) -> None:
    axes.set_ylabel(quantity, size=9, parse_math=False)
    if has_legend:
        axes.legend(
            loc="upper left",
            bbox_to_anchor=(1.01, 1.02),
            frameon=False,
            fontsize=8,
            labelspacing=0.7,
        )


def _title(result: Document, found: str) -> str:
    name = printable(result["id"], 30)
    if sample := lookup(result, "well.sample"):
        concentration = lookup(result, "well.concentration")
        dose = "" if concentration is None else f", {concentration:g}"
        name += f" ({printable(sample, 22)}{dose})"
    return name if found == "ok" else f"{name}: {found}"


def _notes(result: Document) -> list[str]:
    reason = result.get("reason") or lookup(result, "error.message") or ""
    notes = textwrap.wrap(printable(reason, 1000), _CHARACTERS_PER_LINE, max_lines=_MOST_LINES)
    # Extrapolation is about the places asked for the picture, which shows none beyond the readings.
    codes = [each["code"] for each in result["warnings"] if each["code"] != "extrapolation"]
    if factors := lookup(result, "well.factors"):
        levels = printable(", ".join(f"{name}={level}" for name, level in factors.items()), 1000)
        notes.insert(0, textwrap.shorten(levels, _CHARACTERS_PER_LINE))
    if codes:
        notes += textwrap.wrap(f"Warnings: {', '.join(codes)}.", _CHARACTERS_PER_LINE)
    return notes


def _panel(figure: Figure, top: float, height: float, below: Axes | None = None) -> Axes:
    page = figure.get_figheight()
    box = (_LEFT / _WIDTH, 1 - (top + height) / page, _PANEL_WIDTH / _WIDTH, height / page)
    axes = figure.add_axes(box, sharex=below)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.ticklabel_format(scilimits=(-5, 6), useMathText=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(8)
    if below is not None:
        below.tick_params(labelbottom=False)
    return axes
