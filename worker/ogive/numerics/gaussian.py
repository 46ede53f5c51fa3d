"""From Gaussian errors to standard deviations and intervals. The API may import this."""

import math

from numpy.typing import ArrayLike

from ogive.numerics.arrays import Floats

MAD_TO_SIGMA = 1.4826  # from the median size of an error


def critical_value(level: float, degrees_of_freedom: ArrayLike = math.inf) -> Floats:
    """Student's t: the standard errors in half an interval that holds this share."""
    from scipy.special import stdtrit  # only what is never called in the API needs it

    lower: Floats = stdtrit(degrees_of_freedom, (1 - level) / 2)  # type: ignore[arg-type]
    return -lower
