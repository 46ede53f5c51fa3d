"""Sums of S-curves as a family of models for the operation `fit`."""

from collections import defaultdict
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ogive.batch import Flags, Floats
from ogive.curves import Curves
from ogive.estimates import VALUE, Estimates
from ogive.fitted import Fitted
from ogive.fitting.group import Group
from ogive.models.model import Model
from ogive.report import nullable
from ogive.schemas.fit import FitOptions
from ogive.schemas.results import Estimate, Notice
from ogive.scurve.choice import Choice, choose
from ogive.scurve.model import LINE, in_order, sum_model, symbols
from ogive.scurve.phases import phases
from ogive.solver.multistart import Solution
from ogive.solver.predict import block_of, evaluate_all
from ogive.units import Scale

_NO_ASYMPTOTES = Notice(
    code="no_asymptotes",
    message="A sum of S-curves levels off nowhere, so its values outside the readings mean little.",
)


def fit_scurve(curves: Curves, scale: Scale, options: FitOptions) -> list[Group]:
    alike: dict[tuple[int, ...], dict[int, Choice]] = defaultdict(dict)
    for curve, (first, end) in enumerate(pairwise(curves.offsets.tolist())):
        x, y, weight = (values[first:end] for values in (curves.x, curves.y, curves.weight))
        if choice := choose(x, y, weight, options):
            sizes = (fit.components for fit in choice.sums)
            alike[choice.line is None, *sizes][curve] = choice

    groups = []
    for by_curve in alike.values():
        members = np.zeros(len(curves), dtype=bool)
        members[list(by_curve)] = True
        chosen, choices = curves.select(members), list(by_curve.values())
        fits = [] if choices[0].line is None else [_lines(chosen, choices)]
        fits += [_sums(chosen, choices, place) for place in range(len(choices[0].sums))]
        groups.append(Group(members, fits[0], tuple(fits[1:]), partial(_extras, fits[1:])))
    return groups


def _lines(curves: Curves, choices: list[Choice]) -> Fitted:
    parameters = np.array([choice.line for choice in choices])
    held = np.array([choices[0].rules.offset is not None, False, True])
    box = np.where(held, parameters, np.array([-np.inf, np.inf])[:, None, None])
    return _fitted(LINE, curves, parameters, box, np.ones(len(choices), dtype=bool))


def _sums(curves: Curves, choices: list[Choice], place: int) -> Fitted:
    sums, rules = [choice.sums[place] for choice in choices], choices[0].rules
    parameters = np.array([in_order(fit.parameters) for fit in sums])
    box = np.empty((2, *parameters.shape))
    box[0], box[1] = -np.inf, np.inf
    box[..., 2::3] = np.array([choice.rules.rates for choice in choices]).T[..., None]
    box[..., 3::3] = [[[0]], [[1]]] if rules.centers is None else parameters[:, 3::3]
    if rules.offset is not None:
        box[..., 0] = parameters[:, 0] = [choice.rules.offset for choice in choices]
    converged = np.array([fit.converged for fit in sums])
    return _fitted(sum_model(sums[0].components), curves, parameters, box, converged)


def _fitted(
    model: Model, curves: Curves, parameters: Floats, box: Floats, converged: Flags
) -> Fitted:
    """`box` is the lower and the upper bounds, each as [curve, parameter]."""
    blocks = evaluate_all(model.evaluate, parameters, curves.offsets, curves.x)
    fitted = np.concatenate([block_of(blocks, curves.offsets, c)[-1] for c in range(len(curves))])
    rss = curves.sum(((curves.y - fitted) * curves.weight) ** 2)
    ranges = dict(zip(model.parameters, map(tuple, box.transpose(2, 0, 1)), strict=True))
    solution = Solution(parameters, rss, converged, fitted)
    return Fitted(model, model.bounds(len(curves), ranges), curves, solution)


def _extras(rivals: list[Fitted], estimates: Estimates, won: Flags) -> list[dict[str, Any]]:
    fit, count = estimates.fit, len(estimates.table)
    if fit.model is LINE:
        named = [{"a": Estimate(0.0, None, None, None)} for _ in range(count)]
        found: list[list[dict[str, Any]]] = [[] for _ in range(count)]
    else:
        named = _symbols(estimates)
        found = phases(estimates, [rival.select(won) for rival in rivals])
    at = estimates.scale.scaled_x(np.array(estimates.options.at or ()))
    beyond = np.count_nonzero((at < 0) | (at > 1), axis=1) > 0
    return [
        {
            "components": max(len(fit.model.parameters) // 3, 1),
            "parameters": named[curve],
            "phases": found[curve],
            "warnings": [_NO_ASYMPTOTES] if beyond[curve] else [],
        }
        for curve in range(count)
    ]


def _symbols(estimates: Estimates) -> list[dict[str, Estimate]]:
    """Also gives undetermined parameters their values back, since together they are the curve."""
    fit, size = estimates.fit, len(estimates.fit.model.parameters)
    values, units = symbols(fit.nudged)
    table = Estimates(
        fit, estimates.scale, estimates.options, values, units=units, keep_undetermined=True
    ).table
    estimates.table[:, :size, VALUE] = table[:, :size, VALUE]
    estimates.undetermined[:, :size] = False  # they nearly always are, and nobody acts on them
    return [
        {name: Estimate(*fields) for name, fields in zip(values, rows, strict=True)}
        for rows in nullable(table[:, size:])
    ]
