"""The results of a chunk of wells, as columns. They become objects or JSON only at the edge."""

from collections import defaultdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ogive.experiment.wells import Wells
from ogive.fitting.columns import FitColumns, MetricColumns
from ogive.fitting.curve import FittedCurve
from ogive.fitting.notices import Notices
from ogive.fitting.rivals import Rival
from ogive.schemas.plates import JointFit
from ogive.schemas.results import Result


class Results:
    """All by the place of the well. One without an error has been analysed."""

    def __init__(self, wells: Wells) -> None:
        self.wells = wells
        self.notices = Notices(len(wells))
        self.fits: list[FitColumns] = []  # a well is in one at most
        self.rivals: list[Rival] = []
        self.metrics: list[MetricColumns] = []  # those that belong to no fit
        self.joint_fit: JointFit | None = None
        # The operation's own fields of a result, by their name.
        self.fields: dict[str, dict[int, object]] = defaultdict(dict)

    def outcomes(self, tally: str) -> list[str]:
        """What a job's summary counts each well as, given the field that it goes by."""
        outcomes: dict[int, object] = dict(self.fields.get(tally, {}))
        for columns in self.fits if tally == "fit.model" else ():
            outcomes |= dict.fromkeys(columns.fit.wells.tolist(), columns.fit.model.name)
        outcomes |= dict.fromkeys(self.notices.errors, "error")
        return [str(outcomes.get(well, "ok")) for well in range(len(self.wells))]

    def curve(self, well: int) -> FittedCurve | None:
        return FittedCurve.of(well, (columns.fit for columns in self.fits), self.rivals)

    def objects(self, kind: type[Result]) -> list[Result]:
        rows: list[dict[str, Any]] = [
            {"id": name, "metadata": metadata, "status": "ok", "metrics": {}, "warnings": []}
            for name, metadata in zip(self.wells.ids, self.wells.metadata, strict=True)
        ]
        columns = [
            ("well", enumerate(self.wells.contents or ())),
            ("warnings", self.notices.warnings.items()),
            *((name, values.items()) for name, values in self.fields.items()),
            *(("fit", zip(c.fit.wells.tolist(), c.rows(), strict=True)) for c in self.fits),
            *(("metrics", zip(c.wells.tolist(), c.rows(), strict=True)) for c in self.metrics),
        ]
        for name, values in columns:
            for well, value in values:
                rows[well][name] = value
        for well, error in self.notices.errors.items():
            rows[well].update(status="error", error=error, metrics=None)
        return _list_of(kind).validate_python(rows)


@cache
def _list_of(kind: type[Result]) -> TypeAdapter[list[Result]]:
    return TypeAdapter(list[kind])  # type: ignore[valid-type]
