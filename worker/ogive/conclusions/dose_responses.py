"""The dose response of each sample, within each combination of the other factors."""

from collections import defaultdict
from dataclasses import astuple, replace
from itertools import chain
from typing import Any

import numpy as np

from ogive.assays.dose_response import DOSE_RESPONSE
from ogive.assays.general import GENERAL
from ogive.conclusions.groups import Replicates, names_of
from ogive.conclusions.inhibition import mic
from ogive.conclusions.measures import Measures
from ogive.conclusions.pairing import Pairing
from ogive.experiment.conditions import Condition
from ogive.experiment.vocabulary import adds_nothing
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import nullable
from ogive.operations import FIT
from ogive.operations.fit.schemas import FitOptions
from ogive.schemas.plates import DoseResponse
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Estimate, Notice, name_some
from ogive.schemas.wells import OBSERVED_METRICS

LEAST_CONCENTRATIONS = 2  # with one, a sample is plainly not a dilution series
CURVE_POINTS = 40
_OVER_DOSES = replace(GENERAL, logarithmic="x")  # for a formula, of which no assay has a view
_GROUP, _DILUTION = range(2)  # unlike the name of any factor
Untreated = dict[str | None, list[tuple[Condition, int]]]  # wells without a dose, by plate


def dose_responses(
    measures: Measures, groups: Replicates, metric: str, asked: AssayOptions, vehicle: list[int]
) -> list[DoseResponse]:
    """`vehicle` are wells without a dose, which may begin the series of any sample."""
    series = _dilution_series(measures, groups, vehicle)
    if not series:
        return []
    values = measures.counted(metric)
    usable = [[i for i in members if not np.isnan(values[i])] for members in series.values()]
    places = list(chain.from_iterable(usable))
    is_vehicle = np.isin(places, vehicle)
    doses = np.array([measures.contents[i].concentration for i in places], dtype=float)
    doses[is_vehicle] = 0
    names, offsets = names_of(series, measures), np.cumsum([0, *map(len, usable)])
    points = Wells(names, [{}] * len(names), offsets, doses, values[places], np.ones(doses.size))
    options, assay = FitOptions(level=asked.level, ecp=asked.ecp), DOSE_RESPONSE
    if formula := asked.dose_formula:
        options, assay = (
            FitOptions(level=asked.level, model="formula", formula=formula),
            _OVER_DOSES,
        )
    fitted = FIT.run(points, options, assay)
    results: list[Any] = fitted.objects(FIT.result)

    responses = {}
    rates = measures.counted("growth_rate") if measures.are_cultures else None
    for number, (condition, members) in enumerate(series.items()):
        result, own = results[number], points.points(number)
        if lacking := [measures.ids[i] for i in members if np.isnan(values[i])]:
            message = (
                f"Left out for having no {metric}: {name_some(lacking)}. If those are the wells "
                f"that the dose inhibits, the EC50 is biased; {OBSERVED_METRICS[0]} has no gaps."
            )
            result.warnings.append(Notice(code="wells_left_out", message=message))
        if (curve := fitted.curve(number)) and (tested := points.x[own]).any():
            at = np.geomspace(tested[tested > 0].min(), tested.max(), CURVE_POINTS)
            result.fit.curve = curve.predict(at)
        least_dose = None
        if rates is not None:
            least_dose, warnings = mic(measures, rates, members)
            result.warnings += warnings
        response = DoseResponse(
            mic=least_dose,
            name=names[number],
            sample=condition.sample,
            group=condition.group,
            factors=dict(sorted(condition.factors)),
            metric=metric,
            wells=[measures.ids[i] for i in usable[number]],
            x=points.x[own].tolist(),
            y=points.y[own].tolist(),
            **{
                name: getattr(result, name)
                for name in ("call", "metrics", "fit", "error", "warnings")
            },
        )
        responses[condition] = response
    _add_ratios(responses, asked.control)
    return list(responses.values())


def _add_ratios(responses: dict[Condition, DoseResponse], control: str | None) -> None:
    """The errors of two separate fits add up, on a logarithmic scale."""

    def ec50(series: Condition) -> Estimate | None:
        found = (responses[series].metrics or {}).get("ec50")
        return found if found and found.value else None

    pairing = Pairing(responses, control)
    for series, response in responses.items():
        alike = () if series in pairing.controls else pairing.control_of(series)
        if len(alike) == 1 and (ours := ec50(series)) and (theirs := ec50(alike[0])):
            value, stderr, _, high = np.array([astuple(ours), astuple(theirs)], dtype=float).T
            ratio, factor = value[0] / value[1], np.exp(np.hypot(*np.log(high / value)))
            fields = ratio, ratio * np.hypot(*stderr / value), ratio / factor, ratio * factor
            response.ec50_ratio = Estimate(*nullable(np.array(fields)))


def _dilution_series(
    measures: Measures, groups: Replicates, vehicle: list[int]
) -> dict[Condition, list[int]]:
    """The wells of each, by what they have in common."""
    samples, contents = defaultdict(list), measures.contents
    for step in groups:
        if step.concentration is not None and step.role != "blank":
            samples[step.sample, step.role].append(step)
    vehicles: Untreated = defaultdict(list)
    for well in vehicle:
        vehicles[contents[well].plate].append(
            (Condition.of(contents[well])._replace(group=None), well)
        )
    found = {}
    for steps in samples.values():
        own: Untreated = defaultdict(list)
        series = {}
        for condition, alike in _split(steps).items():
            wells = sorted(well for step in alike for well in groups[step])
            doses = {step.concentration for step in alike}
            if len(doses) >= LEAST_CONCENTRATIONS:
                series[condition] = wells
            for well in () if any(doses) else wells:
                own[contents[well].plate].append((condition, well))
        for condition, wells in series.items():
            if all(contents[well].concentration for well in wells):
                plates = list(dict.fromkeys(contents[well].plate for well in wells))
                start = _untreated(condition, plates, own) or _untreated(
                    condition, plates, vehicles
                )
                wells = sorted(wells + start)
            found[condition] = wells
    return found


def _split(steps: list[Condition]) -> dict[Condition, list[Condition]]:
    """By all else that was written, unless it only restates the dose, as its logarithm does."""
    doses = defaultdict(set)
    for step in steps:
        for label in (*step.factors, (_GROUP, step.group), (_DILUTION, step.dilution)):
            doses[label].add(step.concentration)
    parting = {
        name
        for (name, level), found in doses.items()
        if len(found) > 1 or (isinstance(name, str) and not any(map(str.isdigit, str(level))))
    }
    series = defaultdict(list)
    for step in steps:
        common = step._replace(
            concentration=None,
            group=step.group if _GROUP in parting else None,
            dilution=step.dilution if _DILUTION in parting else None,
            factors=frozenset(pair for pair in step.factors if pair[0] in parting),
        )
        series[common].append(step)
    return series


def _untreated(series: Condition, plates: list[str | None], candidates: Untreated) -> list[int]:
    """Those that begin a series. They differ from it only as in a drug such as "none"."""
    return [
        well
        for plate in plates
        for other, well in candidates[plate]
        if other.group in (None, series.group)
        and all(adds_nothing(level) for _, level in other.factors - series.factors)
    ]
