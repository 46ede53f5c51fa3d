"""From wells as the user sent them to samples, or to the reason why a well has none."""

from dataclasses import replace

import numpy as np

from ogive.experiment.wells import Wells
from ogive.fitting.notices import Notices
from ogive.models.scurve.rules import spacing
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import GRID
from ogive.operations.cleaning import note_missing
from ogive.operations.distribution.sample import Samples, middle_half
from ogive.operations.distribution.schemas import DistributionOptions

LEAST_DISTINCT = 3
# The middle half of a sample must fill this much of its support, or rounding would blur it.
LEAST_SPREAD = 1e-7
# Beyond these the densities, or the distances between values, are not 64-bit numbers.
LEAST_SPAN, GREATEST_SPAN = 1e-305, 1e307


def samples_of(wells: Wells, options: DistributionOptions, notices: Notices) -> Samples | None:
    """Of the wells that have a usable sample, if any do. Each keeps only its first fault."""
    places, given = _sorted_values(wells, notices)
    if not places.size:
        return None
    least, greatest = given.x[given.first], given.x[given.last]
    message = "The sample holds an infinite value; mark it as missing instead."
    notices.fail(places[np.isinf(least) | np.isinf(greatest)], "not_finite", message)
    _require_distinct(places, given.distinct, notices)
    _require_span(places, extent := greatest - least, notices)
    # Rounded as curves are, which also merges values that differ only by floating-point error.
    shares = (given.x - given.each(least)) / given.each(extent)
    rounded = replace(given, x=np.rint(shares / GRID) * GRID)

    gap = spacing(rounded)
    margin = np.maximum(1 / np.sqrt(given.lengths), gap) * (not options.raw)
    support, (below, above) = _support(least, greatest, margin, options)
    for i in np.flatnonzero((below < 0) | (above < 0)):
        message = (
            f"The sample runs from {least[i]} to {greatest[i]}, beyond the support; widen that."
        )
        notices.fail(places[[i]], "outside_support", message)
    _require_span(places, support[1] - support[0], notices)
    width = below + 1 + above
    message = (
        f"The middle half of the sample fills under {LEAST_SPREAD:.0e} of its support. "
        "Is a value mistyped? If not, send logarithms."
    )
    notices.fail(places[_spread(given) / extent / width < LEAST_SPREAD], "lopsided_sample", message)
    _require_distinct(places, rounded.distinct, notices)
    ordered = replace(given, x=(given.each(below) + rounded.x) / given.each(width))
    samples = Samples(places, ordered, support.T.copy(), gap / width)
    return samples.select(sound) if (sound := notices.sound(places)).any() else None


def _sorted_values(wells: Wells, notices: Notices) -> tuple[Integers, Curves]:
    """The wells that have any values, and those as x."""
    values = [np.sort(wells.y[wells.points(well)]) for well in range(len(wells))]
    sizes = np.array([each.searchsorted(np.nan) for each in values])  # the missing sort last
    note_missing(wells, sizes, notices)
    _require_distinct(np.flatnonzero(sizes == 0), sizes[sizes == 0], notices)
    places = sizes.nonzero()[0]
    x = np.concatenate([each[:size] for each, size in zip(values, sizes, strict=True)])
    return places, Curves(np.append(0, sizes[places].cumsum()), x, x, np.ones(x.size))


def _support(
    least: Floats, greatest: Floats, margin: Floats, options: DistributionOptions
) -> tuple[Floats, Floats]:
    """Rows of the lower and upper ends, and of how many ranges each lies beyond the sample."""
    extent, ends, outward = greatest - least, np.array([least, greatest]), np.array([[-1], [1]])
    fixed = np.array([options.support or (None, None)] * least.size, dtype=float).T
    # Times, counts and sizes are never negative, and so their distributions must not be.
    fixed[0, np.isnan(fixed[0]) & (least >= 0) & (least < margin * extent)] = 0
    is_free = np.isnan(fixed)
    support = np.where(is_free, ends + outward * margin * extent, fixed)
    return support, np.where(is_free, margin, outward * (fixed - ends) / extent)


def _spread(given: Curves) -> Floats:
    """The interquartile range; if ties fill it, that of the different values."""
    spread = middle_half(given)
    if spread.all():
        return spread
    return np.where(spread, spread, middle_half(given.keep(given.is_new_x)))


def _require_distinct(wells: Integers, counts: Integers, notices: Notices) -> None:
    for i in np.flatnonzero(counts < LEAST_DISTINCT):
        message = (
            f"At least {LEAST_DISTINCT} different values are needed; the sample has {counts[i]}."
        )
        notices.fail(wells[[i]], "too_few_points", message)


def _require_span(wells: Integers, span: Floats, notices: Notices) -> None:
    message = "The range is too wide or too narrow for 64-bit numbers; use other units."
    notices.fail(wells[~((span >= LEAST_SPAN) & (span <= GREATEST_SPAN))], "out_of_range", message)
