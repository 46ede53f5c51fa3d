"""What the service and the command line both do to draw a job."""

from collections.abc import Iterable
from typing import Any, Literal

from ogive.batch import Batch
from ogive.reports import plots

Format = Literal["svg", "png"]
Fields = dict[str, Any]


def draw_plate(job: Fields, chunks: Iterable[tuple[Batch, list[Fields]]], format: Format) -> bytes:
    batches, results = zip(*chunks, strict=True)
    return plots.plate(
        job, [r for some in results for r in some], Batch.join(list(batches)), format
    )


def options_for_curve(job: Fields, result: Fields, one: Batch) -> Fields | None:
    """The job's options, changed so as to return a curve to draw; None if there is none."""
    places = plots.curve_places(job, one.x) if result.get("fit") else []
    return {**job["provenance"]["options"], "at": places} if places else None


def draw_series(job: Fields, result: Fields, one: Batch, format: Format) -> bytes:
    return plots.series(job, result, one.x, one.y, format)
