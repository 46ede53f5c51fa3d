"""A forecast with all that is known about it, before it is put in the user's units."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ogive.numerics.arrays import Flags, Floats
from ogive.operations.forecast import smoothing
from ogive.operations.forecast.backtest import Backtest
from ogive.operations.forecast.lrf import Network
from ogive.operations.forecast.schemas import MemberName

CLASSICAL: dict[MemberName, Callable[[Floats, int], Floats]] = {
    "theta": smoothing.theta,
    "damped_trend": smoothing.damped_trend,
    "drift": smoothing.drift,
    "level": smoothing.level,
}


@dataclass(frozen=True)
class Plateau:
    estimate: Floats  # value, low and high; NaN where the readings leave it open
    is_maximum: bool
    made: float  # the share of the change that has been made
    converged: bool


@dataclass(frozen=True)
class Outlook:
    backtest: Backtest
    network: Network
    weights: dict[MemberName, float]
    paths: Floats  # one for each member
    path: Floats
    low: Floats
    high: Floats
    plateau: Plateau | None = None
    spikes: Flags | None = None  # the readings that were left out


def member_paths(backtest: Backtest, net: Network, names: Iterable[MemberName]) -> Floats:
    """Of the network and of classical members."""
    return np.array(
        [
            net.combination.path if name == "lrf" else backtest.path(CLASSICAL[name])
            for name in names
        ]
    )
