"""The tables that a workbook holds beside the results."""

from collections.abc import Iterator, Sequence
from typing import Any

from ogive.models.catalogue import CATALOGUE
from ogive.reports import Document, lookup
from ogive.reports.columns import (
    FIT_QUALITY,
    NOTICES,
    Columns,
    Table,
    estimates,
    fields,
    other_estimates,
    parameters,
    results_table,
    tabulate,
)

# A sheet's name, the path to an object of equally long arrays, and their keys.
_ARRAYS = (
    ("Forecasts", "forecast", ("x", "y", "low", "high")),
    ("Densities", "distribution", ("x", "density", "cdf")),
    ("Curves", "fit.curve", ("x", "y", "slope", "low", "high")),
)
# A sheet's name, the path to a list of objects, and their columns.
_LISTS = (
    ("Members", "members", fields("", ("name", "weight", "rmse"))),
    ("Modes", "distribution.modes", fields("", ("x", "density"))),
    ("Ranking", "ranking", fields("", ("model", "bic", "delta_bic", "parameters"))),
    ("Phases", "phases", estimates("", ("x", "y", "slope"))),
    ("Tests", "tests", fields("", ("name", "passed", "value", "threshold"))),
)
_JOB_FIELDS = ("id", "operation", "status", "created_at", "finished_at")
_WELLS = Columns(("wells",), lambda document: [", ".join(document["wells"])])


def sheets(job: Document, results: Sequence[Document]) -> Iterator[Table]:
    """In the workbook's order. Some may have no rows."""
    yield results_table(job, results)
    if plate := job.get("plate"):
        yield _groups(plate["groups"])
        yield from _dose_responses(plate["dose_responses"])
        yield _blanks(plate["blanks"])
    for name, path, keys in _ARRAYS:
        yield Table(name, ("id", *keys), _array_rows(results, path, keys))
    for name, path, columns in _LISTS:
        yield Table(name, ("id", *columns.names), _list_rows(results, path, columns))
    yield other_estimates(job, results)
    yield Table("Provenance", ("name", "value"), _provenance(job))


def _array_rows(results: Sequence[Document], path: str, keys: Sequence[str]) -> Iterator[list[Any]]:
    for result in results:
        if arrays := lookup(result, path):
            for cells in zip(*(arrays[key] for key in keys), strict=True):
                yield [result["id"], *cells]


def _list_rows(results: Sequence[Document], path: str, columns: Columns) -> Iterator[list[Any]]:
    for result in results:
        for item in lookup(result, path) or ():
            yield [result["id"], *columns.cells(item)]


def _groups(groups: Sequence[Document]) -> Table:
    outcomes = sorted({outcome for group in groups for outcome in group["counts"]})
    metrics = dict.fromkeys(metric for group in groups for metric in group["metrics"])
    counts = Columns(
        [f"counts.{outcome}" for outcome in outcomes],
        lambda group: [group["counts"].get(outcome, 0) for outcome in outcomes],
    )
    statistics = [fields(f"metrics.{name}", ("mean", "sd", "n"), f"{name}.") for name in metrics]
    columns = [fields("", ("name", "sample", "concentration", "n")), _WELLS, counts, *statistics]
    return tabulate("Groups", columns, groups)


def _dose_responses(responses: Sequence[Document]) -> Iterator[Table]:
    columns = [
        fields("", ("sample", "metric")),
        estimates("fit.metrics", sorted(CATALOGUE["4pl"].metrics, key=lambda name: name != "ec50")),
        fields("fit", FIT_QUALITY),
        parameters("4pl"),
        NOTICES,
    ]
    yield tabulate("Dose responses", columns, responses)
    points = (
        [response["sample"], response["metric"], *point]
        for response in responses
        for point in zip(response["wells"], response["x"], response["y"], strict=True)
    )
    yield Table("Dose points", ("sample", "metric", "id", "concentration", "value"), points)


def _blanks(blanks: Sequence[Document]) -> Table:
    rows = (
        [blank["sample"], *wells, x, y]
        for blank in blanks
        for wells in [_WELLS.cells(blank)]
        for x, y in zip(blank["x"], blank["y"], strict=True)
    )
    return Table("Blanks", ("sample", "wells", "x", "y"), rows)


def _provenance(job: Document) -> Iterator[list[Any]]:
    facts = {name: job.get(name) for name in (*_JOB_FIELDS, "progress", "summary", "metadata")}
    yield from _flattened(facts | job["provenance"])
    for warning in job.get("warnings") or ():
        yield [f"warnings.{warning['code']}", warning["message"]]


def _flattened(document: Document, prefix: str = "") -> Iterator[list[Any]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            # Side by side, since the option `at` can be too long for one cell.
            yield [prefix + key, *value]
        elif value is not None:
            yield [prefix + key, value]
