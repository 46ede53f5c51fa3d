"""Choose a sum for each curve, and gather the curves whose sums are of one size."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from ogive.models.regression import Candidate, Regression
from ogive.models.scurve.choice import Choice, choose
from ogive.models.scurve.family import LINE, in_order, sum_model
from ogive.numerics.curves import Curves
from ogive.schemas.models import ModelOptions


def fit_sums(curves: Curves, options: ModelOptions) -> list[Candidate]:
    alike: dict[tuple[int, ...], dict[int, Choice]] = defaultdict(dict)
    for curve, (first, end) in enumerate(pairwise(curves.offsets.tolist())):
        x, y, weight = (values[first:end] for values in (curves.x, curves.y, curves.weight))
        if choice := choose(x, y, weight, options):
            sizes = (fit.components for fit in choice.sums)
            alike[choice.line is None, *sizes][curve] = choice

    candidates = []
    for by_curve in alike.values():
        members = np.zeros(len(curves), dtype=bool)
        members[list(by_curve)] = True
        chosen, choices = curves.select(members), list(by_curve.values())
        fits = [] if choices[0].line is None else [_lines(chosen, choices)]
        fits += [_sums(chosen, choices, place) for place in range(len(choices[0].sums))]
        candidates.append(Candidate(members, fits[0], tuple(fits[1:])))
    return candidates


def _lines(curves: Curves, choices: list[Choice]) -> Regression:
    parameters = np.array([choice.line for choice in choices])
    held = np.array([choices[0].rules.offset is not None, False, True])
    box = np.where(held, parameters, np.array([-np.inf, np.inf])[:, None, None])
    return Regression.at(LINE, curves, parameters, box, np.ones(len(choices), dtype=bool))


def _sums(curves: Curves, choices: list[Choice], place: int) -> Regression:
    sums, rules = [choice.sums[place] for choice in choices], choices[0].rules
    parameters = in_order(np.array([fit.parameters for fit in sums]))
    box = np.empty((2, *parameters.shape))
    box[0], box[1] = -np.inf, np.inf
    box[..., 2::3] = np.array([choice.rules.rates for choice in choices]).T[..., None]
    box[..., 3::3] = [[[0]], [[1]]] if rules.centers is None else parameters[:, 3::3]
    if rules.offset is not None:
        box[..., 0] = parameters[:, 0] = [choice.rules.offset for choice in choices]
    converged = np.array([fit.converged for fit in sums])
    return Regression.at(sum_model(sums[0].components), curves, parameters, box, converged)
