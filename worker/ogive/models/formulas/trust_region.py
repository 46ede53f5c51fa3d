"""Fit one curve with lmfit. Its trust region follows a bent valley that the solver creeps along."""

from contextlib import suppress
from typing import Any

import lmfit
import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.curves import Curves
from ogive.numerics.solver.interface import Evaluate

TOLERANCE = 1e-15


def by_lmfit(
    evaluate: Evaluate, constants: Floats, curve: Curves, known: Floats, evaluations: int
) -> tuple[Floats, float, bool]:
    """From rows of the start and the bounds: the best point, its RSS, and whether it converged."""
    point, free = known[0].copy(), known[1] < known[2]
    best, least, rows = point.copy(), np.inf, np.empty((point.size + 1, curve.x.size))
    unknowns = lmfit.Parameters()
    for number, (start, lower, upper) in enumerate(known.T[free]):
        unknowns.add(f"p{number}", start, min=lower, max=upper)

    def residuals(current: Any) -> Floats:
        nonlocal best, least
        point[free] = [unknown.value for unknown in current.values()]
        evaluate(np.append(point, constants), curve.x, rows)
        errors: Floats = (rows[-1] - curve.y) * curve.weight
        # When lmfit runs out of evaluations it returns the last point, which need not be best.
        if (rss := float(errors @ errors)) < least:
            best, least = point.copy(), rss
        return errors

    def jacobian(current: Any) -> Floats:
        residuals(current)
        gradient: Floats = rows[:-1][free] * curve.weight
        return gradient.T

    # SciPy refuses a start that is not finite, and a Jacobian that has overflowed.
    with suppress(ValueError, np.linalg.LinAlgError):
        found = lmfit.Minimizer(residuals, unknowns, nan_policy="propagate").least_squares(
            max_nfev=evaluations,
            jac=jacobian,
            ftol=TOLERANCE,
            xtol=TOLERANCE,
            gtol=None,
            x_scale="jac",
        )
        return best, least, bool(found.success) and not found.aborted
    return best, least, False
