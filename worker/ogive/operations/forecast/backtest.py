"""Forecast the last readings from those before them, to weigh forecasters and size the band."""

from collections.abc import Callable

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.operations.forecast.blocks import block_means
from ogive.operations.forecast.schemas import LEAST_READINGS
from ogive.operations.forecast.seasons import Season, best_season, season_of

ORIGINS = 3
LEAST_HISTORY = LEAST_READINGS - 1
LEAST_STEPS = 8  # fewer errors would say little, however short the horizon
LONG_SERIES = 200
LEAST_ERROR = 1e-30  # the square of rounding error, for readings of about 1


def tested_steps(count: int, horizon: int) -> int:
    """How many of so many readings are forecast from each origin."""
    return min(max(horizon, LEAST_STEPS), count // (6 if count >= LONG_SERIES else 4))


class History:
    """The readings up to one origin. Their seasonal pattern owes nothing to later ones."""

    def __init__(self, y: Floats, steps: int, season: Season | None) -> None:
        self.y, self.steps, self._season = y, steps, season
        self.adjusted = season.remove(y) if season else y

    def reseason(self, forecast: Floats) -> Floats:
        return self._season.restore(forecast) if self._season else forecast


class Backtest:
    """A path is the forecasts from each earlier origin and then the real one, end to end."""

    def __init__(self, y: Floats, read: Flags, horizon: int, period: int = 1) -> None:
        n = y.size
        self.y, self.read, self.horizon, self.period = y, read, horizon, period
        self.is_long = n >= LONG_SERIES
        self.deviation = float(y.std())
        self.steps = tested_steps(n, horizon)
        spacing = max(min(self.steps // 2, n // 12), 1)
        ends = (n - self.steps - spacing * back for back in reversed(range(ORIGINS)))
        self.origins = [end for end in ends if end >= LEAST_HISTORY]
        tested = np.add.outer(self.origins, np.arange(self.steps)).ravel()
        last = np.repeat(self.origins, self.steps) - 1
        self.actual, self.naive_errors = y[tested], y[last] - y[tested]
        # A history that ends in a gap has been drawn toward the next reading.
        self.is_fair = read[last] & read[tested]
        season = best_season(y, period)
        multiplies = season is not None and season.multiplies
        self.histories = [
            *(
                History(y[:n], self.steps, season_of(y[:n], period, multiplies))
                for n in self.origins
            ),
            History(y, horizon, season),
        ]

    def path(self, forecaster: Callable[[Floats, int], Floats], *, adjust: bool = True) -> Floats:
        """A forecaster may answer with several forecasts, one to a row, to get as many paths."""
        forecasts = [
            h.reseason(forecaster(h.adjusted, h.steps)) if adjust else forecaster(h.y, h.steps)
            for h in self.histories
        ]
        return np.concatenate(forecasts, axis=-1)

    def future(self, paths: Floats) -> Floats:
        return paths[..., self.actual.size :]

    def errors(self, paths: Floats) -> Floats:
        return paths[..., : self.actual.size] - self.actual

    def mse(self, paths: Floats, block: int = 1) -> Floats:
        """Infinite for a path that failed anywhere. Means of blocks shed the readings' noise."""
        errors = self.errors(paths)
        if block > 1:
            errors = block_means(errors, min(block, self.steps // 2))
        squares = np.square(errors).sum(axis=-1) / errors.shape[-1] + LEAST_ERROR
        return np.where(np.isnan(paths).any(axis=-1), np.inf, squares)
