"""The sequence of named tests that leads from the evidence to a category and its reason."""

import operator
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from ogive.assays.assay import Call
from ogive.models.regression import Regression
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.outliers import LEAST_READINGS
from ogive.operations.categorize.evidence import Evidence
from ogive.operations.categorize.schemas import Category

Thresholds = dict[str, float]


class Test(NamedTuple):
    """One comparison, for all curves. A value that could not be worked out fails it."""

    name: str
    value: Floats
    threshold: Floats | float
    passed: Flags
    failure: str  # completes a reason; may hold {value} and {threshold}

    @property
    def thresholds(self) -> Floats:
        return np.broadcast_to(np.asarray(self.threshold, dtype=float), self.value.shape)

    def explain(self, curve: int) -> str:
        return self.failure.format(value=self.value[curve], threshold=self.thresholds[curve])


def _test(
    name: str,
    value: Floats,
    compare: Callable[[Floats, Any], Flags],
    threshold: Floats | float,
    failure: str,
) -> Test:
    return Test(name, value, threshold, compare(value, threshold), failure)


def _all_passed(tests: list[Test]) -> Flags:
    return reduce(operator.and_, [test.passed for test in tests])


class Decision:
    """A curve with signal goes to the model that passes all its tests, if there is one.

    Unless they are to be shown, tests are left out where they could change no curve's verdict.
    """

    def __init__(self, evidence: Evidence, thresholds: Thresholds, calls: list[Call]) -> None:
        single, double = evidence.fits.both
        decline: list[Test] = []
        for test in _decline_tests(evidence, thresholds):
            decline.append(test)
            declines = _all_passed(decline)
            if not (is_wanted := evidence.exact or np.count_nonzero(declines)):
                break
        self._declines = declines & double.exists
        # A proven decline rules the sigmoid out, even if the double sigmoid fails on other grounds.
        self.single_tests = []
        if "beats_sigmoidal" in thresholds:
            self.single_tests = [_test("no_decline", declines * 1.0, operator.lt, 1, "it declines")]
        if evidence.exact or not (self.single_tests and self._declines.all()):
            self.single_tests[:0] = [
                *_model_tests(single, evidence, thresholds),
                *_single_tests(evidence, thresholds),
            ]
        self.double_tests = decline
        if is_wanted:
            self.double_tests = [
                *_model_tests(double, evidence, thresholds),
                *decline,
                *_double_tests(evidence, thresholds, calls),
            ]
        is_single, is_double = _all_passed(self.single_tests), _all_passed(self.double_tests)
        self.signal_tests = list(_signal_tests(evidence, thresholds, is_single, is_double, calls))
        self.has_signal = _all_passed(self.signal_tests)
        self.both_pass = self.has_signal & is_single & is_double
        self.tie_break = _test(
            "bonus_sigmoidal_aic",
            double.aic - single.aic,
            operator.ge,
            thresholds.get("bonus_sigmoidal_aic", 0),
            "",
        )
        self.is_single = self.has_signal & is_single & (~is_double | self.tie_break.passed)
        self.is_double = self.has_signal & is_double & ~self.is_single
        self._unproven = np.array([bool(call.sigmoidal) for call in calls])
        if np.count_nonzero(self._unproven):
            self._unproven &= single.exists & self.has_signal & ~self.is_single & ~self.is_double
            self.is_single |= self._unproven
        self._regrows = self.is_double.copy()
        if np.count_nonzero(self._regrows):
            self._regrows &= evidence.regrowth > thresholds.get("regrowth", np.inf)
        self._evidence, self._calls = evidence, calls

    def verdicts(self) -> Iterator[tuple[Category, str]]:
        """Each curve's category, and the reason in one sentence."""
        single, double = self._evidence.fits.both
        shares = np.where(self.is_single, single.last_share, 1 - double.last_share)
        flags = self.is_single, self.is_double, self.both_pass, self._unproven, self._regrows
        rows = zip(*[each.tolist() for each in (*flags, np.rint(100 * shares))], strict=True)
        for curve, (is_single, is_double, both_pass, unproven, regrows, percent) in enumerate(rows):
            if unproven:
                yield "sigmoidal", self._calls[curve].sigmoidal
            elif regrows:
                yield "double_sigmoidal", "The curve rises, peaks and declines, and then recovers."
            elif is_single or is_double:
                yield _acceptance(is_single, percent, both_pass)
            elif not self.has_signal[curve]:
                cause = self._calls[curve].cause or _first_failure(self.signal_tests, curve)
                yield "no_signal", f"There is no signal: {cause}."
            elif self._declines[curve]:
                cause = _first_failure(self.double_tests, curve)
                yield "ambiguous", f"The curve declines but is not a double sigmoid: {cause}."
            else:
                cause = _first_failure(self.single_tests, curve)
                yield "ambiguous", f"The curve is not a sigmoid: {cause}."


@lru_cache(maxsize=1024)  # a screen repeats a few hundred sentences
def _acceptance(is_single: bool, percent: float, both_pass: bool) -> tuple[Category, str]:
    end = "; both models pass, and AIC favours this one." if both_pass else "."
    if is_single:
        progress = f"{percent:.0f}% of the way to its plateau at the last reading"
        return "sigmoidal", f"The curve rises and levels off, {progress}{end}"
    loss = f"has lost {percent:.0f}% of its rise by the last reading"
    return "double_sigmoidal", f"The curve rises, peaks and {loss}{end}"


def _first_failure(tests: list[Test], curve: int) -> str:
    return next(test for test in tests if not test.passed[curve]).explain(curve)


def _signal_tests(
    evidence: Evidence,
    thresholds: Thresholds,
    is_single: Flags,
    is_double: Flags,
    calls: list[Call],
) -> Iterator[Test]:
    readings = evidence.readings
    if (name := "minimum_for_intensity_maximum") in thresholds:
        failure = "the highest reading, {value:.3g}, is not above {threshold:.3g}"
        yield _test(name, readings.max(readings.y), operator.gt, thresholds[name], failure)
    if (name := "intensity_range") in thresholds:
        failure = "the range of the readings, {value:.3g}, is not above {threshold:.3g}"
        span = readings.max(readings.y) - readings.min(readings.y)
        yield _test(name, span, operator.gt, thresholds[name], failure)
    own = _own_signal_tests(evidence, thresholds, is_single, is_double)
    signals = [call.signal for call in calls]
    if signals.count(None) == len(signals):
        yield from own
        return
    verdicts = np.array(signals, dtype=float)
    yield Test("assay", verdicts, 0, verdicts != 0, "")
    yield from (test._replace(passed=test.passed | ~np.isnan(verdicts)) for test in own)


def _own_signal_tests(
    evidence: Evidence, thresholds: Thresholds, is_single: Flags, is_double: Flags
) -> Iterator[Test]:
    """For a curve that no assay has called."""
    if (name := "signal") in thresholds:
        # Few readings can hardly prove a signal, so a hint of one makes them ambiguous instead.
        few = evidence.curves.lengths < LEAST_READINGS
        threshold = np.where(few, thresholds["signal_in_few_readings"], thresholds[name])
        failure = "the readings could be noise alone (p = {value:.2g}, not below {threshold:.2g})"
        yield _test(name, evidence.signal, operator.lt, threshold, failure)
    if (name := "beyond_drift") in thresholds:
        value = evidence.beyond_drift(is_single, is_double)
        failure = (
            "the change is small beside the level and has no clear shape, like a blank's drift"
        )
        yield _test(name, value, operator.gt, thresholds[name], failure)


def _model_tests(fit: Regression, evidence: Evidence, thresholds: Thresholds) -> Iterator[Test]:
    """The tests that both models face."""
    yield _test(
        "fitted", fit.exists * 1.0, operator.gt, 0, "it has too few readings for that model"
    )
    if (name := "signal") in thresholds:
        failure = "its few readings could be noise (p = {value:.2g})"
        yield _test(name, evidence.signal, operator.lt, thresholds[name], failure)
    if (name := "misfit") in thresholds:
        # Real curves are never exactly the model, but one that goes up and down must be near it.
        threshold = np.where(evidence.is_wavy, thresholds["misfit_if_wavy"], thresholds[name])
        failure = "it has waves or steps that the model cannot follow"
        yield _test(name, evidence.misfit(fit), operator.lt, threshold, failure)
    if (name := "aic") in thresholds:
        failure = "the fit's AIC, {value:.3g}, is not below {threshold:.3g}"
        yield _test(name, fit.aic, operator.lt, thresholds[name], failure)
    if (name := "start_point") in thresholds:
        failure = "the rise starts at {value:.3g}, not after {threshold:.3g}"
        yield _test(name, evidence.start_point(fit), operator.gt, thresholds[name], failure)
    if (name := "t0_max_int") in thresholds:
        failure = "the fit is {value:.3g} at x = 0, not below {threshold:.3g}"
        yield _test(name, evidence.start_intensity(fit), operator.lt, thresholds[name], failure)


def _single_tests(evidence: Evidence, thresholds: Thresholds) -> Iterator[Test]:
    single = evidence.fits.single
    if (name := "beats_line") in thresholds:
        failure = "a straight line fits about as well (p = {value:.2g})"
        yield _test(name, evidence.beats_line, operator.lt, thresholds[name], failure)
    if (name := "starts_low") in thresholds:
        failure = "its rise is well under way at the first reading"
        yield _test(name, single.first_share, operator.lt, thresholds[name], failure)
    if (name := "sm_tmax_intensity_ratio") in thresholds:
        failure = (
            "it has not levelled off: {value:.0%} of the rise is made, not over {threshold:.0%}"
        )
        yield _test(name, single.last_share, operator.gt, thresholds[name], failure)


def _decline_tests(evidence: Evidence, thresholds: Thresholds) -> Iterator[Test]:
    if (name := "peak_seen") in thresholds:
        peak = evidence.fits.double.metrics["x_at_maximum"]
        yield _test(name, peak, operator.lt, thresholds[name], "it is still rising")
    if (name := "beats_sigmoidal") in thresholds:
        failure = "a sigmoid fits about as well (p = {value:.2g})"
        yield _test(name, evidence.beats_sigmoidal, operator.lt, thresholds[name], failure)
    if (name := "decline") in thresholds:
        # Noise easily fakes a small decline, so that needs much stronger evidence.
        certain = evidence.beats_sigmoidal < thresholds["beats_sigmoidal_beyond_doubt"]
        certain &= evidence.decline_is_sampled
        threshold = np.where(certain, thresholds["decline_beyond_doubt"], thresholds[name])
        failure = "it loses {value:.0%} of its rise, not over {threshold:.0%}"
        yield _test(name, evidence.decline, operator.gt, threshold, failure)
    if (name := "dsm_tmax_intensity_ratio") in thresholds:
        failure = "it ends at {value:.0%} of its rise, not below {threshold:.0%}"
        yield _test(name, evidence.fits.double.last_share, operator.lt, thresholds[name], failure)


def _double_tests(evidence: Evidence, thresholds: Thresholds, calls: list[Call]) -> Iterator[Test]:
    if (name := "regrowth") in thresholds:
        failure = "it rises again after its fall, by over {value:.0%} of its range"
        # A culture that regrows is a finding. An unknown signal may only flicker.
        is_known = np.array([bool(call.signal) for call in calls])
        threshold = np.where(is_known, thresholds[name], thresholds["regrowth_if_unknown"])
        yield _test(name, evidence.regrowth, operator.lt, threshold, failure)
    if (name := "rises_first") in thresholds:
        failure = "no clear rise comes before the fall"
        yield _test(name, evidence.rises_first, operator.gt, thresholds[name], failure)
