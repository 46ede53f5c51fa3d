"""Jobs and results as the API sends them, for the reports."""

import numpy as np

import ogive

HOURS = np.linspace(0, 24, 49)
_RISE = 1 / (1 + np.exp(7 - HOURS))
_SHAPES = np.array([_RISE, _RISE * (1 - 0.7 / (1 + np.exp(17 - HOURS))), 0 * HOURS, HOURS * np.nan])
# Sigmoidal, double sigmoidal, no signal and an error.
READINGS = _SHAPES + np.random.default_rng(0).normal(0.1, 0.01, _SHAPES.shape)
WELLS = ["A1", "A2", "B1", "C3"]


def job(operation, **options):
    return {"operation": operation, "provenance": {"version": "1", "options": options}}


def analysed(operation, x=HOURS, y=READINGS, ids=WELLS, **options):
    """A job and its results."""
    arguments = (y,) if operation == "distribution" else (x, y)
    results = getattr(ogive, operation)(*arguments, **options)
    pairs = zip(results, ids, strict=True)
    return job(operation, **options), [r.model_dump(mode="json") | {"id": i} for r, i in pairs]


def failed(name="A1", **fields):
    error = {"code": "too_few_points", "message": "Too few readings."}
    return {"id": name, "metadata": {}, "status": "error", "error": error, "warnings": []} | fields


def forecast():
    """A job and a result whose forecast continues `HOURS`."""
    steps = {"x": [24.5, 25.0], "y": [1.1, 1.2], "low": [1.0, 0.9], "high": [1.3, 1.5]}
    crossing = {"value": 24.75, "stderr": None, "low": 24.0, "high": None}
    result = failed(status="ok", error=None, forecast=steps, metrics={"x_at_threshold": crossing})
    return job("forecast", horizon=2, threshold=1.15), [result]
