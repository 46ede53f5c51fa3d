"""Choose a sum for each curve, and gather the curves whose sums are of one size."""

import numpy as np

from ogive.models.regression import Candidate, Regression
from ogive.models.scurve.choice import Choices, choose
from ogive.models.scurve.family import LINE, in_order, sum_model
from ogive.numerics.arrays import Flags
from ogive.numerics.curves import Curves
from ogive.schemas.models import ModelOptions


def fit_sums(curves: Curves, options: ModelOptions, *, briskly: bool) -> list[Candidate]:
    choices, candidates = choose(curves, options, briskly), []
    if (members := choices.size == 0).any():
        candidates.append(Candidate(members, _lines(curves, choices, members)))
    for size in range(1, len(choices.sums) + 1):
        if (members := (choices.size <= size) & (size <= choices.largest)).any():
            fit = _sums(curves, choices, members, size)
            candidates.append(Candidate(members, fit, choices.size < size))
    return candidates


def _lines(curves: Curves, choices: Choices, members: Flags) -> Regression:
    parameters, held = choices.lines[members], [choices.rules.offset is not None, False, True]
    box = np.where(held, parameters, np.array([-np.inf, np.inf])[:, None, None])
    return Regression.at(LINE, curves.select(members), parameters, box, members[members])


def _sums(curves: Curves, choices: Choices, members: Flags, size: int) -> Regression:
    sums, rules = choices.sums[size - 1], choices.rules
    parameters = in_order(sums.parameters[members])
    box = np.empty((2, *parameters.shape))
    box[0], box[1] = -np.inf, np.inf
    box[..., 2::3] = rules.box(1)[:, members, :1]
    box[..., 3::3] = [[[0]], [[1]]] if rules.centers is None else parameters[:, 3::3]
    if rules.offset is not None:
        box[..., 0] = parameters[:, 0] = rules.offset[members]
    converged = sums.converged[members]
    return Regression.at(sum_model(size), curves.select(members), parameters, box, converged)
