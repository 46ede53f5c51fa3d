"""What a plate reader can show, in optical density."""

import numpy as np

from ogive.assays.growth.plate import (
    BLANKED,
    HIGHEST_READING,
    HIGHEST_START,
    LEAST_GROWTH,
    LEAST_START,
)
from ogive.numerics.arrays import Flags, Floats

LOWEST_READING = -0.5  # once a wrong blank has been taken off


def are_optical_densities(y: Floats) -> Flags:
    """Of rows of a growth assay's readings, which may also be of fluorescence or in mOD."""
    return np.asarray((y.min(axis=1) > LOWEST_READING) & (y.max(axis=1) <= HIGHEST_READING))


def look_like_optical_densities(y: Floats) -> Flags:
    """Of rows of bare numbers."""
    is_low = (y[:, 0] > LEAST_START) & (y[:, 0] < HIGHEST_START)
    return np.asarray(is_low & are_optical_densities(y) & (y[:, -1] - y[:, 0] > LEAST_GROWTH))


def limits_of(y: Floats) -> Floats:
    """The least and the most that each row may come to. Only blanked readings go below 0."""
    least = np.minimum(y.min(axis=1) - BLANKED, 0)
    return np.array([least, np.full(least.size, HIGHEST_READING)])
