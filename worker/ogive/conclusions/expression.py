"""Relative expression by ΔΔCq, corrected for efficiency."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from ogive.conclusions.groups import Replicates
from ogive.conclusions.measures import Measures
from ogive.conclusions.moments import Moments, welch
from ogive.conclusions.pairing import Pairing
from ogive.experiment.conditions import Condition
from ogive.experiment.vocabulary import is_target
from ogive.numerics.arrays import nullable
from ogive.numerics.gaussian import critical_value
from ogive.schemas.plates import Expression, StandardCurve
from ogive.schemas.results import Estimate, Notice, name_some
from ogive.schemas.wells import Level

DOUBLING = 2.0

Amounts = dict[str, list[float]]  # by target, the logarithm of each well's, up to a constant
Terms = list[tuple[float, Moments]]  # means with their weights


@np.errstate(all="ignore")
def express(
    measures: Measures,
    groups: Replicates,
    curves: list[StandardCurve],
    control: str | None,
    references: Sequence[str],
    level: float,
) -> tuple[list[Expression], list[Notice]]:
    efficiencies, wanted = _efficiencies(curves), {name.casefold() for name in references}
    samples = _amounts(measures, groups, efficiencies)
    pairing = Pairing(samples, control)
    expressions, lacking = [], []
    for sample, amounts in samples.items():
        if sample in pairing.controls:
            continue
        base: Amounts = defaultdict(list)
        for each in pairing.control_of(sample):
            for target, values in samples[each].items():
                base[target] += values
        for target in (name for name in amounts if name.casefold() not in wanted):
            ours, theirs = _normalised(amounts, target, wanted), _normalised(base, target, wanted)
            if not (ours and theirs):
                lacking.append(f"{target} in {sample.sample}")
                continue
            group = {"group": sample.group} if sample.group else {}
            expression = Expression(
                sample=sample.sample,
                concentration=sample.concentration,
                factors=group | dict(sorted(sample.factors)),
                target=target,
                efficiency=efficiencies[target],
                ratio=_ratio([*ours, *((-weight, mean) for weight, mean in theirs)], level),
            )
            expressions.append(expression)
    if expressions and not lacking:
        return expressions, []
    message = (
        "Relative expression needs the option `control`, another sample, a column `target` in the "
        "map, and a Cq for the target and every reference in both the sample and the control. "
        f"It is missing for {name_some(lacking) or 'every well'}."
    )
    return expressions, [Notice(code="no_expression", message=message)]


def _efficiencies(curves: list[StandardCurve]) -> dict[str, float]:
    """By target, the mean over its plates."""
    found = defaultdict(list)
    for curve in curves:
        if curve.efficiency:
            found[_target(curve.factors)].append(curve.efficiency)
    return defaultdict(lambda: DOUBLING, {target: fmean(each) for target, each in found.items()})


def _amounts(
    measures: Measures, groups: Replicates, efficiencies: dict[str, float]
) -> dict[Condition, Amounts]:
    """Those of each sample before it was diluted, as an abundant reference often is."""
    cq = measures.counted("cq")
    targets = {each: _target(dict(each.factors)) for each in groups if each.role == "sample"}
    # A group that parts no replicates may only restate the target, as "wt actb" does.
    grouped = {each._replace(dilution=None) for each in targets}
    has_groups = max(Counter(each._replace(group=None) for each in grouped).values(), default=0) > 1
    found: dict[Condition, Amounts] = defaultdict(lambda: defaultdict(list))
    for condition, target in targets.items():
        if not target:
            continue
        sample = condition._replace(
            group=condition.group if has_groups else None,
            dilution=None,
            factors=frozenset(pair for pair in condition.factors if not is_target(pair[0])),
        )
        cycles = cq[groups[condition]]
        amounts = math.log(condition.dilution or 1) - cycles * math.log(efficiencies[target])
        found[sample][target] += amounts[~np.isnan(amounts)].tolist()
    return found


def _normalised(amounts: Amounts, target: str, references: set[str]) -> Terms:
    """The target over the geometric mean of the references. Empty if any of them has no Cq."""
    weights = {name: -1 / len(references) for name in amounts if name.casefold() in references}
    if len(weights) < len(references) or not all(amounts.get(name) for name in (target, *weights)):
        return []
    return [(weight, Moments.of(amounts[name])) for name, weight in (weights | {target: 1}).items()]


def _ratio(terms: Terms, level: float) -> Estimate:
    log_ratio = sum(weight * each.mean for weight, each in terms)
    stderr, degrees = welch(terms)
    margin = float(critical_value(level, degrees)) * stderr
    ratio, low, high = np.exp([log_ratio, log_ratio - margin, log_ratio + margin])
    return Estimate(*nullable(np.array([ratio, ratio * stderr, low, high])))


def _target(factors: Mapping[str, Level]) -> str:
    return next((str(level) for name, level in factors.items() if is_target(name)), "")
