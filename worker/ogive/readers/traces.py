"""The series of a channel while they are being read, and as the experiment that they become."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from ogive.experiment.wells import NOTHING, Wells
from ogive.numerics.arrays import Floats
from ogive.readers.axis import Quantity
from ogive.readers.description import Description
from ogive.schemas.files import MapColumn
from ogive.schemas.results import Notice
from ogive.schemas.wells import AnalysedWell


@dataclass(slots=True)
class Trace:
    name: str  # its well, or whatever else tells it from the others of its plate
    x: Floats | None
    y: Floats
    metadata: dict[str, Any]
    contents: AnalysedWell = field(default_factory=lambda: NOTHING)
    name_has_plate: bool = False
    id: str = ""  # once all the plates are known
    file: str | None = None
    sigma: Floats | None = None
    start: datetime | None = None  # when its x is 0

    @property
    def plate(self) -> str | None:
        return self.contents.plate

    def update(self, **fields: Any) -> None:
        if fields.get("role"):
            fields["blank"] = fields["role"] == "blank"
        self.contents = self.contents.model_copy(update=fields)

    def describe(self, description: Description, row: int) -> None:
        fields = description.row(description.fields, row)
        if factors := description.row(description.factors, row):
            fields["factors"] = self.contents.factors | factors
        if fields:
            self.update(**fields)
        self.metadata = self.metadata | description.row(description.metadata, row)


@dataclass(slots=True)
class Signal:
    """One channel, of one plate or of several."""

    name: str | None
    x_unit: str | None
    traces: list[Trace]
    columns: list[MapColumn] = field(default_factory=list)
    concentration_unit: str | None = None
    notices: list[Notice] = field(default_factory=list)
    y_unit: str | None = None
    is_secondary: bool = False
    names_give_way: bool = False  # its samples were typed at the instrument, so a map's are better
    quantity: Quantity = field(default_factory=Quantity)

    def add_columns(self, columns: list[MapColumn]) -> None:
        self.columns += [column for column in columns if column not in self.columns]

    def packed(self) -> Wells:
        traces = self.traces
        x = [np.full(one.y.size, np.nan) if one.x is None else one.x for one in traces]
        wells = Wells(
            ids=[one.id for one in traces],
            metadata=[one.metadata for one in traces],
            offsets=np.cumsum([0, *(one.y.size for one in traces)]),
            x=np.concatenate(x),
            y=np.concatenate([one.y for one in traces]),
            sigma=np.concatenate(
                [np.ones(t.y.size) if t.sigma is None else t.sigma for t in traces]
            ),
        )
        nothing = vars(NOTHING)
        return wells.holding([None if vars(t.contents) == nothing else t.contents for t in traces])
