"""Fresh curves. With one seed, a small set is the beginning of a larger one."""

import numpy as np
from scipy.special import expit

from benchmarks import forecast_sets, shapes
from benchmarks.fit_accuracy import TRUTHS
from benchmarks.survey.datasets import Dataset

HOURS = 24
NOISES = (0.01, 0.03, 0.05)  # as shares of a curve's height


def hours(points):
    return np.linspace(0, HOURS, points).round(6)


def doses(points):
    return np.append(0, np.geomspace(0.01, 100, points - 1)).round(6)


def cycles(points):
    return np.linspace(1, 45, points).round(6)


def degrees(points):
    return np.linspace(25, 95, points).round(6)


def culture(x, rng, number):
    """Logistic growth from a hundredth of the yield. The blank has been taken off."""
    return expit(rng.uniform(0.4, 1.2) * (x - rng.uniform(0, 4)).clip(min=0) - np.log(99))


def amplification(x, rng, number):
    """Every sixth well is negative."""
    return 1 + 0.001 * x + expit(0.6 * (x - rng.uniform(15, 32))) * bool((number + 1) % 6)


def melt(x, rng, number):
    """The protein unfolds, and its dye then fades."""
    tm = rng.uniform(45, 70)
    return 0.2 + expit((x - tm) / 1.5) * np.exp(-0.02 * (x - tm).clip(min=0))


def progress(x, rng, number):
    return -np.expm1(-rng.uniform(0.03, 0.2) * x)


def time_course(x, rng, number):
    """Half are sigmoids, and half rise and fall."""
    return (shapes.logistic, shapes.rise_and_fall)[number % 2](x / HOURS, rng)


def curve_of(model):
    """The model's own curve, stretched at random. A model with none on record gets a logistic."""

    def curve(x, rng, number):
        if model == "double_sigmoid":
            return shapes.rise_and_fall(x / HOURS, rng)
        return TRUTHS.get(model, TRUTHS["logistic"])[1](x * rng.lognormal(0, 0.15))

    return curve


def dose_response_of(model):
    if model == "bell":
        rise = dose_response_of("4pl")
        return lambda x, rng, number: rise(10 * x, rng, number) - rise(x / 10, rng, number)
    return lambda x, rng, number: TRUTHS.get(model, TRUTHS["4pl"])[1](x * rng.lognormal())


def unfinished_growth(x, rng, number):
    """Six families of curve, at any stage from the lag to the plateau."""
    family = forecast_sets.FAMILIES[number % len(forecast_sets.FAMILIES)]
    return forecast_sets.BASELINE + forecast_sets.growth_curve(family, x * rng.uniform(0.4, 1), rng)


def sample(x, rng, number):
    """Normal, lognormal and two-humped populations in turn."""
    z, humps = rng.spawn(1)[0].normal(size=(2, x.size))
    return (z, np.exp(z / 2), z / 2 + 1.25 * np.sign(humps))[number % 3]


def dataset(analysis, series, points, seed):
    def make():
        # Apart, so that more points trace the same curves more finely.
        forms, errors = np.random.default_rng(seed).spawn(2)
        x, y = analysis.axis(points), np.empty((series, points))
        for number in range(series):
            clean = analysis.curve(x, forms, number)
            y[number] = clean + errors.normal(0, forms.choice(NOISES), points)
        return None if analysis.operation == "distribution" else x, y.round(5)

    return Dataset(f"{series:,} x {points:,}", series, points, make)
