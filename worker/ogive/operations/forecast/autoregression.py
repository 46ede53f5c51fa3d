"""The stack of linear-regression features, and the recursive forecast from it.

Feature j of the paper's stack regresses the next value on m lags, their differences and the
features before it. That is the least-squares autoregression of order m + j, so one QR factorisation
of 2m lags gives all m features. Their mean is again an autoregression.
"""

import math

import numpy as np

from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import kernel
from ogive.numerics.points import copy
from ogive.numerics.solver.linear_algebra import dot, row_product

MAX_ROWS = 4_000  # older readings add time, and hardly any precision
# Normal equations are far quicker, but square a condition number that is huge on smooth curves.
# With at least this ridge it is small enough.
STEADYING_RIDGE = 1e-4
NO_RIDGE = 1e-24  # only keeps an exact recurrence of lower order from dividing by zero
EXACT_FIT = 1e-6  # of the variance
ROOT_BISECTIONS = 24


@kernel(allocates=True)
def _triangle_by_projection(z: Floats, size: int, ridge: float, intercept: bool) -> Floats:
    """By modified Gram-Schmidt, which is backward stable (Björck 1967)."""
    count = min(z.size - size + 1, MAX_ROWS)
    first = z.size - count
    columns = np.zeros((size + 1, count + size))
    for i in range(count):
        columns[0, i], columns[size, i] = 1.0 if intercept else 0.0, z[first + i]
    columns[0, count] = 0.0 if intercept else 1.0
    for lag in range(1, size):
        for i in range(count):
            columns[lag, i] = z[first + i - lag]
        columns[lag, count + lag] = math.sqrt(ridge * count)
    triangle = np.zeros((size, size + 1))
    for j in range(size):
        square = row_product(columns, j, j)
        for k in range(j + 1, size + 1):
            overlap = triangle[j, k] = row_product(columns, j, k) / square
            for i in range(count + j + 1):
                columns[k, i] -= overlap * columns[j, i]
    return triangle


@kernel(allocates=True)
def _triangle_by_elimination(z: Floats, size: int, ridge: float, intercept: bool) -> Floats:
    """From the normal equations. Each product of two lags is its neighbour's, moved by one."""
    count = min(z.size - size + 1, MAX_ROWS)
    first, end = z.size - count, z.size
    triangle = np.zeros((size, size + 1))
    total = z[first:].sum()
    triangle[0, 0], triangle[0, size] = count, total * intercept
    for lag in range(1, size):
        total += z[first - lag] - z[end - lag]
        triangle[0, lag] = total * intercept
    for apart in range(size):
        product = dot(z[first:], z[first - apart : end - apart])
        if apart:
            triangle[apart, size] = product
        for lag in range(1, size - apart):
            product += z[first - lag] * z[first - lag - apart] - z[end - lag] * z[end - lag - apart]
            triangle[lag, lag + apart] = product
    for j in range(size):
        pivot = triangle[j, j] + (ridge * count if j else 0.0)
        for k in range(j + 1, size):
            factor, upper, lower = triangle[j, k] / pivot, triangle[j, k:], triangle[k, k:]
            for i in range(lower.size):
                lower[i] -= factor * upper[i]
        for k in range(j + 1, size + 1):
            triangle[j, k] /= pivot
    return triangle


@kernel(allocates=True)
def stacked_coefficients(z: Floats, order: int, ridge: float, intercept: bool) -> Floats:
    """The mean of the features for m = `order`: an intercept, then lags 1 to 2m."""
    size = 2 * order + 1
    # R of those columns and then the target, with its rows divided by their diagonal.
    if ridge >= STEADYING_RIDGE:
        triangle = _triangle_by_elimination(z, size, ridge, intercept)
    else:
        triangle = _triangle_by_projection(z, size, ridge, intercept)
    coefficients = np.zeros(size)
    for j in range(size - 1, -1, -1):
        # The share of the features that reach back as far as lag j.
        rest = triangle[j, size] * min((size - j) / order, 1.0)
        for k in range(j + 1, size):
            rest -= triangle[j, k] * coefficients[k]
        coefficients[j] = rest
    return coefficients


@kernel()
def _roots_within(coefficients: Floats, radius: float, work: Floats) -> bool:
    """The Schur-Cohn test: step the order down, and see each reflection stay below 1."""
    power = 1.0
    for lag in range(1, coefficients.size):
        power /= radius
        work[lag] = coefficients[lag] * power
    for last in range(coefficients.size - 1, 0, -1):
        reflection = work[last]
        if not abs(reflection) < 1:
            return False
        factor = 1 / (1 - reflection * reflection)
        for lag in range(1, last // 2 + 1):
            near, far = work[lag], work[last - lag]
            work[lag] = (near + reflection * far) * factor
            work[last - lag] = (far + reflection * near) * factor
    return True


@kernel(allocates=True)
def limit_roots(coefficients: Floats, z: Floats, radius: float) -> None:
    """Shrink all roots alike until none is beyond `radius`, keeping the next value of `z`."""
    work = np.zeros(coefficients.size)
    if _roots_within(coefficients, radius, work):
        return
    enough, too_little = 0.0, 1.0
    for _ in range(ROOT_BISECTIONS):
        shrink = (enough + too_little) / 2
        if _roots_within(coefficients, radius / shrink, work):
            enough = shrink
        else:
            too_little = shrink
    power = 1.0
    for lag in range(1, coefficients.size):
        power *= enough
        coefficients[0] += coefficients[lag] * (1 - power) * z[z.size - lag]
        coefficients[lag] *= power


@kernel(allocates=True)
def recurse(coefficients: Floats, z: Floats, steps: int) -> Floats:
    """Continue `z`, feeding each prediction back."""
    lags = coefficients.size - 1
    values = np.zeros(lags + steps)
    for i in range(lags):
        values[i] = z[z.size - lags + i]
    for i in range(lags, values.size):
        total = coefficients[0]
        for lag in range(1, lags + 1):
            total += coefficients[lag] * values[i - lag]
        values[i] = total
    return values[lags:]


@kernel(allocates=True)
def residuals(coefficients: Floats, z: Floats) -> Floats:
    """The one-step errors of the readings that were fitted."""
    errors = np.zeros(min(z.size - coefficients.size + 1, MAX_ROWS))
    first = z.size - errors.size
    for i in range(errors.size):
        errors[i] = z[first + i] - coefficients[0]
    for lag in range(1, coefficients.size):
        weight, lagged = coefficients[lag], z[first - lag :]
        for i in range(errors.size):
            errors[i] -= weight * lagged[i]
    return errors


@kernel(allocates=True)
def standardised(values: Floats, centered: bool) -> tuple[Floats, float, float]:
    """With a mean square of 1; also what was subtracted, and what the rest was divided by."""
    center, z = values.sum() / values.size if centered else 0.0, np.empty(values.size)
    for i in range(z.size):
        z[i] = values[i] - center
    size = math.sqrt(dot(z, z) / z.size)
    size = 1.0 if size == 0 else size
    for i in range(z.size):
        z[i] /= size
    return z, center, size


@kernel(allocates=True)
def limited_coefficients(
    z: Floats, order: int, ridge: float, intercept: bool, radius: float
) -> Floats:
    """The stack's, with no root beyond `radius` unless it has found the curve's own recurrence."""
    coefficients = stacked_coefficients(z, order, ridge, intercept)
    if ridge <= NO_RIDGE:
        errors = residuals(coefficients, z)
        if dot(errors, errors) <= EXACT_FIT * errors.size:
            return coefficients
    if radius < math.inf:
        limit_roots(coefficients, z, radius)
    return coefficients


@kernel(allocates=True)
def linear_forecasts(
    z: Floats, orders: Integers, ridge: float, intercept: bool, radius: float, steps: int
) -> Floats:
    """One row for each order."""
    rows = np.empty((orders.size, steps))
    for row in range(orders.size):
        path = recurse(limited_coefficients(z, orders[row], ridge, intercept, radius), z, steps)
        copy(path, rows[row])
    return rows
