"""Fit a formula to each curve, and put its parameters on the scale of the other models'."""

import numpy as np

from ogive.models.formulas.evaluation import AXES
from ogive.models.formulas.search import search
from ogive.models.formulas.starts import plain_constants
from ogive.models.formulas.syntax import parse
from ogive.models.model import Model
from ogive.models.regression import Candidate, Regression
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.numerics.solver.predict import largest_slopes
from ogive.schemas.models import ModelOptions, Parameter

AT_BOUND = 1e-8  # lmfit stays just inside its bounds


def fit_formula(
    model: Model, curves: Curves, scale: Scale, options: ModelOptions
) -> list[Candidate]:
    settings = [options.parameters.get(name, Parameter()) for name in model.parameters]
    known = np.array([(each.start, *each.limits) for each in settings], dtype=float).T.copy()
    box = known[1:] = np.where(np.isnan(known[1:]), [[-np.inf], [np.inf]], known[1:])
    parameters, rss, converged = search(parse(model.variant), curves, scale, known, options)
    members = (rss[:, 0] < np.inf) & (curves.lengths > (box[0] < box[1]).sum())
    if not members.any():
        return []
    curves, origin = curves.select(members), parameters[members, 0]
    constants = plain_constants(scale.select(members), len(settings))
    # Parameters are taken from their fitted values, in units of their size or, if that is larger,
    # of the change that moves the curve by its range.
    reach = 1 / largest_slopes(model.evaluate, origin, curves, constants)
    reach[~np.isfinite(reach)] = 1
    size = np.maximum(np.abs(origin), reach)
    for bound in box:
        origin = np.where(np.abs(origin - bound) < AT_BOUND * reach, bound, origin)
    constants[:, AXES:] = np.hstack([origin, size, reach / size])
    bounds, converged = (box[:, None] - origin) / size, converged[members, 0]
    fit = Regression.at(model, curves, np.zeros(origin.shape), bounds, converged, constants)
    return [Candidate(members, fit)]
