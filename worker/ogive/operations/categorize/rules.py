"""The two rule sets. They are data: one sequence of tests reads either."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ogive.models.double_sigmoid import DOUBLE_SIGMOID
from ogive.numerics.arrays import Floats
from ogive.numerics.lazy import cached_property
from ogive.operations.categorize.schemas import CategorizeOptions


@dataclass(frozen=True)
class Rules:
    from_first_reading: bool  # x is scaled by its span; otherwise by its largest value, from 0
    models_noise: bool  # spikes are left out, and noise that grows with the signal is weighted
    heeds_assay: bool  # its call of a well comes before the tests for a signal
    ranges: dict[str, tuple[float, float]]  # of each parameter, on x and y scaled to [0, 1]
    # A baseline that the readings show is held near them; an unseen one may lie further down.
    lowest_baseline_after_lag: float | None
    quick_starts: int | None  # None: only the guesses from the data
    keeps_undetermined: bool  # a value that the readings do not determine is reported all the same
    thresholds: dict[str, float]  # a test whose threshold is absent is not run

    @cached_property
    def box(self) -> Floats:
        """Rows of lower and upper bounds. The logistic's parameters are the first."""
        return np.array([self.ranges[name] for name in DOUBLE_SIGMOID.parameters], float).T.copy()

    @cached_property
    def limits(self) -> NDArray[np.void]:
        """The thresholds as one record for a kernel, with NaN for those that are absent."""
        names = [*SICEGAR.thresholds | ADAPTIVE.thresholds]
        values = tuple(self.thresholds.get(name, np.nan) for name in names)
        return np.array([values], _record_of(*names))


@cache
def _record_of(*names: str) -> np.dtype[np.void]:
    """numba knows a type again quickly only by the very same object."""
    return np.dtype([(name, float) for name in names])


SICEGAR = Rules(
    from_first_reading=False,
    models_noise=False,
    heeds_assay=False,
    ranges={
        "baseline": (0, 0),
        "amplitude": (0.3, 1.5),
        "rate": (0.01, 180),
        "center": (-0.52, 1.15),
        "decline_rate": (0.01, 180),
        "distance": (0.04, 0.63),
        "final_ratio": (0, 1),
    },
    lowest_baseline_after_lag=None,
    quick_starts=12,
    keeps_undetermined=True,
    thresholds={
        "minimum_for_intensity_maximum": 0.3,
        "intensity_range": 0.1,
        "aic": -10,
        "start_point": 0,
        "t0_max_int": 0.05,
        # Not among sicegar's tests. A double sigmoid that is still rising passes its end test too;
        # sicegar's search seldom finds that fit, but a thorough one does.
        "peak_seen": 1,
        "dsm_tmax_intensity_ratio": 0.75,
        "sm_tmax_intensity_ratio": 0.85,
        "bonus_sigmoidal_aic": 0,
    },
)

ADAPTIVE = Rules(
    from_first_reading=True,
    models_noise=True,
    heeds_assay=True,
    ranges={
        "baseline": (-2, 1),
        "amplitude": (0, 4),
        "rate": (0.5, 1e5),
        "center": (-0.5, 1.5),
        "decline_rate": (0.5, 1e5),
        "distance": (0, 2),
        "final_ratio": (-2, 1),
    },
    lowest_baseline_after_lag=-0.1,
    quick_starts=None,
    keeps_undetermined=False,
    thresholds={
        "signal": 0.002,
        "signal_in_few_readings": 0.05,
        "beyond_drift": 1,
        "misfit": 0.25,
        "misfit_if_wavy": 0.125,
        "beats_line": 0.1,
        "starts_low": 0.3,
        "sm_tmax_intensity_ratio": 0.75,
        "peak_seen": 1,
        "beats_sigmoidal": 0.05,
        "decline": 0.25,
        "beats_sigmoidal_beyond_doubt": 0.001,
        "decline_beyond_doubt": 0.125,
        "rises_first": 0.25,
        "regrowth": 0.25,
        "regrowth_if_unknown": 0.5,
    },
)

# A threshold from the user takes the place of the adaptive test that settles the same question.
_REPLACES = {"dsm_tmax_intensity_ratio": "decline", "bonus_sigmoidal_aic": "beats_sigmoidal"}


def rules_for(options: CategorizeOptions) -> Rules:
    rules = SICEGAR if options.rules == "sicegar" else ADAPTIVE
    if not options.thresholds.model_fields_set:
        return rules
    given = options.thresholds.model_dump(exclude_none=True)
    replaced = {_REPLACES.get(name) for name in given}
    kept = {name: value for name, value in rules.thresholds.items() if name not in replaced}
    return replace(rules, thresholds=kept | given)
