"""Put readings on evenly spaced x, which every forecaster assumes. This needs NumPy alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.rows import between

EVEN = 1e-3  # of a step: x that strays less is only rounded
REPLICATE_GAP = 0.2  # of a long gap: readings that are closer were taken together
LONG_GAP_QUANTILE = 0.85
WHOLE = 0.1  # gaps this near to multiples of the least are that step, with readings missing
MISSED_GAP = 1.7  # of the median gap: a wider one has a reading missing
MAX_STEPS_PER_READING = 2  # beyond this the step is widened, or most values would be made up


class Resampling(NamedTuple):
    """To even steps from the first x to the last."""

    step: float
    read: Flags  # for each step, whether a reading is nearest to it
    apply: Callable[[Floats], Floats]  # to readings, along the last axis
    was_even: bool = False


def resampling(x: Floats, weight: Floats) -> Resampling:
    """For sorted x. Readings nearest the same step are averaged, and the rest interpolated."""
    gaps, span = x[1:] - x[:-1], float(x[-1] - x[0])
    step = span / gaps.size
    if np.abs((gaps - step).cumsum()).max() <= EVEN * step:
        return Resampling(step, np.ones(x.size, bool), lambda y: y, was_even=True)
    step, times = _usual_step(gaps)
    count = max(min(round(span / step), MAX_STEPS_PER_READING * times), 1)
    step = span / count
    places = (x - x[0]) / step
    nearest = np.rint(places).astype(np.int64)
    totals = np.bincount(nearest, weight**2)
    read, shares = totals > 0, weight**2 / totals[nearest]
    firsts, own_first = nearest.searchsorted(np.flatnonzero(read)), nearest.searchsorted(nearest)

    def means(values: Floats) -> Floats:
        """Counted from each step's first value, so that rounding leaves a constant one."""
        apart = values - values[..., own_first]
        found: Floats = values[..., firsts] + np.add.reduceat(shares * apart, firsts, axis=-1)
        return found

    among_means = np.interp(np.arange(count + 1), means(places), np.arange(firsts.size))
    return Resampling(step, read, lambda y: between(means(y), among_means))


def _usual_step(gaps: Floats) -> tuple[float, int]:
    """And the number of times at which readings were taken."""
    gaps = gaps[gaps > 0]
    apart = gaps[gaps > REPLICATE_GAP * np.quantile(gaps, LONG_GAP_QUANTILE, method="lower")]
    multiples = apart / apart.min()
    if np.abs(multiples - np.rint(multiples)).max() < WHOLE:
        return float(gaps.sum() / np.rint(multiples).sum()), apart.size + 1
    usual = apart[apart < MISSED_GAP * np.median(apart)]
    return float(usual.mean() + (gaps.sum() - apart.sum()) / (apart.size + 1)), apart.size + 1
