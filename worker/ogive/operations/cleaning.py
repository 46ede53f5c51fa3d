"""From wells as the user sent them to clean curves, or to the reason why a well has none."""

import numpy as np

from ogive.experiment.wells import Wells
from ogive.fitting.notices import Notices
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import extremes
from ogive.schemas.results import Notice

# Sums of squared weights lose the light readings to rounding error beyond this.
MAX_SIGMA_RATIO = 1e8
MAX_GAP = 0.999
HUGE = 1e307  # no two numbers of less differ by more than a float holds

# By number, in the order in which a well is checked for them.
_SOUND, _NOT_FINITE, _NO_SIGMA, _TOO_FEW, _WIDE_SIGMA, _WIDE_RANGE = range(6)
_FAULTS = {
    _NOT_FINITE: ("not_finite", "The series holds an infinite value; mark it as missing instead."),
    _NO_SIGMA: ("invalid_sigma", "Every reading that is present needs a positive, finite sigma."),
    _TOO_FEW: (
        "too_few_points",
        "At least {least} readings at different x are needed; the series has {distinct}.",
    ),
    _WIDE_SIGMA: (
        "invalid_sigma",
        f"The largest sigma is over {MAX_SIGMA_RATIO:.0e} times the smallest; "
        "mark worthless readings as missing instead.",
    ),
    _WIDE_RANGE: (
        "out_of_range",
        "The range of x or y is too wide for a 64-bit number; use larger units.",
    ),
}


def note_missing(wells: Wells, counts: Integers, notices: Notices) -> None:
    """`counts` are of the readings that are present."""
    lengths = wells.lengths
    for well in np.flatnonzero(counts < lengths).tolist():
        total = lengths[well]
        message = f"{total - counts[well]} of {total} readings are missing and were left out."
        notices.warnings[well].append(Notice(code="missing_readings", message=message))


def clean(wells: Wells, notices: Notices, least_distinct_x: int = 5) -> tuple[Integers, Curves]:
    """The series that can be analysed, and their curves in the user's units."""
    offsets = wells.offsets
    x, y, sigma = (np.ascontiguousarray(each, float) for each in (wells.x, wells.y, wells.sigma))
    if np.count_nonzero(absent := np.isnan(x) | np.isnan(y)):
        offsets = offsets - np.searchsorted(np.flatnonzero(absent), offsets)
        x, y, sigma = x[~absent], y[~absent], sigma[~absent]
        note_missing(wells, np.diff(offsets), notices)
    faults, distinct, weight, is_ordered = _check(offsets, x, y, sigma, least_distinct_x)
    if not is_ordered:
        order = _canonical_order(np.arange(len(wells)).repeat(np.diff(offsets)), x, y, sigma)
        x, y, sigma = x[order], y[order], sigma[order]
        faults, distinct, weight, _ = _check(offsets, x, y, sigma, least_distinct_x)
    series, curves = np.arange(len(wells)), Curves(offsets, x, y, weight)
    for well in faults.nonzero()[0].tolist():
        code, message = _FAULTS[faults[well]]
        message = message.format(least=least_distinct_x, distinct=distinct[well])
        notices.fail(series[well : well + 1], code, message)
    if not notices.errors:
        return series, curves
    sound = notices.sound(series)
    return series[sound], curves.select(sound)


@kernel(allocates=True)
def _check(
    offsets: Integers, x: Floats, y: Floats, sigma: Floats, least_distinct_x: int
) -> tuple[Integers, Integers, Floats, bool]:
    """Each well's fault and number of different x, and the readings' weights.

    These hold only if the last value is true, which says that x rises, or if x has been sorted.
    """
    count = offsets.size - 1
    faults, distinct = np.empty(count, np.int64), np.empty(count, np.int64)
    weight, is_ordered = np.empty(x.size), True
    for well in range(count):
        own = slice(offsets[well], offsets[well + 1])
        faults[well], distinct[well] = _fault(
            x[own], y[own], sigma[own], least_distinct_x, weight[own]
        )
        is_ordered &= distinct[well] == offsets[well + 1] - offsets[well]
    return faults, distinct, weight, is_ordered


@kernel()
def _fault(
    x: Floats, y: Floats, sigma: Floats, least_distinct_x: int, weight: Floats
) -> tuple[int, int]:
    if not x.size:
        return _TOO_FEW, 0
    # Counts vectorise, as a search for extremes does not. So those are sought only if they matter.
    later, places = x[1:], 1
    for i in range(later.size):
        places += later[i] > x[i]
    infinite = huge = unsound = unequal = 0
    for i in range(x.size):
        infinite += not (abs(x[i]) < np.inf) & (abs(y[i]) < np.inf)
        huge += abs(y[i]) > HUGE
        unsound += not (sigma[i] > 0) & (sigma[i] < np.inf)
        unequal += sigma[i] != sigma[0]
    least_sigma, most_sigma = extremes(sigma if unequal else sigma[:1])
    lowest, highest = extremes(y if huge else y[:1])
    for i in range(x.size):
        weight[i] = least_sigma / sigma[i]
    if infinite or unsound:
        return _NOT_FINITE if infinite else _NO_SIGMA, places
    if places < least_distinct_x:
        return _TOO_FEW, places
    if least_sigma / most_sigma < 1 / MAX_SIGMA_RATIO:
        return _WIDE_SIGMA, places
    return _WIDE_RANGE if max(highest - lowest, x[-1] - x[0]) == np.inf else _SOUND, places


def refuse_lopsided(series: Integers, curves: Curves, notices: Notices) -> Flags:
    """Which curves have no x so far from the rest that these would be fitted as one."""
    lopsided = _are_lopsided(curves.offsets, curves.x)
    if np.count_nonzero(lopsided):
        gap = f"over {MAX_GAP:.1%} of their range"
        message = f"One gap between x values is {gap}; is an x mistyped?"
        notices.fail(series[lopsided], "lopsided_x", message)
    return ~lopsided


@kernel(allocates=True)
def _are_lopsided(offsets: Integers, x: Floats) -> Flags:
    lopsided = np.empty(offsets.size - 1, np.bool_)
    for curve in range(lopsided.size):
        own = x[offsets[curve] : offsets[curve + 1]]
        later, widest, is_lopsided = own[1:], MAX_GAP * (own[-1] - own[0]), False
        for i in range(later.size):
            is_lopsided |= later[i] - own[i] > widest
        lopsided[curve] = is_lopsided
    return lopsided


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
