import sys
from functools import cache
from importlib.metadata import version

__version__ = "0.1.0"

# Those whose arithmetic a result depends on.
_LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "lmfit",
    "xgboost" if sys.platform == "darwin" else "xgboost-cpu",
)


@cache
def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
