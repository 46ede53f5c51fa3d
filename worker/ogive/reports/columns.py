"""The table of results: one row for each series, under names that the data cannot change."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from ogive.models.catalogue import CATALOGUE
from ogive.models.formulas.syntax import parse
from ogive.models.model import METRIC_DIMENSIONS, potencies
from ogive.operations.categorize.schemas import CATEGORIZE_METRICS
from ogive.operations.distribution.schemas import PROBABILITIES
from ogive.operations.forecast.schemas import FORECAST_METRICS, Crossing
from ogive.reports import Document, TooLargeError, lookup
from ogive.reports.headlines import assay_of, unit

# Series with metadata keys all their own would otherwise make a vast table of empty cells.
MAX_CELLS = 50_000_000
ESTIMATE_FIELDS = ("value", "stderr", "low", "high")
FIT_QUALITY = ("r_squared", "rss", "aic", "bic", "converged")

_WELL_FIELDS = ("sample", "group", "concentration", "blank", "excluded", "subtracted")
# Each gets a column only where some well or group has another value than this.
_OPTIONAL_FIELDS = {"plate": (None,), "role": (None, "sample", "blank"), "dilution": (None,)}
_ESTIMATE_CELLS, _NO_ESTIMATE = itemgetter(*ESTIMATE_FIELDS), dict.fromkeys(ESTIMATE_FIELDS)


@dataclass(frozen=True)
class Table:
    """A cell is any JSON value. The rows can be read once."""

    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


@dataclass(frozen=True)
class Columns:
    """Neighbouring columns, and how their cells are taken from a document."""

    names: Sequence[str]
    cells: Callable[[Document], Sequence[Any]]
    estimates: frozenset[tuple[str, str]] = frozenset()  # the path and key of each that is shown


def _joined(parts: Iterable[Sequence[Any]]) -> list[Any]:
    cells: list[Any] = []
    for part in parts:
        cells += part
    return cells


def fields(path: str, keys: Sequence[str], prefix: str = "") -> Columns:
    """Fields of the object at `path`."""

    def cells(document: Document) -> list[Any]:
        found = lookup(document, path) or {}
        return [found.get(key) for key in keys]

    return Columns([prefix + key for key in keys], cells)


def estimates(path: str, keys: Sequence[str], prefix: str = "") -> Columns:
    def cells(document: Document) -> list[Any]:
        found = lookup(document, path) or {}
        return _joined([_ESTIMATE_CELLS(found.get(key) or _NO_ESTIMATE) for key in keys])

    # A dot, since a formula may well have parameters named both k and k_low.
    suffixes = ("", *(f".{field}" for field in ESTIMATE_FIELDS[1:]))
    names = [prefix + key + suffix for key in keys for suffix in suffixes]
    return Columns(names, cells, frozenset((path, key) for key in keys))


def parameters(*models: str, extra: Sequence[str] = ()) -> Columns:
    names = [name for model in models for name in CATALOGUE[model].parameters]
    return estimates("fit.parameters", list(dict.fromkeys([*names, *extra])), "parameters.")


def _notices(document: Document) -> list[Any]:
    warnings = document.get("warnings") or []
    return [
        lookup(document, "error.code"),
        lookup(document, "error.message"),
        ", ".join(warning["code"] for warning in warnings) or None,
        " ".join(warning["message"] for warning in warnings) or None,
    ]


NOTICES = Columns(("error", "error.message", "warnings", "warnings.messages"), _notices)


def _forecast_step(name: str, step: int) -> Columns:
    keys = ("x", "y", "low", "high")

    def cells(result: Document) -> list[Any]:
        forecast = result.get("forecast")
        return [forecast[key][step] if forecast else None for key in keys]

    return Columns([f"{name}.{key}" for key in keys], cells)


def _shape(result: Document) -> list[Any]:
    found = result.get("distribution")
    if found is None:
        return [None] * 5
    mode = lookup(result, "fit.metrics.x_at_max_slope.value")
    return [mode, len(found["modes"]), *found["support"], found["normalized_peak"]["value"]]


def conditions(path: str, wells: Iterable[Document]) -> list[Columns]:
    """For whatever some of these say beyond a sample, group and concentration."""
    used: Document = {}
    factors: Document = {}
    for well in wells:
        used |= {key: None for key, usual in _OPTIONAL_FIELDS.items() if well.get(key) not in usual}
        factors |= well.get("factors") or {}
    keys = [key for key in _OPTIONAL_FIELDS if key in used]
    return [fields(path, keys), fields(f"{path}.factors".lstrip("."), list(factors), "factors.")]


def _answers(job: Document) -> list[Columns]:
    """The assay's call and metrics, each with its unit."""
    if not (own := assay_of(job).metrics):
        return []
    return [
        fields("", ("call",)),
        estimates("", ("quantity",) * bool(assay_of(job).standard_metric)),
        *(
            columns
            for name in own
            for columns in (
                estimates("metrics", [name]),
                _constant(f"{name}.unit", unit(job, name)),
            )
        ),
    ]


def _constant(name: str, value: str | None) -> Columns:
    return Columns((name,), lambda _: [value or None])


def _fitted(job: Document, names: Sequence[str]) -> Columns:
    """The fit's metrics, less those that are the assay's."""
    own = assay_of(job).metrics
    shown = estimates("fit.metrics", [name for name in names if name not in own])
    return replace(shown, estimates=shown.estimates | {("fit.metrics", name) for name in own})


def _units(job: Document) -> list[Columns]:
    return [_constant(f"{axis}.unit", job["units"][axis]) for axis in "xy" if job.get("units")]


def _crossing(job: Document) -> list[Columns]:
    """A job of stored format 1, which has no units, has none."""
    has_one = job.get("units") and lookup(job, "provenance.options.threshold") is not None
    return [fields("crossing", tuple(Crossing.model_fields), "crossing.")] if has_one else []


def findings(job: Document) -> list[Columns]:
    match job["operation"]:
        case "categorize":
            return [
                *_answers(job),
                fields("", ("category", "reason")),
                fields("fit", ("model",)),
                _fitted(job, CATEGORIZE_METRICS),
                fields("fit", FIT_QUALITY),
                parameters("logistic", "double_sigmoid"),
            ]
        case "fit":
            formula = lookup(job, "provenance.options.formula")
            measured = {"x_at_threshold"}.union(*(each.metrics for each in CATALOGUE.values()))
            measured |= {*potencies(lookup(job, "provenance.options.ecp") or ())}
            return [
                *_answers(job),
                fields("fit", ("model",)),
                fields("", ("components",)),
                _fitted(job, [name for name in METRIC_DIMENSIONS if name in measured]),
                fields("fit", FIT_QUALITY),
                parameters(*CATALOGUE, extra=parse(formula).parameters if formula else ()),
            ]
        case "distribution":
            return [
                fields("", ("components",)),
                Columns(
                    ("mode", "modes", "support.low", "support.high", "normalized_peak"), _shape
                ),
                fields("distribution", ("peak_density", "negative_mass", "ecdf_distance")),
                estimates("distribution.quantiles", tuple(map(str, PROBABILITIES)), "quantile_"),
                fields("fit", ("r_squared", "rss", "converged")),
            ]
        case "forecast":
            return [
                _forecast_step("next", 0),
                _forecast_step("last", -1),
                estimates("metrics", FORECAST_METRICS),
                fields("", ("period", "step")),
                fields("backtest", ("horizon", "origins", "mae", "rmse", "naive_mae"), "backtest."),
                fields("lrf", ("transform", "order", "regressor", "block"), "lrf."),
                *_crossing(job),
            ]
    raise ValueError(f"There is no table for the operation {job['operation']}")


def tabulate(name: str, columns: Sequence[Columns], documents: Iterable[Document]) -> Table:
    header = [title for each in columns for title in each.names]
    rows = (_joined([each.cells(row) for each in columns]) for row in documents)
    return Table(name, header, rows)


def results_table(job: Document, results: Iterable[Document]) -> Table:
    """The results are read once for the header, and again as the rows are."""
    keys: Document = {}
    wells = []
    for result in results:
        keys |= result["metadata"]
        wells.append(result.get("well") or {})
    columns = [
        fields("", ("id", "status")),
        fields("well", _WELL_FIELDS),
        *conditions("well", wells),
        *findings(job),
        NOTICES,
        *_units(job),
        fields("metadata", list(keys), "metadata."),
    ]
    if len(wells) * sum(len(each.names) for each in columns) > MAX_CELLS:
        raise TooLargeError(
            f"The table would have over {MAX_CELLS:,} cells. Give the series the same metadata "
            "keys, or read the results as JSON."
        )
    return tabulate("Results", columns, results)
