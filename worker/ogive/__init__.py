"""Ogive categorizes, fits and forecasts laboratory curves.

Importing it loads neither numba nor SciPy, nor what only files and reports need.
"""

from typing import TYPE_CHECKING

from ogive.api import categorize, distribution, fit, forecast, read
from ogive.experiment.experiment import Experiment
from ogive.fitting.curve import FittedCurve
from ogive.operations.categorize.schemas import CategorizeResult
from ogive.operations.distribution.schemas import DistributionResult
from ogive.operations.fit.schemas import FitResult
from ogive.operations.forecast.schemas import ForecastResult
from ogive.schemas.results import Estimate, Fit
from ogive.version import __version__

if TYPE_CHECKING:
    from ogive.analysis import Analysis

__all__ = [
    "Analysis",
    "CategorizeResult",
    "DistributionResult",
    "Estimate",
    "Experiment",
    "Fit",
    "FitResult",
    "FittedCurve",
    "ForecastResult",
    "__version__",
    "categorize",
    "distribution",
    "fit",
    "forecast",
    "read",
]


def __getattr__(name: str) -> object:
    if name != "Analysis":
        raise AttributeError(f"module 'ogive' has no attribute {name!r}")
    from ogive.analysis import Analysis

    return Analysis
