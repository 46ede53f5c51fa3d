"""The statistics of replicate groups."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection

from ogive.conclusions.agreement import mean_curve, odd_replicates
from ogive.conclusions.measures import Measures
from ogive.conclusions.moments import statistic
from ogive.experiment.conditions import UNKNOWN, Condition
from ogive.schemas.plates import ReplicateGroup

Replicates = dict[Condition, list[int]]


def replicates(measures: Measures) -> Replicates:
    """The wells that count, by their condition."""
    found = defaultdict(list)
    for place, well in enumerate(measures.contents):
        if not well.excluded:
            found[Condition.of(well)].append(place)
    found.pop(UNKNOWN, None)
    return found


def summarise(measures: Measures, groups: Replicates, metric: str) -> list[ReplicateGroup]:
    """`metric` is that by which a replicate may be odd."""
    summaries, odd = [], odd_replicates(measures, list(groups.values()), metric)
    names = names_of(groups, measures)
    for (condition, members), name, odd_wells in zip(groups.items(), names, odd, strict=True):
        columns = measures.table[members].T.tolist(), measures.reported[members].T.tolist()
        wells = [measures.contents[place] for place in members]
        summary = ReplicateGroup(
            name=name,
            sample=condition.sample,
            concentration=condition.concentration,
            group=condition.group,
            role=condition.role,
            dilution=condition.dilution,
            factors=wells[0].factors,
            plates=list(dict.fromkeys(well.plate for well in wells if well.plate)),
            wells=[measures.ids[place] for place in members],
            n=len(members),
            curve=mean_curve(measures, members),
            odd_wells=odd_wells if condition.role != "blank" else [],
            wells_without_growth=[measures.ids[i] for i in members if measures.without_growth[i]],
            counts=Counter(measures.outcomes[place] for place in members),
            metrics={
                metric: statistic([value for value in values if not math.isnan(value)])
                for metric, values, reported in zip(measures.names, *columns, strict=True)
                if any(reported)
            },
        )
        summaries.append(summary)
    return summaries


def names_of(conditions: Collection[Condition], measures: Measures) -> list[str]:
    """Such as "wt at 0.5, medium=LB", with no more than it takes to tell them apart."""
    written = dict.fromkeys(factor for well in measures.contents for factor in well.factors)
    place = {factor: number for number, factor in enumerate(written)}
    levels, samples = defaultdict(set), defaultdict(set)
    for condition in conditions:
        samples[condition.group].add(condition.sample)
        for factor, level in condition.factors:
            levels[factor].add(level)

    def name(condition: Condition, in_full: bool) -> str:
        sample, group, concentration, dilution, role, factors = condition
        labels = [group] if group and len(samples[group]) == 1 else [sample, group]
        if role != "sample" and (in_full or not any(labels)):
            labels.append(role)
        dose = None if concentration is None else f"{concentration:.10g}"
        parts = [" at ".join(filter(None, (", ".join(filter(None, labels)), dose)))]
        parts += [] if dilution is None else [f"diluted {dilution:.10g} times"]
        shown = [pair for pair in factors if in_full or len(levels[pair[0]]) > 1 or not parts[0]]
        shown.sort(key=lambda pair: place[pair[0]])
        return ", ".join(filter(None, [*parts, *(f"{a}={b}" for a, b in shown)]))

    short = [name(condition, in_full=False) for condition in conditions]
    uses = Counter(short)
    return [name(each, uses[plain] > 1) for each, plain in zip(conditions, short, strict=True)]
