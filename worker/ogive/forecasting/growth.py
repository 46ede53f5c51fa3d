"""Where a growth curve is heading: the posterior of Richards' curve, given that it is not exact.

y = b + B · s(t) + d(t) + noise, where s is Richards' curve scaled to rise by 1 over the history and
d is one of the discrepancies in `discrepancy`. All but the rate, centre and shape of s are
integrated out exactly; those three are drawn by adaptive multiple importance sampling (Cornuet,
Marin, Mira and Robert 2012). Least squares would not do: before the inflection, curves with quite
different plateaus fit equally well.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ogive.batch import Floats
from ogive.forecasting.discrepancy import Discrepancies
from ogive.forecasting.transforms import block_means
from ogive.models import richards
from ogive.solver.predict import predict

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

FIRST_CENTER, FIRST_SPREAD = np.array([2.3, 0.8, 0.0]), np.diag([0.9, 0.4, 1.3])
DRAWS, MAX_ROUNDS = 192, 24
ENOUGH_DRAWS, LEAST_DRAWS = 80, 10  # effective ones
# The best draws count alike in the next proposal, so that it cannot collapse on one. They are few
# at first, or a broad minor mode would outvote a narrow main one.
LEAST_ELITE, MOST_ELITE = 3, 20
MEMORY = 0.02  # the share of a proposal's covariance that the next one keeps
PROPOSAL_FREEDOM = 4
PATHS = 400


@dataclass(frozen=True)
class Posterior:
    """Equally likely futures, as [path, knot], whose last knot is the plateau."""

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


def _shapes(draws: Floats, t: Floats) -> Floats:
    """Curves from 0 to 1, for rows of ln(rate), centre and ln(shape)."""
    parameters = np.zeros((len(draws), 5))
    parameters[:, 1], parameters[:, 2:] = 1, draws
    parameters[:, 2::2] = np.exp(draws[:, ::2])
    return predict(richards.evaluate, parameters, np.broadcast_to(t, (len(draws), t.size)))[0]


class _Target:
    """The posterior density, up to a factor, for readings that run from 0 to 1."""

    def __init__(self, t: Floats, y: Floats, discrepancies: Discrepancies) -> None:
        self._t, self._discrepancies = t, discrepancies
        self._whitened = discrepancies.whitening @ y
        self._total = np.square(self._whitened).sum(axis=1, keepdims=True)
        suggested = np.mean(np.diff(y, 4) ** 2) / math.comb(8, 4)
        self._floor = y.size * (NOISE_FLOOR * suggested + LEAST_NOISE**2)
        least_shape, most_shape = np.log(richards.SHAPE_LIMITS)
        self._lower = [math.log(LEAST_RATE), CENTERS[0], least_shape]
        self._upper = [math.log(MAX_RATE_PER_READING * y.size), CENTERS[1], most_shape]

    def __call__(self, draws: Floats) -> Floats:
        """ln density, B, its variance and the noise's, each as [discrepancy, draw]."""
        shapes = _shapes(draws, self._t)
        made, rise = shapes[:, -1], shapes[:, -1] - shapes[:, 0]
        whitened = ((shapes - shapes[:, :1]) / rise[:, None]) @ self._discrepancies.whitening.mT
        square = np.einsum("hdi,hdi->hd", whitened, whitened)
        height = (whitened @ self._whitened[:, :, None])[..., 0] / square
        freedom = self._t.size - 2
        noise = (np.maximum(self._total - height**2 * square, 0) + self._floor) / freedom
        density = (
            self._discrepancies.log_weights[:, None]
            - (freedom * np.log(noise) + np.log(square / noise)) / 2
            - ((height - 1) / RISE_DEVIATION) ** 2 / 2
            - ((draws[:, 2] - LOG_SHAPE_MEAN) / LOG_SHAPE_DEVIATION) ** 2 / 2
            + (EARLY * np.log(made) + np.log(LATE_FLOOR + 1 - made))
        )
        inside = ((draws > self._lower) & (draws < self._upper)).all(axis=1) & (made > LEAST_MADE)
        density[~(inside & np.isfinite(density))] = -np.inf
        return np.array([density, height, noise / square, noise])


def _effective_draws(weights: Floats) -> float:
    totals = weights.sum(axis=0)
    return float(totals.sum() ** 2 / (totals @ totals))


def _sample(target: _Target, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """The draws, what the target says of them, and their weights as [discrepancy, draw]."""
    center, spread = FIRST_CENTER, FIRST_SPREAD
    batches, answers, centers, inverses = [], [], [], []
    for _ in range(MAX_ROUNDS):
        widths = np.sqrt(PROPOSAL_FREEDOM / rng.chisquare(PROPOSAL_FREEDOM, (DRAWS, 1)))
        batches.append(center + widths * rng.standard_normal((DRAWS, 3)) @ spread.T)
        answers.append(target(batches[-1]))
        centers.append(center)
        inverses.append(np.linalg.inv(spread))
        draws, density = np.vstack(batches), np.hstack([answer[0] for answer in answers])
        # Every draw is weighed against the mixture of all proposals so far.
        inverse = np.array(inverses)
        offsets = (draws - np.array(centers)[:, None]) @ inverse.mT
        distances = np.einsum("pdi,pdi->pd", offsets, offsets)
        heights = (1 + distances / PROPOSAL_FREEDOM) ** (-(PROPOSAL_FREEDOM + 3) / 2)
        logs = density - np.log(inverse.diagonal(axis1=1, axis2=2).prod(axis=1) @ heights)
        weights = np.exp(logs - logs.max())
        effective = _effective_draws(weights)
        if effective > ENOUGH_DRAWS:
            break
        best = logs.max(axis=0)
        elite = int(min(LEAST_ELITE + effective, MOST_ELITE))
        shares = np.exp(np.minimum(best - np.partition(best, -elite)[-elite], 0))
        shares /= shares.sum()
        center = shares @ draws
        scatter = ((draws - center).T * shares) @ (draws - center)
        spread = np.linalg.cholesky(scatter + MEMORY * spread @ spread.T)
    return draws, np.concatenate(answers, axis=2), weights


def posterior(readings: Floats, horizon: int, seed: int) -> Posterior:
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
    ahead = 1 + steps / (n - 1)

    discrepancies = Discrepancies(t, y, ahead, block)
    rng = np.random.default_rng(seed)
    draws, answers, weights = _sample(_Target(t, y, discrepancies), rng)
    picks = np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(PATHS) + 0.5) / PATHS)
    kinds, picks = np.unravel_index(picks, weights.shape)
    _, height, height_variance, noise = answers[:, kinds, picks]
    height = height + np.sqrt(height_variance) * rng.standard_normal(PATHS)
    shapes = np.hstack((_shapes(draws[picks], np.append(t, ahead)), np.ones((PATHS, 1))))
    made = shapes[:, t.size - 1]
    curves = (shapes - shapes[:, :1]) * (height / (made - shapes[:, 0]))[:, None]
    paths = curves[:, t.size :]
    for kind in np.unique(kinds):
        paths[kinds == kind] += (y - curves[kinds == kind, : t.size]) @ discrepancies.gain[kind].T
    # One draw for a whole path keeps the quantiles smooth from step to step.
    scores = rng.permutation(ndtri((np.arange(PATHS) + 0.5) / PATHS)) * np.sqrt(noise)
    noisy = paths + scores[:, None] * np.sqrt(discrepancies.variance[kinds].clip(min=0))
    return Posterior(
        steps=steps,
        paths=origin + span * paths,
        readings=origin + span * noisy,
        made=float(np.median(made)),
        roughness=float(discrepancies.wanders[kinds].mean()),
        converged=_effective_draws(weights) >= LEAST_DRAWS,
    )
