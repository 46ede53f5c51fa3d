"""The metrics that a fitted curve may have, as the rows of a table that kernels fill."""

from enum import IntEnum
from typing import Any, cast

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.numerics.scaling import Dimension

METRIC_DIMENSIONS = {
    "baseline": Dimension.LEVEL,
    "maximum": Dimension.LEVEL,
    "x_at_maximum": Dimension.POSITION,
    "midpoint": Dimension.POSITION,
    "midpoint_level": Dimension.LEVEL,
    "slope": Dimension.SLOPE,
    "rise_time": Dimension.DURATION,
    "lag": Dimension.POSITION,
    "reach_maximum": Dimension.POSITION,
    "decline_start": Dimension.POSITION,
    "decline_midpoint": Dimension.POSITION,
    "decline_midpoint_level": Dimension.LEVEL,
    "decline_slope": Dimension.SLOPE,
    "decline_time": Dimension.DURATION,
    "decline_end": Dimension.POSITION,
    "final_level": Dimension.LEVEL,
    "max_slope": Dimension.SLOPE,
    "x_at_max_slope": Dimension.POSITION,
    "auc": Dimension.AREA,
    "growth_rate": Dimension.RATE,
    "doubling_time": Dimension.DURATION,
    "nonlinearity": Dimension.PERCENT,
    "ec50": Dimension.POSITION,
    "cq": Dimension.POSITION,
    "x_at_threshold": Dimension.POSITION,
    **dict.fromkeys(("ic50", *(f"ec{percent}" for percent in range(1, 100))), Dimension.POSITION),
}

# The rows. The EC50 is the midpoint, and any other percentages follow these.
_ROWS = [name for name in METRIC_DIMENSIONS if not name.startswith("ec")]
Metric = cast(Any, IntEnum)("Metric", _ROWS, start=0, module=__name__)
METRICS = len(Metric)

LEVELS = ("baseline", "maximum", "final_level")
TANGENT = ("midpoint", "midpoint_level", "slope", "rise_time", "lag", "reach_maximum")


@kernel(inline=True)
def put_levels(found: Floats, i: int, baseline: float, final: float) -> None:
    """The LEVELS of one rise or fall, in column i."""
    found[Metric.baseline, i], found[Metric.final_level, i] = baseline, final
    found[Metric.maximum, i] = max(baseline, final)


@kernel(inline=True)
def put_tangent(
    found: Floats, i: int, baseline: float, amplitude: float, midpoint: float, rise_time: float
) -> None:
    """The landmarks of the TANGENT at a rise's midpoint, which climbs it in `rise_time`."""
    found[Metric.midpoint, i], found[Metric.midpoint_level, i] = midpoint, baseline + amplitude / 2
    found[Metric.slope, i], found[Metric.rise_time, i] = amplitude / rise_time, rise_time
    found[Metric.lag, i] = midpoint - rise_time / 2
    found[Metric.reach_maximum, i] = midpoint + rise_time / 2
