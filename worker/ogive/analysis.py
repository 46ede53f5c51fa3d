"""An experiment that has been analysed in this process, with its tables and pictures."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from pydantic_core import from_json, to_json

from ogive import pipeline
from ogive.fitting.curve import FittedCurve
from ogive.numerics.collector import collector_paused
from ogive.reports import Document, Format, View, plots, tables, with_quantities
from ogive.reports.blocks import ChunkBlock, Chunked
from ogive.schemas.plates import PlateSummary
from ogive.schemas.results import AssayResult
from ogive.submission import Submission

if TYPE_CHECKING:
    import pandas

_CHUNK_SECONDS = 0.5  # by estimate: enough to hide a call's overhead, and to show progress


class Analysis:
    """Iterate over it for the results, or index it by a well's id or place."""

    def __init__(
        self, submission: Submission, progress: Callable[[int, int], None] | None = None
    ) -> None:
        """`progress` is told how many wells are done, and of how many."""
        operation, self.experiment, order = submission
        prepared = pipeline.prepare(self.experiment, operation, order.options)
        self._plan, self._wells = plan, wells = prepared.plan, prepared.wells
        self._description = submission.description(prepared)
        self.assay, self.warnings = prepared.choice, prepared.warnings
        self.units, self.map_columns = self._description.units, list(self.experiment.map_columns)

        self._chunks = {}
        seconds = math.inf if plan.options.is_joint else _CHUNK_SECONDS
        costs = operation.cost(wells.lengths, plan.options, plan.assay)
        for span in pipeline.split(costs, seconds):
            if progress:
                progress(span.start, len(wells))
            self._chunks[span.start] = pipeline.analyse(wells.slice(span.start, span.stop), plan)
        self.plate: PlateSummary | None = None
        if prepared.has_conclusions:
            measures = [pipeline.measures_of(chunk, plan) for chunk in self._chunks.values()]
            self.plate = pipeline.conclude(measures, prepared.blanks, plan)
        self.joint_fit = self.plate and self.plate.joint_fit

    def __repr__(self) -> str:
        return f"Analysis({self._plan.operation.name}, {len(self)} wells, {self.summary})"

    def __len__(self) -> int:
        return len(self._wells)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def __getitem__(self, well: str | int) -> Any:
        return self.results[self._place(well) if isinstance(well, str) else well]

    @cached_property
    @collector_paused()
    def results(self) -> list[Any]:
        kind = self._plan.operation.result
        results = [result for chunk in self._chunks.values() for result in chunk.objects(kind)]
        for each in self.plate.quantities if self.plate else ():
            cast(AssayResult, results[self._places[each.well]]).quantity = each.quantity
        return results

    @property
    def summary(self) -> dict[str, int]:
        """How many wells have each outcome."""
        tally = self._plan.operation.tally
        return dict(
            Counter(each for chunk in self._chunks.values() for each in chunk.outcomes(tally))
        )

    def curve(self, well: str) -> FittedCurve | None:
        """The well's fit, if it has one."""
        place = self._place(well)
        start = max(start for start in self._chunks if start <= place)
        return self._chunks[start].curve(place - start)

    def to_pandas(self, table: str = "results") -> "pandas.DataFrame":
        """Any sheet of the workbook, such as "results", "groups" or "dose_responses"."""
        return tables.to_pandas(self.job, self._chunked, table)

    def save(self, path: str | Path) -> None:
        """Write every result, as .csv, .xlsx or .json."""
        path = Path(path)
        path.write_bytes(tables.to_file(self.job, self._chunked, path.suffix))

    def plot(self, path: str | Path, series: str | None = None, view: View | None = None) -> None:
        """Draw the plates, one well with its fit, or a view of the conclusions, as .png or .svg."""
        path = Path(path)
        path.write_bytes(self.picture(plots.format_of(path.suffix), series, view))

    def picture(
        self, format: Format = "png", series: str | None = None, view: View | None = None
    ) -> bytes:
        if view is not None:
            if view not in get_args(View):
                raise ValueError(f"view must be one of {', '.join(get_args(View))}")
            return plots.view(self.job, self.documents, self._wells, self.curve, view, format)
        if series is None:
            return plots.plate(self.job, self.documents, self._wells, format)
        place = self._place(series)
        one = self._wells.slice(place, place + 1)
        return plots.series(self.job, self.documents[place], one, self.curve(series), format)

    @cached_property
    def job(self) -> Document:
        """All but the results, as a server would send it."""
        fields: Document = {"status": "finished", "summary": self.summary, "plate": self.plate}
        fields |= {"joint_fit": self.joint_fit} if self.joint_fit else {}
        job: Document = self._description.model_dump(mode="json") | _plain(fields)
        return job

    @cached_property
    @collector_paused()
    def documents(self) -> list[Document]:
        """The results, as a server would send them."""
        kind = self._plan.operation.result
        runs = (chunk.json(kind) for chunk in self._chunks.values())
        return with_quantities(from_json(b"[%b]" % b",".join(runs)), self.job["plate"])

    @property
    @collector_paused()
    def _chunked(self) -> Chunked:
        """The same, for tables."""
        kind, plate = self._plan.operation.result, self.job["plate"]
        blocks = [ChunkBlock(chunk, kind, plate) for chunk in self._chunks.values()]
        return Chunked(lambda: [self.documents], blocks)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._wells.ids)}

    def _place(self, well: str) -> int:
        if well not in self._places:
            raise KeyError(f"There is no well {well!r}; the ids are like {self._wells.ids[0]!r}.")
        return self._places[well]


def _plain(value: object) -> Any:
    return from_json(to_json(value, inf_nan_mode="null"))
