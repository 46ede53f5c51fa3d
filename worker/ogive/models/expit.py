"""The logistic function in a form that vectorises, which a call to the C library's exp does not."""

import math

import numpy as np

from ogive.jit import kernel

# Beyond this the logistic is within 1e-26 of its limit. Stopping here keeps products of such tails
# clear of subnormal numbers, which are slow.
SATURATION = 60.0
LN2 = math.log(2)
TAYLOR = tuple(1 / math.factorial(power) for power in range(13))


@kernel(inline=True)
def expit(z: float) -> float:
    """1 / (1 + exp(-z)), with an absolute error below 3e-16."""
    exponent = -SATURATION if z > SATURATION else SATURATION if z < -SATURATION else -z
    # exp(exponent) = 2^whole · exp(rest), with |rest| <= ln(2) / 2.
    whole = np.rint(exponent * (1 / LN2))
    rest = exponent - whole * LN2
    # Estrin's grouping of the Taylor series: its parts do not wait on one another, as Horner's do.
    c, square = TAYLOR, rest * rest
    fourth = square * square
    low = c[0] + c[1] * rest + (c[2] + c[3] * rest) * square
    middle = c[4] + c[5] * rest + (c[6] + c[7] * rest) * square
    high = c[8] + c[9] * rest + (c[10] + c[11] * rest) * square
    series = low + (middle + (high + c[12] * fourth) * fourth) * fourth
    # Adding 2^52 leaves the biased exponent in the low bits, from where it is shifted into place.
    bits = np.float64(whole + (2.0**52 + 1023)).view(np.int64)
    power_of_two = np.int64(bits << 52).view(np.float64)
    return float(1 / (1 + series * power_of_two))
