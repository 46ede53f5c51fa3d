"""The peer of each analysis. It only finds the curve, while Ogive's time includes every interval.

A peer is given one series, and returns the call that is to be timed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import lmfit
import numba
import numpy as np
from scipy import stats
from scipy.optimize import leastsq

from benchmarks import cultures, peers
from benchmarks.forecast_sets import Case
from benchmarks.scurve_paper import paper_rss
from ogive.models.catalogue import CATALOGUE
from ogive.models.least_squares import guesses_for
from ogive.numerics.curves import Curves
from ogive.numerics.scaling import scaled

FORMULA = "baseline + amplitude / (1 + exp(-rate * (x - center)))"
FORMULA_STARTS = {"baseline": 0.1, "amplitude": 1.0, "rate": 0.5, "center": 12.0}
HORIZON = 24
DENSITY_POINTS = 256


@dataclass(frozen=True)
class Peer:
    description: str
    prepare: Callable  # of x, y and the period
    gives_rss: bool = False  # the call returns an RSS that Ogive's must match
    most_points: float = np.inf


def _categorize(x, y, period):
    return partial(peers.minpack, *peers.problems(x, y[None]))


@cache
def _callbacks(evaluate):
    @numba.njit
    def jacobian(parameters, x, y):
        block = np.empty((parameters.size + 1, x.size))
        evaluate(parameters, x, block)
        return block[:-1]

    @numba.njit
    def residuals(parameters, x, y):
        block = np.empty((parameters.size + 1, x.size))
        evaluate(parameters, x, block)
        return block[-1] - y

    return residuals, jacobian


def _minpack(names, x, y, period):
    problems = []
    for model in map(CATALOGUE.get, names):
        readings = Curves(np.array([0, x.size]), x, y, np.ones(x.size))
        curve, scale = scaled(readings, log_x=model.doses)
        (starts,) = guesses_for(model, curve, both_ways=False)
        data, span = (curve.x, curve.y), scale.y_span[0]
        problems += [(*_callbacks(model.evaluate), s, data) for s in starts if not np.isnan(s[0])]

    def lowest_rss():
        lowest = np.inf
        for residuals, jacobian, start, data in problems:
            errors = residuals(leastsq(residuals, start, data, jacobian, col_deriv=True)[0], *data)
            lowest = min(lowest, errors @ errors)
        return lowest * span**2

    return lowest_rss


def _logistic_errors(parameters, x, y):
    baseline, amplitude, rate, center = parameters.valuesdict().values()
    return baseline + amplitude / (1 + np.exp(-rate * (x - center))) - y


def _lmfit(x, y, period):
    starts = lmfit.create_params(**FORMULA_STARTS)
    return lambda: lmfit.minimize(_logistic_errors, starts, args=(x, y)).chisqr


def _paper(x, y, period):
    return partial(paper_rss, x, y, components=3, starts=1)


def _kernel_density(x, y, period):
    return lambda: stats.gaussian_kde(y)(np.linspace(y.min(), y.max(), DENSITY_POINTS))


def _gaussian_process(x, y, period):
    return partial(
        cultures.gaussian_process, {"hours": x, "od": y, "blank": min(y.min(), 0) - 0.01}
    )


def _statsforecast(x, y, period):
    from benchmarks.forecast_peers import forecast  # only it needs the extra `benchmark`

    ahead = np.zeros(HORIZON)
    return partial(forecast, "MSTL", Case("", y, ahead, ahead, period=period))


CATEGORIZE = Peer("SciPy's MINPACK on both models, as in `benchmarks/peers.py`", _categorize)
DISTRIBUTION = Peer(f"SciPy's `gaussian_kde` at {DENSITY_POINTS} places", _kernel_density)
# Its time grows with the cube of the readings: 5,000 take it five minutes.
GROWTH = Peer("the Gaussian process of Swain et al. 2016", _gaussian_process, most_points=1000)
FORECAST = Peer("statsforecast's AutoETS, or its MSTL if given a period", _statsforecast)


def for_model(name):
    if name == "formula":
        return Peer("lmfit, from the same start", _lmfit, gives_rss=True)
    if name == "scurve":
        return Peer("the paper's method in lmfit, with 3 components and only one start", _paper)
    if name == "auto":
        compiled = [e.name for e in CATALOGUE.values() if e.ranked and e.parameters]
        return Peer("SciPy's MINPACK on each candidate but `scurve`", partial(_minpack, compiled))
    description = "SciPy's MINPACK, with Ogive's starts, compiled function and Jacobian"
    return Peer(description, partial(_minpack, [name]), gives_rss=True)
