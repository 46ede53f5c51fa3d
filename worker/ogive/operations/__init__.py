"""The registry of operations. Their numerical code is imported only when one is run."""

from ogive.operations.categorize.schemas import (
    CategorizeOptions,
    CategorizeRequest,
    CategorizeResult,
)
from ogive.operations.distribution.schemas import (
    DistributionOptions,
    DistributionRequest,
    DistributionResult,
)
from ogive.operations.fit.schemas import FitOptions, FitRequest, FitResult
from ogive.operations.forecast.schemas import ForecastOptions, ForecastRequest, ForecastResult
from ogive.operations.forecast.survey import survey
from ogive.operations.operation import Operation

__all__ = ["CATEGORIZE", "DISTRIBUTION", "FIT", "FORECAST", "OPERATIONS", "Operation"]

CATEGORIZE = Operation(
    name="categorize",
    description="Call each time course no_signal, sigmoidal, double_sigmoidal or ambiguous.",
    request=CategorizeRequest,
    options=CategorizeOptions,
    result=CategorizeResult,
    function="ogive.operations.categorize.run:categorize",
    tally="category",
    seconds_per_point=1e-7,
    warm_up_options=({}, {"detail": True}),
)

FIT = Operation(
    name="fit",
    description="Fit a model to each series, and measure its curve with intervals.",
    request=FitRequest,
    options=FitOptions,
    result=FitResult,
    function="ogive.operations.fit.run:fit",
    tally="fit.model",
    seconds_per_point=1e-7,
    warm_up_options=(
        {},
        {"model": "scurve"},
        {"model": "5pl", "loss": "robust", "at": [0]},
        {"model": "formula", "formula": "a * x", "parameters": {"a": {"start": 1}}},
        {"model": "scurve", "centers": "steepest", "components": 1, "anchored": True},
    ),
)

DISTRIBUTION = Operation(
    name="distribution",
    description="Estimate the density, quantiles and modes of each sample.",
    request=DistributionRequest,
    options=DistributionOptions,
    result=DistributionResult,
    function="ogive.operations.distribution.run:distribution",
    tally="status",
    seconds_per_point=1e-7,
    warm_up_options=({"at": [0]}, {"raw": True}),
)

FORECAST = Operation(
    name="forecast",
    description="Continue each series, with a band, its plateau and when it crosses a threshold.",
    request=ForecastRequest,
    options=ForecastOptions,
    result=ForecastResult,
    function="ogive.operations.forecast.run:forecast",
    tally="status",
    seconds_per_point=1e-5,
    warm_up_options=({"horizon": 1, "threshold": 0}, {"horizon": 1, "period": 2}),
    survey=survey,
)

OPERATIONS = {operation.name: operation for operation in (CATEGORIZE, FIT, DISTRIBUTION, FORECAST)}
