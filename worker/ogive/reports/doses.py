"""A logarithmic axis that has a place for a dose of 0."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ogive.models.catalogue import takes_doses
from ogive.numerics.arrays import Floats
from ogive.reports import Document, lookup
from ogive.reports.headlines import assay_of

# From 0 to the lowest positive dose, as a share of the decades that the doses span.
_ZERO_GAP = 0.2


def has_doses(job: Document) -> bool:
    model = lookup(job, "provenance.options.model")
    return takes_doses(model) or assay_of(job).logarithmic == "x"


@dataclass(frozen=True)
class DoseAxis:
    """Its coordinate is the decimal logarithm of the dose."""

    start: float  # of the part that is to scale
    end: float
    zero: float | None  # where a dose of 0 stands, if there is one

    @classmethod
    def of(cls, doses: Floats) -> Self | None:
        """None if these doses cannot be put on such an axis."""
        positive = doses[doses > 0]
        if not positive.size or (doses < 0).any():
            return None
        lowest, highest = np.log10([positive.min(), positive.max()]).tolist()
        if not (doses == 0).any():
            return cls(lowest, highest, None)
        gap = _ZERO_GAP * (highest - lowest or 1)
        return cls(lowest - gap / 3, highest, lowest - gap)

    def place(self, doses: Floats) -> Floats:
        places = np.full(doses.shape, np.nan if self.zero is None else self.zero)
        np.log10(doses, out=places, where=doses > 0)
        return places
