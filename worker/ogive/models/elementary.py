"""Elementary functions in forms that vectorise, which calls to the C library do not."""

import math

import numpy as np

from ogive.jit import kernel

# Beyond this the logistic is within 1e-26 of its limit. Stopping here keeps products of such tails
# clear of subnormal numbers, which are slow.
SATURATION = 60.0
LN2 = math.log(2)
TAYLOR = tuple(1 / math.factorial(power) for power in range(13))
ARTANH = tuple(1 / (2 * power + 1) for power in range(16))


@kernel(inline=True)
def exp(z: float) -> float:
    """With a relative error below 1e-14, for z held within ±SATURATION."""
    exponent = SATURATION if z > SATURATION else -SATURATION if z < -SATURATION else z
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
    return float(series * power_of_two)


@kernel(inline=True)
def expit(z: float) -> float:
    """1 / (1 + exp(-z)), with an absolute error below 3e-16."""
    return 1 / (1 + exp(-z))


@kernel(inline=True)
def softplus(z: float) -> tuple[float, float]:
    """ln(1 + exp(z)) and its derivative, expit(z). Both keep their digits in the lower tail."""
    tail = exp(-abs(z))
    # ln(1 + t) = 2 · artanh(t / (2 + t)), whose argument is at most 1/3.
    ratio = tail / (2 + tail)
    square = ratio * ratio
    c, fourth = ARTANH, square * square
    eighth = fourth * fourth
    first = c[0] + c[1] * square + (c[2] + c[3] * square) * fourth
    second = c[4] + c[5] * square + (c[6] + c[7] * square) * fourth
    third = c[8] + c[9] * square + (c[10] + c[11] * square) * fourth
    last = c[12] + c[13] * square + (c[14] + c[15] * square) * fourth
    series = first + (second + (third + last * eighth) * eighth) * eighth
    return max(z, 0.0) + 2 * ratio * series, (1.0 if z > 0 else tail) / (1 + tail)
