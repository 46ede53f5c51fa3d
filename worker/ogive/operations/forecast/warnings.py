"""The warnings that go with a forecast."""

import math

from ogive.numerics.arrays import Flags
from ogive.operations.forecast.outlook import Outlook
from ogive.operations.forecast.schemas import ForecastOptions
from ogive.schemas.results import Notice

FEW_READINGS = 12
LIKELY = 0.75  # a crossing of less chance is not one to plan by

CONSTANT = Notice(
    code="constant",
    message="All readings are the same, so the forecast repeats them and its band has no width.",
)
LIMITED = Notice(
    code="limited",
    message="The forecast grows without bound, and was held at its limit from there on.",
)
PLATEAU_NOT_REACHED = Notice(
    code="plateau_not_reached",
    message="The curve is still moving at the last reading, so its plateau is extrapolated.",
)
REFERENCES_NOT_USED = Notice(
    code="references_not_used",
    message="Naming a method, a regressor or a period rules out references, so none was used.",
)
_FEW_READINGS = Notice(
    code="few_readings",
    message=f"With fewer than {FEW_READINGS} readings, the forecast and its band are rough.",
)
_PERIOD_NOT_USED = Notice(
    code="period_not_used",
    message="The readings hold less than two periods, so no season was used.",
)
_LONG_HORIZON = Notice(
    code="long_horizon",
    message="The forecast is longer than the readings, and can show only what they have shown.",
)
_NOT_CROSSED = Notice(
    code="threshold_not_crossed",
    message="Neither the forecast nor its band crosses the threshold within the horizon.",
)
_ALREADY_CROSSED = Notice(
    code="threshold_already_crossed",
    message="The readings have already crossed the threshold; x_at_threshold says when.",
)


def length_warnings(read: Flags, found: Outlook, options: ForecastOptions) -> list[Notice]:
    """Of a series that was read at those steps."""
    table = (
        (_FEW_READINGS, read.sum() < FEW_READINGS and CONSTANT not in found.warnings),
        (_PERIOD_NOT_USED, options.period not in (None, found.period)),
        (_LONG_HORIZON, (options.horizon or 0) > read.size and not found.is_exact),
    )
    return [warning for warning, applies in table if applies]


def crossing_warnings(steps: float, earliest: float, chance: float) -> list[Notice]:
    if steps <= 0 and chance == 1:
        return [_ALREADY_CROSSED]
    if math.isnan(earliest):
        return [_NOT_CROSSED]
    if chance >= LIKELY and not math.isnan(steps):
        return []
    message = f"The chance of crossing the threshold within the horizon is {chance:.0%}. " + (
        "It may be crossed from the low end of x_at_threshold on."
        if math.isnan(steps)
        else "x_at_threshold says when, if it is crossed."
    )
    return [Notice(code="threshold_may_be_crossed", message=message)]
