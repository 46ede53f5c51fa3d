"""The kinds of array that the library passes around."""

from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

# All are float64, but NumPy's and SciPy's type hints lose the width in mixed arithmetic.
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def everything(flags: NDArray[Any]) -> bool:
    """As `all`, which takes four times as long on a few flags."""
    return bool(np.count_nonzero(flags) == flags.size)


def boxed(values: Floats) -> NDArray[np.object_]:
    """As Python's numbers, with None for what is not finite."""
    objects = values.astype(object)
    objects[~np.isfinite(values)] = None
    return objects


def nullable(values: Floats) -> list[Any]:
    """Nested lists, with None for what is not finite."""
    lists: list[Any] = (values if everything(np.isfinite(values)) else boxed(values)).tolist()
    return lists


def json_array(values: Floats) -> bytes:
    """Flat, with null for what is not finite. No number becomes a Python object on the way."""
    return orjson.dumps(values.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)


def repeated(values: Floats, size: int) -> Floats:
    """A new array. As `np.resize`, which is slow to repeat a few values many times."""
    return values[None].repeat(-(-size // max(values.size, 1)), axis=0).ravel()[:size]
