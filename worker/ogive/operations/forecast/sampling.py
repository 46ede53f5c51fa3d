"""Adaptive multiple importance sampling (Cornuet, Marin, Mira and Robert 2012).

Each round draws three parameters from Student's t about the best draws so far, and every draw is
weighed against the mixture of all the rounds' proposals.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.numerics.jit import kernel

DRAWS, MAX_ROUNDS = 191, 24  # the target adds the readings, which makes whole vectors
ENOUGH_DRAWS, LEAST_DRAWS = 80, 10  # effective ones
# The best draws count alike in the next proposal, so that it cannot collapse on one. They are few
# at first, or a broad minor mode would outvote a narrow main one.
LEAST_ELITE, MOST_ELITE = 3, 20
MEMORY = 0.2  # the share of a proposal's covariance that the next one keeps
FREEDOM = 4  # of Student's t


class Proposal(NamedTuple):
    center: Floats
    spread: Floats  # the Cholesky factor of its scale matrix


class Sample(NamedTuple):
    draws: Floats  # one to a column
    weights: Floats  # their sum is 1
    converged: bool


@lru_cache(maxsize=4)
def _standard_draws(seed: int) -> Floats:
    """As [round, dimension, draw]."""
    rng = np.random.default_rng(seed)
    widths = np.sqrt(FREEDOM / rng.chisquare(FREEDOM, (MAX_ROUNDS, 1, DRAWS)))
    return widths * rng.standard_normal((MAX_ROUNDS, 3, DRAWS))


@kernel()
def _add_densities(centers: Floats, spreads: Floats, draws: Floats, mixture: Floats) -> None:
    """Of each proposal at each draw, up to a factor."""
    for proposal in range(len(centers)):
        center, spread = centers[proposal], spreads[proposal]
        c0, c1, c2 = center[0], center[1], center[2]
        r0, r1, r2 = 1 / spread[0, 0], 1 / spread[1, 1], 1 / spread[2, 2]
        s10, s20, s21 = spread[1, 0], spread[2, 0], spread[2, 1]
        for d in range(mixture.size):
            u = (draws[0, d] - c0) * r0
            v = (draws[1, d] - c1 - s10 * u) * r1
            w = (draws[2, d] - c2 - s20 * u - s21 * v) * r2
            nearness = FREEDOM / (FREEDOM + u * u + v * v + w * w)
            mixture[d] += r0 * r1 * r2 * math.sqrt(nearness) ** (FREEDOM + 3)


def sample(log_density: Callable[[Floats], Floats], proposal: Proposal, seed: int) -> Sample:
    """Draw until the sample is worth enough independent draws, or the rounds run out."""
    draws = np.empty((3, MAX_ROUNDS * DRAWS))
    densities, mixture = np.zeros((2, MAX_ROUNDS * DRAWS))
    centers, spreads = np.empty((MAX_ROUNDS, 3)), np.empty((MAX_ROUNDS, 3, 3))
    center, spread = proposal
    for turn, standard in enumerate(_standard_draws(seed)):
        first, end = turn * DRAWS, (turn + 1) * DRAWS
        centers[turn], spreads[turn] = center, spread
        draws[:, first:end] = new = center[:, None] + spread @ standard
        densities[first:end] = log_density(new)
        _add_densities(centers[:turn], spreads[:turn], new, mixture[first:end])
        _add_densities(centers[turn : turn + 1], spreads[turn : turn + 1], draws, mixture[:end])
        logs = densities[:end] - np.log(mixture[:end])
        weights = np.exp(logs - logs.max())
        effective = weights.sum() ** 2 / (weights @ weights)
        if effective > ENOUGH_DRAWS:
            break
        elite = int(min(LEAST_ELITE + effective, MOST_ELITE))
        shares = np.exp(np.minimum(logs - np.partition(logs, -elite)[-elite], 0))
        shares /= shares.sum()
        center = draws[:, :end] @ shares
        offsets = draws[:, :end] - center[:, None]
        spread = np.linalg.cholesky((offsets * shares) @ offsets.T + MEMORY * spread @ spread.T)
    return Sample(draws[:, :end], weights / weights.sum(), effective >= LEAST_DRAWS)
