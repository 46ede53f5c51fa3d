"""Warnings about what was done to a series' readings, and about what they leave unseen."""

from collections.abc import Iterator

from ogive.models.regression import SEEN
from ogive.models.statistics import Statistics
from ogive.numerics.arrays import Flags, Floats
from ogive.numerics.jit import kernel
from ogive.numerics.outliers import LEAST_READINGS
from ogive.operations.categorize.evidence import share
from ogive.operations.categorize.fitting import DOUBLE, SINGLE
from ogive.schemas.results import Notice

_MESSAGES = {
    "few_readings": f"With fewer than {LEAST_READINGS} readings, a weak signal or a decline may be "
    "missed. Read more often.",
    "weighted": "The noise grows with the signal, so high readings were given less weight.",
    "baseline_not_seen": "The rise began before the first reading; the baseline and the lag are "
    "extrapolated. Start reading earlier.",
    "plateau_not_reached": "The curve is still rising at the last reading; the maximum is "
    "extrapolated. Read for longer.",
    "decline_not_finished": "The curve is still falling at the last reading; the final level is "
    "extrapolated. Read for longer.",
}
_CODES = list(_MESSAGES)
WARNINGS = len(_CODES)
FEW_READINGS, WEIGHTED, BASELINE_NOT_SEEN, STILL_RISING, STILL_FALLING = range(WARNINGS)


@kernel()
def mark_warnings(
    readings: int, reweighted: bool, model: int, parameters: Floats, fits: Statistics, found: Flags
) -> None:
    """Given the chosen `model`, if there is one."""
    is_chosen, own, fit = model in (SINGLE, DOUBLE), parameters[model], fits[model]
    last, final_ratio = share(own, fit.last), parameters[DOUBLE, -1]
    found[FEW_READINGS] = readings < LEAST_READINGS
    found[WEIGHTED] = is_chosen and reweighted
    found[BASELINE_NOT_SEEN] = is_chosen and share(own, fit.first) > SEEN
    found[STILL_RISING] = model == SINGLE and last < 1 - SEEN
    found[STILL_FALLING] = model == DOUBLE and last - final_ratio > SEEN * (1 - final_ratio)


def marked_warnings(found: Flags) -> Iterator[tuple[int, Notice]]:
    """From [curve, one of WARNINGS]; each with the number of its curve."""
    curves, kinds = found.nonzero()
    for curve, kind in zip(curves.tolist(), kinds.tolist(), strict=True):
        yield curve, Notice(code=_CODES[kind], message=_MESSAGES[_CODES[kind]])
