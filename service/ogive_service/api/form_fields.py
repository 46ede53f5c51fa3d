"""A schema of options as the fields of a form. An option that is not worded here still gets one."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.schemas.results import Output

Kind = Literal["choice", "flag", "number", "text", "numbers", "texts", "parameters"]
Source = Literal["samples", "metrics"]


class FormField(Output):
    name: str
    """With a dot, a field of a nested object."""
    label: str
    help: str
    kind: Kind
    default: Any
    is_required: bool
    is_main: bool
    """Whether most people should see it."""
    choices: list[str]
    source: Source | None
    """Where its choices come from, if they depend on the experiment."""
    when: dict[str, list[str]]
    """It is of use only with one of these values of `assay` or `model`, or if the `map` has one of
    these fields."""


class _Wording(NamedTuple):
    label: str = ""
    help: str = ""  # in place of the schema's description, which is for programmers
    is_main: bool = False
    source: Source | None = None


_WORDINGS = {
    "assay": _Wording("Assay", "The kind of experiment, which decides what is measured.", True),
    "model": _Wording("Model", "Automatic takes the assay's own, or the best for each well.", True),
    "formula": _Wording("Formula", "Arithmetic on x, such as vmax * x / (km + x).", True),
    "control": _Wording("Control sample", "The others are compared with it.", True, "samples"),
    "dose_metric": _Wording("Response to the dose", "The EC50 is taken from it.", True, "metrics"),
    "horizon": _Wording("Readings to forecast", "May be left empty if you give a threshold.", True),
    "threshold": _Wording("Threshold", "Finds where each curve crosses this reading.", True),
    "reference_targets": _Wording("Reference targets", "For ΔΔCq; separate them by commas.", True),
    "blank": _Wording("Blank reading"),
    "effort": _Wording("Search effort"),
    "starts": _Wording("Starts per model", "In place of the number that the search effort sets."),
    "seed": _Wording("Random seed"),
    "level": _Wording("Confidence level", "Of intervals and bands, between 0 and 1."),
    "at": _Wording("Tabulate the curve at", "Values of x for the workbook, separated by commas."),
    "ecp": _Wording("Further ECs", "Percentages such as 10, 90. They also add the IC50."),
    "dose_formula": _Wording("Dose formula", "Takes the place of the 4PL; x is the concentration."),
    "standard_model": _Wording("Standard curve"),
    "share": _Wording("Shared parameters", "Fitted to all wells together; separate by commas."),
    "loss": _Wording("Loss", "Robust finds outliers, names them and fits without them."),
    "detail": _Wording("Keep every test and both fits", "They are in the workbook."),
    "support": _Wording("Possible range", "The least and greatest values, such as 0, 100."),
    "thresholds.aic": _Wording("AIC"),
    "x_column": _Wording("Column of x"),
    "y_column": _Wording("Column of readings"),
    "sd_column": _Wording("Column of standard deviations"),
    "id_columns": _Wording("Columns that name a series", "Separate them by commas."),
    "x_unit": _Wording("Unit of x", "ms, s, min, h or d."),
    "interval": _Wording("Time between reads", "For a file without times, such as 10 min."),
}


def _conditions() -> dict[str, dict[str, list[str]]]:
    sums, doses = {"model": ["auto", "scurve"]}, {"map": ["concentration"]}
    with_parameters = [name for name, family in CATALOGUE.items() if family.parameters]
    with_curves = {"assay": [name for name, assay in ASSAYS.items() if assay.has_curves]}
    return {
        **dict.fromkeys(("model", "threshold", "rules", "loss", "weights", "share"), with_curves),
        "formula": {"model": ["formula"]},
        "parameters": {"model": [*with_parameters, "formula"]},
        **dict.fromkeys(("components", "centers", "anchored", "penalty"), sums),
        **dict.fromkeys(("dose_metric", "dose_formula"), doses),
        "reference_targets": {
            "assay": [name for name, assay in ASSAYS.items() if assay.standard_metric == "cq"],
            "map": ["factors"],
        },
        "standard_model": {"assay": [name for name, each in ASSAYS.items() if not each.has_curves]},
    }


def fields_of(model: type[BaseModel]) -> list[FormField]:
    schema = model.model_json_schema()
    return list(_fields(schema, schema.get("$defs", {}), ""))


def _fields(schema: dict[str, Any], named: dict[str, Any], prefix: str) -> Iterator[FormField]:
    conditions = _conditions()
    for key, whole in schema["properties"].items():
        name, own = prefix + key, whole.get("anyOf", [whole])[0]
        if "$ref" in own:
            yield from _fields(named[own["$ref"].rpartition("/")[2]], named, f"{name}.")
        elif own["type"] != "null":  # as is an option that this operation refuses
            wording, is_required = (
                _WORDINGS.get(name, _Wording()),
                key in schema.get("required", ()),
            )
            when = conditions.get(name, {})
            yield FormField(
                name=name,
                label=wording.label or key.replace("_", " ").capitalize(),
                help=wording.help or " ".join(whole.get("description", "").split()),
                kind="choice" if wording.source else _kind(own),
                default=whole.get("default"),
                is_required=is_required,
                is_main=wording.is_main or is_required,
                choices=own.get("enum", []),
                source=wording.source,
                when={k: v for k, v in when.items() if k == "map" or k in schema["properties"]},
            )


def _kind(schema: dict[str, Any]) -> Kind:
    match schema:
        case {"enum": _}:
            return "choice"
        case {"type": "boolean"}:
            return "flag"
        case {"type": "number" | "integer"}:
            return "number"
        case {"type": "array", "items": {"type": "string"}}:
            return "texts"
        case {"type": "array"}:
            return "numbers"
        case {"type": "object"}:
            return "parameters"
    return "text"
