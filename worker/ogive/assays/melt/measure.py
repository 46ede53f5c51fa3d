"""Find each well's transitions on its smoothed curve. The steepest gives Tm."""

from dataclasses import replace

import numpy as np

from ogive.assays.assay import Call, Facts, Findings
from ogive.assays.intervals import PHASE, gathered, phases_of
from ogive.assays.melt import LEAST_RISE
from ogive.numerics.arrays import Flags
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import without_spikes
from ogive.numerics.rises import CLEAR, Rises
from ogive.numerics.scaling import HIGH, LOW, STDERR, VALUE, Dimension
from ogive.numerics.splines import smooth
from ogive.schemas.requests import AssayOptions

LEAST_TRANSITION = 0.15  # of the largest one's gain
CALM = 0.75  # of its steepest slope: a transition starts more gently than this

MELTS = Call("transition", True)
NO_TRANSITION = Call("no_transition", False, "logistic", "it has no melting transition")


def measure(readings: Curves, facts: Facts, options: AssayOptions) -> Findings:
    curves, scale, spikes = without_spikes(readings)
    table = np.full((len(curves), 1, 4), np.nan)
    phases = []
    for members, splines in smooth(curves):
        rise = (splines.y - np.minimum.accumulate(splines.y, axis=1)).max(axis=1)
        sign = facts["direction"][members]
        sign = np.where(np.isnan(sign), np.where(rise > LEAST_RISE, 1.0, -1.0), sign)[:, None]
        upright = replace(splines, y=sign * splines.y, readings=sign * splines.readings)
        rises = Rises.of(upright, LEAST_TRANSITION)
        rises = rises.select(_is_transition(rises))
        found, main = phases_of(rises, options.level), rises.best(rises.slope[0])
        table[members[rises.curves[main]], 0] = found[main, 0]
        falls = sign[rises.curves, 0] < 0
        found[falls, 1:] = found[falls, 1:][..., [VALUE, STDERR, HIGH, LOW]] * (-1, 1, -1, -1)
        phases.append((members[rises.curves], found))

    return Findings(
        scale.estimates_to_user(table, [Dimension.POSITION]),
        [NO_TRANSITION if none else MELTS for none in np.isnan(table[:, 0, 0]).tolist()],
        spikes,
        gathered(phases, PHASE, scale),
    )


def _is_transition(rises: Rises) -> Flags:
    """The slope must clearly build up to its peak, as that of a dye fading with heat never does."""
    splines = rises.splines
    before = splines.knots[:-1] < rises.steepest_cell[:, None]
    calmest = np.where(before, splines.slope + CLEAR * splines.slope_error, np.inf).min(axis=1)
    is_passed = rises.steepest_cell < splines.knots[-2]
    is_transition: Flags = (calmest < CALM * rises.slope[0]) & is_passed
    return is_transition
