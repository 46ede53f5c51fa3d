"""Put a series on evenly spaced x, which every forecaster assumes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.schemas.results import Notice

EVEN = 1e-3  # of a step: x that strays less is only rounded
REPLICATE_GAP = 0.2  # of a long gap: readings that are closer were taken together
LONG_GAP_QUANTILE = 0.85
WHOLE = 0.1  # gaps this near to multiples of the least are that step, with readings missing
MISSED_GAP = 1.7  # of the median gap: a wider one has a reading missing
MAX_STEPS_PER_READING = 2  # beyond this the step is widened, or most values would be made up


@dataclass(frozen=True)
class Grid:
    """The last of `y` is at the last x that was read."""

    y: Floats
    end: float
    step: float
    notice: Notice | None = None
    widening: float = 1.0  # of the band, as interpolated values look free of noise

    def x(self, steps: Floats) -> Floats:
        """Of steps counted from the last reading."""
        return self.end + self.step * steps


def as_curve(y: Floats) -> Curves:
    """Evenly spaced readings, with x from 0 to 1."""
    return Curves(np.array([0, y.size]), np.arange(y.size) / (y.size - 1), y, np.ones(y.size))


def _usual_step(gaps: Floats) -> tuple[float, int]:
    """And the number of times at which readings were taken."""
    gaps = gaps[gaps > 0]
    apart = gaps[gaps > REPLICATE_GAP * np.quantile(gaps, LONG_GAP_QUANTILE, method="lower")]
    multiples = apart / apart.min()
    if np.abs(multiples - np.rint(multiples)).max() < WHOLE:
        return float(gaps.sum() / np.rint(multiples).sum()), apart.size + 1
    usual = apart[apart < MISSED_GAP * np.median(apart)]
    return float(usual.mean() + (gaps.sum() - apart.sum()) / (apart.size + 1)), apart.size + 1


def on_grids(curves: Curves) -> Iterator[Grid]:
    """The wells of a plate mostly share their x, whose steps are then found once."""
    plans: dict[bytes, Callable[[Floats], Grid]] = {}
    for first, end in pairwise(curves.offsets.tolist()):
        x, weight = curves.x[first:end], curves.weight[first:end]
        if (key := x.tobytes() + weight.tobytes()) not in plans:
            plans[key] = _resampler(x, weight)
        yield plans[key](curves.y[first:end])


def _resampler(x: Floats, weight: Floats) -> Callable[[Floats], Grid]:
    """For sorted x. Readings nearest the same step are averaged, and the rest interpolated."""
    gaps, span, end = x[1:] - x[:-1], float(x[-1] - x[0]), float(x[-1])
    step = span / gaps.size
    if np.abs((gaps - step).cumsum()).max() <= EVEN * step:
        return lambda y: Grid(y, end, step)
    step, times = _usual_step(gaps)
    count = max(min(round(span / step), MAX_STEPS_PER_READING * times), 1)
    step = span / count
    places = (x - x[0]) / step
    nearest = np.rint(places).astype(np.int64)
    totals = np.bincount(nearest, weight**2)
    read = totals > 0
    shares = weight**2 / totals[nearest]
    centers, widening = np.bincount(nearest, shares * places)[read], float(read.mean() ** -0.5)
    message = (
        f"The {x.size} readings are not evenly spaced, and were resampled to {count + 1} at a step "
        f"of {step:.6g}; {np.count_nonzero(~read)} of these had no reading nearby."
    )
    notice = Notice(code="resampled", message=message)

    def resample(y: Floats) -> Grid:
        means = np.bincount(nearest, shares * y)[read]
        return Grid(np.interp(np.arange(count + 1), centers, means), end, step, notice, widening)

    return resample
