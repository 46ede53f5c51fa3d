"""The S-curve g(z), the real root of g³ + g = z, and sums of it.

The paper's curve, the root of a·S³ + S = m·u, is g(√a·m·u) / √a. Its sums are therefore
y = offset + Σ weightᵢ · g(rateᵢ · (x - centerᵢ)), which is the form that is fitted.
"""

from typing import Any

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import indices, kernel

HALF_WIDTH = 4 / 27**0.5  # the z at which the slope of g has halved
# Taking a third of a float's bits from these gives its inverse cube root to within 4 %.
INVERSE_CUBE_ROOT = 0x553EF0FF << 32
THIRD = 2**32 // 3


@kernel(inline=True)
def root(z: float) -> tuple[float, float]:
    """g(z) to the last digit and its slope to 1e-10, for |z| up to 1e150.

    Cardano's formula cancels to nothing for large z, and the stable closed forms call the C
    library, which does not vectorise. Iterating on the cubic itself has neither fault.
    """
    # z / ∛(1 + |z| + z²) is within 5 % of the root.
    bits = np.float64(1 + abs(z) + z * z).view(np.int64)
    g: Any = z * np.int64(INVERSE_CUBE_ROOT - (bits >> 32) * THIRD).view(np.float64)
    for _ in range(2):  # Halley's method
        excess, derivative = g * (g * g + 1) - z, 3 * g * g + 1
        g -= excess * derivative / (derivative * derivative - 3 * g * excess)
    slope = 1 / (3 * g * g + 1)
    return g - (g * (g * g + 1) - z) * slope, slope


@kernel()
def evaluate(parameters: Floats, x: Floats, rows: Floats) -> None:
    """The parameters are the offset, then the weight, rate and centre of each component."""
    size = parameters.size
    for i in indices(x.size):
        rows[0, i], rows[size, i] = 1.0, parameters[0]
    for j in range(1, size, 3):
        weight, rate, center = parameters[j], parameters[j + 1], parameters[j + 2]
        for i in indices(x.size):
            g, slope = root(rate * (x[i] - center))
            rows[j, i] = g
            rows[j + 1, i] = weight * slope * (x[i] - center)
            rows[j + 2, i] = -weight * slope * rate
            rows[size, i] += weight * g


@kernel()
def evaluate_line(parameters: Floats, x: Floats, rows: Floats) -> None:
    """The limit a = 0, which no finite weight and rate reach."""
    offset, slope, center = parameters[0], parameters[1], parameters[2]
    for i in range(x.size):
        rows[0, i] = 1.0
        rows[1, i] = x[i] - center
        rows[2, i] = -slope
        rows[3, i] = offset + slope * (x[i] - center)
