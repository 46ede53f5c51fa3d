"""Choose the sum for one curve: its penalty, its centres and its number of components."""

import math
from typing import NamedTuple

import numpy as np

from ogive.models.scurve.centers import steepest
from ogive.models.scurve.rules import Rules, median, plain_rules, spacing
from ogive.models.scurve.search import Search, Sum
from ogive.numerics.arrays import Floats
from ogive.numerics.noise import correlation_allowance
from ogive.schemas.models import ModelOptions

NARROWEST = 3  # half-width, in steps of x: a narrower component would fit one noisy reading
FEW_READINGS_WIDTH = 0.1  # of the range: always allowed, if it is a step wide, so that few can bend
# From the median size of second differences to the standard deviation of Gaussian noise.
MEDIAN_TO_SIGMA = 1.4826 / math.sqrt(6)
# The penalty is a prior on the weights, this many standard deviations of y wide.
WEIGHT_PRIOR = 300
MOST_CHOSEN = 8
READINGS_PER_UNKNOWN = 2  # with fewer, BIC prefers whatever runs through every reading
RIVALS = 2  # sums larger than the chosen one: they end the search, and widen the intervals
NOISE_CORRELATION = 0.7  # residuals more correlated than this hold a shape yet to be fitted
EXACT_RSS = 1e-20  # per reading: what the rounding of scaled readings leaves


class Choice(NamedTuple):
    rules: Rules
    line: Floats | None  # the parameters of the straight line, if that was chosen
    sums: list[Sum]  # the chosen one, unless it is the line, and then the rivals


def choose(x: Floats, y: Floats, weight: Floats, options: ModelOptions) -> Choice | None:
    """None if the readings are too few for the components that were asked for."""
    weight = weight / math.sqrt(weight @ weight / x.size)
    rules = _rules(x, y, weight, options)
    distinct = 1 + int(np.count_nonzero(x[1:] != x[:-1]))
    possible = rules.most_components(min(distinct, x.size - 1))
    line, line_rss, line_correlation = _line(x, y, weight, rules)
    search = Search(x, y, weight, rules, options, options.components)

    if count := options.components:
        if count > possible:
            return None
        larger = RIVALS if rules.offset is None else 0
        sums = list(search.sums(min(count + larger, possible)))[count - 1 :]
        if count == 1 and line_rss <= sums[0].rss:
            return Choice(rules, line, sums[:larger])
        return Choice(rules, None, sums)

    most = min(max(rules.most_components(x.size // READINGS_PER_UNKNOWN), 1), MOST_CHOSEN)
    chosen, lowest, sums = 0, _bic(x.size, 2, line_rss, line_correlation), []
    for count, fit in enumerate(search.sums(min(possible, most + RIVALS)), start=1):
        sums.append(fit)
        score = _bic(x.size, rules.unknowns(count), fit.rss, fit.correlation)
        if count <= most and score < lowest:
            chosen, lowest = count, score
        # One component can do worse than the line where three do far better.
        is_past = count >= max(chosen, 1) + RIVALS
        if is_past and (count >= most or fit.correlation < NOISE_CORRELATION):
            break
    return Choice(rules, None if chosen else line, sums[max(chosen - 1, 0) : chosen + RIVALS])


def _bic(length: int, unknowns: int, rss: float, correlation: float) -> float:
    """Up to a constant, for independent noise or for AR(1) noise if that is worth its parameter.

    Without the second, the slow wander of a real plate is fitted as one false phase after another.
    """
    allowance = float(correlation_allowance(length, correlation, NOISE_CORRELATION))
    deviance = length * math.log(max(rss, EXACT_RSS * length))
    return deviance + unknowns * math.log(length) + allowance


def _rules(x: Floats, y: Floats, weight: Floats, options: ModelOptions) -> Rules:
    gap, centers, offset = spacing(x), None, None
    if options.centers == "steepest":
        centers, levels = steepest(x, y, weight)
        if options.anchored and options.components == 1:
            offset = levels[0]
    # The two-parameter curve has no weights to cancel, and no spare component to spend on noise.
    if options.penalty == 0 or (options.penalty is None and offset is not None):
        return plain_rules(gap, centers, offset)
    penalty = options.penalty or _noise_share(y, weight) / WEIGHT_PRIOR
    return Rules(penalty, min(NARROWEST * gap, max(gap, FEW_READINGS_WIDTH)), centers, offset)


def _noise_share(y: Floats, weight: Floats) -> float:
    """The standard deviation of the noise over that of y."""
    noise = MEDIAN_TO_SIGMA * median(np.abs(y[2:] - 2 * y[1:-1] + y[:-2]) * weight[1:-1])
    deviations = (y - (weight * weight) @ y / y.size) * weight
    return noise / math.sqrt(deviations @ deviations / y.size) if noise else 0.0


def _line(x: Floats, y: Floats, weight: Floats, rules: Rules) -> tuple[Floats, float, float]:
    """Its parameters, RSS and residual correlation. It passes through the mean, or the anchor."""
    squares = weight * weight
    center, offset = float(squares @ x) / x.size, float(squares @ y) / x.size
    if rules.centers is not None and rules.offset is not None:
        center, offset = rules.centers[0], rules.offset
    across, up = (x - center) * weight, (y - offset) * weight
    slope = across @ up / (across @ across)
    misfit = up - slope * across
    rss = float(misfit @ misfit)
    return np.array([offset, slope, center]), rss, misfit[1:] @ misfit[:-1] / rss if rss else 0.0
