"""Fit sums of S-curves to a sample's ECDF, and choose one."""

from typing import NamedTuple

import numpy as np

from ogive.batch import Floats
from ogive.distributions.density import RawDensity, ValidDensity
from ogive.distributions.sample import Tally, UnusableSampleError
from ogive.schemas.distribution import DistributionOptions
from ogive.scurve.centers import most_frequent
from ogive.scurve.search import Rules, Search, Sum, plain_rules

PENALTY = 1e-3
BANDWIDTHS = 4  # in the least half-width: narrower components would follow the ECDF's own steps
# One component has tails too heavy for nearly any sample, so two are the least that is chosen.
FEWEST, MOST = 2, 5
VALUES_PER_COMPONENT = 3
COMPONENT_COST = 3  # in log-likelihood: Akaike's, for three parameters


class EcdfFit(NamedTuple):
    best: Sum
    density: RawDensity
    targets: Floats  # what was fitted, at each value
    total_squares: float


def fit_ecdf(sample: Tally, options: DistributionOptions) -> EcdfFit:
    if options.raw:
        x, y = sample.values, sample.ranks / sample.size
        targets = y
    else:
        # The top of each step would shift the density left by half a rounding step.
        targets = (sample.ranks - sample.counts / 2) / sample.size
        x, y = np.concatenate([[0], sample.values, [1]]), np.concatenate([[0], targets, [1]])
    rules = _rules(sample, targets, options)
    most = options.components or min(MOST, max(1, sample.values.size // VALUES_PER_COMPONENT))
    if rules.unknowns(most) >= x.size or most > sample.values.size:
        message = (
            f"{sample.values.size} different values are too few for the {rules.unknowns(most)} "
            f"unknowns of this fit; ask for fewer components, or leave out raw."
        )
        raise UnusableSampleError("too_few_points", message)
    sums = list(Search(x, y, np.ones(x.size), rules, options).sums(most))
    rivals = sums[-1:] if options.components else sums[min(FEWEST, most) - 1 :]
    best, density = max(
        ((fit, ValidDensity(fit.parameters, sample.size)) for fit in rivals),
        key=lambda rival: _likelihood(sample, rival[1]) - COMPONENT_COST * rival[0].components,
    )
    shown = RawDensity(best.parameters) if options.raw else density
    return EcdfFit(best, shown, targets, float(y.var() * y.size))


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
