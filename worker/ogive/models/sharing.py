"""Fit curves together, with some parameters that they all have in common."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogive.models.model import Family
from ogive.models.regression import Candidate, Joint, Regression
from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import Scale
from ogive.numerics.solver.predict import at_readings
from ogive.schemas.models import ModelOptions

TOLERANCE, MOST_EVALUATIONS = 1e-12, 200
FAR = 1e3  # the residual, in ranges, where a formula is not defined


def fit_family(
    family: Family, curves: Curves, scale: Scale, options: ModelOptions
) -> list[Candidate]:
    """Each curve alone, and from there all together if the options `share` anything."""
    candidates = family.fit(curves, scale, options)
    if not options.share:
        return candidates
    return [
        Candidate(members, _tied(fit, scale.select(members), options.share))
        for members, fit, _ in candidates
    ]


def _tied(separate: Regression, scale: Scale, shared: list[str]) -> Regression:
    """The unknowns are in the user's units, but a dose's is its logarithm."""
    model, curves, constants = separate.model, separate.curves, separate.constants
    origin, factor = scale.conversion(list(model.parameters.values()))
    if model.frame and constants is not None:
        origin, factor, _ = model.frame(constants)
    start, lower, upper = (
        origin + factor * each for each in (separate.solution.parameters, *separate.bounds[:2])
    )
    is_shared = np.isin(list(model.parameters), shared)
    is_free = (lower < upper).all(axis=0)
    # The number of each curve's unknowns. Tied parameters have the same.
    numbers = np.arange(start.size).reshape(start.shape)
    numbers[:, is_shared] = numbers[0, is_shared]
    _, firsts, places = np.unique(numbers[:, is_free], return_index=True, return_inverse=True)
    places = places.reshape(len(curves), -1)
    tied = is_shared & is_free
    start[:, tied] = np.median(start[:, tied], axis=0)
    lower[:, tied], upper[:, tied] = lower[:, tied].min(axis=0), upper[:, tied].max(axis=0)
    first, least, most, size = (
        each[:, is_free].ravel()[firsts] for each in (start, lower, upper, factor)
    )
    weight = curves.weight * curves.each(scale.y_span / scale.y_span.max())

    def parameters(unknowns: Floats) -> Floats:
        values = start.copy()
        values[:, is_free] = (unknowns * size)[places]
        return (values - origin) / factor

    def rows(unknowns: Floats) -> Floats:
        return at_readings(model.evaluate, parameters(unknowns), curves, constants)

    def jacobian(unknowns: Floats) -> Floats:
        matrix, owner = np.zeros((curves.x.size, first.size)), curves.each(np.arange(len(curves)))
        gradient = (rows(unknowns)[:-1].T / factor[owner])[:, is_free] * size[places[owner]]
        np.put_along_axis(matrix, places[owner], np.nan_to_num(gradient) * weight[:, None], axis=1)
        return matrix

    def residuals(unknowns: Floats) -> Floats:
        misses: Floats = np.nan_to_num((rows(unknowns)[-1] - curves.y) * weight, nan=FAR)
        return misses

    from scipy.optimize import least_squares  # slow to import, and few fits are joint

    solver: Any = least_squares
    found = solver(
        residuals,
        first.clip(least, most) / size,
        jacobian,
        (least / size, most / size),
        ftol=TOLERANCE,
        xtol=TOLERANCE,
        gtol=TOLERANCE,
        max_nfev=MOST_EVALUATIONS,
    )
    degrees = curves.x.size - first.size
    _, strengths, directions = np.linalg.svd(found.jac, full_matrices=False)
    root = directions / strengths.clip(min=1e-12 * strengths[0])[:, None] * size
    root *= np.sqrt(2 * found.cost / degrees) if degrees else np.nan
    columns = np.zeros((len(curves), first.size + start.shape[1], start.shape[1]))
    columns[:, : first.size, is_free] = np.moveaxis(root[:, places], 0, 1)

    box = np.array([(each - origin) / factor for each in (lower, upper)])
    converged = np.full(len(curves), found.status > 0)
    fit = Regression.at(model, curves, parameters(found.x), box, converged, constants)
    apart = float((separate.solution.rss * scale.y_span**2).sum())
    joint = Joint(
        columns / factor[:, None],
        degrees,
        rss=2 * found.cost * scale.y_span.max() ** 2,
        separate_rss=apart,
        saved=int(tied.sum()) * (len(curves) - 1),
    )
    return replace(fit, joint=joint)
