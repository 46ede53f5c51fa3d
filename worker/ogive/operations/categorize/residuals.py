"""What first fits reveal of a curve's readings: spikes that a slope hid, and noise that grows."""

import numpy as np

from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import mark_spikes
from ogive.numerics.points import Points, extremes, leave_out


@kernel(allocates=True)
def heed_noise(points: Points, better: Floats, single: Floats, spikes: Flags) -> tuple[int, bool]:
    """Leave out the spikes and weigh the rest, in place, given the better fit and the logistic.

    Returns how many readings are left, and whether they were weighted.
    """
    x, y, weight = points
    growth, misses, also = np.empty(x.size), np.empty(x.size), np.empty(x.size, np.bool_)
    # A reading is judged against the noise at its own height, and that noise without the spikes.
    grows = _noise_grows(points, better, misses, growth)
    count = 0
    # The double sigmoid can bend to a spike on the rise and hide it.
    for curve, found in ((better, spikes), (single, also)):
        for i in range(x.size):
            misses[i] = (y[i] - curve[i]) / growth[i]
        count += mark_spikes(x, misses, found)
    kept = x.size
    if count:
        for i in range(x.size):
            spikes[i] |= also[i]
        for column in (x, y, weight, better):
            kept = leave_out(column, spikes)
        points = Points(x[:kept], y[:kept], weight[:kept])
        grows = _noise_grows(points, better[:kept], misses[:kept], growth[:kept])
    for i in range(kept if grows else 0):
        weight[i] /= growth[i]
    return kept, grows


@kernel()
def _noise_grows(points: Points, fitted: Floats, misses: Floats, growth: Floats) -> bool:
    """As `growing_noise`, unless the user gave sigmas or the residuals are misfit."""
    for i in range(fitted.size):
        misses[i], growth[i] = points.y[i] - fitted[i], 1.0
    lightest, heaviest = extremes(points.weight)
    is_noise = noise.correlation(misses, 1) < noise.MAX_NOISE_CORRELATION
    return is_noise and lightest == heaviest and noise.growing_noise(points, fitted, growth)
