"""A decision in words: each curve's category and reason, and its tests if they are wanted."""

import math
from collections.abc import Iterator
from functools import lru_cache

from ogive.assays.assay import Call
from ogive.numerics.arrays import Floats
from ogive.operations.categorize.checks import (
    OF_DOUBLE,
    OF_SIGNAL,
    OF_SINGLE,
    OF_TIE,
    THRESHOLD,
    Test,
)
from ogive.operations.categorize.decision import Decision, Verdict
from ogive.operations.categorize.schemas import Category, TestOutcome

_FAILURES = {
    Test.minimum_for_intensity_maximum: "the highest reading, {:.3g}, is not above {:.3g}",
    Test.intensity_range: "the range of the readings, {:.3g}, is not above {:.3g}",
    Test.assay: "",
    Test.fitted: "it has too few readings for that model",
    Test.signal: "its few readings could be noise (p = {:.2g})",
    Test.beyond_drift: "the change is small beside the level and has no clear shape, like a "
    "blank's drift",
    Test.misfit: "it has waves or steps that the model cannot follow",
    Test.aic: "the fit's AIC, {:.3g}, is not below {:.3g}",
    Test.start_point: "the rise starts at {:.3g}, not after {:.3g}",
    Test.t0_max_int: "the fit is {:.3g} at x = 0, not below {:.3g}",
    Test.beats_line: "a straight line fits about as well (p = {:.2g})",
    Test.starts_low: "its rise is well under way at the first reading",
    Test.sm_tmax_intensity_ratio: "it has not levelled off: {:.0%} of the rise is made, not over "
    "{:.0%}",
    Test.no_decline: "it declines",
    Test.peak_seen: "it is still rising",
    Test.beats_sigmoidal: "a sigmoid fits about as well (p = {:.2g})",
    Test.decline: "it loses {:.0%} of its rise, not over {:.0%}",
    Test.dsm_tmax_intensity_ratio: "it ends at {:.0%} of its rise, not below {:.0%}",
    Test.regrowth: "it rises again after its fall, by over {:.0%} of its range",
    Test.rises_first: "no clear rise comes before the fall",
}
_ONLY_NOISE = "the readings could be noise alone (p = {:.2g}, not below {:.2g})"
_PREFIXES = {OF_SIGNAL: "", OF_SINGLE: "sigmoidal.", OF_DOUBLE: "double_sigmoidal.", OF_TIE: ""}
_ACCEPTED = {Verdict.SIGMOID, Verdict.DOUBLE_SIGMOID}


def reasons(decision: Decision, calls: list[Call]) -> Iterator[tuple[Category, str]]:
    """Each curve's category, and the reason in one sentence."""
    sheets = decision.sheets
    ties = sheets[:, OF_TIE, Test.bonus_sigmoidal_aic.value, THRESHOLD].tolist()
    rows = zip(decision.verdicts.tolist(), decision.shares.tolist(), ties, strict=True)
    for curve, (verdict, share, tie) in enumerate(rows):
        if verdict in _ACCEPTED:
            yield _acceptance(verdict, round(100 * share), not math.isnan(tie))
        elif verdict == Verdict.VOUCHED_FOR:
            yield "sigmoidal", calls[curve].sigmoidal
        elif verdict == Verdict.REGROWS:
            yield "double_sigmoidal", "The curve rises, peaks and declines, and then recovers."
        elif verdict == Verdict.NO_SIGNAL:
            cause = calls[curve].cause or _first_failure(sheets[curve], OF_SIGNAL)
            yield "no_signal", f"There is no signal: {cause}."
        elif verdict == Verdict.NO_DOUBLE_SIGMOID:
            cause = _first_failure(sheets[curve], OF_DOUBLE)
            yield "ambiguous", f"The curve declines but is not a double sigmoid: {cause}."
        else:
            cause = _first_failure(sheets[curve], OF_SINGLE)
            yield "ambiguous", f"The curve is not a sigmoid: {cause}."


@lru_cache(maxsize=1024)  # a screen repeats a few hundred sentences
def _acceptance(verdict: int, percent: int, both_pass: bool) -> tuple[Category, str]:
    end = "; both models pass, and AIC favours this one." if both_pass else "."
    if verdict == Verdict.SIGMOID:
        progress = f"{percent}% of the way to its plateau at the last reading"
        return "sigmoidal", f"The curve rises and levels off, {progress}{end}"
    loss = f"has lost {100 - percent}% of its rise by the last reading"
    return "double_sigmoidal", f"The curve rises, peaks and {loss}{end}"


def _entries(sheet: Floats, group: int) -> Iterator[tuple[Test, float, float, bool]]:
    for test, (value, threshold, passed) in zip(Test, sheet[group].tolist(), strict=True):
        if not math.isnan(threshold):
            yield test, value, threshold, bool(passed)


def _first_failure(sheet: Floats, group: int) -> str:
    test, value, threshold, _ = next(each for each in _entries(sheet, group) if not each[-1])
    is_noise = (group, test) == (OF_SIGNAL, Test.signal)
    return (_ONLY_NOISE if is_noise else _FAILURES[test]).format(value, threshold)


def outcomes(sheet: Floats) -> list[TestOutcome]:
    return [
        TestOutcome(
            name=prefix + test.name,
            passed=passed,
            value=value if math.isfinite(value) else None,
            threshold=threshold,
        )
        for group, prefix in _PREFIXES.items()
        for test, value, threshold, passed in _entries(sheet, group)
    ]
