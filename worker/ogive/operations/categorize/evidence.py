"""The values that the tests compare with their thresholds, for all curves at once.

Each is worked out only if a test asks for it. Unless it says otherwise, none depends on the units
of x or y, or on the origin of x.
"""

from dataclasses import dataclass

import numpy as np

from ogive.models.regression import Regression
from ogive.numerics import noise
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.lazy import cached_property
from ogive.numerics.significance import f_test, polynomial_residuals, rhythm_test, swing_test
from ogive.operations.categorize.fitting import Fits
from ogive.operations.categorize.turns import count_turns, second_rise

# A pulse can be put in many places, so chance finds a good one more often than the F-test says.
PULSE_SEARCH_PENALTY = 10
RHYTHM_PENALTY = 3
CERTAIN = 1e-6  # a p-value below any threshold for a signal

# A blank well drifts by less than this share of its mean level, ...
DRIFT_SHARE = 0.5
# ... by less than this many times its noise unless it stays within this share of that level, ...
DRIFT_NOISES, FAINT_SHARE = 40, 0.12
# ... and in no shape that starts this low, has a lag and beats a parabola with this p-value.
CLEAR_START, CLEAR_SHAPE = 0.1, 1e-6
SPREADS = 3  # a smooth curve's range is about this many of its standard deviations

# Precise readings prove even a bend that nobody could see. This RMS, of the range, is none.
STRAIGHT = 0.015
# Residuals more correlated than this are humps on the plateau, which do not explain a decline away.
PLATEAU_CORRELATION = 0.75

# A wavy curve turns this often, each time by this share of its range and this many noises.
WAVY_TURNS, WAVE_SHARE, WAVE_NOISES = 3, 0.15, 4

# A decline that has visibly begun is followed this much of the run past the last reading.
DECLINE_BEGUN, LOOK_AHEAD = 0.05, 0.05
# With no more readings than this after the lag, the double sigmoid passes through them all.
DOUBLE_SHAPE_PARAMETERS = 5


@dataclass(frozen=True)
class Evidence:
    readings: Curves  # in the user's units, spikes included
    fits: Fits
    background: Floats  # the blank that was subtracted from each, which drifts all the same
    # Whether the values will be shown. If not, a bound that settles every curve will do.
    exact: bool

    @property
    def curves(self) -> Curves:
        return self.fits.single.curves

    @cached_property
    def _trend_residuals(self) -> Floats:
        return polynomial_residuals(self.curves, 2)

    @cached_property
    def _trend_rss(self) -> Floats:
        return np.add.reduceat(self._trend_residuals**2, self.curves.first, axis=1)

    def _beats_trend(
        self, fit: Regression, degree: int, correlation: Floats, least_variance: Floats | int = 0
    ) -> Floats:
        gain, added = self._trend_rss[degree] - fit.rss, fit.free_count - degree - 1
        p = f_test(gain, added, fit.variance + least_variance, fit.degrees_of_freedom, correlation)
        return np.where(fit.exists, p, 1)

    @cached_property
    def signal(self) -> Floats:
        """The p-value of a flat line, against whichever alternative does best."""
        curves, (single, double) = self.curves, self.fits.both
        models = self._beats_trend(single, 0, single.autocorrelation)
        if not self.exact and models.max() < CERTAIN:
            return models
        pulse = self._beats_trend(double, 0, double.autocorrelation) * PULSE_SEARCH_PENALTY
        models = np.minimum(models, pulse)
        if not self.exact and models.max() < CERTAIN:
            return models
        flat, _, parabola = self._trend_rss
        deviations, _, residuals = self._trend_residuals
        degrees_of_freedom, correlation = (
            curves.lengths - 3,
            noise.autocorrelation(curves, residuals, np.full(len(curves), 3)),
        )
        alternatives = [
            models,
            f_test(
                flat - parabola, 2, parabola / degrees_of_freedom, degrees_of_freedom, correlation
            ),
            swing_test(curves, deviations),
            rhythm_test(curves, deviations) * RHYTHM_PENALTY,
        ]
        least: Floats = np.min(alternatives, axis=0)
        return least

    @cached_property
    def _scatter(self) -> Floats:
        return noise.scatter(self.curves, self.curves.y)

    @cached_property
    def _resolution(self) -> Floats:
        return noise.resolution(self.curves)

    @cached_property
    def _mean_square_weight(self) -> Floats:
        return self.curves.sum(self.curves.weight**2) / self.curves.lengths

    def beyond_drift(self, single_passes: Flags, double_passes: Flags) -> Floats:
        """The largest of three ratios; any one above 1 sets a change apart from a blank's drift.

        The first two compare the change with the level, and so depend on the origin of y.
        """
        curves, (single, double), scale = self.curves, self.fits.both, self.fits.scale
        use_double = self.fits.double_is_better
        lowest = np.where(use_double, double.lowest, single.lowest)
        fitted_range = np.where(use_double, double.highest, single.highest) - lowest
        # From absolute deviations, so that a wild first reading or two count for little.
        deviation = (
            noise.MEAN_TO_SIGMA * curves.sum(np.abs(self._trend_residuals[0])) / curves.lengths
        )
        spread = np.sqrt(np.maximum(deviation**2 / self._mean_square_weight - self._scatter**2, 0))
        change = np.maximum(fitted_range, SPREADS * spread)  # the latter if neither model fits
        mean = curves.sum(curves.y) / curves.lengths
        share: Floats = change / np.abs((scale.y_origin + self.background) / scale.y_span + mean)
        if not self.exact and (share > DRIFT_SHARE).all():
            return share / DRIFT_SHARE
        sigma = np.maximum(self._scatter, self._resolution / np.sqrt(12))
        ratios = [
            share / DRIFT_SHARE,
            np.minimum(change / sigma / DRIFT_NOISES, share / FAINT_SHARE),
        ]
        # A model can follow a flip of the last digit exactly, so a digit counts as noise.
        digit = self._mean_square_weight * self._resolution**2
        for fit, passes in ((single, single_passes), (double, double_passes)):
            p = self._beats_trend(fit, 2, fit.autocorrelation, digit).clip(min=1e-300)
            is_whole = passes & (fit.first_share < CLEAR_START) & (fit.metrics["lag"] > 0)
            ratios.append(np.where(is_whole, np.log(p) / np.log(CLEAR_SHAPE), 0))
        largest: Floats = np.fmax.reduce(ratios)
        return largest

    @cached_property
    def is_wavy(self) -> Flags:
        swing = np.maximum(WAVE_SHARE, WAVE_NOISES * self._scatter)
        return count_turns(self.curves.offsets, self.curves.y, swing) >= WAVY_TURNS

    @cached_property
    def regrowth(self) -> Floats:
        """The most by which it rises, then falls, then rises again, beyond what noise would."""
        swing: Floats = (
            second_rise(self.curves.offsets, self.curves.y) - WAVE_NOISES * self._scatter
        )
        return swing.clip(min=0)

    def misfit(self, fit: Regression) -> Floats:
        """The RMS of the residuals beyond their noise, as a share of the fitted range."""
        rms = noise.excess_error(self.curves, fit.residuals, fit.variance)
        return rms / (fit.highest - fit.lowest)

    @cached_property
    def beats_line(self) -> Floats:
        """The p-value of a straight line against the logistic."""
        single = self.fits.single
        p = self._beats_trend(
            single, 1, single.autocorrelation.clip(max=noise.MAX_NOISE_CORRELATION)
        )
        bend = (self._trend_rss[1] - single.rss) / self.curves.lengths / self._mean_square_weight
        return np.where(bend > STRAIGHT**2, p, 1)

    @cached_property
    def _after_lag(self) -> Flags:
        return self.curves.x > self.curves.each(self.fits.double.metrics["lag"])

    @cached_property
    def _count_after_lag(self) -> Integers:
        return self.curves.count(self._after_lag)

    @cached_property
    def decline_is_sampled(self) -> Flags:
        return self._count_after_lag > DOUBLE_SHAPE_PARAMETERS

    @cached_property
    def beats_sigmoidal(self) -> Floats:
        """The p-value of the logistic against the double sigmoid."""
        single, double = self.fits.both
        # A quiet baseline says nothing of the noise on the plateau, where a decline must show.
        count = np.maximum(self._count_after_lag, 1)
        variance = self.curves.sum(double.residuals**2 * self._after_lag) / count
        p = f_test(
            gain=single.rss - double.rss,
            added=double.free_count - single.free_count,
            variance=np.maximum(variance, double.variance),
            degrees_of_freedom=np.where(
                variance > double.variance, count, double.degrees_of_freedom
            ),
            correlation=double.autocorrelation.clip(max=PLATEAU_CORRELATION),
        )
        return np.where(double.exists, p, 1)

    @cached_property
    def decline(self) -> Floats:
        """The share of the double sigmoid's height that it loses after its peak."""
        double = self.fits.double
        peak = double.metrics["maximum"]
        height = peak - np.maximum(double.metrics["baseline"], double.lowest)
        lost = (peak - double.solution.fitted[self.curves.last]) / height
        if (begun := self.decline_is_sampled & (lost > DECLINE_BEGUN)).any():
            soon = double.level_at(np.full(len(self.curves), 1 + LOOK_AHEAD))
            lost = np.where(begun, (peak - soon) / height, lost)
        return np.where((double.metrics["x_at_maximum"] < 1) & (height > 0), lost, 0)

    @cached_property
    def rises_first(self) -> Floats:
        """The double sigmoid's rise within the readings, as a share of its range there."""
        double = self.fits.double
        first = double.solution.fitted[self.curves.first]
        return (double.highest - first) / (double.highest - double.lowest)

    def start_point(self, fit: Regression) -> Floats:
        """The lag, in the user's units."""
        return self.fits.scale.x_origin + self.fits.scale.x_span * fit.metrics["lag"]

    def start_intensity(self, fit: Regression) -> Floats:
        """The curve at the user's x = 0, in the user's units but put on a floor of 0."""
        scale = self.fits.scale
        maximum = scale.y_origin + scale.y_span * fit.metrics["maximum"]
        return maximum * fit.share(fit.level_at(-scale.x_origin / scale.x_span))
