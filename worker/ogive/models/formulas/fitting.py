"""Fit a formula to each curve, and put its parameters on the scale of the other models'."""

from itertools import pairwise

import numpy as np

from ogive.models.formulas.evaluation import values_and_gradient
from ogive.models.formulas.search import Search
from ogive.models.formulas.syntax import parse
from ogive.models.model import Model
from ogive.models.regression import Candidate, Regression
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.schemas.models import ModelOptions

AT_BOUND = 1e-8  # SciPy stays just inside its bounds


def fit_formula(
    model: Model, curves: Curves, scale: Scale, options: ModelOptions
) -> list[Candidate]:
    formula, members = parse(model.variant), np.zeros(len(curves), dtype=bool)
    axes = np.column_stack([scale.x_origin, scale.x_span, scale.y_origin, scale.y_span])
    boxes, constants, converged = [], [], []
    for curve, (first, end) in enumerate(pairwise(curves.offsets.tolist())):
        x_origin, x_span, y_origin, y_span = axes[curve]
        x, y = x_origin + x_span * curves.x[first:end], y_origin + y_span * curves.y[first:end]
        search = Search(formula, x, y, curves.weight[first:end], options)
        if (search.lower < search.upper).sum() >= x.size or (best := search.run()).rss == np.inf:
            continue
        # Parameters are taken from their fitted values, in units of their size or, if that is
        # larger, of the change that moves the curve by its range.
        origin = best.parameters
        reach = y_span / np.abs(values_and_gradient(formula, origin, x)[1]).max(axis=1)
        reach[~np.isfinite(reach)] = 1
        size = np.maximum(np.abs(origin), reach)
        for bound in (search.lower, search.upper):
            origin = np.where(np.abs(origin - bound) < AT_BOUND * reach, bound, origin)
        members[curve] = True
        boxes.append((np.array([search.lower, search.upper]) - origin) / size)
        constants.append(np.concatenate([axes[curve], origin, size, reach / size]))
        converged.append(best.converged)
    if not boxes:
        return []
    box = np.stack(boxes, axis=1)
    parameters, fitted = np.zeros(box.shape[1:]), curves.select(members)
    regression = Regression.at(
        model, fitted, parameters, box, np.array(converged), np.array(constants)
    )
    return [Candidate(members, regression)]
