"""A culture on its logarithmic scale."""

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup

DEPTH = 1e-3  # of the highest N: a picture goes no lower


def above_blank(result: Document | None, y: Floats) -> Floats:
    """N. A well whose blank is not known, as it did not grow, is counted from its lowest."""
    blank = lookup(result, "metrics.blank_level.value")
    return y - (y.min(initial=np.inf) if blank is None else blank)


def tangent(result: Document | None, top: float) -> Floats | None:
    """Rows of x and N: from the inoculum at the lag, up to `top`."""
    rate, lag, start = (
        lookup(result, f"metrics.{name}.value") for name in ("growth_rate", "lag", "inoculum")
    )
    if not (rate and start and start < top) or lag is None:
        return None
    return np.array([[lag, lag + np.log(top / start) / rate], [start, top]])
