"""Each sample against the control, by the scatter of replicates and not by each fit's own error."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ogive.conclusions.groups import Replicates, names_of
from ogive.conclusions.measures import Measures
from ogive.conclusions.moments import Moments, welch
from ogive.conclusions.pairing import Alike, Pairing
from ogive.numerics.arrays import Floats, nullable
from ogive.numerics.gaussian import critical_value
from ogive.schemas.plates import Comparison
from ogive.schemas.results import Estimate, Notice, name_some

_WARNINGS = {
    "control_not_found": "No well has the sample that `control` names. The samples are {}.",
    "no_control": "These have no control with their dose, group and factors, or none on their "
    "plate: {}.",
    "too_few_replicates": "A test needs two replicates of the sample and two of the control, not "
    "all alike, so these have only a difference and a ratio: {}.",
}


class _ByPlate:
    """A group's values of one metric. The control's are summarised once, for all the samples."""

    def __init__(self, measures: Measures, values: Floats, wells: list[int]) -> None:
        found = defaultdict(list)
        for well in wells:
            if not math.isnan(value := values[well]):
                found[measures.contents[well].plate].append(float(value))
        self.plates = {plate: Moments.of(each) for plate, each in found.items()}

    @cached_property
    def across(self) -> Moments:
        """Of the plates' means."""
        return Moments.of([each.mean for each in self.plates.values()])


class _Contrast(NamedTuple):
    unit: str
    n: int
    control_n: int
    difference: tuple[float, float, float]  # with its standard error and degrees of freedom
    log_ratio: tuple[float, float, float]


def compare(
    measures: Measures, groups: Replicates, control: str, metrics: Sequence[str], level: float
) -> tuple[list[Comparison], list[Notice]]:
    names = dict(zip(groups, names_of(groups, measures), strict=True))
    samples = {
        each: wells for each, wells in groups.items() if each.role not in ("blank", "standard")
    }
    pairing = Pairing(samples, control)
    pairs = {each: pairing.control_of(each) for each in samples if each not in pairing.controls}
    flagged: dict[str, dict[str, None]] = {code: {} for code in _WARNINGS}
    if not pairing.controls:
        flagged["control_not_found"] = dict.fromkeys(each.sample or "unnamed" for each in groups)

    comparisons = []
    for metric in metrics if pairing.controls else ():
        values, found = measures.counted(metric), []
        bases: dict[Alike, _ByPlate] = {
            alike: _ByPlate(measures, values, [well for each in alike for well in samples[each]])
            for alike in set(pairs.values())
        }
        for condition, theirs in pairs.items():
            ours = _ByPlate(measures, values, samples[condition])
            if contrast := _contrast(ours, bases[theirs]):
                found.append((condition, theirs[0].sample, contrast))
                if math.isnan(contrast.difference[1]) and metric == metrics[0]:
                    flagged["too_few_replicates"][names[condition]] = None
            elif not theirs or (ours.plates and bases[theirs].plates):
                flagged["no_control"][names[condition]] = None
        tested = _tested([contrast for *_, contrast in found], level)
        for (condition, name, contrast), row in zip(found, tested, strict=True):
            comparison = Comparison(
                metric=metric,
                name=names[condition],
                sample=condition.sample,
                concentration=condition.concentration,
                factors=dict(sorted(condition.factors)),
                control=name,
                unit=contrast.unit,
                n=contrast.n,
                control_n=contrast.control_n,
                difference=Estimate(*row[:4]),
                ratio=Estimate(*row[4:8]),
                p_value=row[8],
                adjusted_p_value=row[9],
            )
            comparisons.append(comparison)
    warnings = [
        Notice(code=code, message=_WARNINGS[code].format(name_some(list(found))))
        for code, found in flagged.items()
        if found
    ]
    return comparisons, warnings


def _contrast(ours: _ByPlate, theirs: _ByPlate) -> _Contrast | None:
    """Wells of one plate share its errors, so among several plates each counts once."""
    shared = [plate for plate in ours.plates if plate in theirs.plates]
    if len(shared) == 1:
        return _unpaired("well", ours.plates[shared[0]], theirs.plates[shared[0]])
    if not shared:
        has_several = min(len(ours.plates), len(theirs.plates)) > 1
        return _unpaired("plate", ours.across, theirs.across) if has_several else None
    a, b = ([own.plates[plate].mean for plate in shared] for own in (ours, theirs))
    differences = Moments.of([x - y for x, y in zip(a, b, strict=True)])
    mean, base, degrees = sum(a) / len(a), sum(b) / len(b), len(a) - 1
    log_ratio = math.nan, math.nan
    if base and mean / base > 0:
        shares = [x / mean - y / base for x, y in zip(a, b, strict=True)]
        log_ratio = math.log(mean / base), Moments.of(shares).stderr
    difference = differences.mean, differences.stderr, degrees
    return _Contrast("plate", len(a), len(b), difference, (*log_ratio, degrees))


def _unpaired(unit: str, a: Moments, b: Moments) -> _Contrast:
    """Welch's, since a sick strain scatters more than a healthy one."""
    log_ratio = -math.inf if b.mean and not a.mean else math.nan, math.nan, math.nan
    if b.mean and a.mean / b.mean > 0:
        log_ratio = math.log(a.mean / b.mean), *welch([(1 / a.mean, a), (1 / b.mean, b)])
    return _Contrast(unit, a.n, b.n, (a.mean - b.mean, *welch([(1, a), (1, b)])), log_ratio)


@np.errstate(all="ignore")
def _tested(contrasts: list[_Contrast], level: float) -> list[list[float | None]]:
    """Rows of the fields of the difference and the ratio, then p, and Holm's adjustment of it."""
    from scipy.special import stdtr  # the API imports this module, and has no SciPy

    table = np.array([(each.difference, each.log_ratio) for each in contrasts]).reshape(-1, 2, 3)
    value, stderr, degrees = np.moveaxis(table, -1, 0)
    margin = critical_value(level, degrees) * stderr
    estimates = np.dstack([value, stderr, value - margin, value + margin])
    estimates[:, 1] = np.exp(estimates[:, 1])
    estimates[:, 1, 1] = estimates[:, 1, 0] * stderr[:, 1]
    p = 2 * stdtr(degrees[:, 0], -np.abs(value[:, 0] / stderr[:, 0]))
    order = p.argsort()[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(p.size, np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(order.size, 0, -1)).clip(max=1)
    rows: list[list[float | None]] = nullable(np.c_[estimates.reshape(-1, 8), p, adjusted])
    return rows
