"""A culture on its logarithmic scale."""

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup

# Of the highest N: the picture of a well, and that of a plate, goes no lower.
DEPTH, PLATE_DEPTH = 1e-3, 5e-3


def above_blank(result: Document | None, y: Floats) -> Floats:
    """N. A well whose blank is not known, as it did not grow, is counted from its middle."""
    blank = lookup(result, "metrics.blank_level.value")
    return y - (np.median(y) if blank is None and y.size else blank or 0)


def tangent(result: Document | None, top: float) -> Floats | None:
    """Rows of x and N: from the inoculum at the lag, up to `top`."""
    rate, lag, start = (
        lookup(result, f"metrics.{name}.value") for name in ("growth_rate", "lag", "inoculum")
    )
    phases = lookup(result, "phases") or []
    if rate and phases[1:]:  # the lag is that of the first
        rate = phases[0]["growth_rate"]["value"]
    if not (rate and start and start < top) or lag is None:
        return None
    return np.array([[lag, lag + np.log(top / start) / rate], [start, top]])
