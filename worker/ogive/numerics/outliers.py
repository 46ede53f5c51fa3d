"""Find spikes: one or two readings that leave the curve and come straight back.

A bubble or a speck of dust makes one. Each reading is compared with its nearest neighbours, so an
edge or a peak, whose neighbours follow it, is never taken for a spike.
"""

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.points import Packed, points_in, span_of
from ogive.numerics.scaling import Scale, scaled

LEAST_READINGS = 12  # with fewer, one reading may be all there is of a real pulse
LEAST_SPIKE = 0.1  # of the range; a smaller one does a fit no harm
NEIGHBOURS = 6
NOISE_NEIGHBOURS = 16
# A spike lies beyond its neighbours by this many times their spread (Tukey's "far out") ...
SPREADS = 3.0
# ... and this many median steps between nearby readings, each of which is about one sigma.
STEPS = 5.0
LEAST_SHARE = 0.01  # of a spike's height: a neighbour that moves less does not follow it
# It must also be brief: the fractions of the run that a lone spike, a pair and an end may span.
LONE_SPAN, PAIR_SPAN, END_SPAN = 0.2, 0.08, 0.06


def find_spikes(curves: Curves, values: Floats) -> Flags:
    """Spikes in `values`, which are the readings of scaled curves or their residuals."""
    return _find_spikes(curves.packed, values)


def without_spikes(
    readings: Curves, *, from_first_reading: bool = True
) -> tuple[Curves, Scale, Flags]:
    """The scaled curves of the other readings, and which are the spikes."""
    curves, scale = scaled(readings, from_first_reading=from_first_reading)
    if np.count_nonzero(spikes := find_spikes(curves, curves.y)):
        # Scale again, since a huge spike flattens the rest.
        curves, scale = scaled(readings.keep(~spikes), from_first_reading=from_first_reading)
    return curves, scale, spikes


@kernel(inline=True)
def _window(center: int, width: int, length: int) -> range:
    """`center` and `width` readings around it, moved inward at the ends."""
    first = max(0, min(center - width // 2, length - width - 1))
    return range(first, min(first + width + 1, length))


@kernel(allocates=True)
def _median_step(y: Floats, center: int) -> float:
    steps, count = np.empty(NOISE_NEIGHBOURS), 0
    previous = -1
    for i in _window(center, NOISE_NEIGHBOURS, y.size):
        if i == center:
            continue
        if previous >= 0:
            step, place = abs(y[i] - y[previous]), count
            while place > 0 and steps[place - 1] > step:  # insertion sort
                steps[place] = steps[place - 1]
                place -= 1
            steps[place] = step
            count += 1
        previous = i
    return float(steps[count // 2])


@kernel(inline=True)
def _excursion(y: Floats, first: int, center: int) -> float:
    """How far a reading lies beyond the others of a window from `first`, or 0 if not far out."""
    # The second lowest and second highest neighbours, since one of them may be a spike too.
    lowest = low = np.inf
    highest = high = -np.inf
    for place in range(NEIGHBOURS):
        other = y[first + place + (place >= center - first)]
        low, lowest = min(low, max(lowest, other)), min(lowest, other)
        high, highest = max(high, min(highest, other)), max(highest, other)
    excursion = y[center] - min(max(y[center], low), high)
    return float(excursion) if abs(excursion) > max(LEAST_SPIKE, SPREADS * (high - low)) else 0.0


@kernel()
def _is_spike(x: Floats, y: Floats, center: int) -> bool:
    excursion = _excursion(y, _window(center, NEIGHBOURS, y.size).start, center)
    if excursion == 0:
        return False
    edge = y[center] - excursion
    noise = STEPS * _median_step(y, center)
    if abs(excursion) <= noise:
        return False

    # The run of readings that go the same way: by a quarter as far, or by more than noise would.
    share = min(0.25, max(noise / abs(excursion), LEAST_SHARE))
    start, end, last = center, center, y.size - 1
    while start > max(0, center - 2) and (y[start - 1] - edge) / excursion > share:
        start -= 1
    while end < min(last, center + 2) and (y[end + 1] - edge) / excursion > share:
        end += 1
    at_end = start == 0 or end == last
    if start == end:
        allowed = END_SPAN if at_end else LONE_SPAN
    elif end == start + 1 and not at_end:
        allowed = PAIR_SPAN
    else:
        return False  # it may be part of a real change
    return bool(x[min(end + 1, last)] - x[max(start - 1, 0)] < allowed * (x[last] - x[0]))


@kernel()
def mark_spikes(x: Floats, y: Floats, spikes: Flags) -> int:
    """Of one curve. Returns how many there are."""
    half, last, count = NEIGHBOURS // 2, y.size - 1, 0
    # One vectorised pass rules nearly all out. Its windows would be wrong at the ends.
    for first in range(y.size - NEIGHBOURS):
        spikes[first + half] = _excursion(y, first, first + half) != 0
    for i in range(y.size):
        if i < half or i > last - half or spikes[i]:
            step = max(abs(y[i] - y[max(i - 1, 0)]), abs(y[i] - y[min(i + 1, last)]))
            spikes[i] = y.size >= LEAST_READINGS and step > LEAST_SPIKE and _is_spike(x, y, i)
            count += spikes[i]
    return count


@kernel(allocates=True)
def _find_spikes(curves: Packed, values: Floats) -> Flags:
    spikes = np.empty(values.size, np.bool_)
    for curve in range(curves[0].size - 1):
        span = span_of(curves, curve)
        mark_spikes(points_in(curves, span).x, values[span], spikes[span])
    return spikes
