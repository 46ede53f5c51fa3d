"""Find a series' period, and take its seasonal pattern out."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import next_fast_len
from scipy.special import gammaincc

from ogive.numerics.arrays import Floats

LEAST_CYCLES = 2
LONG_PERIOD = 13  # from here on a period may be a day, so a pattern over seven is added
WEEK, LEAST_WEEKS = 7, 2.5
DISCOUNT = 0.8  # the weight of a cycle beside the next

SEARCHED_READINGS = 20_000
LEAST_CYCLES_TO_FIND = 3
HARMONICS, HARMONIC_COST = 12, 4.0  # each must stand this many times above the background
PADDING = 8  # frequencies to each independent one
BACKGROUND_WIDTH = 21  # independent frequencies
CHANCE = 1e-7  # far below the usual, as every period is tried and the background is itself noisy


@dataclass(frozen=True)
class Season:
    """A pattern that repeats, whose first value belongs to the first step ahead."""

    pattern: Floats
    multiplies: bool = False

    def remove(self, y: Floats) -> Floats:
        pattern = self.pattern[np.arange(-y.size, 0) % self.pattern.size]
        return y / pattern if self.multiplies else y - pattern

    def restore(self, forecasts: Floats) -> Floats:
        pattern = self.pattern[np.arange(forecasts.shape[-1]) % self.pattern.size]
        return forecasts * pattern if self.multiplies else forecasts + pattern


def _level(y: Floats, period: int) -> Floats:
    """The centred mean of one period, continued to both ends along its overall slope."""
    sums = np.concatenate(([0.0], y.cumsum()))
    middle = (sums[period:] - sums[:-period]) / period
    if period % 2 == 0:
        middle = (middle[1:] + middle[:-1]) / 2
    ramp = np.arange(1, period // 2 + 1) * ((middle[-1] - middle[0]) / max(middle.size - 1, 1))
    return np.concatenate((middle[0] - ramp[::-1], middle, middle[-1] + ramp))


def _pattern(y: Floats, period: int) -> Floats:
    """The mean cycle, with each harmonic shrunk as far as it varies from cycle to cycle."""
    count = y.size // period
    cycles = np.fft.rfft((y - _level(y, period))[-count * period :].reshape(count, period))[:, 1:]
    weights = DISCOUNT ** np.arange(count - 1, -1, -1)
    weights /= weights.sum()
    mean, share = weights @ cycles, weights @ weights
    power, variance = np.abs(mean) ** 2, weights @ np.abs(cycles - mean) ** 2 * share / (1 - share)
    # A harmonic's own evidence is slight, so it is averaged with that of all.
    kept = np.fmax(1 - variance / power, 0) + np.fmax(1 - variance.sum() / power.sum(), 0)
    return np.fft.irfft(np.append(0, mean * kept / 2), period)


def season_of(y: Floats, period: int, multiplies: bool) -> Season | None:
    if period == 1 or y.size < LEAST_CYCLES * period:
        return None
    z = np.log(y) if multiplies else y
    pattern = _pattern(z, period)
    if period >= LONG_PERIOD and y.size >= LEAST_WEEKS * WEEK * period:
        pattern = np.tile(pattern, WEEK) + _pattern(Season(pattern).remove(z), WEEK * period)
    return Season(np.exp(pattern) if multiplies else pattern, multiplies)


def best_season(y: Floats, period: int) -> Season | None:
    """Added or multiplied, whichever leaves the smoother series.

    A long pattern is always added: there a few low readings would distort the logarithms' mean.
    """
    added = season_of(y, period, False)
    if added is None or period >= LONG_PERIOD or y.min() <= 0:
        return added
    seasons = filter(None, (added, season_of(y, period, True)))
    return min(seasons, key=lambda season: float(np.abs(np.diff(season.remove(y))).sum()))


def find_period(y: Floats) -> int:
    """The period whose harmonics stand out most from the spectrum around them, or 1."""
    y = y[-SEARCHED_READINGS:]
    periods = np.arange(2, y.size // LEAST_CYCLES_TO_FIND + 1)
    if not periods.size:
        return 1
    time = np.arange(y.size) - (y.size - 1) / 2
    z = y - y.mean() - time * (time @ y / (time @ time))
    z = z[1:] - (z[1:] @ z[:-1]) / (z @ z) * z[:-1]  # flattens the spectrum of a wandering level
    length = PADDING * next_fast_len(z.size)
    power = np.abs(np.fft.rfft(z - z.mean(), length)) ** 2
    around = np.pad(power[PADDING::PADDING], BACKGROUND_WIDTH // 2, mode="symmetric")
    medians = np.sort(sliding_window_view(around, BACKGROUND_WIDTH))[:, BACKGROUND_WIDTH // 2]
    background = medians / np.log(2)
    excess = power / np.interp(np.arange(power.size) / PADDING - 1, *_indexed(background))

    frequencies = np.arange(1, HARMONICS + 1) / periods[:, None]
    heights = np.interp(frequencies * length, *_indexed(excess)) * (frequencies <= 0.5)
    totals = heights.cumsum(axis=1)
    # The cost of its empty harmonics keeps a multiple of the period from winning.
    scores = totals - HARMONIC_COST * np.arange(1, HARMONICS + 1)
    best, last = np.unravel_index(scores.argmax(), scores.shape)
    # Without a season, each height is exponential and their sum is gamma.
    return int(periods[best]) if gammaincc(last + 1, totals[best, last]) < CHANCE else 1


def _indexed(values: Floats) -> tuple[Floats, Floats]:
    return np.arange(values.size, dtype=float), values
