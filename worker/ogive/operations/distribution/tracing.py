"""Follow a density along x: its likelihood, a grid to draw it on, and its quantiles."""

import math

import numpy as np

from ogive.models.scurve.density import RAW, Density, cdf_and_density, density_of
from ogive.models.scurve.slopes import CURVATURE, breaks
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.elementary import log
from ogive.numerics.jit import kernel

EVEN_CELLS = 200
# A cell of the grid is halved while the trapezoid rule misses more than this of its probability.
CELL_ERROR, MOST_HALVINGS = 2e-6, 40
MOST_STEPS, LAST_STEP = 50, 1e-15  # toward a quantile


@kernel(allocates=True, sums=True)
def judge(
    sums: Floats,
    members: Integers,
    offsets: Integers,
    values: Floats,
    targets: Floats,
    counts: Integers,
    even_shares: Floats,
) -> Floats:
    """Rows of the log-likelihood, the largest distance from the targets, and the negative mass.

    The likelihood is that of the valid density, over cells that meet midway between values.
    """
    found = np.empty((3, len(sums)))
    for sample in members:
        own = slice(offsets[sample], offsets[sample + 1])
        x, levels, weights = values[own], targets[own], counts[own]
        density = valid = density_of(sums[sample], even_shares[sample])
        if density.even_share == RAW:
            valid = density_of(sums[sample], 1 / (weights.sum() + 1))
        edges = np.empty(x.size + 1)
        edges[0], edges[-1] = 0.0, 1.0
        for i in range(x.size - 1):
            edges[i + 1] = (x[i] + x[i + 1]) / 2
        cdf, fitted = cdf_and_density(valid, edges)[0], cdf_and_density(density, x)[0]
        likelihood = distance = 0.0
        for i in range(x.size):
            least = valid.even_share * (edges[i + 1] - edges[i])
            likelihood += weights[i] * log(max(cdf[i + 1] - cdf[i], least))
        for i in range(x.size):
            distance = max(distance, abs(fitted[i] - levels[i]))
        found[0, sample], found[1, sample] = likelihood, distance
        found[2, sample] = density.negative_mass
    return found


@kernel(allocates=True)
def trace(
    parameters: Floats, even_share: float, support: Floats, probabilities: Floats, edges: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Three tables of x, CDF and density in the user's units, and the scaled quantiles.

    The tables are of a grid, of the places between which the density is monotonic, and of `edges`.
    """
    density = density_of(parameters, even_share)
    x, rows = _grid(density)
    turns = breaks(parameters, CURVATURE)
    quantiles = _quantiles(density, x, rows[0], probabilities)
    return (
        _unscaled(x, rows, support),
        _unscaled(turns, cdf_and_density(density, turns), support),
        _unscaled(edges, cdf_and_density(density, edges), support),
        quantiles,
    )


@kernel(allocates=True)  # it returns an array, and so must count references
def _unscaled(x: Floats, rows: Floats, support: Floats) -> Floats:
    """In place. The ends of the support are met exactly."""
    span = support[1] - support[0]
    for i in range(x.size):
        place = support[1] if x[i] == 1 else support[0] + span * x[i]
        rows[0, i], rows[1, i], rows[2, i] = place, rows[0, i], rows[1, i] / span
    return rows


@kernel(allocates=True)
def _grid(density: Density) -> tuple[Floats, Floats]:
    """Close enough to draw and integrate a narrow peak in a wide support: x, and its rows."""
    x = np.empty(EVEN_CELLS + 1)
    for i in range(x.size):
        x[i] = i / EVEN_CELLS
    rows = cdf_and_density(density, x)
    for _ in range(MOST_HALVINGS):
        finer, count = np.empty(2 * x.size), 0
        for i in range(x.size - 1):
            finer[count], count = x[i], count + 1
            trapezoid = (x[i + 1] - x[i]) * (rows[1, i + 1] + rows[1, i]) / 2
            if abs(trapezoid - (rows[0, i + 1] - rows[0, i])) > CELL_ERROR:
                finer[count], count = (x[i] + x[i + 1]) / 2, count + 1
        if count + 1 == x.size:
            break
        finer[count] = 1.0
        x = finer[: count + 1]
        rows = cdf_and_density(density, x)
    return x, rows


@kernel(allocates=True)
def _quantiles(density: Density, x: Floats, cdf: Floats, probabilities: Floats) -> Floats:
    """Rows of where the CDF first reaches each, if it does, and of the density there.

    From the cell of the grid, by Newton's method or else bisection.
    """
    found, place = np.empty((2, probabilities.size)), np.empty(1)
    for number in range(probabilities.size):
        wanted, cell, height = probabilities[number], 0, math.nan
        while cell < x.size and not cdf[cell] >= wanted:
            cell += 1
        place[0] = math.nan
        if 0 < cell < x.size:
            left, right = x[cell - 1], x[cell]
            share = (wanted - cdf[cell - 1]) / (cdf[cell] - cdf[cell - 1])
            place[0] = left + share * (right - left)
            for _ in range(MOST_STEPS):
                rows, before = cdf_and_density(density, place), place[0]
                miss, height = rows[0, 0] - wanted, rows[1, 0]
                left, right = (before, right) if miss < 0 else (left, before)
                newton = before - miss / height
                place[0] = newton if left <= newton <= right else (left + right) / 2
                if abs(place[0] - before) <= LAST_STEP:
                    break
        found[0, number], found[1, number] = place[0], height
    return found
