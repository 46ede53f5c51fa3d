"""The candidates that the linear-regression-feature network tries on a series."""

from typing import NamedTuple

import numpy as np

from ogive.numerics.arrays import Floats
from ogive.operations.forecast.autoregression import (
    NO_RIDGE,
    limited_coefficients,
    residuals,
    standardised,
)
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.blocks import block_means
from ogive.operations.forecast.schemas import Transform

LEVEL_RIDGE, CYCLE_RIDGE = 1e-3, 1e-2
STEP_RIDGE = 0.2  # differences are mostly noise, and are shrunk far more

# The most `noise_share` of a noise-free curve, a smooth one, and the block means of a smooth one.
EXACT_NOISE, SMOOTH_NOISE, BLOCK_NOISE = 1e-8, 1e-3, 0.1
SMOOTH_READINGS = 20  # fewer may look smooth by chance
NOISE_ORDER = 8
BLOCKS = 100

SMOOTH_ORDERS = (1, 2, 4, 8, 16)
SHORT_ORDERS = (1, 2, 12)
LONG_LEVEL_ORDERS, LONG_STEP_ORDERS = (2, 6), (24, 48)
CYCLE_ORDERS = (32, 72)  # long enough to hold a cycle whose period is not steady
MAX_ORDER = 96
READINGS_PER_ORDER, SMOOTH_READINGS_PER_ORDER = 4.5, 3.5


class Design(NamedTuple):
    """Candidates that differ only in their order m."""

    transform: Transform
    orders: tuple[int, ...]
    ridge: float = NO_RIDGE
    adjusted: bool = False  # for the season
    block: int = 1  # the readings that are averaged into one
    is_free: bool = False  # its roots may lie anywhere
    regressor: str = "linear"


def noise_share(y: Floats) -> float:
    """The share of the variance that no linear recurrence explains."""
    z, _, _ = standardised(y, True)
    order = max(min(y.size // 8, NOISE_ORDER), 1)
    errors = residuals(limited_coefficients(z, order, NO_RIDGE, True, np.inf), z)
    degrees_of_freedom = errors.size - 2 * order - 1
    return float(errors @ errors) / degrees_of_freedom if degrees_of_freedom > 1 else 1.0


def _feasible(orders: tuple[int, ...], most: float) -> tuple[int, ...]:
    return tuple(order for order in orders if order <= max(most, 1))


def smooth_designs(backtest: Backtest, noise: float) -> list[Design]:
    """For a curve that follows a formula, with or without white noise; none for another."""
    y, is_exact = backtest.y, noise <= EXACT_NOISE
    blocks = [1] if is_exact or (noise <= SMOOTH_NOISE and y.size >= SMOOTH_READINGS) else []
    if backtest.is_long:
        # Averaging makes such a curve easier to predict, and a wandering one harder.
        block = y.size // BLOCKS
        if is_exact or noise_share(block_means(y, block)) < min(noise, BLOCK_NOISE):
            blocks.append(block)
    designs = []
    for block in blocks:
        transforms: list[Transform] = ["none"]
        if is_exact or block == blocks[-1]:
            transforms += ["drift", "trend"]
        if (is_exact or block > 1) and block_means(y, block).min() > 0:
            transforms += ["log", "reciprocal"]
        if is_exact and abs(np.sign(np.diff(y)).sum()) == y.size - 1:
            transforms += ["log_difference", "reciprocal_difference"]
        orders = _feasible(SMOOTH_ORDERS, backtest.origins[0] / block / SMOOTH_READINGS_PER_ORDER)
        designs += [Design(transform, orders, block=block) for transform in transforms]
        if block > 1 and not is_exact:
            designs.append(Design("none", orders, block=block, is_free=True))
    return designs


def noisy_designs(backtest: Backtest) -> list[Design]:
    period, most = backtest.period, backtest.origins[0] / READINGS_PER_ORDER
    levels = steps = drifts = _feasible(SHORT_ORDERS, most)
    if backtest.is_long:
        levels, steps = LONG_LEVEL_ORDERS, _feasible(LONG_STEP_ORDERS, most)
        drifts = levels[:1]
    designs = [
        Design("none", levels, LEVEL_RIDGE, adjusted=True),
        Design("difference", steps, STEP_RIDGE, adjusted=True),
        Design("drift", drifts, STEP_RIDGE, adjusted=True),
    ]
    # These learn the season themselves, and so follow one that shifts.
    seasonal = _feasible(CYCLE_ORDERS if period == 1 else (period // 2 + 1, period), most)
    if longest := tuple(min(order, MAX_ORDER) for order in seasonal[-1:]):
        designs += [Design("none", longest, CYCLE_RIDGE), Design("difference", longest, STEP_RIDGE)]
    return designs
