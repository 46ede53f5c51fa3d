"""Simulated cultures with a known rate and lag, and the Gaussian process that is their rival."""

import contextlib
import importlib.util
import io

import numpy as np

from ogive.assays.growth import GROWTH
from ogive.experiment.wells import Wells
from ogive.operations.cleaning import clean
from ogive.operations.examination import examine
from ogive.operations.results import Results
from ogive.schemas.requests import AssayOptions

STEPS = 3000
# The share of its highest specific rate at which a culture grows, by its share of the yield.
LAWS = {
    "logistic": lambda n: 1 - n,
    "monod": lambda n: 1.02 * (1 - n) / (1.02 - n),
    "oxygen": lambda n: (1 - n**4) / np.hypot(1, n / 0.2),
    "diauxic": lambda n: (1 - n**8) * (1 if n < 0.4 else 0.04 if n < 0.44 else 0.35),
    "death": lambda n: 1 - n**3,
}


def simulate(count, seed):
    """With Baranyi's lag, and correlated noise that grows with the signal, to three decimals."""
    random = np.random.default_rng(seed)
    return [_culture(list(LAWS)[i % len(LAWS)], random) for i in range(count)]


def _culture(family, random):
    rate, top = random.uniform(0.2, 1.3), random.uniform(0.4, 1.4)
    inoculum, work = np.exp(random.uniform(*np.log([0.003, 0.08]))), random.uniform(0.01, 4)
    t = np.linspace(0, (work + np.log(top / inoculum)) * random.uniform(2, 3) / rate, STEPS)
    log_n, is_dying = np.full(STEPS, np.log(inoculum)), False
    for i, awake in enumerate(1 / (1 + np.expm1(work) * np.exp(-rate * t[:-1]))):
        n = min(np.exp(log_n[i]) / top, 1)
        is_dying |= family == "death" and n > 0.98
        log_n[i + 1] = log_n[i] + t[1] * rate * (-0.08 if is_dying else awake * LAWS[family](n))
    slopes = np.diff(log_n) / t[1]
    fastest = slopes.argmax()

    hours = np.arange(0, t[-1], random.choice([1 / 12, 1 / 6, 1 / 4, 1 / 3]))
    n, blank = np.exp(np.interp(hours, t, log_n)), round(random.uniform(0.04, 0.1), 3)
    noise, correlation = random.normal(size=hours.size), random.uniform(0, 0.6)
    for i in range(1, hours.size):
        noise[i] = correlation * noise[i - 1] + np.sqrt(1 - correlation**2) * noise[i]
    od = (
        blank
        + n
        + noise * np.hypot(random.uniform(0.0003, 0.0015), random.uniform(0.003, 0.015) * n)
    )
    return {
        "family": family,
        "hours": hours.tolist(),
        "od": od.round(3).tolist(),
        "blank": blank,
        "growth_rate": slopes[fastest],
        "lag": t[fastest] - (log_n[fastest] - log_n[0]) / slopes[fastest],
    }


def estimate(curves):
    """Ogive's estimator without any fit, which is the work that the process does."""
    x = np.concatenate([each["hours"] for each in curves])
    y = np.concatenate([np.subtract(each["od"], each["blank"]) for each in curves])
    offsets = np.cumsum([0, *(len(each["od"]) for each in curves)])
    wells = Wells([""] * len(curves), [{}] * len(curves), offsets, x, y, np.ones(x.size))
    results = Results(wells)
    return examine(results, *clean(wells, results.notices), GROWTH, AssayOptions(blank=0))


def has_gaussian_process():
    return importlib.util.find_spec("gaussianprocessderivatives") is not None


def gaussian_process(curve):
    """The highest slope of ln N by the method of Swain et al. 2016, with a Matérn kernel."""
    from gaussianprocessderivatives import maternGP

    x, n = np.array(curve["hours"]), np.subtract(curve["od"], curve["blank"])
    x, log_n = x[n > 0], np.log(n[n > 0])
    with contextlib.redirect_stdout(io.StringIO()):
        process = maternGP({0: (-5, 5), 1: (-4, 4), 2: (-5, 2)}, x, log_n)
        process.findhyperparameters()
        process.predict(x, derivs=1)
    return process.df.max()
