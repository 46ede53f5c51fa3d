"""An experiment: plates of wells, read in some unit. A list of numbers is the smallest one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ogive.experiment.wells import Wells
from ogive.numerics.arrays import Integers
from ogive.schemas.files import MapColumn, Source
from ogive.schemas.jobs import Units
from ogive.schemas.results import Notice

AxisKind = Literal["time", "cycle", "dose", "temperature", "read"]

UNDATED = datetime(1970, 1, 1)  # the day of a run that has only times of day


class Plate(NamedTuple):
    name: str | None
    wells: Integers  # their places in the experiment


@dataclass(frozen=True, repr=False)
class Experiment:
    wells: Wells
    channel: str | None = None
    units: Units = field(default_factory=Units)
    map_columns: tuple[MapColumn, ...] = ()
    warnings: tuple[Notice, ...] = ()
    source: Source | None = None  # if it was read from files
    sha256: str = ""  # of those, or of the request
    axis: AxisKind | None = None  # what x is, where the file says
    is_secondary: bool = False  # among its file's channels
    starts: Sequence[datetime | None] = ()  # when each well's x is 0, if the file has clock times
    references: Wells | None = None  # finished curves of an earlier run

    def __repr__(self) -> str:
        plates = [plate.name for plate in self.plates if plate.name]
        return f"Experiment({len(self.wells)} wells, {plates=}, channel={self.channel!r})"

    @cached_property
    def plates(self) -> list[Plate]:
        """Bare series, which come from no file and have no map, form none."""
        if self.source is None and self.wells.contents is None:
            return []
        places = defaultdict(list)
        for place, well in enumerate(self.wells.mapped):
            places[well.plate].append(place)
        return [Plate(name, np.array(wells)) for name, wells in places.items()]
