"""Variable projection: a sum as a function of its rates and centres alone.

For given `shapes` (rate, centre, rate, centre, ...) the offset and weights follow from linear least
squares, so the solver is shown the best fit that those shapes allow, with Kaufman's (1975)
Jacobian: the usual one less its part within the span of the components.

A component is scaled by 1 / g(rate), so that its weight is about its height over the range of x.
The penalty on each weight is one more reading of 0, and the weight is read off that residual.
"""

from typing import NamedTuple

from ogive.models.scurve.shape import root
from ogive.numerics.arrays import Floats, Integers
from ogive.numerics.jit import LANES, kernel
from ogive.numerics.solver.linear_algebra import new_rows, orthonormalise, remove_span

# The rows of a table, which the solver carries as its x. TARGET is the weighted y, and BASIS the
# first of the scratch rows: one for the offset and one for each component. Column j is the penalty
# on basis row j, and the readings come last.
X, WEIGHT, TARGET, PENALTY, BASIS = range(5)
STRIDE = 2 * LANES  # of these loops; an odd end would cost as much as the rest
# The offset is penalised too: by nothing to speak of, or enough to hold it at 0.
FREE, HELD = 1e-30, 1e30


class Readings(NamedTuple):
    """The fields of `Curves`, and the penalties on each curve's weights and on the offsets."""

    offsets: Integers
    x: Floats
    y: Floats
    weight: Floats
    penalty: Floats
    offset_penalty: float


@kernel(allocates=True)
def new_table(readings: Readings, curve: int, count: int) -> Floats:
    """For `count` components."""
    first, end = readings.offsets[curve], readings.offsets[curve + 1]
    width = (end - first + count + STRIDE) // STRIDE * STRIDE
    table = new_rows(BASIS + count + 1, width)
    for column in range(width):
        i = max(column + end - width, first)
        weight = readings.weight[i] if column + end - width >= first else 0.0
        table[X, column], table[WEIGHT, column] = readings.x[i], weight
        table[TARGET, column] = weight * readings.y[i]
    for j in range(count + 1):
        table[PENALTY, j] = readings.penalty[curve] if j else readings.offset_penalty
    return table


@kernel()
def fill_component(
    table: Floats, rate: float, center: float, column: Floats, by_rate: Floats, by_center: Floats
) -> None:
    """A scaled and weighted component, and its derivatives."""
    height, height_slope = root(rate)
    shrink = 1 / height
    for i in range(column.size):
        distance, weight = table[X, i] - center, table[WEIGHT, i] * shrink
        g, slope = root(rate * distance)
        column[i] = weight * g
        by_rate[i] = weight * (slope * distance - g * height_slope * shrink)
        by_center[i] = -weight * slope * rate


@kernel()
def fit_weights(shapes: Floats, table: Floats, rows: Floats) -> None:
    """Leave an orthonormal basis in the table, and the fit less its target in the last row."""
    count = shapes.size // 2
    basis, misfit = table[BASIS : BASIS + count + 1], rows[2 * count]
    for i in range(misfit.size):
        basis[0, i], misfit[i] = table[WEIGHT, i], -table[TARGET, i]
    for j in range(count):
        rate, center = shapes[2 * j], shapes[2 * j + 1]
        fill_component(table, rate, center, basis[j + 1], rows[2 * j], rows[2 * j + 1])
    for j in range(count + 1):
        basis[j, j] = table[PENALTY, j]
    orthonormalise(basis)
    remove_span(basis, rows[2 * count : 2 * count + 1])


@kernel()
def evaluate_projected(shapes: Floats, packed: Floats, rows: Floats) -> None:
    """A model of readings that are all 0, whose x is a flattened table."""
    table = packed.reshape((packed.size // rows.shape[1], rows.shape[1]))
    fit_weights(shapes, table, rows)
    for j in range(shapes.size):
        component = j // 2 + 1
        weight = rows[shapes.size, component] / table[PENALTY, component]
        for i in range(rows.shape[1]):
            rows[j, i] *= weight
    remove_span(table[BASIS:], rows[: shapes.size])


@kernel()
def full_parameters(
    shapes: Floats, table: Floats, rows: Floats, parameters: Floats
) -> tuple[float, float]:
    """Fill in the parameters that `shape.evaluate` takes.

    Returns the RSS without the penalties, and the lag-one correlation of the residuals.
    """
    fit_weights(shapes, table, rows)
    count = shapes.size // 2
    misfit = rows[2 * count]
    parameters[0] = misfit[0] / table[PENALTY, 0]
    for j in range(count):
        rate = shapes[2 * j]
        parameters[3 * j + 1] = misfit[j + 1] / table[PENALTY, j + 1] / root(rate)[0]
        parameters[3 * j + 2], parameters[3 * j + 3] = rate, shapes[2 * j + 1]
    rss = products = before = 0.0
    for i in range(count + 1, misfit.size):
        rss, products, before = rss + misfit[i] ** 2, products + misfit[i] * before, misfit[i]
    return rss, products / rss if rss else 0.0
