"""The highest sustained specific rate of smoothed cultures, and the tangent that has it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel
from ogive.numerics.splines import Splines, at

# A rate is sustained if it holds for nearly a doubling, or half of all the change if that is less,
# and for so many steps between readings.
SUSTAINED, LEAST_STEPS = 0.6, 4
DETECTION = 0.02  # of the highest N: below it, ln N is mostly the error of the blank
LEAST_N = 1e-4  # of the range of the readings


@dataclass(frozen=True)
class Tangent:
    """To ln N, along the stretch between two knots where it climbs, or falls, fastest."""

    splines: Splines
    blank: Floats
    spread: Floats  # the standard error of the blank
    first: Integers  # the knots between which to search
    last: Integers
    sign: float = 1.0

    @cached_property
    def n(self) -> Floats:
        return (self.splines.y - self.blank[:, None]).clip(min=LEAST_N)

    @cached_property
    def log_n(self) -> Floats:
        return np.log(self.n)

    @cached_property
    def ends(self) -> Integers:
        doubt = self.splines.error / self.n, self.spread[:, None] / self.n
        seen = self.n >= DETECTION * self.n.max(axis=1, keepdims=True)
        log_n = np.where(seen, self.sign * self.log_n, np.nan)
        return _fastest(self.splines.x, log_n, *doubt, self.first, self.last)

    @cached_property
    def rate(self) -> tuple[Floats, Floats]:
        """Like `lag`, as values and their gradients in y. NaN where N never moves that way."""
        (start, end), x = self.ends, self.splines.x
        secant = (self.splines.unit(end) - self.splines.unit(start)) * self.sign
        secant /= (at(x, end) - at(x, start))[:, None]
        return (secant * self.log_n).sum(axis=1), secant / self.n

    @cached_property
    def rate_error(self) -> Floats:
        """The rate may peak within the stretch, and half of that excess counts as error too."""
        (start, end), cells = self.ends, self.splines.knots[:-1]
        rates = self.sign * np.diff(self.log_n) / self.splines.steps
        peak = np.where((cells >= start[:, None]) & (cells < end[:, None]), rates, 0).max(axis=1)
        error: Floats = np.hypot(self.stderr(self.rate[1]), (peak - self.rate[0]) / 2)
        return error

    def lag(self, foot: Integers, least: Floats) -> tuple[Floats, Floats]:
        """Where it meets the level at the knot `foot`, or the `least` N that can be seen."""
        (start, end), knots, (rate, steepens) = self.ends, self.splines.knots, self.rate
        mean = (knots >= start[:, None]) & (knots <= end[:, None])
        mean = mean / mean.sum(axis=1, keepdims=True)
        climb = mean - self.splines.unit(foot)
        n = np.maximum(self.n, least[:, None] * self.splines.unit(foot))
        duration = (climb * np.log(n)).sum(axis=1) / rate
        gradient = (duration[:, None] * steepens - climb / n) / rate[:, None]
        return (mean * self.splines.x).sum(axis=1) - duration, gradient

    def stderr(self, gradient: Floats) -> Floats:
        error: Floats = np.hypot(self.splines.stderr(gradient), self.spread * gradient.sum(axis=1))
        return error


@kernel(allocates=True)
def _fastest(
    x: Floats, log_n: Floats, error: Floats, blank_error: Floats, first: Integers, last: Integers
) -> Integers:
    """Rows of starts and ends. Each rate is held one standard error down, so noise seldom wins."""
    ends = np.zeros((2, len(x)), dtype=np.int64)
    summit = np.empty(x.shape[1] + LEAST_STEPS)  # the highest level from each knot on
    for curve in range(len(x)):
        summit[:] = -np.inf
        for i in range(last[curve], first[curve] - 1, -1):
            summit[i] = log_n[curve, i] if log_n[curve, i] > summit[i + 1] else summit[i + 1]
        z, lowest, climb = log_n[curve], np.inf, 0.0
        for i in range(first[curve], last[curve] + 1):
            lowest = z[i] if z[i] < lowest else lowest
            climb = z[i] - lowest if z[i] - lowest > climb else climb
        needed, best = min(SUSTAINED, climb / 2), -np.inf
        steps = max(1, min(LEAST_STEPS, (last[curve] - first[curve]) // LEAST_STEPS))
        for start in range(first[curve], last[curve] if climb > 0 else 0):
            if not summit[start + steps] - z[start] >= needed:
                continue
            for end in range(start + steps, last[curve] + 1):
                if z[end] - z[start] >= needed:
                    shift = blank_error[curve, end] - blank_error[curve, start]
                    doubt = np.sqrt(error[curve, start] ** 2 + error[curve, end] ** 2 + shift**2)
                    merit = (z[end] - z[start] - doubt) / (x[curve, end] - x[curve, start])
                    if merit > best:
                        best, ends[0, curve], ends[1, curve] = merit, start, end
                    break
    return ends
