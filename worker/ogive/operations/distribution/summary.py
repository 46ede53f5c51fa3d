"""What is reported of densities, in the user's units."""

import math
from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np

from ogive.models.scurve.density import cdf_and_density, density_of
from ogive.numerics.arrays import Floats, nullable
from ogive.numerics.peaks import PROMINENCE, prominent
from ogive.numerics.scaling import GRID
from ogive.operations.distribution.fitting import EcdfFits
from ogive.operations.distribution.sample import Samples
from ogive.operations.distribution.schemas import PROBABILITIES, Distribution, Mode, NormalizedPeak
from ogive.operations.distribution.tracing import trace
from ogive.schemas.results import Estimate

_PROBABILITIES, _NAMES = np.array(PROBABILITIES), [*map(str, PROBABILITIES)]


def summarize(
    samples: Samples, fits: EcdfFits, shares: Floats, level: float
) -> Iterator[Distribution | None]:
    """None for a density that is too high for 64-bit numbers. `shares` are the even ones."""
    histograms = list(_histograms(samples))
    traces = [
        trace(fits.sum_of(i), shares[i], samples.support[i], _PROBABILITIES, edges)
        for i, (edges, _) in enumerate(histograms)
    ]
    quantiles = _quantiles(samples, np.array([each[-1] for each in traces]), level)
    falls, distances = fits.negative_mass.tolist(), fits.distance.tolist()
    for i, (grid, turns, at_edges, _) in enumerate(traces):
        (x, cdf, density), (places, _, heights) = grid.tolist(), turns.tolist()
        if math.isinf(peak := max(heights)):
            yield None
            continue
        # The density is 0 outside the support, so an end can be a mode.
        modes = prominent([0, *(max(each, 0) for each in heights), 0], PROMINENCE * peak)
        yield Distribution(
            x=x,
            density=density,
            cdf=cdf,
            support=samples.support[i].tolist(),
            quantiles=dict(zip(_NAMES, starmap(Estimate, quantiles[i]), strict=True)),
            modes=[Mode(x=places[mode - 1], density=heights[mode - 1]) for mode in modes],
            peak_density=peak,
            normalized_peak=_normalized(peak, at_edges, histograms[i][1]),
            negative_mass=falls[i],
            ecdf_distance=distances[i],
        )


def _normalized(peak: float, at_edges: Floats, counts: list[int]) -> NormalizedPeak:
    edges, _, heights = at_edges.tolist()
    value = peak / total if 0 < (total := sum(heights)) < math.inf else None
    return NormalizedPeak(value=value, edges=edges, counts=counts)


def curve(
    samples: Samples, sample: int, parameters: Floats, share: float, at: list[float], level: float
) -> Floats:
    """The CDF, density and band, as [place, field]. The band holds for any population."""
    x = (np.array(at, dtype=float) - samples.support[sample, 0]) / samples.span[sample]
    cdf, heights, _ = cdf_and_density(density_of(parameters, share), x)
    low, high = samples.cdf_band(sample, x, level)
    band = np.minimum(low, cdf), np.maximum(high, cdf)
    return np.array([cdf, heights / samples.span[sample], *band]).T


def _quantiles(samples: Samples, found: Floats, level: float) -> list[list[list[float | None]]]:
    """As [sample, probability, field], from rows of each one's scaled values and densities."""
    (value, height), (low, high) = found.swapaxes(0, 1), samples.quantile_band(level)
    stderr = np.sqrt(_PROBABILITIES * (1 - _PROBABILITIES) / samples.size[:, None]) / height
    # Without an order statistic on each side, the large-sample standard error has no basis.
    stderr[np.isnan(low + high)] = np.nan
    ends = map(samples.unscaled, (np.minimum(low, value), np.maximum(high, value)))
    return nullable(np.dstack([samples.unscaled(value), stderr * samples.span[:, None], *ends]))


def _histograms(samples: Samples) -> Iterator[tuple[Floats, list[int]]]:
    """Each one's scaled edges, and its counts."""
    ordered, bins = samples.ordered, np.ceil(np.log2(samples.size)).astype(int) + 1  # Sturges' rule
    first, last = ordered.x[ordered.first, None], ordered.x[ordered.last, None]
    steps = np.arange(bins.max() + 1)
    edges = np.where(steps < bins[:, None], first + (last - first) / bins[:, None] * steps, last)
    # A value on an edge belongs to the bin above it, whichever way it was rounded.
    for sample, (count, lowered) in enumerate(zip(bins.tolist(), edges - GRID, strict=True)):
        values = samples.values(sample)
        ends = [*values.searchsorted(lowered[:count]).tolist(), values.size]
        yield edges[sample, : count + 1], [after - before for before, after in pairwise(ends)]
