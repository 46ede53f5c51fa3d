"""Points that hold a sum to the ECDF where a sample has no values."""

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.operations.distribution.sample import Samples

WIDE_GAP = 0.002  # of the support
PIN_SHARES = 0.4 * 0.5 ** np.arange(30)  # of such a gap, from either of its ends


def pinned(samples: Samples, targets: Curves, *, across_gaps: bool) -> Curves:
    """With the ends of the support, and perhaps with pins between the values."""
    count = len(targets)
    offsets = targets.offsets + 2 * np.arange(count + 1)
    inner = np.arange(targets.x.size) + targets.each(2 * np.arange(count) + 1)
    points = np.zeros((2, offsets[-1]))
    points[:, inner], points[:, offsets[1:] - 1] = (targets.x, targets.y), 1
    if across_gaps:
        each = np.split(points, offsets[1:-1], axis=1)
        each = [np.hstack([own, _pins(samples, number)]) for number, own in enumerate(each)]
        points = np.hstack([own[:, np.lexsort(own[::-1])] for own in each])
        offsets = np.cumsum([0, *(own.shape[1] for own in each)])
    x, y = np.ascontiguousarray(points)
    return Curves(offsets, x, y, np.ones(x.size))


def _pins(samples: Samples, number: int) -> Floats:
    """Rows of x and the ECDF across each wide gap, ever closer together toward its ends."""
    edges = np.concatenate([[0], samples.values(number), [1]])
    gaps = np.diff(edges)
    wide = np.flatnonzero(gaps > WIDE_GAP)
    reaches = gaps[wide, None] * PIN_SHARES
    gap, pin = np.nonzero(reaches > samples.gap[number])
    reach, cell = reaches[gap, pin], wide[gap]
    level = cell / samples.size[number]
    return np.array([np.append(edges[cell] + reach, edges[cell + 1] - reach), np.tile(level, 2)])
