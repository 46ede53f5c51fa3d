"""From readings to the means of blocks of them, and from forecast means back to single steps."""

from functools import lru_cache

import numpy as np

from ogive.numerics.arrays import Floats

NEIGHBOURS = 3  # blocks on each side of one whose single steps are being recovered


def block_means(y: Floats, size: int) -> Floats:
    """Along the last axis. The last block ends with the last reading."""
    means: Floats = (
        y[..., y.shape[-1] % size :].reshape(*y.shape[:-1], -1, size).sum(axis=-1) / size
    )
    return means


@lru_cache(maxsize=64)
def _unblocking(size: int) -> Floats:
    """From the means of a block and its neighbours to its steps, exactly for a polynomial."""
    powers = np.arange(1, 2 * NEIGHBOURS + 2)

    def means_of_powers(edges: Floats) -> Floats:
        return np.diff(edges[:, None] ** powers, axis=0) / np.diff(edges)[:, None]

    blocks = means_of_powers(np.arange(-NEIGHBOURS, NEIGHBOURS + 2) - 0.5)
    return np.linalg.solve(blocks.T, means_of_powers(np.linspace(-0.5, 0.5, size + 1)).T)


def single_steps(past: Floats, forecasts: Floats, size: int) -> Floats:
    """Undo `block_means` for rows of forecasts, whose last `NEIGHBOURS` blocks are used up."""
    means = np.empty((len(forecasts), NEIGHBOURS + forecasts.shape[1]))
    means[:, :NEIGHBOURS], means[:, NEIGHBOURS:] = past[-NEIGHBOURS:], forecasts
    blocks = np.arange(forecasts.shape[1] - NEIGHBOURS)
    windows = means.take(blocks[:, None] + np.arange(2 * NEIGHBOURS + 1), axis=1)
    return (windows.reshape(-1, windows.shape[-1]) @ _unblocking(size)).reshape(len(forecasts), -1)
