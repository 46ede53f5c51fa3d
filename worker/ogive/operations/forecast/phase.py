"""The last phase of a culture that has declined or grown again, which says where it is heading.

One sigmoid through all the phases would leave the last to the discrepancy, whose slope overshoots.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.noise import scatter
from ogive.numerics.peaks import prominent
from ogive.operations.forecast.blocks import block_means
from ogive.operations.forecast.grid import as_curve
from ogive.operations.forecast.posterior import rising_scale

MEANS = 24  # few enough to show the pace with little of the noise
LEAST_READINGS = 15  # with fewer, one sigmoid through all the readings forecasts better
LEAST_CHANGE = 0.1  # of the range
FIRST_RISE, NEAR_PEAK = 0.5, 0.03  # of the range: the least before a peak, and its flat top
CLEAR_PACE, LEAST_PACE = 4.0, 0.05  # a burst's: in deviations of its noise, and of the fastest


def last_phase(y: Floats) -> Floats:
    """The readings from the peak or from the last lull on; all of them if there is neither."""
    block = math.ceil(y.size / MEANS)
    origin, span = rising_scale(y)
    means = block_means((y - origin) / span, block)
    pace_noise = scatter(as_curve(y), y)[0] / abs(span) * math.sqrt(2 / block)
    turn = _peak(means) or _lull(means, pace_noise)
    phase = y[y.size % block + turn * block :]
    is_clear = phase.size >= LEAST_READINGS and np.ptp(means[turn:]) > LEAST_CHANGE * np.ptp(means)
    return phase if turn and is_clear else y


def _peak(means: Floats) -> int:
    """Where a rise that has since been partly lost first came near its top, or 0."""
    shortfall = (means.max() - means) / np.ptp(means)
    has_turned = shortfall[0] > FIRST_RISE and shortfall[-1] > LEAST_CHANGE
    return int((shortfall < NEAR_PEAK).argmax()) if has_turned else 0


def _lull(means: Floats, noise: float) -> int:
    """The slowest place between the last two bursts, or 0."""
    pace = np.abs(means[1:] - means[:-1])
    bursts = prominent([0, *pace.tolist(), 0], max(LEAST_PACE * pace.max(), CLEAR_PACE * noise))
    if len(bursts) < 2:
        return 0
    before, last = bursts[-2] - 1, bursts[-1] - 1
    return before + int(pace[before:last].argmin())
