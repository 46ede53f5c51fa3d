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
    columns = traces, histograms, quantiles, samples.support.tolist()
    flaws = fits.negative_mass.tolist(), fits.distance.tolist()
    for rows, (_, counts), table, support, fall, distance in zip(*columns, *flaws, strict=True):
        x, cdf, density = rows[0].tolist()
        (places, _, heights), (edges, _, at_edges) = rows[1].tolist(), rows[2].tolist()
        peak, total = max(heights), sum(at_edges)
        # The density is 0 outside the support, so an end can be a mode.
        peaks = prominent([0, *(max(each, 0) for each in heights), 0], PROMINENCE * peak)
        yield (
            None
            if math.isinf(peak)
            else Distribution(
                x=x,
                density=density,
                cdf=cdf,
                support=support,
                quantiles=dict(zip(_NAMES, starmap(Estimate, table), strict=True)),
                modes=[Mode(x=places[i - 1], density=heights[i - 1]) for i in peaks],
                peak_density=peak,
                normalized_peak=NormalizedPeak(
                    value=peak / total if 0 < total < math.inf else None, edges=edges, counts=counts
                ),
                negative_mass=fall,
                ecdf_distance=distance,
            )
        )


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
    first, last, steps = (
        ordered.x[ordered.first, None],
        ordered.x[ordered.last, None],
        np.arange(bins.max() + 1),
    )
    edges = np.where(steps < bins[:, None], first + (last - first) / bins[:, None] * steps, last)
    # A value on an edge belongs to the bin above it, whichever way it was rounded.
    for sample, (count, lowered) in enumerate(zip(bins.tolist(), edges - GRID, strict=True)):
        values = samples.values(sample)
        ends = [*values.searchsorted(lowered[:count]).tolist(), values.size]
        yield edges[sample, : count + 1], [after - before for before, after in pairwise(ends)]
