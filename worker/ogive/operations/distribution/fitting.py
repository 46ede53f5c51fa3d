"""Fit sums of S-curves to a sample's ECDF, and choose one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.centers import most_frequent
from ogive.models.scurve.density import RawDensity, ValidDensity
from ogive.models.scurve.rules import Rules, plain_rules
from ogive.models.scurve.search import Search, Sum
from ogive.numerics.arrays import Floats
from ogive.operations.distribution.sample import Tally, UnusableSampleError
from ogive.operations.distribution.schemas import DistributionOptions

PENALTY = 1e-3
BANDWIDTHS = 4  # in the least half-width: narrower components would follow the ECDF's own steps
# One component has tails too heavy for nearly any sample, so two are the least that is chosen.
FEWEST, MOST = 2, 5
VALUES_PER_COMPONENT = 3
COMPONENT_COST = 3  # in log-likelihood: Akaike's, for three parameters
# Finer fits are tried while the sum misses the ECDF or falls by this much. They may have more and
# narrower components, and are pinned to the ECDF at these shares of each gap that is this wide.
STRAYING_MASS = 0.1
FINER_BANDWIDTHS = (1, 1 / 8, 0)
MOST_PINNED = 10
PIN_SHARES = 0.4 * 0.5 ** np.arange(30)
WIDE_GAP = 0.002
HOPELESS_DISTANCE = 0.15


class EcdfFit(NamedTuple):
    best: Sum
    density: RawDensity
    score: float  # the log-likelihood less the cost of the components
    distance: float  # the largest, from what was fitted at a value
    total_squares: float
    is_fine: bool = False  # it needed narrower components than usual


def fit_ecdf(sample: Tally, options: DistributionOptions) -> EcdfFit:
    if options.raw:
        tops = sample.ranks / sample.size
        fit = _best(sample, tops, np.empty((2, 0)), _rules(sample, tops, options), MOST, options)
        density = RawDensity(fit.best.parameters)
        return fit._replace(density=density, distance=_distance(sample, tops, density))
    # The top of each step would shift the density left by half a rounding step.
    middles = (sample.ranks - sample.counts / 2) / sample.size
    rules, ends = _rules(sample, middles, options), np.array([[0.0, 1.0], [0.0, 1.0]])
    fit = _best(sample, middles, ends, rules, MOST, options)
    # With a long tail, an outlier or far-apart clusters, no one bandwidth suits the sample, and the
    # sum swings freely wherever there are no values to hold it.
    for bandwidths in FINER_BANDWIDTHS:
        if fit.distance <= sample.chance_distance and fit.density.negative_mass <= STRAYING_MASS:
            break
        rules = replace(rules, narrowest=max(sample.gap, bandwidths * sample.bandwidth))
        pins = np.concatenate([ends, _pins(sample)], axis=1)
        finer = _best(sample, middles, pins, rules, MOST_PINNED, options)
        if finer.score > fit.score:
            fit = finer._replace(is_fine=True)
    if not options.components and fit.distance > max(HOPELESS_DISTANCE, sample.chance_distance):
        message = (
            "No smooth density follows this sample. Leave out a heap of equal values, such as "
            "zeros, or send the logarithms of a very skewed sample."
        )
        raise UnusableSampleError("not_fitted", message)
    return fit


def _best(
    sample: Tally,
    targets: Floats,
    pins: Floats,
    rules: Rules,
    most: int,
    options: DistributionOptions,
) -> EcdfFit:
    """Fit the targets at the values, and the rows of x and y in `pins`."""
    points = np.concatenate([[sample.values, targets], pins], axis=1)
    x, y = points[:, np.lexsort(points[::-1])]
    most = options.components or min(most, max(1, sample.values.size // VALUES_PER_COMPONENT))
    if options.raw and not options.components:
        most = max(min(most, rules.most_components(x.size - 1)), 1)
    if rules.unknowns(most) >= x.size or most > sample.values.size:
        message = (
            f"{sample.values.size} different values are too few for the {rules.unknowns(most)} "
            f"unknowns of this fit; ask for fewer components, or leave out raw."
        )
        raise UnusableSampleError("too_few_points", message)
    sums = list(Search(x, y, np.ones(x.size), rules, options, options.components).sums(most))
    rivals = sums[-1:] if options.components else sums[min(FEWEST, most) - 1 :]
    densities = [ValidDensity(fit.parameters, sample.size) for fit in rivals]
    scores = [
        _likelihood(sample, density) - COMPONENT_COST * fit.components
        for fit, density in zip(rivals, densities, strict=True)
    ]
    best = int(np.argmax(scores))
    distance = _distance(sample, targets, densities[best])
    return EcdfFit(rivals[best], densities[best], scores[best], distance, float(y.var() * y.size))


def _distance(sample: Tally, targets: Floats, density: RawDensity) -> float:
    return float(np.abs(density.at(sample.values)[0] - targets).max())


def _pins(sample: Tally) -> Floats:
    """Rows of x and the ECDF across each wide gap, ever closer together toward its ends."""
    edges = np.concatenate([[0], sample.values, [1]])
    gaps = np.diff(edges)
    wide = np.flatnonzero(gaps > WIDE_GAP)
    reaches = gaps[wide, None] * PIN_SHARES
    gap, pin = np.nonzero(reaches > sample.gap)
    reach, cell = reaches[gap, pin], wide[gap]
    level = np.append(0, sample.ranks)[cell] / sample.size
    return np.array([np.append(edges[cell] + reach, edges[cell + 1] - reach), np.tile(level, 2)])


def _rules(sample: Tally, targets: Floats, options: DistributionOptions) -> Rules:
    centers = offset = None
    if options.centers == "mode":
        if sample.size == sample.values.size:
            message = "No value repeats, so none is most frequent; use free centers."
            raise UnusableSampleError("no_repeated_values", message)
        centers, levels = most_frequent(sample.values, targets, sample.counts)
        if options.anchored and options.components == 1:
            offset = levels[0]
    if options.raw:
        return plain_rules(sample.gap, centers, offset)
    return Rules(PENALTY, max(sample.gap, BANDWIDTHS * sample.bandwidth), centers, offset)


def _likelihood(sample: Tally, density: ValidDensity) -> float:
    """Its logarithm, over cells that meet midway between values.

    The residuals of an ECDF are strongly correlated, so a criterion built on the RSS overfits.
    """
    edges = np.concatenate([[0], (sample.values[1:] + sample.values[:-1]) / 2, [1]])
    shares = np.maximum(np.diff(density.at(edges)[0]), density.floor * np.diff(edges))
    return float((sample.counts * np.log(shares)).sum())
