"""From wells as the user sent them to clean curves, or to the reason why a well has none."""

import numpy as np

from ogive.experiment.wells import Wells
from ogive.fitting.notices import Notices
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.schemas.results import Notice

# Sums of squared weights lose the light readings to rounding error beyond this.
MAX_SIGMA_RATIO = 1e8
MAX_GAP = 0.999


def note_missing(wells: Wells, counts: Integers, notices: Notices) -> None:
    """`counts` are of the readings that are present."""
    lengths = wells.lengths
    for well in np.flatnonzero(counts < lengths).tolist():
        total = lengths[well]
        message = f"{total - counts[well]} of {total} readings are missing and were left out."
        notices.warnings[well].append(Notice(code="missing_readings", message=message))


def clean(wells: Wells, notices: Notices, least_distinct_x: int = 5) -> tuple[Integers, Curves]:
    """The series that can be analysed, and their curves in the user's units."""
    everyone = np.arange(len(wells))
    x, y, sigma, offsets = wells.x, wells.y, wells.sigma, wells.offsets
    if (absent := np.isnan(x) | np.isnan(y)).any():
        offsets = offsets - np.searchsorted(np.flatnonzero(absent), offsets)
        x, y, sigma = x[~absent], y[~absent], sigma[~absent]
    counts = np.diff(offsets)
    note_missing(wells, counts, notices)

    series = np.flatnonzero(counts)
    offsets = np.append(offsets[series], x.size)
    disordered = x[1:] <= x[:-1]
    disordered[offsets[1:-1] - 1] = False
    if disordered.any():
        order = _canonical_order(everyone.repeat(counts), x, y, sigma)
        x, y, sigma = x[order], y[order], sigma[order]
    given = Curves(offsets, x, y, sigma)
    least_sigma, most_sigma = given.min(sigma), given.max(sigma)
    ends = np.array([[x[given.first], given.min(y)], [x[given.last], given.max(y)]])
    notices.fail(
        series[np.isinf(ends).any(axis=(0, 1))],
        "not_finite",
        "The series holds an infinite value; mark it as missing instead.",
    )
    notices.fail(
        series[~((least_sigma > 0) & (most_sigma < np.inf))],
        "invalid_sigma",
        "Every reading that is present needs a positive, finite sigma.",
    )
    curves = Curves(offsets, x, y, given.each(least_sigma) / sigma)

    distinct = np.zeros(len(wells), dtype=np.int64)
    distinct[series] = curves.distinct
    for index in np.flatnonzero(distinct < least_distinct_x).tolist():
        message = (
            f"At least {least_distinct_x} readings at different x are needed; "
            f"the series has {distinct[index]}."
        )
        notices.fail(everyone[index : index + 1], "too_few_points", message)
    notices.fail(
        series[least_sigma / most_sigma < 1 / MAX_SIGMA_RATIO],
        "invalid_sigma",
        f"The largest sigma is over {MAX_SIGMA_RATIO:.0e} times the smallest; "
        "mark worthless readings as missing instead.",
    )
    notices.fail(
        series[np.isinf(ends[1] - ends[0]).any(axis=0)],
        "out_of_range",
        "The range of x or y is too wide for a 64-bit number; use larger units.",
    )
    sound = notices.sound(series)
    return series[sound], curves.select(sound)


def refuse_lopsided(series: Integers, curves: Curves, notices: Notices) -> Flags:
    """Which curves have no x so far from the rest that these would be fitted as one."""
    lopsided = curves.max(curves.steps(curves.x)) > MAX_GAP * (
        curves.x[curves.last] - curves.x[curves.first]
    )
    message = f"One gap between x values is over {MAX_GAP:.1%} of their range; is an x mistyped?"
    notices.fail(series[lopsided], "lopsided_x", message)
    return ~lopsided


def _canonical_order(owner: Integers, x: Floats, y: Floats, sigma: Floats) -> Integers:
    """By series and x, and the same however the readings were sent.

    Replicates come in a fixed scrambled order: sorted by y, their noise would look like a sawtooth
    to everything that compares neighbours.
    """
    order = np.lexsort((sigma, y, x, owner))
    rank = (np.arange(owner.size) - np.searchsorted(owner, owner) + 1).astype(np.uint64)
    for _ in range(2):  # multiply by 2^64 / golden ratio, and fold the high bits down
        rank *= np.uint64(0x9E3779B97F4A7C15)
        rank ^= rank >> np.uint64(32)
    return order[np.lexsort((rank, x[order], owner))]
