"""The network: from features and analogues to the quantiles of a culture's future.

`python -m training` makes its weights. It is a perceptron with residual blocks.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.assays.growth.analogues import POOLS, STATISTICS
from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel
from ogive.operations.forecast.culture.axes import DEVIATES, KNOTS, MEDIAN, compressed
from ogive.operations.forecast.culture.features import Sight

WEIGHTS = "weights.npz"
BLOCKS = 3
TARGETS = KNOTS + 1  # a reading at each knot, and the highest level of the run
OUTPUTS = TARGETS * (DEVIATES.size + POOLS) + 1
EVIDENCE = 1e-3  # analogues of less weight are as good as none

Singles = NDArray[np.float32]


class Belief(NamedTuple):
    quantiles: Any  # [series, target, quantile], of the compressed change
    log_odds: Any  # that a series in unknown units is a culture at all


def inputs(sight: Sight, analogues: Floats | None = None) -> Singles:
    """The analogues' mean changes come last."""
    analogues = (
        np.zeros((len(sight.y), POOLS, STATISTICS, KNOTS)) if analogues is None else analogues
    )
    scale = sight.scale[:, None, None]
    mean, deviation, weight = analogues.transpose(2, 0, 1, 3)
    parts = np.log1p(weight / EVIDENCE), compressed(deviation / abs(scale))
    # Analogues are sketched as rises, whichever way they go.
    columns = (each.reshape(len(scale), -1) for each in (*parts, compressed(mean / abs(scale))))
    return np.hstack((sight.features, *columns), dtype=np.float32)


def forward(given: Any, apply: Callable[[str, Any], Any], xp: Any = np) -> Belief:
    """Written for NumPy's arrays and, in training, for PyTorch's: `xp` is either library."""
    state = apply("first", given)
    for block in range(BLOCKS):
        state = state + apply(f"down{block}", apply(f"up{block}", state).clip(min=0))
    outputs = apply("last", state)
    table = outputs[:, :-1].reshape(len(given), TARGETS, -1)
    gaps, trust = table[..., : DEVIATES.size], table[..., DEVIATES.size :]

    # It says how far to follow each pool of analogues, and what to add to that.
    changes = given[:, -POOLS * KNOTS :].reshape(len(given), POOLS, KNOTS)
    changes = xp.concat((changes, xp.amax(changes, 2)[..., None]), 2).swapaxes(1, 2)
    median = gaps[..., MEDIAN] + (trust * changes).sum(2)
    # Positive gaps keep the quantiles in order.
    steps = xp.exp(gaps.clip(max=3) - 2).cumsum(2)
    before = xp.concat((steps[..., :1] * 0, steps[..., :-1]), 2)
    below = before[..., :MEDIAN] - before[..., MEDIAN : MEDIAN + 1]
    above = steps[..., MEDIAN:] - steps[..., MEDIAN : MEDIAN + 1]
    return Belief(median[..., None] + xp.concat((below, above), 2), outputs[:, -1])


def believe(sight: Sight, analogues: Floats | None) -> Belief:
    return forward(inputs(sight, analogues), layer)


@cache
def _weights() -> dict[str, Singles]:
    """Each layer's matrix, with its biases as the last row."""
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as stored:
        return {name: matrix.astype(np.float32) for name, matrix in stored.items()}


def layer(name: str, given: Singles) -> Singles:
    matrix = _weights()[name]
    outputs = np.empty((len(given), matrix.shape[1]), np.float32)
    _multiply(given, matrix, outputs)
    return outputs


@kernel()
def _multiply(given: Singles, matrix: Singles, outputs: Singles) -> None:
    """BLAS would round a row differently according to how many rows come with it."""
    for row in range(given.shape[0]):
        total = outputs[row]
        for j in range(total.size):
            total[j] = matrix[-1, j]
        for i in range(given.shape[1]):
            value, weights = given[row, i], matrix[i]
            if value != 0:
                for j in range(total.size):
                    total[j] += value * weights[j]
