"""Choose the sum for each curve: its penalty, its centres and its number of components."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.centers import steepest
from ogive.models.scurve.descent import Sums
from ogive.models.scurve.rules import RIVALS, Rules, fixed_centers, medians, plain_rules, spacing
from ogive.models.scurve.search import BRISK, FULL_CARE, Search
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.gaussian import MAD_TO_SIGMA
from ogive.numerics.noise import correlation_allowance, lagged_correlation
from ogive.schemas.models import ModelOptions

NARROWEST = 3  # half-width, in steps of x: a narrower component would fit one noisy reading
FEW_READINGS_WIDTH = 0.1  # of the range: always allowed, if it is a step wide, so that few can bend
# From the median size of second differences to the standard deviation of Gaussian noise.
MEDIAN_TO_SIGMA = MAD_TO_SIGMA / math.sqrt(6)
# The penalty is a prior on the weights, this many standard deviations of y wide.
WEIGHT_PRIOR = 300
MOST_CHOSEN = 8
READINGS_PER_UNKNOWN = 2  # with fewer, BIC prefers whatever runs through every reading
NOISE_CORRELATION = 0.7  # residuals more correlated than this hold a shape yet to be fitted
EXACT_RSS = 1e-20  # per reading: what the rounding of scaled readings leaves


class Choices(NamedTuple):
    """By curve. A size is a number of components, and the straight line's is 0."""

    rules: Rules
    lines: Floats  # their parameters
    sums: list[Sums]  # of the sizes from 1 up
    size: Integers  # -1 if the readings are too few for the one that was asked for
    largest: Integers  # of its rivals


def choose(curves: Curves, options: ModelOptions, briskly: bool) -> Choices:
    lengths = curves.lengths
    mean_square = curves.sum(curves.weight**2) / lengths
    curves = replace(curves, weight=curves.weight / curves.each(np.sqrt(mean_square)))
    rules = _rules(curves, options)
    possible = rules.most_components(np.minimum(curves.distinct, lengths - 1))
    lines, line_rss, line_correlation = _lines(curves, rules)
    care = BRISK if briskly else FULL_CARE
    search, sums = Search(curves, rules, options, options.components, care), list[Sums]()

    if count := options.components:
        rivals, is_possible = RIVALS * (rules.offset is None), count <= possible
        while (going := is_possible & (len(sums) < np.minimum(count + rivals, possible))).any():
            sums.append(search.grow(going))
        size = np.where(is_possible, count, -1)
        if count == 1 and sums:
            size[is_possible & (line_rss <= sums[0].rss)] = 0
        return Choices(rules, lines, sums, size, np.minimum(size + rivals, possible) * is_possible)

    most = rules.most_components(lengths // READINGS_PER_UNKNOWN).clip(1, MOST_CHOSEN)
    size, reached = np.zeros((2, len(curves)), dtype=int)
    lowest, going = _bic(lengths, 2, line_rss, line_correlation), possible > 0
    while going.any():
        sums.append(fit := search.grow(going))
        reached[going] = count = len(sums)
        score = _bic(lengths, rules.unknowns(count), fit.rss, fit.correlation)
        is_better = going & (count <= most) & (score < lowest)
        size[is_better], lowest[is_better] = count, score[is_better]
        # One component can do worse than the line where three do far better.
        is_past = count >= np.maximum(size, 1) + RIVALS
        is_past &= (count >= most) | (fit.correlation < NOISE_CORRELATION)
        going = going & ~is_past & (count < np.minimum(possible, most + RIVALS))
    for count, fit in enumerate(sums if briskly else (), start=1):
        search.finish(fit, size == count)
    return Choices(rules, lines, sums, size, np.minimum(size + RIVALS, reached))


def _bic(lengths: Integers, unknowns: int, rss: Floats, correlation: Floats) -> Floats:
    """Up to a constant, for independent noise or for AR(1) noise if that is worth its parameter.

    Without the second, the slow wander of a real plate is fitted as one false phase after another.
    """
    allowance = correlation_allowance(lengths, correlation, NOISE_CORRELATION)
    deviance = lengths * np.log(np.maximum(rss, EXACT_RSS * lengths))
    bic: Floats = deviance + unknowns * np.log(lengths) + allowance
    return bic


def _rules(curves: Curves, options: ModelOptions) -> Rules:
    gap, centers, offset = spacing(curves), None, None
    if options.centers == "steepest":
        each = np.split(np.array([curves.x, curves.y, curves.weight]), curves.first[1:], axis=1)
        centers, offset = fixed_centers((steepest(*rows) for rows in each), options.anchored)
    # The two-parameter curve has no weights to cancel, and no spare component to spend on noise.
    if options.penalty == 0 or (options.penalty is None and offset is not None):
        return plain_rules(gap, centers, offset)
    penalty = _noise_share(curves) / WEIGHT_PRIOR
    if options.penalty:
        penalty[:] = options.penalty
    narrowest = np.minimum(NARROWEST * gap, np.maximum(gap, FEW_READINGS_WIDTH))
    return Rules(penalty, narrowest, centers, offset)


def _mean(curves: Curves, values: Floats) -> Floats:
    return curves.sum(values * curves.weight**2) / curves.lengths


def _noise_share(curves: Curves) -> Floats:
    """The standard deviation of the noise over that of y."""
    bends = np.abs(np.roll(curves.steps(curves.steps(curves.y)), -1)) * curves.weight
    is_inner = (curves.ranks > 0) & (curves.ranks < curves.each(curves.lengths - 1))
    noise = MEDIAN_TO_SIGMA * medians(curves, bends, is_inner)
    variance = _mean(curves, (curves.y - curves.each(_mean(curves, curves.y))) ** 2)
    return np.where(noise > 0, noise / np.sqrt(variance), 0.0)


def _lines(curves: Curves, rules: Rules) -> tuple[Floats, Floats, Floats]:
    """Their parameters, RSS and residual correlation. They pass through the mean or the anchor."""
    center, offset = _mean(curves, curves.x), _mean(curves, curves.y)
    if rules.centers is not None and rules.offset is not None:
        center, offset = rules.centers[:, 0], rules.offset
    across, up = curves.x - curves.each(center), curves.y - curves.each(offset)
    slope = _mean(curves, across * up) / _mean(curves, across * across)
    misfit = (up - curves.each(slope) * across) * curves.weight
    correlation = np.nan_to_num(lagged_correlation(curves, misfit))
    return np.column_stack([offset, slope, center]), curves.sum(misfit**2), correlation
