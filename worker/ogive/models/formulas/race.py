"""Move many starts downhill side by side, just far enough to rank them.

A formula costs about as much for all its starts as for one, so they share each evaluation. The
steps are Levenberg and Marquardt's, clipped to the bounds.
"""

from collections.abc import Callable

import numpy as np

from ogive.numerics.arrays import Floats

# From [start, parameter] to the residuals as [start, place] and their [start, parameter, place].
Linearised = Callable[[Floats], tuple[Floats, Floats]]

TOLERANCE = 1e-6
FIRST_DAMPING, LEAST_DAMPING, MAX_DAMPING = 1e-2, 1e-12, 1e12
EASING, STIFFENING = 0.2, 4.0  # of the damping, after a step that gained and one that did not


def race(
    linearised: Linearised, starts: Floats, lower: Floats, upper: Floats, steps: int
) -> Floats:
    """Where each start ends."""
    ends, running, points = starts.copy(), np.arange(len(starts)), starts
    residuals, jacobian = linearised(points)
    rss = np.square(residuals).sum(axis=1)
    damping, scales = np.full(len(starts), FIRST_DAMPING), np.zeros(starts.shape)
    identity = np.eye(starts.shape[1])
    for _ in range(steps):
        # Each row is scaled by the largest value it has had, so that no square overflows.
        scales = np.maximum(scales, np.abs(jacobian).max(axis=2))
        rows = jacobian / np.maximum(scales, np.finfo(float).tiny)[..., None]
        slope = (rows @ residuals[..., None])[..., 0]
        moves = np.where(slope < 0, points < upper, points > lower) & (scales > 0)
        curvature = (rows @ rows.mT) * (moves[:, :, None] & moves[:, None, :])
        damped = curvature + (damping * residuals.shape[1])[:, None, None] * identity
        step = np.linalg.solve(damped, slope[..., None])[..., 0]
        trial = np.where(moves, points - step / scales, points).clip(lower, upper)

        new_residuals, new_jacobian = linearised(trial)
        new_rss = np.square(new_residuals).sum(axis=1)
        gain = rss - new_rss
        gained = gain > 0
        ends[running[gained]], rss[gained] = trial[gained], new_rss[gained]
        residuals[gained], jacobian[gained] = new_residuals[gained], new_jacobian[gained]
        damping = np.maximum(damping * np.where(gained, EASING, STIFFENING), LEAST_DAMPING)

        hope = np.fmax(gain, (step * slope * moves).sum(axis=1))
        goes_on = (hope > TOLERANCE * rss) & (damping < MAX_DAMPING)
        if not goes_on.all():
            state = running, residuals, jacobian, rss, damping, scales
            running, residuals, jacobian, rss, damping, scales = (each[goes_on] for each in state)
            if not running.size:
                break
        points = ends[running]
    return ends
