"""The registries: what each operation, model and assay is, takes and reports."""

from functools import cache
from typing import Literal, get_args

from fastapi import APIRouter

from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.models.formulas.functions import FUNCTIONS
from ogive.models.metrics import METRIC_DIMENSIONS
from ogive.numerics.scaling import Dimension
from ogive.operations import OPERATIONS, Operation
from ogive.reports.labels import LABELS
from ogive.schemas.files import FileOptions
from ogive.schemas.requests import XMode
from ogive.schemas.results import Output
from ogive.schemas.wells import OBSERVED_METRICS, Role
from ogive_service.api.form_fields import FormField, fields_of

router = APIRouter(prefix="/v1", tags=["operations"])


class ModelDescription(Output):
    name: str
    description: str
    formula: str
    parameters: list[str]
    """Empty where they depend on the request."""
    metrics: list[str]
    in_auto: bool
    """Whether the model `auto` ranks it."""
    takes_doses: bool


class AssayDescription(Output):
    name: str
    description: str
    metrics: list[str]
    headline: list[str]
    """The metrics that a summary shows, of those that the results have."""
    places: list[str]
    """The metrics that are values of x."""
    logarithmic: Literal["x", "y"] | None
    """The axis that its pictures draw so."""
    has_curves: bool


class OperationDescription(Output):
    name: str
    description: str
    x: XMode
    examines: bool
    """Whether its results hold the assay's answers."""
    takes_references: bool
    metrics: list[str]
    """Those that it gives by itself, with its default options."""
    options: list[FormField]


class ModelList(Output):
    models: list[ModelDescription]
    assays: list[AssayDescription]
    functions: list[str]
    """Those that a formula may use."""
    operations: list[OperationDescription]
    reading: list[FormField]
    """The fields that say how to read a file."""
    roles: list[Role]
    observed_metrics: list[str]
    """Those of the readings themselves, which a plate's groups have under any operation."""
    labels: dict[str, str]
    """For the names that people write otherwise."""


def _described(operation: Operation) -> OperationDescription:
    return OperationDescription(
        name=operation.name,
        description=operation.description,
        x=operation.x_mode,
        examines=operation.examines,
        takes_references="references" in operation.request.model_fields,
        metrics=list(operation.options.model_construct().reported_metrics),
        options=fields_of(operation.options),
    )


@cache
def _registries() -> ModelList:
    models = [
        ModelDescription(
            name=family.name,
            description=family.description,
            formula=family.formula,
            parameters=list(family.parameters),
            metrics=list(family.metrics),
            in_auto=family.ranked,
            takes_doses=family.doses,
        )
        for family in CATALOGUE.values()
    ]
    assays = [
        AssayDescription(
            name=assay.name,
            description=assay.description,
            metrics=list(assay.metrics),
            headline=list(assay.headline),
            places=[
                name
                for name, kind in {**METRIC_DIMENSIONS, **assay.metrics}.items()
                if kind is Dimension.POSITION and name in (*assay.headline, *assay.metrics)
            ],
            logarithmic=assay.logarithmic,
            has_curves=assay.has_curves,
        )
        for assay in ASSAYS.values()
    ]
    return ModelList(
        models=models,
        assays=assays,
        functions=sorted(FUNCTIONS),
        operations=list(map(_described, OPERATIONS.values())),
        reading=fields_of(FileOptions),
        roles=list(get_args(Role)),
        observed_metrics=list(OBSERVED_METRICS),
        labels=LABELS,
    )


@router.get("/models")
async def list_models() -> ModelList:
    """The models, the assays, and each operation's options as the fields of a form."""
    return _registries()
