"""A curve through standards, and what it makes of a reading."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.gaussian import critical_value
from ogive.operations import FIT
from ogive.operations.fit.schemas import FitOptions

PLACES = 400  # at which the curve is taken, for reading back between them
PARAMETERS = {"line": 2, "4pl": 4, "5pl": 5}


@dataclass(frozen=True)
class Calibration:
    model: str
    parameters: dict[str, float]
    x: Floats  # from the lowest positive standard to the highest
    y: Floats
    error: Floats  # the standard error of y
    variance: float  # of a reading whose sigma is 1
    degrees_of_freedom: int

    @classmethod
    def fit(cls, model: str, x: Floats, y: Floats, sigma: Floats, *, log_x: bool) -> Self | None:
        """A line is in the decimal logarithm of x if `log_x`. None if it does not rise or fall."""
        at, degrees = np.geomspace(x[x > 0].min(), x.max(), PLACES), x.size - PARAMETERS[model]
        if model == "line":
            places, own = (np.log10(each) if log_x else each for each in (at, x))
            line, covariance = np.polyfit(own, y, 1, w=1 / sigma, cov="unscaled")
            parameters = dict(zip(("slope", "intercept"), line.tolist(), strict=True))
            curve, fitted = np.polyval(line, places), np.polyval(line, own)
            variance = float((((y - fitted) / sigma) ** 2).sum() / degrees)
            rows = np.vander(places, 2)
            error = np.sqrt(variance * (rows @ covariance * rows).sum(axis=1))
        else:
            points = Wells([""], [{}], np.array([0, x.size]), x, y, sigma)
            if not (fits := FIT.run(points, FitOptions(model=model)).fits):
                return None
            fit = fits[0].fit
            names = fit.model.parameters
            parameters = dict(zip(names, fits[0].table[0, : len(names), 0].tolist(), strict=True))
            variance = float((((y - fit.band(x)[0, :, 0]) / sigma) ** 2).sum() / degrees)
            gradient = fit.rows(fit.scale.scaled_x(at))[:, :-1]
            curve, error = fit.band(at)[0, :, 0], fit.stderr(gradient)[0] * fit.scale.y_span
        steps = np.diff(curve)
        if curve[0] == curve[-1] or not ((steps >= 0).all() or (steps <= 0).all()):
            return None
        return cls(model, parameters, at, curve, error, variance, degrees)

    def read_back(self, y: Floats, sigma: Floats, level: float) -> Floats:
        """As [reading, field]. What lies beyond the standards has only the nearer one as a bound.

        The interval holds every x that could have given the reading, counting its own noise too.
        """
        sign = np.sign(self.y[-1] - self.y[0])
        curve, y = sign * self.y, sign * y

        def inverse(levels: Floats) -> Floats:
            return np.exp(np.interp(levels, curve, np.log(self.x), left=np.nan, right=np.nan))

        doubt = np.hypot(np.interp(y, curve, self.error), sigma * np.sqrt(self.variance))
        margin = critical_value(level, self.degrees_of_freedom) * doubt
        value = inverse(y)
        slope = np.interp(y, curve, np.gradient(curve, self.x))
        table = np.transpose([value, doubt / slope, inverse(y - margin), inverse(y + margin)])
        below, above = y < curve[0], y > curve[-1]
        table[below | above, 1] = np.nan
        table[below, 3] = np.where(y[below] + margin[below] < curve[0], self.x[0], table[below, 3])
        table[above, 2] = np.where(
            y[above] - margin[above] > curve[-1], self.x[-1], table[above, 2]
        )
        return table
