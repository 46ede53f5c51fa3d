"""Relative expression by ΔΔCq, corrected for efficiency."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ogive.conclusions.comparisons import mean_and_variance
from ogive.conclusions.groups import Replicates
from ogive.conclusions.measures import Measures
from ogive.numerics.arrays import nullable
from ogive.numerics.gaussian import critical_value
from ogive.schemas.plates import Expression, StandardCurve
from ogive.schemas.results import Estimate, Notice, name_some
from ogive.schemas.wells import Level

DOUBLING = 2.0
Factors = frozenset[tuple[str, Level]]
# The logarithm of an amount, up to a constant; its variance; and the degrees of freedom of that.
Amount = tuple[float, float, int]


@np.errstate(all="ignore")
def express(
    measures: Measures,
    groups: Replicates,
    curves: list[StandardCurve],
    control: str | None,
    references: Sequence[str],
    level: float,
) -> tuple[list[Expression], list[Notice]]:
    efficiencies = {_target(each.factors): each.efficiency for each in curves if each.efficiency}
    cq, wanted = measures.counted("cq"), {name.casefold() for name in references}
    found: dict[tuple[str | None, float | None, Factors], dict[str, list[float]]]
    found = defaultdict(lambda: defaultdict(list))
    for condition, wells in groups.items():
        if condition.role == "sample" and (target := _target(dict(condition.factors))):
            others = frozenset(pair for pair in condition.factors if not _is_target(pair[0]))
            own = found[condition.sample, condition.concentration, others]
            own[target] += cq[wells][~np.isnan(cq[wells])].tolist()

    def terms(cqs: dict[str, list[float]], target: str) -> list[Amount] | None:
        """Those whose sum is the target's amount over the geometric mean of the references'."""
        weights = {name: -1 / len(wanted) for name in cqs if name.casefold() in wanted}
        if len(weights) < len(wanted) or not all(cqs.get(name) for name in (target, *weights)):
            return None
        amounts = []
        for name, weight in (weights | {target: 1}).items():
            mean, variance = mean_and_variance(cqs[name])
            factor = -weight * math.log(efficiencies.get(name, DOUBLING))
            amounts.append((factor * mean, factor**2 * variance, len(cqs[name]) - 1))
        return amounts

    controls = {
        key[1:]: cqs
        for key, cqs in found.items()
        if (key[0] or "").casefold() == (control or "").casefold()
    }
    expressions, lacking = [], []
    for (sample, dose, factors), cqs in found.items():
        base = controls.get((dose, factors)) or controls.get((None, factors), {})
        for target in [name for name in cqs if name.casefold() not in wanted and cqs is not base]:
            ours, theirs = terms(cqs, target), terms(base, target)
            if ours is None or theirs is None:
                lacking.append(f"{target} in {sample}")
                continue
            means, variances, degrees = np.array([*ours, *theirs]).T
            log_ratio, variance = (
                means[: len(ours)].sum() - means[len(ours) :].sum(),
                variances.sum(),
            )
            freedom = variance**2 / (variances**2 / degrees).sum()  # Welch and Satterthwaite's
            margin = critical_value(level, freedom) * np.sqrt(variance)
            ratio, low, high = np.exp([log_ratio, log_ratio - margin, log_ratio + margin])
            fields = nullable(np.array([ratio, ratio * np.sqrt(variance), low, high]))
            expression = Expression(
                sample=sample,
                concentration=dose,
                factors=dict(sorted(factors)),
                target=target,
                efficiency=efficiencies.get(target, DOUBLING),
                ratio=Estimate(*fields),
            )
            expressions.append(expression)
    message = (
        "Relative expression needs the option `control`, a column `target` in the map, and a Cq "
        "for the target and every reference in both the sample and the control. "
        f"It is missing for {name_some(lacking) or 'every well'}."
    )
    return expressions, [Notice(code="no_expression", message=message)] * bool(lacking or not found)


def _is_target(factor: str) -> bool:
    return factor.casefold() in ("target", "target name", "gene", "primer", "primers")


def _target(factors: dict[str, Level]) -> str:
    return next((str(level) for name, level in factors.items() if _is_target(name)), "")
