"""The tests of a categorization, and the sheet on which a kernel enters one curve's outcomes."""

import math
from enum import IntEnum, auto

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel


class Test(IntEnum):
    """In the order in which they are shown, and in which the first failure gives the reason."""

    minimum_for_intensity_maximum = 0
    intensity_range = auto()
    assay = auto()
    fitted = auto()
    signal = auto()
    beyond_drift = auto()
    misfit = auto()
    aic = auto()
    start_point = auto()
    t0_max_int = auto()
    beats_line = auto()
    starts_low = auto()
    sm_tmax_intensity_ratio = auto()
    no_decline = auto()
    peak_seen = auto()
    beats_sigmoidal = auto()
    decline = auto()
    dsm_tmax_intensity_ratio = auto()
    regrowth = auto()
    rises_first = auto()
    bonus_sigmoidal_aic = auto()


TESTS = len(Test)
# A sheet is [group, test, field]. A test that was not run has NaN for its threshold.
OF_SIGNAL, OF_SINGLE, OF_DOUBLE, OF_TIE = range(4)
VALUE, THRESHOLD, PASSED = range(3)


@kernel(inline=True)
def enter(group: Floats, test: Test, value: float, threshold: float, passed: bool) -> bool:
    """A test without a threshold is not run, and stands in nobody's way."""
    group[test, VALUE], group[test, THRESHOLD], group[test, PASSED] = value, threshold, passed
    return passed or math.isnan(threshold)


@kernel()
def above(group: Floats, test: Test, value: float, threshold: float) -> bool:
    """A value that could not be worked out fails, here and below."""
    return enter(group, test, value, threshold, value > threshold)


@kernel()
def below(group: Floats, test: Test, value: float, threshold: float) -> bool:
    return enter(group, test, value, threshold, value < threshold)
