"""The small curves of a plate, each scaled to the unit square."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.scaling import Dimension
from ogive.reports import Document, lookup
from ogive.reports.canvas import readings, spelled, thinned, x_unit
from ogive.reports.cultures import PLATE_DEPTH, above_blank, tangent
from ogive.reports.doses import DoseAxis, has_doses
from ogive.reports.headlines import assay_of

_STRETCHES = 100  # about the pixels across a well


@dataclass(frozen=True)
class Sketches:
    lines: list[Floats]  # for each series, [point, x or y]
    forecast_starts: list[int]  # the first point of each line that is not a reading
    caption: str
    marks: Sequence[Floats] = ()  # for each series, the assay's tangent or upright, like a line


def sketch(
    job: Document, results: Sequence[Document | None], wells: Wells, plate: bool
) -> Sketches:
    """`results` are in the order of `wells`. The wells of a `plate` always share their scales."""
    operation = job["operation"]
    axis = DoseAxis.of(wells.x[np.isfinite(wells.y)]) if has_doses(job) else None
    is_logarithmic = assay_of(job).logarithmic == "y"
    lines, starts = [], []
    for result, start, end in zip(results, wells.offsets[:-1], wells.offsets[1:], strict=True):
        if operation == "distribution":
            x, y = (
                np.array(lookup(result, f"distribution.{key}") or ()) for key in ("x", "density")
            )
        else:
            x, y = readings(job, wells.x[start:end], wells.y[start:end])
            y = above_blank(result, y) if is_logarithmic else y
            if y.size and not assay_of(job).has_curves:  # a bar
                x, y = np.array([0.0, 0, 1, 1]), np.array([0, 1, 1, 0]) * y.mean()
        line = np.column_stack(thinned(axis.place(x) if axis else x, y, _STRETCHES))
        starts.append(len(line))
        if forecast := lookup(result, "forecast"):
            ahead = thinned(np.array(forecast["x"]), np.array(forecast["y"]), _STRETCHES)
            line = np.vstack([line, np.column_stack(ahead)])
        lines.append(line)

    what = {"distribution": "Densities", "forecast": "Readings, then the forecast in black"}.get(
        operation, "Readings"
    )
    points = np.concatenate(lines)
    if not points.size:
        return Sketches(lines, starts, "There is nothing to draw.")
    if not plate and operation in ("forecast", "distribution"):
        scaled = [_scaled(line, *_extent(line)) if line.size else line for line in lines]
        return Sketches(scaled, starts, f"{what}. Each series has its own scales.")
    least, most = _extent(points)
    heights = _range(least[1], most[1])
    if is_logarithmic := is_logarithmic and most[1] > 0:
        what, floor = "Readings less the blank", PLATE_DEPTH * most[1]
        heights = f"{_range(max(least[1], floor), most[1])} (logarithmic)"
        points[:, 1] = np.log(points[:, 1].clip(min=floor))
        least, most = _extent(points)
    scaled = np.split(_scaled(points, least, most), np.cumsum([len(line) for line in lines[:-1]]))
    if axis:
        lowest = 10**axis.start if axis.zero is None else 0
        across = f"dose {_range(lowest, 10**axis.end)} (logarithmic)"
    else:
        across = f"x {_range(least[0], most[0])} {x_unit(job)}".strip()
    caption = f"{what}. All on one scale: {across}, y {heights}."
    marks = [_scaled(_mark(job, each, least, most, axis), least, most) for each in results]
    return Sketches(scaled, starts, caption, [mark.clip(0, 1) for mark in marks])


def _mark(
    job: Document, result: Document | None, least: Floats, most: Floats, axis: DoseAxis | None
) -> Floats:
    """A culture's tangent, or an upright at the first headline metric if that is a place."""
    assay = assay_of(job)
    if assay.logarithmic == "y":
        top = lookup(result, "metrics.maximum.value")
        if top and (line := tangent(result, top)) is not None:
            x, log_n = line[0], np.log(line[1])
            heights = log_n.clip(min=least[1])
            return np.column_stack([np.interp(heights, log_n, x), heights])
    elif assay.metrics.get(assay.headline[0]) is Dimension.POSITION and (
        value := lookup(result, f"metrics.{assay.headline[0]}.value")
    ):
        return np.column_stack([[np.log10(value) if axis else value] * 2, (least[1], most[1])])
    return np.empty((0, 2))


def _extent(points: Floats) -> tuple[Floats, Floats]:
    x, y = points.T
    return np.array([x.min(), y.min()]), np.array([x.max(), y.max()])


def _scaled(points: Floats, least: Floats, most: Floats) -> Floats:
    # In halves, since the whole range may overflow.
    span = most / 2 - least / 2
    return np.divide(points / 2 - least / 2, span, out=np.full_like(points, 0.5), where=span > 0)


def _range(least: float, most: float) -> str:
    return " to ".join(spelled(least, most))
