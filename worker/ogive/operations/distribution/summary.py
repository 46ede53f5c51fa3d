"""What is reported of a density, in the user's units."""

import math

import numpy as np

from ogive.models.scurve.density import RawDensity
from ogive.numerics.arrays import Floats, nullable
from ogive.numerics.peaks import PROMINENCE, prominent
from ogive.numerics.scaling import GRID
from ogive.operations.distribution.fitting import EcdfFit
from ogive.operations.distribution.sample import Tally, UnusableSampleError
from ogive.operations.distribution.schemas import PROBABILITIES, Distribution, Mode, NormalizedPeak
from ogive.schemas.results import Estimate

_PROBABILITIES = np.array(PROBABILITIES)
EVEN_POINTS = 201
# A cell of the grid is halved while the trapezoid rule misses more than this of its probability.
CELL_ERROR, MOST_HALVINGS = 2e-6, 40
# Each round of the search for a quantile cuts its cell into this many.
CUTS, ROUNDS = np.linspace(0, 1, 33), 6


def summarize(sample: Tally, fit: EcdfFit, level: float) -> Distribution:
    density = fit.density
    x, cdf, heights = _grid(density)
    at_landmarks = density.at(density.landmarks)[1]
    peak = at_landmarks.max()
    if np.isinf(peak / sample.span):
        message = "The density is too high for 64-bit numbers; use smaller units."
        raise UnusableSampleError("out_of_range", message)
    # The density is 0 outside the support, so an end can be a mode.
    padded = [0, *at_landmarks.clip(min=0).tolist(), 0]
    peaks = np.array(prominent(padded, PROMINENCE * peak), dtype=int) - 1
    modes = sample.unscaled(density.landmarks[peaks]), at_landmarks[peaks] / sample.span
    return Distribution(
        x=sample.unscaled(x).tolist(),
        density=(heights / sample.span).tolist(),
        cdf=cdf.tolist(),
        support=sample.support,
        quantiles=_quantiles(sample, density, x, cdf, level),
        modes=[Mode(x=at, density=height) for at, height in np.transpose(modes).tolist()],
        peak_density=peak / sample.span,
        normalized_peak=_normalized_peak(sample, density, peak),
        negative_mass=density.negative_mass,
        ecdf_distance=fit.distance,
    )


def curve(sample: Tally, density: RawDensity, at: list[float], level: float) -> Floats:
    """The CDF, density and band, as [place, field]. The band holds for any population."""
    x = (np.array(at, dtype=float) - sample.origin) / sample.span
    cdf, heights = density.at(x)
    low, high = sample.cdf_band(x, level)
    return np.array([cdf, heights / sample.span, np.minimum(low, cdf), np.maximum(high, cdf)]).T


def _grid(density: RawDensity) -> tuple[Floats, Floats, Floats]:
    """x, CDF and density, close enough to draw and integrate a narrow peak in a wide support."""
    x = np.linspace(0, 1, EVEN_POINTS)
    cdf, heights = density.at(x)
    for _ in range(MOST_HALVINGS):
        error = np.diff(x) * (heights[1:] + heights[:-1]) / 2 - np.diff(cdf)
        coarse = np.flatnonzero(np.abs(error) > CELL_ERROR)
        if not coarse.size:
            break
        x = np.insert(x, coarse + 1, (x[coarse] + x[coarse + 1]) / 2)
        cdf, heights = density.at(x)
    return x, cdf, heights


def _quantiles(
    sample: Tally, density: RawDensity, x: Floats, cdf: Floats, level: float
) -> dict[str, Estimate]:
    """Where the CDF first reaches each probability, which a raw one may never do."""
    wanted, rows = _PROBABILITIES[:, None], np.arange(_PROBABILITIES.size)
    cell = (cdf >= wanted).argmax(axis=1)
    left, right = x[cell - 1], x[cell]
    for _ in range(ROUNDS):
        cuts = left[:, None] + (right - left)[:, None] * CUTS
        short = density.at(cuts.ravel())[0].reshape(cuts.shape) < wanted
        short[:, 0], short[:, -1] = True, False
        cut = short.argmin(axis=1)
        left, right = cuts[rows, cut - 1], cuts[rows, cut]
    value = np.where(cell > 0, right, np.nan)
    stderr = np.sqrt(_PROBABILITIES * (1 - _PROBABILITIES) / sample.size) / density.at(right)[1]
    low, high = sample.quantile_band(level)
    # Without an order statistic on each side, the large-sample standard error has no basis.
    stderr[np.isnan(value + low + high)] = np.nan
    ends = np.minimum(low, value), np.maximum(high, value)
    table = np.array([sample.unscaled(value), stderr * sample.span, *map(sample.unscaled, ends)])
    return dict(zip(map(str, PROBABILITIES), map(Estimate, *nullable(table)), strict=True))


def _normalized_peak(sample: Tally, density: RawDensity, peak: float) -> NormalizedPeak:
    bins = math.ceil(math.log2(sample.size)) + 1  # Sturges' rule
    edges = np.linspace(sample.values[0], sample.values[-1], bins + 1)
    total = density.at(edges)[1].sum()
    # A value on an edge belongs to the bin above it, whichever way it was rounded.
    raised = np.minimum(sample.values + GRID, edges[-1])
    return NormalizedPeak(
        value=peak / total if total > 0 else None,
        edges=sample.unscaled(edges).tolist(),
        counts=np.histogram(raised, edges, weights=sample.counts)[0].tolist(),
    )
