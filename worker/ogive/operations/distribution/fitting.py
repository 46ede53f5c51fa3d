"""Fit sums of S-curves to each sample's ECDF, and choose one."""

from typing import NamedTuple

import numpy as np

from ogive.fitting.notices import Notices
from ogive.models.scurve.centers import most_frequent
from ogive.models.scurve.density import RAW
from ogive.models.scurve.rules import Rules, fixed_centers, plain_rules
from ogive.models.scurve.search import FULL_CARE, Care, Search
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.solver.levenberg_marquardt import Effort
from ogive.operations.distribution.pins import pinned
from ogive.operations.distribution.sample import Samples
from ogive.operations.distribution.schemas import DistributionOptions
from ogive.operations.distribution.tracing import judge
from ogive.schemas.limits import MAX_COMPONENTS

PENALTY = 1e-3
BANDWIDTHS = 4  # in the least half-width: narrower components would follow the ECDF's own steps
# The last digits of an ECDF's RSS say nothing of its density, and wide components need few places.
QUICK = Care(
    Effort(1e-3, 40),
    Effort(1e-3, 200),
    Effort(0.0, 0),
    stretches=5,
    grid=(13, 3),
    all_guesses=False,
)
# One component has tails too heavy for nearly any sample, so two are the least that is chosen.
FEWEST, MOST = 2, 5
VALUES_PER_COMPONENT = 3
COMPONENT_COST = 3  # in log-likelihood: Akaike's, for three parameters
# The first component that is not worth that ends a quick search, if the sum is close to the ECDF.
CLOSE = 1 / 3  # of the distance that chance allows
# Finer fits are tried while the sum misses the ECDF or falls by this much. They may have more and
# narrower components, and are pinned to the ECDF across wide gaps.
STRAYING_MASS = 0.1
FINER_BANDWIDTHS = (1, 1 / 8, 0)
MOST_PINNED = 10
QUICK_FINER = FULL_CARE._replace(polish=Effort(1e-3, 30))  # each of its steps reads every value
HOPELESS_DISTANCE = 0.15
_MEASURES = ("rss", "r_squared", "score", "distance", "negative_mass")


class EcdfFits(NamedTuple):
    """By sample."""

    components: Integers  # 0 where there is no fit
    parameters: Floats  # with room for the largest sum
    rss: Floats
    r_squared: Floats
    converged: Flags
    score: Floats  # the log-likelihood less the cost of the components
    distance: Floats  # the largest, from what was fitted at a value
    negative_mass: Floats
    is_fine: Flags  # it needed narrower components than usual

    def select(self, samples: Flags) -> "EcdfFits":
        return EcdfFits._make(values[samples] for values in self)

    def sum_of(self, sample: int) -> Floats:
        """Its parameters."""
        return self.parameters[sample, : 3 * self.components[sample] + 1]


def even_shares(samples: Samples, options: DistributionOptions) -> Floats:
    return np.full(samples.wells.size, RAW) if options.raw else 1 / (samples.size + 1)


def fit_ecdfs(samples: Samples, options: DistributionOptions, notices: Notices) -> EcdfFits:
    if options.centers == "mode":
        message = "No value repeats, so none is most frequent; use free centers."
        are_unique = samples.size == samples.ordered.distinct
        notices.fail(samples.wells[are_unique], "no_repeated_values", message)
    fits = _best(samples, BANDWIDTHS, options, notices)
    if options.raw:
        return fits
    # With a long tail, an outlier or far-apart clusters, no one bandwidth suits the sample, and the
    # sum swings freely wherever there are no values to hold it.
    for bandwidths in FINER_BANDWIDTHS:
        strays = (fits.distance > samples.chance_distance) | (fits.negative_mass > STRAYING_MASS)
        if not strays.any():
            break
        finer = _best(samples.select(strays), bandwidths, options, notices)
        strays[strays] = is_better = finer.score > fits.score[strays]
        for ours, theirs in zip(fits, finer, strict=True):
            ours[strays] = theirs[is_better]
    if not options.components:
        message = (
            "No smooth density follows this sample. Leave out a heap of equal values, such as "
            "zeros, or send the logarithms of a very skewed sample."
        )
        is_hopeless = ~(fits.distance <= np.maximum(HOPELESS_DISTANCE, samples.chance_distance))
        notices.fail(samples.wells[is_hopeless], "not_fitted", message)
    return fits


def _best(
    samples: Samples, bandwidths: float, options: DistributionOptions, notices: Notices
) -> EcdfFits:
    """Among sums whose half-widths are at least so many bandwidths."""
    # The top of each step would shift the density left by half a rounding step.
    targets, is_fine = samples.ecdf(1 if options.raw else 0.5), bandwidths < BANDWIDTHS
    points = targets if options.raw else pinned(samples, targets, across_gaps=is_fine)
    rules = _rules(samples, targets, bandwidths, options)
    most = _most(samples, points, rules, MOST_PINNED if is_fine else MOST, options, notices)
    is_quick = options.effort == "quick" and options.starts is None and not options.raw
    care = (QUICK_FINER if is_fine else QUICK) if is_quick else FULL_CARE
    search = Search(points, rules, options, options.components, care)

    count, deviations = len(points), points.y - points.each(points.sum(points.y) / points.lengths)
    best = EcdfFits(
        components=np.zeros(count, dtype=int),
        parameters=np.zeros((count, 3 * MAX_COMPONENTS + 1)),
        converged=np.zeros(count, dtype=bool),
        is_fine=np.full(count, is_fine),
        **{name: np.full(count, np.nan) for name in _MEASURES},
    )
    ecdfs = targets.offsets, targets.x, targets.y, samples.counts
    shares = even_shares(samples, options)
    going, size, squares = notices.sound(samples.wells), 0, points.sum(deviations**2)
    while going.any():
        sums, size = search.grow(going), size + 1
        judged = going & (size >= np.minimum(options.components or FEWEST, most))
        # The residuals of an ECDF are strongly correlated, so a criterion on the RSS would overfit.
        score, *flaws = judge(sums.parameters, judged.nonzero()[0], *ecdfs, shares)
        score -= COMPONENT_COST * size
        won = judged & ~(score <= best.score)
        best.components[won], best.parameters[won, : 3 * size + 1] = size, sums.parameters[won]
        best.converged[won] = sums.converged[won]
        found = sums.rss, 1 - sums.rss / squares, score, *flaws
        for name, values in zip(_MEASURES, found, strict=True):
            getattr(best, name)[won] = values[won]
        is_settled = (care is QUICK) & ~won & (best.distance < CLOSE * samples.chance_distance)
        going = going & ~is_settled & (size < most)
    return best


def _most(
    samples: Samples,
    points: Curves,
    rules: Rules,
    limit: int,
    options: DistributionOptions,
    notices: Notices,
) -> Integers:
    """The components of each sample's largest sum. One with too few values for it fails."""
    distinct = samples.ordered.distinct
    most: Integers = (distinct // VALUES_PER_COMPONENT).clip(1, limit)
    if options.components:
        most[:] = options.components
    elif options.raw:
        most = np.minimum(most, rules.most_components(points.lengths - 1)).clip(min=1)
    unknowns = rules.unknowns(most)
    for i in np.flatnonzero((unknowns >= points.lengths) | (most > distinct)):
        message = (
            f"{distinct[i]} different values are too few for the {unknowns[i]} "
            f"unknowns of this fit; ask for fewer components, or leave out raw."
        )
        notices.fail(samples.wells[[i]], "too_few_points", message)
    return most


def _rules(
    samples: Samples, targets: Curves, bandwidths: float, options: DistributionOptions
) -> Rules:
    centers = offset = None
    if options.centers == "mode":
        columns = (
            np.split(each, targets.first[1:]) for each in (targets.x, targets.y, samples.counts)
        )
        centers, offset = fixed_centers(map(most_frequent, *columns), options.anchored)
    if options.raw:
        return plain_rules(samples.gap, centers, offset)
    narrowest = np.maximum(samples.gap, bandwidths * samples.bandwidth)
    return Rules(np.full(len(targets), PENALTY), narrowest, centers, offset)
