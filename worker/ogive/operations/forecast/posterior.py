"""Where a growth curve is heading: the posterior of Richards' curve, given that it is not exact.

y = b + B · s(t) + d(t) + noise, where s is Richards' curve scaled to rise by 1 over the history and
d is one of the discrepancies in `discrepancy`. All but the rate, centre and shape of s are
integrated out exactly; those three are sampled. Least squares would not do: before the
inflection, curves with quite different plateaus fit equally well.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ogive.models.richards import SHAPE_LIMITS
from ogive.numerics.arrays import Floats
from ogive.numerics.elementary import exp, softplus
from ogive.numerics.jit import kernel
from ogive.operations.forecast.blocks import block_means
from ogive.operations.forecast.discrepancy import SETTLING, WANDERS, Discrepancies
from ogive.operations.forecast.sampling import Proposal, sample

MAX_READINGS = 64  # more are averaged in blocks
# A baseline that is clipped to one value would pass for a sign of very little noise. Of readings
# within this share of the range from the first, only the last few are kept.
SILENCE, SILENT_READINGS = 1e-6, 5
KNOTS = 64  # the forecast is interpolated between at most so many steps

# The prior, with t from 0 to 1 over the history. It is flat in ln(rate) and the centre, but for a
# factor u^EARLY · (LATE_FLOOR + 1 - u), u being the share of the rise made: people ask mid-run.
LEAST_RATE, MAX_RATE_PER_READING = 1.5, 6.0
CENTERS = (-0.5, 3.0)
EARLY, LATE_FLOOR, LEAST_MADE = 2.0, 0.1, 0.005
LOG_SHAPE_MEAN, LOG_SHAPE_DEVIATION = 0.2, 1.5
RISE_DEVIATION = 0.3  # of B about the readings' range
# A few readings on a sharp rise can be fitted exactly. So the noise is taken to have at least this
# share of the variance that their fourth differences suggest.
NOISE_FLOOR = 0.1
LEAST_NOISE = 1e-4  # of the range: a posterior that is thinner still cannot be sampled

FIRST_PROPOSAL = Proposal(np.array([2.3, 0.8, 0.0]), np.diag([0.9, 0.4, 1.3]))
PATHS = 384
_SHARES = (np.arange(PATHS) + 0.5) / PATHS
_SCORES = ndtri(_SHARES)


@dataclass(frozen=True)
class Posterior:
    """Equally likely futures, as [knot, path], whose last knot is the plateau."""

    steps: Floats  # of the knots before the plateau
    paths: Floats
    readings: Floats  # the same, with noise and with the discrepancy that is still to come
    made: float  # the median share of the rise that has been made
    roughness: float  # the probability that the curve wanders from Richards'
    converged: bool


def rising_scale(y: Floats) -> tuple[float, float]:
    """The origin and span that take a rise, or a fall, to a rise from 0 to 1."""
    low, high = float(y.min()), float(y.max())
    rises = (np.arange(y.size) - (y.size - 1) / 2) @ (y - low) >= 0
    return (low, high - low) if rises else (high, low - high)


@kernel(allocates=True)
def _shapes(draws: Floats, t: Floats) -> Floats:
    """Richards' curves from 0 to 1 as [t, draw], for rows of ln(rate), centre and ln(shape)."""
    count = draws.shape[1]
    shapes, rates, powers = np.empty((t.size, count)), np.empty(count), np.empty(count)
    for d in range(count):
        rates[d], powers[d] = exp(draws[0, d]), exp(-draws[2, d])
    for i in range(t.size):
        time, row = t[i], shapes[i]
        # Two loops, since each alone is short enough for several draws to be under way at once.
        for d in range(count):
            row[d] = softplus(draws[2, d] - rates[d] * (time - draws[1, d]))[0]
        for d in range(count):
            row[d] = exp(-powers[d] * row[d])
    return shapes


class _Target:
    """The posterior density, up to a factor, for readings that run from 0 to 1."""

    def __init__(self, t: Floats, y: Floats, early: float) -> None:
        self._t, self._y, self._early = t, y, early
        self.discrepancies = Discrepancies(t, y)
        fourth = np.diff(y, 4)
        suggested = fourth @ fourth / fourth.size / math.comb(8, 4)
        self._floor = y.size * (NOISE_FLOOR * suggested + LEAST_NOISE**2)
        least_shape, most_shape = map(math.log, SHAPE_LIMITS)
        self._lower = np.array([[math.log(LEAST_RATE)], [CENTERS[0]], [least_shape]])
        self._upper = np.array(
            [[math.log(MAX_RATE_PER_READING * y.size)], [CENTERS[1]], [most_shape]]
        )

    def given(self, shapes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """ln likelihood, B, its variance and the noise's, each as [discrepancy, draw]."""
        columns = np.empty((len(shapes), shapes.shape[1] + 1))
        columns[:, 0], columns[:, 1:] = self._y, shapes - shapes[0]
        squares, products = self.discrepancies.products(columns)
        rise = shapes[-1] - shapes[0]
        square, product = squares[:, 1:] / rise**2, products[:, 1:] / rise
        height, degrees_of_freedom = product / square, self._t.size - 2
        noise = (
            np.maximum(squares[:, :1] - height * product, 0) + self._floor
        ) / degrees_of_freedom
        variance = noise / square
        misfit = (
            degrees_of_freedom * np.log(noise)
            - np.log(variance)
            + ((height - 1) / RISE_DEVIATION) ** 2
        )
        return self.discrepancies.log_weights[:, None] - misfit / 2, height, variance, noise

    def log_density(self, draws: Floats) -> Floats:
        shapes = _shapes(draws, self._t)
        likelihoods, made = self.given(shapes)[0], shapes[-1]
        top = likelihoods.max(axis=0)
        mass = np.exp(likelihoods - top).sum(axis=0) * made**self._early * (LATE_FLOOR + 1 - made)
        density = top + np.log(mass) - ((draws[2] - LOG_SHAPE_MEAN) / LOG_SHAPE_DEVIATION) ** 2 / 2
        inside = ((draws > self._lower) & (draws < self._upper)).all(axis=0) & (made > LEAST_MADE)
        return np.where(inside & np.isfinite(density), density, -np.inf)


def posterior(readings: Floats, horizon: int, seed: int, early: float = EARLY) -> Posterior:
    """For at least 6 readings that are not all alike."""
    moves = np.abs(readings - readings[0]) > SILENCE * np.ptp(readings)
    readings = readings[max(int(moves.argmax()) - SILENT_READINGS, 0) :]
    n, block = readings.size, math.ceil(readings.size / MAX_READINGS)
    means = block_means(readings, block)
    origin, span = rising_scale(means)
    y, t = (means - origin) / span, block_means(np.arange(n) / (n - 1), block)
    steps = np.arange(1.0, horizon + 1)
    if horizon > KNOTS:
        steps = np.geomspace(1, horizon, KNOTS)
    times = np.concatenate((t, 1 + steps / (n - 1), [1 + SETTLING]))

    target, rng = _Target(t, y, early), np.random.default_rng([seed, 1])
    found = sample(target.log_density, FIRST_PROPOSAL, seed)
    picks = np.searchsorted(found.weights.cumsum(), _SHARES)
    shapes = _shapes(found.draws.take(picks, axis=1), times)
    shapes[-1], made = 1, shapes[t.size - 1]
    given = np.array(target.given(shapes[: t.size]))
    chances = np.exp(given[0] - given[0].max(axis=0)).cumsum(axis=0)
    kinds = (chances < chances[-1] * rng.permutation(_SHARES)).sum(axis=0)
    _, height, height_variance, noise = given[:, kinds, np.arange(PATHS)]
    height = height + np.sqrt(height_variance) * rng.permutation(_SCORES)
    curves = (shapes - shapes[0]) * (height / (made - shapes[0]))
    residuals = y[:, None] - curves[: t.size]
    departures, variance = target.discrepancies.ahead(times[t.size :], residuals, kinds)
    paths = curves[t.size :] + departures
    variance[:-1] += block  # a reading is noisier than a mean, and the plateau is no reading
    # One draw for a whole path keeps the quantiles smooth from step to step.
    noisy = paths + rng.permutation(_SCORES) * np.sqrt(noise * variance.clip(min=0))
    return Posterior(
        steps=steps,
        paths=origin + span * paths,
        readings=origin + span * noisy,
        made=float(np.sort(made)[PATHS // 2]),
        roughness=float(WANDERS[kinds].mean()),
        converged=found.converged,
    )
