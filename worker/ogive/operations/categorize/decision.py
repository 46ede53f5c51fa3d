"""The sequence of named tests that leads from the evidence to a verdict.

A curve with signal goes to the model that passes all its tests, if there is one. Unless they are to
be shown, tests are left out where they could not change the verdict.
"""

import math
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from ogive.assays.assay import Call
from ogive.models.statistics import Record, Statistics
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import LEAST_READINGS
from ogive.numerics.points import Packed, extremes, points_in, span_of
from ogive.operations.categorize import evidence as of
from ogive.operations.categorize.checks import (
    OF_DOUBLE,
    OF_SIGNAL,
    OF_SINGLE,
    OF_TIE,
    TESTS,
    THRESHOLD,
    VALUE,
    Test,
    above,
    below,
    enter,
)
from ogive.operations.categorize.evidence import Evidence, share
from ogive.operations.categorize.fitting import DOUBLE, SINGLE, Fits
from ogive.operations.categorize.rules import Rules
from ogive.operations.categorize.warnings import WARNINGS, mark_warnings


class Verdict(IntEnum):
    SIGMOID = 0
    VOUCHED_FOR = auto()  # as a sigmoid, by the assay
    DOUBLE_SIGMOID = auto()
    REGROWS = auto()
    NO_SIGNAL = auto()
    NO_SIGMOID = auto()
    NO_DOUBLE_SIGMOID = auto()  # though it declines


NEITHER = -1  # of the models


class Decision(NamedTuple):
    """By curve."""

    verdicts: Integers
    models: Integers  # the one that was chosen
    shares: Floats  # of its rise, where that one ends
    sheets: Floats
    warnings: Flags  # [curve, one of WARNINGS]


class Well(NamedTuple):
    """What is known of a curve besides its fits."""

    readings: Floats  # as they were given, with any spikes
    scale: tuple[float, float, float, float]
    background: float  # the blank that was subtracted, which drifts all the same
    signal: float  # by the assay's call: 1, 0, or NaN if it has made none
    is_sigmoid: bool  # likewise


def decide(
    readings: Curves, fits: Fits, rules: Rules, calls: list[Call], background: Floats, exact: bool
) -> Decision:
    """Only an `exact` decision has all its tests."""
    said = np.array([(call.signal, bool(call.sigmoidal)) for call in calls], dtype=float)
    count, (parameters, statistics, _, _) = len(calls), fits.pairs
    decision = Decision(
        verdicts=np.empty(count, np.int64),
        models=np.empty(count, np.int64),
        shares=np.empty(count),
        sheets=np.empty((count, 4, TESTS, 3)),
        warnings=np.empty((count, WARNINGS), dtype=bool),
    )
    wells = readings.packed, fits.scale.axes, background, said
    fitted = fits.curves.packed, parameters, statistics, fits.fitted[DOUBLE], fits.reweighted
    _decide_all(wells, fitted, rules.limits, exact, of.room_for(fits.curves), decision)
    return decision


@kernel()
def _decide_all(
    wells: tuple[Packed, Floats, Floats, Floats],
    fitted: tuple[Packed, Floats, Statistics, Floats, Flags],
    thresholds: Statistics,
    exact: bool,
    room: tuple[Floats, Floats],
    decision: Decision,
) -> None:
    readings, axes, background, said = wells
    curves, parameters, statistics, double_curves, reweighted = fitted
    for curve in range(background.size):
        span, own, fits = span_of(curves, curve), parameters[curve], statistics[curve]
        given = points_in(readings, span_of(readings, curve)).y
        scale = axes[0, curve], axes[1, curve], axes[2, curve], axes[3, curve]
        well = Well(given, scale, background[curve], said[curve, 0], said[curve, 1] == 1)
        evidence = of.gather(points_in(curves, span), own, fits, double_curves[span], room)
        verdict, model = _judge(evidence, well, thresholds[0], exact, decision.sheets[curve])
        decision.verdicts[curve], decision.models[curve] = verdict, model
        decision.shares[curve] = share(own[model], fits[model].last)
        mark_warnings(given.size, reweighted[curve], model, own, fits, decision.warnings[curve])


@kernel()
def _judge(
    evidence: Evidence, well: Well, limits: Record, exact: bool, sheet: Floats
) -> tuple[Verdict, int]:
    """The verdict and the chosen model. The tests are entered on the sheet."""
    for group in range(len(sheet)):
        for test in range(TESTS):
            sheet[group, test, THRESHOLD] = math.nan
    fits, single, double = evidence.fits, sheet[OF_SINGLE], sheet[OF_DOUBLE]
    p = math.nan if math.isnan(limits.signal) else of.signal(evidence, exact)
    declines = _declines(evidence, limits, double)
    # A proven decline rules the sigmoid out, even if the double sigmoid fails on other grounds.
    is_unopposed = math.isnan(limits.beats_sigmoidal)
    is_unopposed = is_unopposed or below(single, Test.no_decline, declines * 1.0, 1.0)
    is_single = is_double = False
    if exact or is_unopposed or not fits[DOUBLE].exists:
        is_single = _fits_well(evidence, SINGLE, p, well, limits, single)
        is_single &= _is_sigmoid(evidence, limits, single) & is_unopposed
    if exact or declines:
        is_double = _fits_well(evidence, DOUBLE, p, well, limits, double)
        is_double &= _is_one_pulse(evidence, limits, well.signal == 1, double) & declines

    drift, (_, _, y_origin, y_span) = math.nan, well.scale
    if not math.isnan(limits.beyond_drift):
        zero = -(y_origin + well.background) / y_span
        drift = of.beyond_drift(evidence, zero, (is_single, is_double), exact)
    if not _has_signal(well, p, drift, fits[SINGLE].length, limits, sheet[OF_SIGNAL]):
        return Verdict.NO_SIGNAL, NEITHER
    if is_single and (not is_double or _wins_tie(fits, limits, sheet[OF_TIE])):
        return Verdict.SIGMOID, SINGLE
    if is_double:
        regrows = double[Test.regrowth, VALUE] > limits.regrowth
        return Verdict.REGROWS if regrows else Verdict.DOUBLE_SIGMOID, DOUBLE
    if well.is_sigmoid and fits[SINGLE].exists:
        return Verdict.VOUCHED_FOR, SINGLE
    is_decline = declines and fits[DOUBLE].exists
    return Verdict.NO_DOUBLE_SIGMOID if is_decline else Verdict.NO_SIGMOID, NEITHER


@kernel()
def _has_signal(
    well: Well, p: float, drift: float, length: int, limits: Record, group: Floats
) -> bool:
    """An assay's call takes the place of the last two tests."""
    lowest, highest = extremes(well.readings)
    least = limits.minimum_for_intensity_maximum
    passes = above(group, Test.minimum_for_intensity_maximum, highest, least)
    passes &= above(group, Test.intensity_range, highest - lowest, limits.intensity_range)
    is_called = not math.isnan(well.signal)
    if is_called:
        passes &= above(group, Test.assay, well.signal, 0.0)
    # Few readings can hardly prove a signal, so a hint of one makes them ambiguous instead.
    most = limits.signal_in_few_readings if length < LEAST_READINGS else limits.signal
    passes &= enter(group, Test.signal, p, most, is_called or p < most)
    least = limits.beyond_drift
    return passes & enter(group, Test.beyond_drift, drift, least, is_called or drift > least)


@kernel()
def _fits_well(
    evidence: Evidence, model: int, p: float, well: Well, limits: Record, group: Floats
) -> bool:
    """The tests that both models face."""
    fit, parameters = evidence.fits[model], evidence.parameters[model]
    x_origin, x_span, y_origin, y_span = well.scale
    passes = above(group, Test.fitted, fit.exists * 1.0, 0.0)
    passes &= below(group, Test.signal, p, limits.signal)
    # Real curves are never exactly the model, but one that goes up and down must be near it.
    most = limits.misfit_if_wavy if of.is_wavy(evidence) else limits.misfit
    passes &= below(group, Test.misfit, fit.excess_error / (fit.highest - fit.lowest), most)
    passes &= below(group, Test.aic, fit.aic, limits.aic)
    lag = x_origin + x_span * evidence.lags[model]
    passes &= above(group, Test.start_point, lag, limits.start_point)
    if not math.isnan(limits.t0_max_int):
        # The curve at the user's x = 0, in the user's units but put on a floor of 0.
        made = share(parameters, of.level_at(evidence.parameters, model, -x_origin / x_span))
        maximum = y_origin + y_span * (parameters[0] + parameters[1])
        passes &= below(group, Test.t0_max_int, maximum * made, limits.t0_max_int)
    return passes


@kernel()
def _is_sigmoid(evidence: Evidence, limits: Record, group: Floats) -> bool:
    fit, parameters = evidence.fits[SINGLE], evidence.parameters[SINGLE]
    passes = below(group, Test.beats_line, of.beats_line(evidence), limits.beats_line)
    passes &= below(group, Test.starts_low, share(parameters, fit.first), limits.starts_low)
    least = limits.sm_tmax_intensity_ratio
    return passes & above(group, Test.sm_tmax_intensity_ratio, share(parameters, fit.last), least)


@kernel()
def _declines(evidence: Evidence, limits: Record, group: Floats) -> bool:
    passes = below(group, Test.peak_seen, evidence.peak, limits.peak_seen)
    p, is_sampled = of.beats_sigmoidal(evidence)
    passes &= below(group, Test.beats_sigmoidal, p, limits.beats_sigmoidal)
    if not math.isnan(limits.decline):
        # Noise easily fakes a small decline, so that needs much stronger evidence.
        is_certain = is_sampled and p < limits.beats_sigmoidal_beyond_doubt
        least = limits.decline_beyond_doubt if is_certain else limits.decline
        passes &= above(group, Test.decline, of.decline(evidence, is_sampled), least)
    end = share(evidence.parameters[DOUBLE], evidence.fits[DOUBLE].last)
    return passes & below(
        group, Test.dsm_tmax_intensity_ratio, end, limits.dsm_tmax_intensity_ratio
    )


@kernel()
def _is_one_pulse(evidence: Evidence, limits: Record, is_known: bool, group: Floats) -> bool:
    # A culture that regrows is a finding. An unknown signal may only flicker.
    most = limits.regrowth if is_known else limits.regrowth_if_unknown
    passes = below(group, Test.regrowth, of.regrowth(evidence), most)
    fit = evidence.fits[DOUBLE]
    rise = (fit.highest - fit.first) / (fit.highest - fit.lowest)
    return passes & above(group, Test.rises_first, rise, limits.rises_first)


@kernel(inline=True)
def _wins_tie(fits: Statistics, limits: Record, group: Floats) -> bool:
    lead = fits[DOUBLE].aic - fits[SINGLE].aic
    least = 0.0 if math.isnan(limits.bonus_sigmoidal_aic) else limits.bonus_sigmoidal_aic
    return enter(group, Test.bonus_sigmoidal_aic, lead, least, lead >= least)
