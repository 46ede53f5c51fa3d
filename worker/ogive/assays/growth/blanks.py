"""What a culture's own curve says of its blank, where nothing else does.

The first reading holds the inoculum too. Taking it for the blank inflates the rate severalfold.
"""

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.rises import Rises
from ogive.numerics.splines import at

PAST_LAG = 0.2  # of the steepest slope: from there on, the culture is taken to have left its lag
LEAST_CELLS = 4
# The least share of its first reading that is cells: more if a culture starts near its full pace.
SPARSE, DENSE, UNDER_WAY = 0.1, 0.5, 0.5
EARLY = 0.03  # of the rise: the part that is its start


def likely_inoculum(first: Rises, reading: Floats) -> Floats:
    """From each culture's first rise, and its `reading` at the foot of that."""
    splines = first.splines
    has_risen = splines.y - at(splines.y, first.foot)[:, None] > EARLY * first.gain[0][:, None]
    is_early = (
        splines.knots[:-1] < (has_risen & (splines.knots > first.foot[:, None])).argmax(1)[:, None]
    )
    is_under_way = np.where(is_early, splines.slope, 0).max(axis=1) > UNDER_WAY * first.slope[0]
    sparse = np.minimum(SPARSE * reading, SPARSE**2 * first.gain[0])
    return np.fmax(_from_shape(first), np.where(is_under_way, DENSE * reading, sparse))


def _from_shape(first: Rises) -> Floats:
    """How far below its foot each rise would have stood still; NaN if it does not show.

    While a culture grows freely its slope is μ·N, and as it begins to slow, μ·N·(1 - N/K). So the
    slope is a parabola in the reading, and that is 0 at the blank.
    """
    splines, cells = first.splines, first.splines.knots[:-1]
    height = (splines.y[:, 1:] + splines.y[:, :-1]) / 2 - at(splines.y, first.foot)[:, None]
    pace = splines.slope / first.slope[0][:, None]
    used = (cells >= first.foot[:, None]) & (cells <= first.steepest_cell[:, None])
    used &= pace > PAST_LAG
    reach = at(height, first.steepest_cell)
    powers = (height / reach[:, None])[..., None] ** np.arange(3)
    # Errors grow with the slope.
    weighted = np.where(used[..., None], powers / pace[..., None], 0)
    enough = used.sum(axis=1) >= LEAST_CELLS
    normal = np.einsum("cki,ckj->cij", weighted, weighted)
    normal[~enough] = np.eye(3)
    at_foot, slope, bend = np.linalg.solve(normal, weighted.sum(axis=1)[..., None])[..., 0].T
    # A parabola that bends upward is that of a lag, and its straight part is the safer guide.
    depth = 2 * at_foot / (slope + np.sqrt(slope**2 - 4 * bend.clip(max=0) * at_foot))
    return np.where(enough & (slope > 0), depth * reach, np.nan)
