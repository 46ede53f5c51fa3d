"""The tables of what a job concludes from its wells together."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ogive.models.catalogue import CATALOGUE
from ogive.reports import Document, lookup
from ogive.reports.columns import (
    FIT_QUALITY,
    NOTICES,
    Columns,
    Table,
    by_row,
    conditions,
    estimates,
    fields,
    parameters,
    tabulate,
)

_WELL_LISTS = ("plates", "wells", "odd_wells", "wells_without_growth")


def _listed(key: str) -> Columns:
    return by_row((key,), lambda document: [", ".join(document[key]) or None])


def plate_sheets(plate: Document) -> Iterator[Table]:
    """Without the empty ones."""
    for key, tables in _SHEETS.items():
        if plate.get(key):
            yield from tables(plate[key])


def _conditions(rows: Sequence[Document]) -> list[Columns]:
    return [fields("", ("group",) * any(row.get("group") for row in rows)), *conditions("", rows)]


def _keys(rows: Sequence[Document], path: str) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in lookup(row, path) or ()))


def _groups(groups: Sequence[Document]) -> Iterator[Table]:
    outcomes = sorted(_keys(groups, "counts"))
    counts = by_row(
        [f"counts.{outcome}" for outcome in outcomes],
        lambda group: [group["counts"].get(outcome, 0) for outcome in outcomes],
    )
    columns = [
        fields("", ("name", "sample", "concentration")),
        *_conditions(groups),
        fields("", ("n",)),
        *(_listed(key) for key in _WELL_LISTS if _keys(groups, key)),
        counts,
        *(fields(f"metrics.{n}", ("mean", "sd", "n"), f"{n}.") for n in _keys(groups, "metrics")),
    ]
    yield tabulate("Groups", columns, groups)
    if curves := [group | group["curve"] for group in groups if group.get("curve")]:
        arrays = {"x": "x", "mean": "y", "sd": "sd"}
        yield _by_point("Group curves", [fields("", ("name", "n"))], curves, arrays)


def _comparisons(rows: Sequence[Document]) -> Iterator[Table]:
    columns = [
        fields("", ("metric", "name", "sample", "concentration")),
        *_conditions(rows),
        fields("", ("control", "unit", "n", "control_n")),
        estimates("", ("difference", "ratio")),
        fields("", ("p_value", "adjusted_p_value")),
    ]
    yield tabulate("Comparisons", columns, rows)


def _dose_responses(responses: Sequence[Document]) -> Iterator[Table]:
    labels = [fields("", ("sample",)), *_conditions(responses), fields("", ("metric",))]
    present = [key for key in ("mic", "ec50_ratio") if _keys(responses, key)]
    metrics = sorted(CATALOGUE["4pl"].metrics, key=lambda name: name != "ec50")
    columns = [
        *labels,
        fields("", ("call",) * any("call" in each for each in responses)),
        estimates("fit.metrics", list(dict.fromkeys([*metrics, *_keys(responses, "fit.metrics")]))),
        estimates("", present),
        fields("fit", FIT_QUALITY),
        parameters("4pl", extra=_keys(responses, "fit.parameters")),
        NOTICES,
    ]
    yield tabulate("Dose responses", columns, responses)
    if any(response["wells"] for response in responses):
        points = {"id": "wells", "concentration": "x", "value": "y"}
        yield _by_point("Dose points", labels, responses, points)


def _quality(rows: Sequence[Document]) -> Iterator[Table]:
    yield tabulate(
        "Quality", [fields("", ("plate", "against", "z_prime", "signal_to_background"))], rows
    )


def _standard_curves(curves: Sequence[Document]) -> Iterator[Table]:
    labels = _conditions(curves)
    columns = [
        *labels,
        fields("", ("metric", "model", "lowest", "highest", "efficiency")),
        fields("parameters", _keys(curves, "parameters"), "parameters."),
    ]
    yield tabulate("Standard curves", columns, curves)
    standards = (curve | each for curve in curves for each in curve["standards"])
    own = fields("", ("well", "concentration", "value", "recovery"))
    yield tabulate("Standards", [*labels, own], standards)


def _quantities(rows: Sequence[Document]) -> Iterator[Table]:
    columns = [fields("", ("well", "sample")), *_conditions(rows), fields("", ("value",))]
    yield tabulate("Quantities", [*columns, estimates("", ("quantity",))], rows)


def _expression(rows: Sequence[Document]) -> Iterator[Table]:
    columns = [fields("", ("sample", "concentration")), *_conditions(rows)]
    columns += fields("", ("target", "efficiency")), estimates("", ("ratio",))
    yield tabulate("Expression", columns, rows)


def _joint_fit(joint: Document) -> Iterator[Table]:
    yield tabulate("Joint fit", [fields("", ("rss", "separate_rss", "f", "p_value"))], [joint])
    if ratios := [
        joint | {"id": name, "ratio": each} for name, each in joint["ec50_ratios"].items()
    ]:
        yield tabulate(
            "EC50 ratios", [fields("", ("id", "reference")), estimates("", ("ratio",))], ratios
        )


def _blanks(blanks: Sequence[Document]) -> Iterator[Table]:
    labels = [fields("", ("sample",)), *_conditions(blanks), _listed("wells")]
    yield _by_point("Blanks", labels, blanks, {"x": "x", "y": "y"})


def _by_point(
    name: str, labels: list[Columns], documents: Sequence[Document], arrays: dict[str, str]
) -> Table:
    """Each document's labels, repeated beside each point of its arrays, which are by heading."""
    labelled = tabulate(name, labels, documents)
    rows = (
        [*cells, *point]
        for cells, document in zip(labelled.rows, documents, strict=True)
        for point in zip(*(document[key] for key in arrays.values()), strict=True)
    )
    return Table(name, (*labelled.header, *arrays), rows)


_SHEETS: dict[str, Callable[[Any], Iterator[Table]]] = {
    "groups": _groups,
    "comparisons": _comparisons,
    "dose_responses": _dose_responses,
    "quality": _quality,
    "standard_curves": _standard_curves,
    "quantities": _quantities,
    "expression": _expression,
    "joint_fit": _joint_fit,
    "blanks": _blanks,
}
