"""Ogive categorizes, fits and forecasts laboratory curves.

Importing it loads neither numba nor SciPy.
"""

from ogive.api import categorize, distribution, fit, forecast
from ogive.schemas.categorize import CategorizeResult
from ogive.schemas.distribution import DistributionResult
from ogive.schemas.fit import FitResult
from ogive.schemas.forecast import ForecastResult
from ogive.schemas.results import Estimate, Fit
from ogive.version import __version__

__all__ = [
    "CategorizeResult",
    "DistributionResult",
    "Estimate",
    "Fit",
    "FitResult",
    "ForecastResult",
    "__version__",
    "categorize",
    "distribution",
    "fit",
    "forecast",
]
