"""Scale the curves and fit both models to them, as the rules say."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ogive.models import logistic
from ogive.models.double_sigmoid import DOUBLE_SIGMOID, extend, guess_from_box, sparing
from ogive.models.least_squares import least_squares
from ogive.models.model import Model
from ogive.models.regression import Regression
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.lazy import cached_property
from ogive.numerics.outliers import find_spikes, without_spikes
from ogive.numerics.scaling import Scale, scaled
from ogive.numerics.solver.multistart import HASTY, ROUGH, Search
from ogive.operations.categorize.rules import Rules
from ogive.schemas.requests import Options

# Levels as fractions of the range. The lower one sees the short, sharp lag of a precise curve.
HIGH, LOW_LEVELS = 0.6, (0.05, 0.2)
# Beyond the share of the time for which a straight line would stay low: so many times the noise,
# but no more than the second.
LAG_NOISES, LAG_MARGIN = 5, 0.1
# In deviance. A double sigmoid needs about 8 to beat the logistic, and is given up short of this.
HOPELESS_GAIN = 3.0
# One is good enough below this share of the logistic's RSS, and this multiple of the noise's.
DECISIVE, ONLY_NOISE = 0.5, 1.2


@dataclass(frozen=True)
class Fits:
    """Both models, fitted to the same readings with the same weights."""

    single: Regression
    double: Regression
    scale: Scale
    spikes: Flags  # which of the given readings were left out
    reweighted: Flags  # which curves were weighted for noise that grows with the signal

    @property
    def both(self) -> tuple[Regression, Regression]:
        return self.single, self.double

    @cached_property
    def double_is_better(self) -> Flags:
        return self.double.exists & (self.double.bic < self.single.bic)


def fit_both(readings: Curves, rules: Rules, options: Options) -> Fits:
    if rules.models_noise:
        curves, scale, spikes = without_spikes(
            readings, from_first_reading=rules.from_first_reading
        )
    else:
        curves, scale = scaled(readings, from_first_reading=rules.from_first_reading)
        spikes = np.zeros(readings.x.size, dtype=bool)
    single, double = _fit(curves, rules, options)
    fits = Fits(single, double, scale, spikes, np.zeros(len(curves), dtype=bool))
    return _refit_for_noise(fits, rules, options) if rules.models_noise else fits


def finish_double(fits: Fits, losers: Flags, rules: Rules, options: Options) -> Regression:
    """For showing the double sigmoid where it lost, and its search may have been cut short."""
    if not losers.any() or not _cuts_short(rules, options):
        return fits.double
    _, refit = _fit(fits.double.curves.select(losers), rules, options, in_full=True)
    return fits.double.updated(losers, refit)


def _cuts_short(rules: Rules, options: Options) -> bool:
    return options.start_count(rules.quick_starts) is None and "beats_sigmoidal" in rules.thresholds


@kernel(allocates=True)
def _shows_lag(offsets: Integers, x: Floats, y: Floats, margin: Floats) -> Flags:
    """Whether the readings stay low for a good part of the time that they take to get high."""
    lag = np.empty(offsets.size - 1, dtype=np.bool_)
    for curve in range(lag.size):
        high = offsets[curve]
        while high < offsets[curve + 1] - 1 and y[high] <= HIGH:
            high += 1
        lag[curve] = False
        for i in range(offsets[curve], high):
            for level in LOW_LEVELS:
                if y[i] < level and (level / HIGH + margin[curve]) * x[high] < x[i] < x[high]:
                    lag[curve] = True
    return lag


def _fit(
    curves: Curves, rules: Rules, options: Options, *, in_full: bool = False
) -> tuple[Regression, Regression]:
    count = options.start_count(rules.quick_starts)
    ranges: dict[str, tuple[ArrayLike, ArrayLike]] = dict(rules.ranges)
    scatter = noise.scatter(curves, curves.y)
    if rules.lowest_baseline_after_lag is not None:
        lowest, highest = rules.ranges["baseline"]
        margin = np.minimum(LAG_NOISES * scatter, LAG_MARGIN)
        lag = _shows_lag(curves.offsets, curves.x, curves.y, margin)
        ranges["baseline"] = np.where(lag, rules.lowest_baseline_after_lag, lowest), highest

    cuts_short = not in_full and _cuts_short(rules, options)
    rough = HASTY if cuts_short else ROUGH

    def fit(model: Model, guesses: Floats, marks: Floats | None = None) -> Regression:
        search = Search(count, options.seed, rough=rough, marks=marks)
        return least_squares(model, curves, model.bounds(len(curves), ranges), guesses, search)

    single = fit(logistic.LOGISTIC, logistic.guess(curves))
    guesses = np.hstack([guess_from_box(curves), extend(single.solution.parameters)])
    if not cuts_short:
        return single, fit(DOUBLE_SIGMOID, guesses)
    hopeless = single.rss * np.exp(-HOPELESS_GAIN / curves.lengths)
    enough = np.minimum(
        DECISIVE * single.rss, ONLY_NOISE * scatter**2 * curves.sum(curves.weight**2)
    )
    return single, fit(DOUBLE_SIGMOID, sparing(guesses), np.column_stack([hopeless, enough]))


def _noise_growth(curves: Curves, fitted: Floats) -> Floats:
    has_sigma = curves.min(curves.weight) < curves.max(curves.weight)
    is_noise = noise.lagged_correlation(curves, curves.y - fitted) < noise.MAX_NOISE_CORRELATION
    return np.where(curves.each(is_noise & ~has_sigma), noise.growing_noise(curves, fitted), 1)


def _refit_for_noise(fits: Fits, rules: Rules, options: Options) -> Fits:
    """Fit again where the residuals show spikes that a slope hid, or noise that grows."""
    before = fits.single.curves
    fitted = np.where(
        before.each(fits.double_is_better), fits.double.solution.fitted, fits.single.solution.fitted
    )
    # A reading is judged against the noise at its own height, and that noise without the spikes.
    growth = _noise_growth(before, fitted)
    found = find_spikes(before, (before.y - fitted) / growth)
    # The double sigmoid can bend to a spike on the rise and hide it.
    found |= find_spikes(before, (before.y - fits.single.solution.fitted) / growth)
    if not np.count_nonzero(found | (growth > 1)):
        return fits
    kept = ~found
    curves = before.keep(kept)
    shortened = curves.lengths < before.lengths
    if shortened.any():
        growth, again = growth[kept], curves.each(shortened)
        growth[again] = _noise_growth(curves.select(shortened), fitted[kept][again])
    reweighted = curves.max(growth) > 1
    changed = reweighted | shortened
    if not changed.any():
        return fits
    curves = replace(curves, weight=curves.weight / growth)

    def merge(old: Regression, refit: Regression) -> Regression:
        solution = old.solution._replace(fitted=old.solution.fitted[kept])
        return replace(old, curves=curves, solution=solution).updated(changed, refit)

    spikes = fits.spikes.copy()
    spikes[~fits.spikes] = found
    single, double = _fit(curves.select(changed), rules, options)
    single, double = merge(fits.single, single), merge(fits.double, double)
    return Fits(single, double, fits.scale, spikes, reweighted)
