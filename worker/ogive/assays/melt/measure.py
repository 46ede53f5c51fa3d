"""Find each well's transitions on its smoothed curve. The steepest gives Tm."""

from dataclasses import replace

import numpy as np

from ogive.assays.assay import Call, Facts, Findings, Phases
from ogive.assays.intervals import STEEPEST, estimate, steepest_points
from ogive.assays.melt import LEAST_RISE
from ogive.numerics.arrays import Flags
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import without_spikes
from ogive.numerics.rises import CLEAR, LULL, Rises
from ogive.numerics.scaling import Dimension
from ogive.numerics.splines import Splines, smooth
from ogive.schemas.requests import AssayOptions

LEAST_TRANSITION = 0.15  # of the largest one's gain

MELTS = Call("transition", True)
NO_TRANSITION = Call("no_transition", False, "logistic", "it has no melting transition")
_PHASE = STEEPEST | {"gain": Dimension.HEIGHT}


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    table = np.full((len(curves), 1, 4), np.nan)
    owners, phases = [np.empty(0, dtype=int)], [np.empty((0, len(_PHASE), 4))]
    for members, splines in smooth(curves):
        rise = (splines.y - np.minimum.accumulate(splines.y, axis=1)).max(axis=1)
        sign = facts["direction"][members]
        sign = np.where(np.isnan(sign), np.where(rise > LEAST_RISE, 1.0, -1.0), sign)[:, None]
        upright = replace(splines, y=sign * splines.y, readings=sign * splines.readings)
        rises = Rises.of(upright, LEAST_TRANSITION)
        rises = rises.select(_is_transition(rises))
        x, y, slope = steepest_points(rises, options.level)
        gain = estimate(rises.gain[0], rises.splines.stderr(rises.gain[1]), options.level)
        main = rises.best(rises.slope[0])
        table[members[rises.curves[main]], 0] = x[main]
        signed, falls = np.stack([y, slope, gain], axis=1), sign[rises.curves, 0] < 0
        signed[falls] = signed[falls][..., [0, 1, 3, 2]] * (-1, 1, -1, -1)
        owners.append(members[rises.curves])
        phases.append(np.hstack([x[:, None], signed]))

    owner = np.concatenate(owners)
    order = owner.argsort(kind="stable")
    by_phase = scale.select(owner[order]).estimates_to_user(
        np.concatenate(phases)[order], list(_PHASE.values())
    )
    return Findings(
        scale.estimates_to_user(table, [Dimension.POSITION]),
        [NO_TRANSITION if none else MELTS for none in np.isnan(table[:, 0, 0]).tolist()],
        spikes,
        Phases(owner[order], list(_PHASE), by_phase),
    )


def _is_transition(rises: Rises) -> Flags:
    """The slope must clearly build up to its peak, as that of a dye fading with heat never does."""
    splines: Splines = rises.splines
    before = splines.knots[:-1] < rises.steepest_cell[:, None]
    calmest = np.where(before, splines.slope + CLEAR * splines.slope_error, np.inf).min(axis=1)
    is_passed = rises.steepest_cell < splines.knots[-2]
    return (calmest < (1 - LULL / 2) * rises.slope[0]) & is_passed  # type: ignore[no-any-return]
