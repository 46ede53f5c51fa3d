"""Elementary functions in forms that vectorise, which calls to the C library do not."""

import math

import numpy as np

from ogive.numerics.jit import kernel

# Beyond this the logistic is within 1e-26 of its limit. Stopping here keeps products of such tails
# clear of subnormal numbers, which are slow.
SATURATION = 60.0
BEYOND_FLOATS = 800.0  # its exponential is too large for one
LN2 = math.log(2)
ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Padé's approximant of order 5 is exp(r) = P(r) / P(-r). These are the coefficients of P.
PADE = (1.0, 1 / 2, 1 / 9, 1 / 72, 1 / 1008, 1 / 30240)
# Adding this rounds to a whole number, and leaves it in the low bits as a float's exponent is kept.
ROUNDER = 1.5 * 2.0**52 + 1023
ARTANH = tuple(1 / (2 * power + 1) for power in range(16))


@kernel(inline=True)
def _exp_as_fraction(z: float, limit: float) -> tuple[float, float]:
    """A numerator and a denominator, so that a caller's own division can serve for both."""
    z = limit if z > limit else z  # unlike min and max, these keep a NaN
    z = -limit if z < -limit else z
    # exp(z) = 2^whole · exp(rest), with |rest| <= ln(2) / 2.
    rounded = z * (1 / LN2) + ROUNDER
    rest = z - (rounded - ROUNDER) * LN2
    power_of_two = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    c, square = PADE, rest * rest
    even = c[0] + (c[2] + c[4] * square) * square
    odd = c[1] + (c[3] + c[5] * square) * square
    return float(power_of_two * (even + odd * rest)), even - odd * rest


@kernel(inline=True)
def exp(z: float) -> float:
    """With a relative error below 1e-14, for z held within ±SATURATION."""
    above, below = _exp_as_fraction(z, SATURATION)
    return above / below


@kernel(inline=True, plain=np.exp)
def unbounded_exp(z: float) -> float:
    """As the square of exp(z / 2), so that it overflows and underflows as the true one does."""
    above, below = _exp_as_fraction(z / 2, BEYOND_FLOATS / 2)
    return (above / below) ** 2


@kernel(inline=True)
def _artanh(ratio: float) -> float:
    """For a ratio within ±1/3."""
    square = ratio * ratio
    c, fourth = ARTANH, square * square
    eighth = fourth * fourth
    first = c[0] + c[1] * square + (c[2] + c[3] * square) * fourth
    second = c[4] + c[5] * square + (c[6] + c[7] * square) * fourth
    third = c[8] + c[9] * square + (c[10] + c[11] * square) * fourth
    last = c[12] + c[13] * square + (c[14] + c[15] * square) * fourth
    return ratio * (first + (second + (third + last * eighth) * eighth) * eighth)


@kernel(inline=True, plain=np.log)
def log(z: float) -> float:
    """Of z = 2^whole · rest, with the rest between √½ and √2."""
    lift = 64 if z < 1e-300 else 0  # a subnormal number has no exponent to read
    bits = np.float64(z * 2.0**64 if lift else z).view(np.int64)
    whole = (bits - ROOT_HALF_BITS) >> 52
    rest = np.int64(bits - (whole << 52)).view(np.float64)
    value = (whole - lift) * LN2 + 2 * _artanh(float((rest - 1) / (rest + 1)))
    beyond = z if z > 0 else -math.inf if z == 0 else math.nan
    return float(value) if (z > 0) & (z < math.inf) else beyond


@kernel(inline=True)
def expit(z: float) -> float:
    """1 / (1 + exp(-z)), with an absolute error below 5e-16."""
    above, below = _exp_as_fraction(z, SATURATION)
    return above / (above + below)


@kernel(inline=True)
def softplus(z: float) -> tuple[float, float]:
    """ln(1 + exp(z)) and its derivative, expit(z). Both keep their digits in the lower tail."""
    above, below = _exp_as_fraction(-abs(z), SATURATION)
    # ln(1 + t) = 2 · artanh(t / (2 + t)), whose argument is at most 1/3.
    tail = 2 * _artanh(above / (2 * below + above))
    return max(z, 0.0) + tail, (below if z > 0 else above) / (above + below)
