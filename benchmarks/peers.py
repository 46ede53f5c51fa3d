"""The fastest other ways known to fit both of sicegar's models, each given its best.

Both get analytic or automatic Jacobians, compiled code, sicegar's bounds through a sine mapping and
2 + 6 of Ogive's starts from the data. Their tolerances are the loosest tried at which they reach as
many optima as Ogive. They only fit: no tests, intervals or result objects.
"""

import os

import numba
import numpy as np
from scipy.optimize import leastsq

from ogive.models import double_sigmoid, logistic
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import scaled
from ogive.operations.categorize.rules import SICEGAR

MODELS = (logistic.LOGISTIC, double_sigmoid.DOUBLE_SIGMOID)
MINPACK_TOLERANCE = 1e-5
OPTIMISTIX_TOLERANCE, OPTIMISTIX_STEPS = 1e-4, 50
# In place of a guess that does not apply to a curve.
SICEGAR_START = (0, 1, 1, 0.33, 1, 0.29, 0)


def problems(x, rows):
    """Scaled x and y, and for each model its lower bounds, widths and sine-mapped starts."""
    offsets = np.arange(len(rows) + 1) * x.size
    readings = Curves(offsets, np.tile(x, len(rows)), rows.ravel(), np.ones(rows.size))
    curves, _ = scaled(readings, from_first_reading=False)
    single = logistic.LOGISTIC.guess(curves)
    double = double_sigmoid.guess(curves)[:, :6]
    double[np.isnan(double[..., 0])] = SICEGAR_START
    setups = []
    for model, guesses in zip(MODELS, (single, double), strict=True):
        lower, upper = np.array([SICEGAR.ranges[name] for name in model.parameters])[1:].T
        share = np.clip((guesses[..., 1:] - lower) / (upper - lower), 0.01, 0.99)
        setups.append((lower.copy(), upper - lower, np.arcsin(2 * share - 1)))
    return curves.x[: x.size], curves.y.reshape(rows.shape), setups


def _minpack_callbacks(evaluate):
    @numba.njit
    def rows_at(angles, x, lower, width):
        parameters = np.zeros(angles.size + 1)  # sicegar's baseline is fixed
        parameters[1:] = lower + width * (np.sin(angles) + 1) / 2
        rows = np.empty((parameters.size + 1, x.size))
        evaluate(parameters, x, rows)
        return rows

    @numba.njit
    def residuals(angles, x, y, lower, width):
        return rows_at(angles, x, lower, width)[-1] - y

    @numba.njit
    def jacobian(angles, x, y, lower, width):
        return rows_at(angles, x, lower, width)[1:-1] * (width * np.cos(angles) / 2)[:, None]

    return residuals, jacobian


_CALLBACKS = [_minpack_callbacks(model.evaluate) for model in MODELS]


def minpack(x, rows, setups):
    """SciPy's `leastsq`. Returns the lowest scaled RSS as [model, curve]."""
    rss = np.full((2, len(rows)), np.inf)
    for model, ((residuals, jacobian), (lower, width, starts)) in enumerate(
        zip(_CALLBACKS, setups, strict=True)
    ):
        for curve, y in enumerate(rows):
            for start in starts[curve]:
                data = x, y, lower, width
                angles, _ = leastsq(
                    residuals,
                    start,
                    data,
                    jacobian,
                    col_deriv=True,
                    ftol=MINPACK_TOLERANCE,
                    maxfev=100,
                )
                errors = residuals(angles, *data)
                rss[model, curve] = min(rss[model, curve], errors @ errors)
    return rss


def optimistix_solver():
    """Optimistix's Levenberg-Marquardt under `jit` and `vmap`, with the signature of `minpack`."""
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    import jax
    import jax.numpy as jnp
    import optimistix
    from jax.nn import log_sigmoid, sigmoid

    jax.config.update("jax_enable_x64", True)

    def single(parameters, x):
        amplitude, rate, center = parameters
        return amplitude * sigmoid(rate * (x - center))

    def double(parameters, x):
        amplitude, rate, center, fall, distance, final = parameters
        ratio = jnp.log(rate / fall)
        peak = (ratio + fall * distance) / (rate + fall)
        for _ in range(4):
            excess = ratio + log_sigmoid(-rate * peak) - log_sigmoid(fall * (peak - distance))
            peak += excess / (
                rate * sigmoid(rate * peak) + fall * sigmoid(fall * (distance - peak))
            )
        peak, s = jax.lax.stop_gradient(peak), x - center
        pulse = sigmoid(rate * s) * sigmoid(fall * (distance - s))
        pulse /= sigmoid(rate * peak) * sigmoid(fall * (distance - peak))
        return amplitude * jnp.where(s > peak, final + (1 - final) * pulse, pulse)

    def compiled(model):
        solver = optimistix.LevenbergMarquardt(
            OPTIMISTIX_TOLERANCE, OPTIMISTIX_TOLERANCE, linear_solver=_normal_cholesky()
        )

        def one(start, x, y, lower, width):
            def residuals(angles, _):
                return model(lower + width * (jnp.sin(angles) + 1) / 2, x) - y

            found = optimistix.least_squares(
                residuals, solver, start, max_steps=OPTIMISTIX_STEPS, throw=False
            )
            return jnp.sum(residuals(found.value, None) ** 2)

        over_starts = jax.vmap(one, (0, None, None, None, None))
        return jax.jit(jax.vmap(over_starts, (0, None, 0, None, None)))

    fits = compiled(single), compiled(double)

    def solve(x, rows, setups):
        return np.array(
            [
                np.nanmin(fit(starts, x, rows, lower, width), axis=1)
                for fit, (lower, width, starts) in zip(fits, setups, strict=True)
            ]
        )

    return solve


def _normal_cholesky():
    import lineax

    return lineax.Normal(lineax.Cholesky())
