"""Ogive categorizes, fits and forecasts laboratory curves.

Importing it loads neither numba nor SciPy.
"""

from ogive.analysis import Analysis
from ogive.api import categorize, distribution, fit, forecast, read
from ogive.experiment.experiment import Experiment
from ogive.fitting.curve import FittedCurve
from ogive.operations.categorize.schemas import CategorizeResult
from ogive.operations.distribution.schemas import DistributionResult
from ogive.operations.fit.schemas import FitResult
from ogive.operations.forecast.schemas import ForecastResult
from ogive.schemas.results import Estimate, Fit
from ogive.version import __version__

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
