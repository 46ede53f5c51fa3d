"""Ogive categorizes laboratory curves. Importing it loads neither numba nor SciPy."""

from ogive.api import categorize
from ogive.schemas.categorize import CategorizeResult
from ogive.schemas.results import Estimate, Fit
from ogive.version import __version__

__all__ = ["CategorizeResult", "Estimate", "Fit", "__version__", "categorize"]
