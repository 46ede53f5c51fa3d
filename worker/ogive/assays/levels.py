"""A first look at the wells of a plate, which no stray reading can mislead."""

from typing import NamedTuple

import numpy as np

from ogive.experiment.blocks import blocks
from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Floats


class Levels(NamedTuple):
    """Of each well's running median of three. NaN for a well with fewer readings."""

    start: Floats
    end: Floats
    lowest: Floats
    highest: Floats
    rise: Floats  # the most by which it climbs from any earlier level

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, wells: Wells) -> "Levels":
        table = np.full((len(cls._fields), len(wells)), np.nan)
        for members, x, y in blocks(wells, range(len(wells))):
            if x.size > 2:
                before, own, after = y[:, :-2], y[:, 1:-1], y[:, 2:]
                level = own.clip(np.minimum(before, after), np.maximum(before, after))
                if x.size > 3:  # Tukey's rule keeps a last reading that goes on as those before it
                    last, trend = level[:, -1], 3 * level[:, -1] - 2 * level[:, -2]
                    end = y[:, -1].clip(np.minimum(last, trend), np.maximum(last, trend))
                    level = np.c_[level, end]
                rise = (level - np.minimum.accumulate(level, axis=1)).max(axis=1)
                table[:, members] = *level.T[[0, -1]], level.min(axis=1), level.max(axis=1), rise
        return cls(*np.where(np.isfinite(table), table, np.nan))

    @property
    def change(self) -> Floats:
        return self.highest - self.lowest


def percentile(values: Floats, rank: float) -> float:
    """Of those that are known, or NaN."""
    known = np.sort(values[~np.isnan(values)])  # np.percentile takes ten times as long
    places = np.arange(known.size)
    return float(np.interp(places[-1] * rank / 100, places, known)) if known.size else np.nan
