"""The small curves of a plate, each scaled to the unit square."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup
from ogive.reports.canvas import readings, source, spelled, thinned
from ogive.reports.doses import DoseAxis, has_doses

_STRETCHES = 100  # about the pixels across a well


@dataclass(frozen=True)
class Sketches:
    lines: list[Floats]  # for each series, [point, x or y]
    forecast_starts: list[int]  # the first point of each line that is not a reading
    caption: str


def sketch(
    job: Document, results: Sequence[Document | None], wells: Wells, plate: bool
) -> Sketches:
    """`results` are in the order of `wells`. The wells of a `plate` always share their scales."""
    operation = job["operation"]
    axis = DoseAxis.of(wells.x[np.isfinite(wells.y)]) if has_doses(job) else None
    lines, starts = [], []
    for result, start, end in zip(results, wells.offsets[:-1], wells.offsets[1:], strict=True):
        if operation == "distribution":
            x, y = (
                np.array(lookup(result, f"distribution.{key}") or ()) for key in ("x", "density")
            )
        else:
            x, y = readings(job, wells.x[start:end], wells.y[start:end])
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
    scaled = np.split(_scaled(points, least, most), np.cumsum([len(line) for line in lines[:-1]]))
    if axis:
        lowest = 10**axis.start if axis.zero is None else 0
        across = f"dose {_range(lowest, 10**axis.end)} (logarithmic)"
    else:
        across = f"x {_range(least[0], most[0])} {source(job, 'x_unit')}".strip()
    caption = f"{what}. All on one scale: {across}, y {_range(least[1], most[1])}."
    return Sketches(scaled, starts, caption)


def _extent(points: Floats) -> tuple[Floats, Floats]:
    x, y = points.T
    return np.array([x.min(), y.min()]), np.array([x.max(), y.max()])


def _scaled(points: Floats, least: Floats, most: Floats) -> Floats:
    # In halves, since the whole range may overflow.
    span = most / 2 - least / 2
    return np.divide(points / 2 - least / 2, span, out=np.full_like(points, 0.5), where=span > 0)


def _range(least: float, most: float) -> str:
    return " to ".join(spelled(least, most))
