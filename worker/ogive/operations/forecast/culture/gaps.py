"""What a culture may have done while it was not read.

The network knows only whole histories, and would take a line across a gap for steady growth without
noise. So it is shown several curves that could have given the readings, and its answers are pooled
(multiple imputation). They are draws from a Gaussian process: the specific growth rate takes a
random walk.
"""

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.noise import scatter
from ogive.numerics.rows import between
from ogive.operations.forecast.culture.axes import DEVIATES, MEDIAN
from ogive.operations.forecast.culture.features import without_spikes
from ogive.operations.forecast.grid import as_curves

DRAWS = 16
LINEAR = 0.1  # of the range: growth is counted evenly below this, and by its ratio above
WANDER = 6.0  # the standard deviation of the rate's walk over a whole history, in e-foldings by it
WAVES = 32  # of the walk's Fourier series
LEAST_NOISE, RELATIVE_NOISE = 1e-3, 0.01  # of the range, and of the height


def completions(y: Floats, read: Flags) -> Floats:
    """[series, draw, step], from rows with growth upward. What was `read` stays as it is."""
    heights, _ = without_spikes(y, read)
    low, span = heights.min(axis=1, keepdims=True), np.ptp(heights, axis=1, keepdims=True)
    heights = (heights - low) / np.where(span > 0, span, 1)
    curves = as_curves(y, read)
    noise = np.fmax(scatter(curves, heights.ravel()), LEAST_NOISE)[:, None]

    # The same deviates serve every series, whose result then owes nothing to its neighbours.
    random, basis = np.random.default_rng(0), _basis(read.size)
    precision = np.hypot(LINEAR, heights) / np.hypot(noise, RELATIVE_NOISE * heights)
    design = basis[read] * precision[..., None]
    information = design.mT @ design + np.diag(np.arange(WAVES + 2) >= 2)
    mean = np.linalg.solve(information, design.mT @ (precision * _log(heights))[..., None])
    doubt = np.linalg.solve(np.linalg.cholesky(information).mT, _deviates(random, WAVES + 2).T)
    drawn = LINEAR * np.sinh(basis @ (mean + doubt)).mT
    # So few waves miss a sharp corner, and what they miss at either end of a gap is carried across.
    among_read = np.interp(np.arange(read.size), np.flatnonzero(read), np.arange(read.sum()))
    drawn += between(heights[:, None] - drawn[..., read], among_read)
    drawn += noise[..., None] * _deviates(random, read.size)
    return np.where(read, y[:, None], low[..., None] + span[..., None] * drawn)


def pooled(tables: Floats) -> Floats:
    """From [series, draw, quantile, target], by Rubin's rule on either side of the median."""
    medians = tables[:, :, MEDIAN, None]
    within = np.square(tables - medians).mean(axis=1)
    among = DEVIATES[:, None] ** 2 * medians.var(axis=1)
    table: Floats = np.median(medians, axis=1) + np.sign(DEVIATES[:, None]) * np.sqrt(
        within + among
    )
    return table


def _log(heights: Floats) -> Floats:
    logs: Floats = np.arcsinh(heights / LINEAR)
    return logs


def _basis(count: int) -> Floats:
    """[step, term]: a line, and waves whose coefficients are standard normal beforehand."""
    t, frequencies = np.linspace(0, 1, count)[:, None], np.pi * np.arange(1, WAVES + 1)
    waves = np.sqrt(2) * WANDER * np.sin(frequencies * t) / frequencies**2
    return np.hstack((np.ones_like(t), t, waves))


def _deviates(random: np.random.Generator, count: int) -> Floats:
    """[draw, count], in opposite pairs and of unit variance, so that few draws are enough."""
    half = random.standard_normal((count, DRAWS // 2)).T
    half /= np.sqrt(np.square(half).mean(axis=0))
    return np.vstack((half, -half))
