"""The robust loss: find the readings that a fit with Cauchy weights leaves far behind.

They are then left out of an ordinary fit, whose intervals keep their meaning. This is the plan of
Motulsky and Brown's ROUT, with a Bonferroni cut in place of its false discovery rate.
"""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from ogive.fitting.selection import Selection
from ogive.models.catalogue import candidates, takes_doses
from ogive.numerics.arrays import Flags, Floats, Integers
from ogive.numerics.curves import Curves
from ogive.numerics.outliers import find_spikes
from ogive.numerics.scaling import BELOW_DOSES, scaled
from ogive.schemas.models import ModelOptions

STIFF_FITS, LATER_FITS = 3, 2
CAUCHY_WIDTH = 1.5  # in standard deviations
ONE_SIGMA = 0.6827  # the share of Gaussian noise within a standard deviation
FALSE_ALARMS = 0.01  # the chance that a clean series loses a reading
LEAST_OUTLIER = 0.02  # of the range; less may be the model's own misfit, and does no harm


def find_outliers(readings: Curves, options: ModelOptions) -> Flags:
    doses, options = takes_doses(options.model), options.model_copy(update={"share": []})
    # A huge spike would flatten the rest, and draw the first fit to itself.
    curves, _ = scaled(readings, log_x=doses)
    outliers = find_spikes(replace(curves, x=curves.x.clip(min=BELOW_DOSES)), curves.y)
    curves, scale = scaled(readings.keep(~outliers), log_x=doses)

    weighted = curves
    families = stiff = candidates(options.model)
    if any(family.flexible for family in families):
        # A sum of S-curves would bend to a pair of outliers, unless they already count for little.
        stiff = [family for family in candidates("auto") if not family.flexible]
    for models in [stiff] * STIFF_FITS + [families] * LATER_FITS:
        fitted, degrees_of_freedom = Selection(models, weighted, scale, options).best_fit()
        misses = np.nan_to_num(np.abs(curves.y - fitted))
        sizes = misses * curves.weight
        sigma = _quantile(curves, sizes, ONE_SIGMA) * np.sqrt(curves.lengths / degrees_of_freedom)
        distance = sizes / curves.each(np.fmax(sigma, 1e-6))
        weighted = replace(curves, weight=curves.weight / np.hypot(1, distance / CAUCHY_WIDTH))
    cut = -stdtrit(degrees_of_freedom, FALSE_ALARMS / 2 / curves.lengths)
    outliers[~outliers] = (distance > curves.each(cut)) & (misses > LEAST_OUTLIER)
    return outliers


def _quantile(curves: Curves, values: Floats, share: float) -> Floats:
    order = np.lexsort((values, curves.each(np.arange(len(curves)))))
    places: Integers = order[curves.first + (share * curves.lengths).astype(int)]
    return values[places]
