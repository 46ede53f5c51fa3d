"""The tables that a workbook holds beside the results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ogive.reports import Document, lookup
from ogive.reports.blocks import ESTIMATE_FIELDS, Block
from ogive.reports.columns import (
    Columns,
    Table,
    estimates,
    fields,
    findings,
    results_table,
    rows_of,
    tabulate,
)
from ogive.reports.headlines import assay_of
from ogive.reports.plate_sheets import plate_sheets
from ogive.schemas.results import Phase

# A sheet's name, the path to an object of equally long arrays, and their keys.
_ARRAYS = (
    ("Forecasts", "forecast", ("x", "y", "low", "high")),
    ("Densities", "distribution", ("x", "density", "cdf")),
    ("Curves", "fit.curve", ("x", "y", "slope", "low", "high")),
)
# A sheet's name, the path to a list of objects, and their columns.
_LISTS = {
    "Members": ("members", fields("", ("name", "weight", "rmse"))),
    "Modes": ("distribution.modes", fields("", ("x", "density"))),
    "Ranking": ("ranking", fields("", ("model", "bic", "delta_bic", "parameters"))),
    "Phases": ("phases", estimates("", ("x", "y", "slope"))),
    "Tests": ("tests", fields("", ("name", "passed", "value", "threshold"))),
    "Notes": ("notes", fields("", ("code", "message"))),
}
_JOB_FIELDS = ("id", "operation", "status", "created_at", "finished_at")


class _Details(NamedTuple):
    """A sheet that has any number of rows for each result."""

    name: str
    header: Sequence[str]
    rows: Callable[[Document], Iterable[Sequence[Any]]]

    def of(self, results: Iterable[Document]) -> Table:
        rows = ([result["id"], *cells] for result in results for cells in self.rows(result))
        return Table(self.name, ("id", *self.header), rows)


def sheets(job: Document, results: Iterable[Document]) -> Iterator[Table]:
    """In the workbook's order, without the empty ones. Each reads the results anew."""
    yield results_table(job, results)
    yield from plate_sheets(job.get("plate") or {})
    if columns := job.get("map_columns"):
        yield tabulate("Map columns", [fields("", ("name", "taken_as"))], columns)
    details = empty = _details(job)
    for result in results:
        empty = [sheet for sheet in empty if not any(sheet.rows(result))]
    yield from (sheet.of(results) for sheet in details if sheet not in empty)
    yield Table("Provenance", ("name", "value"), _provenance(job))


def overlong_sheet(job: Document, results: Iterable[Document], most_rows: int) -> str | None:
    """The name of a sheet with more rows than that, found without making any."""
    details, counts = _details(job), Counter[str]()
    for result in results:
        for sheet in details:
            counts[sheet.name] += sum(1 for _ in sheet.rows(result))
            if counts[sheet.name] > most_rows:
                return sheet.name
    return None


def _details(job: Document) -> list[_Details]:
    shown = frozenset().union(*(each.estimates for each in findings(job)))
    lists = dict(_LISTS)
    if assay_of(job).metrics:
        lists["Phases"] = "phases", estimates("", tuple(Phase.model_fields))
    return [
        *(_Details(name, keys, partial(_array_rows, path, keys)) for name, path, keys in _ARRAYS),
        *(
            _Details(name, of.names, partial(_list_rows, path, of))
            for name, (path, of) in lists.items()
        ),
        _Details("Other estimates", ("name", *ESTIMATE_FIELDS), partial(_other_estimates, shown)),
    ]


def _array_rows(path: str, keys: Sequence[str], result: Document) -> Iterable[Sequence[Any]]:
    arrays = lookup(result, path)
    return zip(*(arrays[key] for key in keys), strict=True) if arrays else ()


def _list_rows(path: str, columns: Columns, result: Document) -> Iterable[Sequence[Any]]:
    items = lookup(result, path)
    return rows_of(columns.cells(Block(items))) if items else ()


def _other_estimates(shown: frozenset[tuple[str, str]], result: Document) -> Iterator[list[Any]]:
    """Those without a column, such as an S-curve's parameters, whose number depends on the data."""
    for path in ("fit.parameters", "fit.metrics", "metrics"):
        for key, estimate in (lookup(result, path) or {}).items():
            if (path, key) not in shown:
                yield [key, *(estimate[name] for name in ESTIMATE_FIELDS)]


def _provenance(job: Document) -> Iterator[list[Any]]:
    facts = {
        name: job.get(name)
        for name in (*_JOB_FIELDS, "progress", "summary", "metadata", "assay", "units")
    }
    yield from _flattened(facts | job["provenance"])
    for warning in (*(job.get("warnings") or ()), *(lookup(job, "plate.warnings") or ())):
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
