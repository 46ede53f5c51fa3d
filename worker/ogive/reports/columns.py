"""The table of results: one row for each series, under names that the data cannot change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ogive.models.catalogue import CATALOGUE
from ogive.models.formulas.syntax import parse
from ogive.models.metrics import METRIC_DIMENSIONS
from ogive.models.model import potencies
from ogive.numerics.arrays import nullable
from ogive.operations.categorize.schemas import CATEGORIZE_METRICS
from ogive.operations.distribution.schemas import PROBABILITIES
from ogive.operations.forecast.schemas import FORECAST_METRICS, Crossing
from ogive.reports import Document, TooLargeError, lookup
from ogive.reports.blocks import ESTIMATE_FIELDS, Block, Column, blocks_of
from ogive.reports.headlines import assay_of, unit

# Series with metadata keys all their own would otherwise make a vast table of empty cells.
MAX_CELLS = 50_000_000
FIT_QUALITY = ("r_squared", "rss", "aic", "bic", "converged")

_WELL_FIELDS = ("sample", "group", "concentration", "blank", "excluded", "subtracted")
# Each gets a column only where some well or group has another value than this.
_OPTIONAL_FIELDS = {"plate": (None,), "role": (None, "sample", "blank"), "dilution": (None,)}
_USUAL_WIDTH = 200  # in columns


@dataclass(frozen=True)
class Table:
    """A cell is any JSON value. The rows can be read once."""

    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


@dataclass(frozen=True)
class BlockTable(Table):
    """Its rows can also be read as columns, a block at a time."""

    blocks: Iterable[Sequence[Column]]


@dataclass(frozen=True)
class Columns:
    """Neighbouring columns, and how their cells are taken from documents."""

    names: Sequence[str]
    cells: Callable[[Block], Iterable[Column]]
    estimates: frozenset[tuple[str, str]] = frozenset()  # the path and key of each that is shown


def by_row(names: Sequence[str], cells: Callable[[Document], Sequence[Any]]) -> Columns:
    return Columns(names, lambda block: zip(*map(cells, block.documents), strict=True))


def fields(path: str, keys: Sequence[str], prefix: str = "") -> Columns:
    """Fields of the object at `path`."""
    names = [prefix + key for key in keys]
    return Columns(names, lambda block: (block.field(path, key) for key in keys))


def estimates(path: str, keys: Sequence[str], prefix: str = "") -> Columns:
    def cells(block: Block) -> Iterable[Column]:
        return (column for key in keys for column in block.estimate(path, key))

    # A dot, since a formula may well have parameters named both k and k_low.
    suffixes = ("", *(f".{field}" for field in ESTIMATE_FIELDS[1:]))
    names = [prefix + key + suffix for key in keys for suffix in suffixes]
    return Columns(names, cells, frozenset((path, key) for key in keys))


def parameters(*models: str, extra: Sequence[str] = ()) -> Columns:
    names = [name for model in models for name in CATALOGUE[model].parameters]
    return estimates("fit.parameters", list(dict.fromkeys([*names, *extra])), "parameters.")


def _notices(block: Block) -> Iterator[Column]:
    yield from (block.at("error.code"), block.at("error.message"))
    for key, separator in (("code", ", "), ("message", " ")):
        yield [
            separator.join(each[key] for each in warnings) if warnings else None
            for warnings in block.at("warnings")
        ]


NOTICES = Columns(("error", "error.message", "warnings", "warnings.messages"), _notices)


def _forecast_step(name: str, step: int) -> Columns:
    keys = ("x", "y", "low", "high")

    def cells(result: Document) -> list[Any]:
        forecast = result.get("forecast")
        return [forecast[key][step] if forecast else None for key in keys]

    return by_row([f"{name}.{key}" for key in keys], cells)


def _shape(result: Document) -> list[Any]:
    found = result.get("distribution")
    if found is None:
        return [None] * 4
    return [len(found["modes"]), *found["support"], found["normalized_peak"]["value"]]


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
    return Columns((name,), lambda block: [[value or None] * len(block)])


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
                    ["mode"], lambda block: block.estimate("fit.metrics", "x_at_max_slope")[:1]
                ),
                by_row(("modes", "support.low", "support.high", "normalized_peak"), _shape),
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


def tabulate(name: str, columns: Sequence[Columns], documents: Iterable[Document]) -> BlockTable:
    header = [title for each in columns for title in each.names]
    blocks = (
        [column for each in columns for column in each.cells(block)]
        for block in blocks_of(documents, len(header))
    )
    return BlockTable(name, header, chain.from_iterable(map(rows_of, blocks)), blocks)


def rows_of(columns: Iterable[Column]) -> Iterable[Sequence[Any]]:
    lists = (nullable(each) if isinstance(each, np.ndarray) else each for each in columns)
    return zip(*lists, strict=True)


def results_table(job: Document, results: Iterable[Document]) -> BlockTable:
    """The results are read once for the header, and again as the rows are."""
    keys: Document = {}
    wells: list[Document] = []
    count = 0
    for block in blocks_of(results, _USUAL_WIDTH):
        count += len(block)
        wells += filter(None, block.at("well"))
        keys |= dict.fromkeys(chain.from_iterable(block.at("metadata")))
    columns = [
        fields("", ("id", "status")),
        fields("well", _WELL_FIELDS),
        *conditions("well", wells),
        *findings(job),
        NOTICES,
        *_units(job),
        fields("metadata", list(keys), "metadata."),
    ]
    if count * sum(len(each.names) for each in columns) > MAX_CELLS:
        raise TooLargeError(
            f"The table would have over {MAX_CELLS:,} cells. Give the series the same metadata "
            "keys, or read the results as JSON."
        )
    return tabulate("Results", columns, results)
