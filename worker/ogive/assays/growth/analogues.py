"""How other cultures went on from where a well now is: finished ones, and those further along.

Each is slid in time until its past lies on the well's, and counts the more the better it does.
This needs NumPy alone, since it sees whole plates.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.rows import top_of, window_means

POINTS = 128  # of a sketch
LANDMARKS = np.array([0.4, 0.9])  # shares of the well's rise, at either of which two are aligned
COMPARED = np.array([0.1, 0.35, 0.55, 0.7, 0.8, 0.88, 0.95, 1])  # shares of the well's history
SLIDE = 0.1  # of the rise: the misfit that a slide by a whole history counts as
CLOSE = 0.01  # of the rise: no misfit is taken for less
NEAREST = 8  # of a pool, so many are followed
POOLS, STATISTICS = 2, 3


@dataclass(frozen=True)
class Sketches:
    """Curves at a common resolution, above the foot of their largest rise."""

    duration: Floats
    y: Floats  # [curve, point]
    peak: Floats  # the highest since the foot
    is_finished: Flags

    @classmethod
    def of(cls, duration: Floats, readings: Floats, is_finished: Flags) -> Self:
        """From rows of evenly spaced readings."""
        before, smooth, after = readings[:, :-2], readings.copy(), readings[:, 2:]
        smooth[:, 1:-1] = smooth[:, 1:-1].clip(np.minimum(before, after), np.maximum(before, after))
        y = window_means(smooth, POINTS)
        top = top_of(y)
        foot = np.where(np.arange(POINTS) <= top[:, None], y, np.inf).argmin(axis=1)[:, None]
        y -= np.take_along_axis(y, foot, axis=1)
        peak = np.maximum.accumulate(y * (np.arange(POINTS) > foot), axis=1)
        return cls(duration, y, peak, is_finished)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        none = np.empty(0), np.empty((0, POINTS)), np.empty((0, POINTS)), np.empty(0, bool)
        fields = zip(none, *(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    @cached_property
    def _ladder(self) -> Floats:
        """The peaks as shares of their last, end to end and ever higher, to be searched at once."""
        shares = np.nan_to_num(self.peak / self.peak[:, -1:])
        return (shares + 2 * np.arange(len(shares))[:, None]).ravel()

    def at(self, curves: Integers, times: Floats) -> Floats:
        """Held at the ends."""
        places = (times * ((POINTS - 1) / self.duration[curves])).clip(0, POINTS - 1.000001)
        before = places.astype(np.int64)
        flat, points = self.y.ravel(), before + curves * POINTS
        start = flat[points]
        values: Floats = start + (places - before) * (flat[points + 1] - start)
        return values

    def reaching(self, curves: Integers, heights: Floats) -> Floats:
        """The time at which each first gets so high, or else to its own top."""
        wanted = np.fmin(heights / self.peak[curves, -1], 0.999) + 2 * curves
        after = self._ladder.searchsorted(wanted).clip(1, self._ladder.size - 1)
        low, high = self._ladder[after - 1], self._ladder[after]
        places = after - curves * POINTS - np.fmin((high - wanted) / (high - low), 1)
        times: Floats = places.clip(0, POINTS - 1) * self.duration[curves] / (POINTS - 1)
        return times


@np.errstate(all="ignore")
def continuations(
    known: Sketches, wells: Integers, kin: Integers, others: Integers, ahead: Floats
) -> Floats:
    """[well, pool, statistic, time], for a pool of each well's kin and one of any other curves.

    The pools are rows of places among the `known` curves, with -1 for none. The statistics are the
    mean and standard deviation of the change to come, and the weight of the evidence for them.
    The times `ahead` are multiples of the well's history, from 0 to infinity for the run's end.
    """
    pools = _pool(known, wells, kin, ahead, power=1), _pool(known, wells, others, ahead, power=2)
    found: Floats = np.nan_to_num(np.stack(pools, axis=1), posinf=0, neginf=0)
    return found


def _pool(known: Sketches, wells: Integers, pool: Integers, ahead: Floats, power: int) -> Floats:
    """A higher `power` leaves more to the nearest."""
    if not pool.size:
        return np.zeros((len(wells), STATISTICS, ahead.size))
    now, misfit = _aligned(known, wells, pool)
    misfit[(pool < 0) | (pool == wells[:, None])] = np.inf
    nearest = misfit.argsort(axis=1, kind="stable")[:, :NEAREST]
    chosen = np.arange(len(wells))[:, None], nearest, None
    pool, now, misfit = pool[chosen], now[chosen], misfit[chosen]
    times = now + known.duration[wells, None, None] * ahead
    change = known.at(pool, times)
    change -= change[..., :1]
    # Only a finished curve says where a run ends.
    is_known = (times <= known.duration[pool]) | (np.isinf(times) & known.is_finished[pool])
    weight = is_known * (CLOSE**2 / (misfit + CLOSE**2)) ** power
    total = weight.sum(axis=1)
    mean = (weight * change).sum(axis=1) / total
    variance = (weight * (change - mean[:, None]) ** 2).sum(axis=1) / total
    return np.stack((mean, np.sqrt(variance), total ** (1 / power)), axis=1)


def _aligned(known: Sketches, wells: Integers, pool: Integers) -> tuple[Floats, Floats]:
    """The time in each curve of the pool that answers to the well's present, and how ill it does.

    The axes are [well, curve, way of aligning, point].
    """
    own, curves = wells[:, None, None], pool.clip(0)[..., None]
    history, rise = known.duration[own], known.peak[own, -1]
    heights = rise * LANDMARKS
    slides = known.reaching(curves, heights) - known.reaching(own, heights)
    slides = np.concatenate((slides, np.zeros(curves.shape)), axis=2)
    times = history[..., None] * COMPARED
    apart = known.at(curves[..., None], times + slides[..., None]) - known.at(own[..., None], times)
    misfit = np.einsum("wcap,wcap->wca", apart, apart) / (COMPARED.size * rise**2)
    misfit += (SLIDE * slides / history) ** 2
    misfit[~(history + slides < known.duration[curves]) | np.isnan(misfit)] = np.inf
    best = misfit.argmin(axis=2)[..., None]
    now, least = (np.take_along_axis(each, best, axis=2) for each in (history + slides, misfit))
    return now[..., 0], least[..., 0]
