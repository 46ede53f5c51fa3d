"""How a plate of cultures is recognised, and what it shows of its blank."""

import re
from collections import defaultdict

import numpy as np

from ogive.assays.assay import Survey
from ogive.assays.levels import Levels, percentile
from ogive.experiment.conditions import Condition
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats
from ogive.numerics.gaussian import MAD_TO_SIGMA
from ogive.schemas.requests import AssayOptions
from ogive.schemas.results import Notice

# All in optical density. Readings that start under this have had their blank taken off.
BLANKED = 0.03
LEAST_GROWTH = 0.01  # settling and drift stay under this
LEAST_START, HIGHEST_START, HIGHEST_READING = -0.05, 0.6, 4.0  # of a plate of cultures
FINEST = 1e-6  # no reader resolves less
TURBIDITY = range(540, 751)  # nm; a shorter wavelength is mostly a chromogen's
LEAST_HOURS = 2.0  # a shorter run is an enzyme's
APART = 4  # in standard deviations of the flat wells: how far the sterile lie below the cultures
_WAVELENGTH = re.compile(r"(?<!\d)[2-9]\d\d(?!\d)")

BLANK_UNKNOWN = Notice(
    code="blank_unknown",
    message="The blank is not known, so it was inferred, and the intervals of the growth rate and "
    "the lag are wide. Name the blank wells in a plate map, or give the option `blank`.",
)


def recognise(experiment: Experiment) -> str | None:
    units, wells = experiment.units, experiment.wells
    if experiment.axis not in ("time", "read") or units.y not in ("OD", None):
        return None
    if units.x == "h" and not np.fmax.reduce(wells.x) - np.fmin.reduce(wells.x) >= LEAST_HOURS:
        return None
    wavelengths = [int(each) for each in _WAVELENGTH.findall(experiment.channel or "")]
    if wavelengths and wavelengths[0] not in TURBIDITY:
        return None
    if units.y == "OD":
        return "It is a time course of optical density."
    levels = Levels.of(wells)
    is_low = LEAST_START < percentile(levels.start, 50) < HIGHEST_START
    is_low &= not 0 < percentile(levels.change, 25) < FINEST
    if is_low and LEAST_GROWTH < percentile(levels.highest, 100) < HIGHEST_READING:
        return "It is a time course, and its readings look like optical densities."
    return None


def survey(wells: Wells, options: AssayOptions) -> Survey:
    """The facts are on the scale of the analysed readings.

    `blank` is NaN where it is not known. `sterile` is then the level of the wells that lie flat
    below the cultures, if any do. `spread` is the standard deviation between such wells.
    """
    levels = Levels.of(wells)
    middle = (levels.lowest + levels.highest) / 2
    media = defaultdict(list)
    for place, well in enumerate(wells.mapped):
        if well.blank and not well.excluded:
            media[Condition.of(well)].append(place)
    is_flat = levels.change < 2 * LEAST_GROWTH
    gap = np.fmax(LEAST_GROWTH, APART * _spread([middle[is_flat]]))
    is_below = is_flat & (middle < percentile(levels.lowest[~is_flat], 10) - gap)
    pools = list(media.values()) or [np.flatnonzero(is_below).tolist()]

    blank = np.full(len(wells), np.nan if options.blank is None else options.blank)
    if options.blank is None and not media and percentile(levels.start, 10) < BLANKED:
        blank[:] = 0
    blank[[well.subtracted is not None for well in wells.mapped]] = 0
    for pool in media.values():
        blank[pool] = percentile(middle[pool], 50)
    facts: dict[str, Floats | float] = {
        "blank": blank,
        "sterile": np.nan if media else percentile(middle[is_below], 50),
        "spread": _spread([middle[pool] for pool in pools]),
    }
    return Survey(facts, [BLANK_UNKNOWN] * bool((np.isnan(blank) & ~is_flat).any()))


def _spread(pools: list[Floats]) -> float:
    deviations = [np.abs(pool - percentile(pool, 50)) for pool in pools if pool.size > 1]
    return MAD_TO_SIGMA * percentile(np.concatenate(deviations), 50) if deviations else 0.0
