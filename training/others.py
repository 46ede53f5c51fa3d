"""Series that are not cultures, from which the network learns to tell those that are."""

import numpy as np


def other_series(random, count, n):
    t = np.linspace(0, 1, n)

    def lognormal(median, spread):
        return median * np.exp(spread * random.standard_normal((count, 1)))

    def sometimes(probability):
        return random.random((count, 1)) < probability

    def shocks():
        return random.standard_t(5, (count, n))

    def remembered(values, memory):
        for i in range(1, n):
            values[:, i] += memory[:, 0] * values[:, i - 1]
        return values

    # Sales, prices and populations: they compound, and no shock is ever undone.
    changes = remembered(shocks(), random.uniform(-0.2, 1, (count, 1)) * sometimes(0.8))
    changes *= np.exp(0.4 * remembered(shocks(), np.full((count, 1), 0.6)) * sometimes(0.5))
    drift = lognormal(1.5, 0.8) * sometimes(0.85)
    walk = (changes / changes.std(axis=1, keepdims=True) + drift).cumsum(axis=1)
    walk /= np.ptp(walk, axis=1, keepdims=True)
    walk = np.expm1((walk - walk[:, :1]) * (growth := lognormal(0.9, 0.8).clip(max=4))) / growth

    # Formulas: lines, powers, exponentials and waves.
    power = (t + lognormal(0.1, 1.5)) ** random.choice([-3, -1, 0.5, 1, 1, 2, 3, 5, 10], (count, 1))
    trend = np.where(sometimes(0.25), np.exp(t * lognormal(4, 0.6).clip(max=12)), power)
    trend /= np.ptp(trend, axis=1, keepdims=True)
    cycles = np.minimum(lognormal(3, 1), n / 2.5), np.minimum(lognormal(4, 1), n / 2.5)
    waves = sum(
        lognormal(0.2, 1) * np.sin(2 * np.pi * (each * t + random.random((count, 1))))
        for each in cycles
    )
    is_walk = sometimes(0.85 if n < 50 else 0.6 if n < 200 else 0.3)
    signal = np.where(is_walk, walk, trend * sometimes(0.8)) + waves * sometimes(0.3)
    noise = remembered(shocks(), random.uniform(0, 0.9, (count, 1)) * sometimes(0.3))
    size = np.where(is_walk, lognormal(0.01, 1.2) * sometimes(0.5), lognormal(0.008, 1.5))
    return signal + size * noise
