"""Synthetic time courses with a known category, most of them unlike either fitted model."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit


def logistic(u, rng):
    return expit(rng.uniform(14, 60) * (u - rng.uniform(0.3, 0.65)))


def gompertz(u, rng):
    return np.exp(-np.exp(-rng.uniform(9, 30) * (u - rng.uniform(0.2, 0.55))))


def richards(u, rng):
    shape = rng.uniform(2, 6)
    return expit(shape * rng.uniform(9, 20) * (u - rng.uniform(0.5, 0.75))) ** (1 / shape)


def hill(u, rng):
    power = rng.uniform(3, 8)
    return u**power / (u**power + rng.uniform(0.2, 0.45) ** power)


def ramp(u, rng):
    return np.clip((u - rng.uniform(0.15, 0.4)) / rng.uniform(0.1, 0.4), 0, 1)


def sagging_plateau(u, rng):
    return logistic(u, rng) * (1 - rng.uniform(0, 0.12) * np.clip(2 * u - 1, 0, 1))


def rise_and_fall(u, rng):
    final = rng.uniform(0, 0.55)
    rise = expit(rng.uniform(25, 60) * (u - rng.uniform(0.2, 0.35)))
    return rise * (final + (1 - final) * expit(-rng.uniform(20, 60) * (u - rng.uniform(0.6, 0.8))))


def gaussian_pulse(u, rng):
    return np.exp(-0.5 * ((u - rng.uniform(0.4, 0.65)) / rng.uniform(0.05, 0.13)) ** 2)


def skewed_pulse(u, rng):
    s = np.maximum(u - rng.uniform(0.1, 0.3), 0) / rng.uniform(0.12, 0.25)
    return (s * np.exp(1 - s)) ** 2


def growth_and_death(u, rng):
    rise = expit(rng.uniform(25, 60) * (u - rng.uniform(0.2, 0.35)))
    return rise * (1 - rng.uniform(0.45, 0.9) * np.clip(2 * u - 1, 0, 1))


def flat(u, rng):
    return np.zeros_like(u)


def line(u, rng):
    return u


def exponential(u, rng):
    return np.exp(rng.uniform(2, 8) * (u - 1))


def unfinished_rise(u, rng):
    y = expit(rng.uniform(8, 20) * (u - rng.uniform(0.95, 1.1)))
    return y / y.max()


def saturation(u, rng):
    return 1 - np.exp(-rng.uniform(2, 8) * u)


def decay(u, rng):
    return np.exp(-rng.uniform(1, 8) * u)


def falling_sigmoid(u, rng):
    return 1 - logistic(u, rng)


def dip(u, rng):
    return 1 - gaussian_pulse(u, rng)


def oscillation(u, rng):
    return 0.5 + 0.5 * np.sin(2 * np.pi * (rng.uniform(1.8, 6) * u + rng.uniform()))


def two_pulses(u, rng):
    first, second = rng.uniform(0.2, 0.35), rng.uniform(0.65, 0.8)
    return np.exp(-(((u - first) / 0.08) ** 2)) + rng.uniform(0.7, 1.2) * np.exp(
        -(((u - second) / 0.08) ** 2)
    )


SHAPES = {
    "sigmoidal": (logistic, gompertz, richards, hill, ramp, sagging_plateau),
    "double_sigmoidal": (rise_and_fall, gaussian_pulse, skewed_pulse, growth_and_death),
    "no_signal": (flat,),
    "ambiguous": (
        *(line, exponential, unfinished_rise, saturation, decay, falling_sigmoid, dip),
        *(oscillation, two_pulses),
    ),
}
CONDITIONS = ("plain", "uneven", "replicates", "outliers", "growing", "correlated", "heavy_tails")


def sample(shape, condition, rng, points=None, noise=None):
    """One curve in random units, with noise of 1 to 10 % of its height and 24 to 150 points."""
    points = points or int(rng.choice([24, 48, 96, 150]))
    noise = rng.choice([0.01, 0.03, 0.06, 0.1]) if noise is None else noise
    u = np.linspace(0, 1, points)
    if condition == "uneven":
        u[1:-1] = np.sort(rng.uniform(size=points - 2))
    if condition == "replicates":
        u = np.linspace(0, 1, max(points // 3, 13)).repeat(3)
    y = shape(u, rng)
    errors = rng.normal(size=u.size)
    if condition == "growing":
        errors *= 0.2 + 1.8 * y
    if condition == "correlated":
        errors = lfilter([0.8], [1, -0.6], rng.normal(size=u.size + 20))[20:]
    if condition == "heavy_tails":
        errors = rng.standard_t(3, u.size) / np.sqrt(3)
    y = y + noise * errors
    if condition == "outliers":
        spikes = rng.choice(u.size, 1 + u.size // 50, replace=False)
        y[spikes] += rng.choice([-1, 1], spikes.size) * rng.uniform(0.5, 3, spikes.size)
    x = (u + rng.uniform(0, 1)) * 10 ** rng.uniform(0, 4)
    return x, (y + rng.uniform(0, 1)) * 10 ** rng.uniform(-2, 4)
