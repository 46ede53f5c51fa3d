"""Whether a plate's controls are far enough apart for a screen."""

import numpy as np

from ogive.conclusions.measures import Measures
from ogive.experiment.controls import controls_of
from ogive.numerics.arrays import nullable
from ogive.schemas.plates import Quality


@np.errstate(all="ignore")
def quality(measures: Measures, metric: str, control: str | None) -> list[Quality]:
    """Without positive controls, the blanks stand for the full effect."""
    subtracted = measures.wells.subtracted()
    values = measures.counted(metric) + subtracted  # as read, like the blanks
    found = []
    for plate, places in measures.plates.items():
        wells = [place for place in places if np.isfinite(values[place])]
        negative, positive, blank = controls_of([measures.contents[i] for i in wells], control)
        pair = [values[wells][each] for each in (negative, positive or blank)]
        if min(each.size for each in pair) > 1:
            means, sds = np.array([(each.mean(), each.std(ddof=1)) for each in pair]).T
            z_prime, ratio = nullable(
                np.array([1 - 3 * sds.sum() / np.ptp(means), means.max() / means.min()])
            )
            against = "positive" if positive else "blank"
            found.append(
                Quality(plate=plate, against=against, z_prime=z_prime, signal_to_background=ratio)
            )
    return found
